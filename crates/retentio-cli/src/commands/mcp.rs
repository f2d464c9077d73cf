use std::path::PathBuf;

use retentio::Result;
use retentio_server::{Mcp, McpScope};

use crate::app::{self, App, Exit};
use crate::project::{self, AUTO};
use crate::terminal::{self, PLAIN};

/// Serve memory to an MCP client over standard input and output
#[derive(clap::Args)]
pub struct Args {
    /// Whose memory; `auto` is the project, named after its git remote
    #[arg(long, short, env = "RETENTIO_ENTITY")]
    entity: String,
    /// Draw on this entity too, such as `me` for personal memory; may be repeated
    #[arg(long, value_name = "ENTITY")]
    also: Vec<String>,
    /// The folder of the project that `auto` means
    #[arg(long, value_name = "FOLDER", default_value = ".")]
    project: PathBuf,
    /// The agent that is calling; it also sees what is private to it
    #[arg(long)]
    agent: Option<String>,
    /// The session of the notes that it writes [default: a new one]
    #[arg(long)]
    session: Option<String>,
    /// Print the standing rules and the profile, and exit: for a start-up hook
    #[arg(long)]
    print_profile: bool,
}

pub fn run(app: &App, args: Args) -> Result<Exit> {
    let memory = if args.print_profile { app.open() } else { app.open_to_write() }?;
    let (entity, also) = project::resolve_in(&args.project, &memory, &args.entity, &args.also)?;
    let entity_type = (args.entity == AUTO).then(|| "project".to_owned());
    let scope = McpScope { entity: entity.clone(), entity_type, also, agent: args.agent, session: args.session };
    if args.print_profile {
        let text = Mcp::local(memory.into(), scope)?.profile()?;
        return app.reply(&serde_json::json!({ "entity": entity, "text": text }), |page, _| {
            page.put(PLAIN, &text);
        });
    }

    let server = Mcp::local(memory.clone().into(), scope)?;
    terminal::note(format_args!("Serving the memory of {entity} over MCP"));
    // The handshake must not wait for a model to download.
    std::thread::spawn(move || terminal::warn(memory.warm_up()));
    app::block_on(async {
        tokio::select! {
            served = server.serve_stdio() => served,
            () = app::stop_signal() => Ok(()),
        }
    })?;
    Ok(Exit::Done)
}
