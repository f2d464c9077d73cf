use std::net::SocketAddr;

use retentio::Result;
use retentio_server::Server;

use crate::app::{self, App, Exit};
use crate::terminal;

/// Run the service: HTTP, gRPC and MCP on one port
#[derive(clap::Args)]
pub struct Args {
    /// The address to listen on; anything but loopback needs an API key
    #[arg(long, env = "RETENTIO_LISTEN", default_value = "127.0.0.1:7377", value_name = "ADDRESS")]
    listen: String,
}

pub fn run(app: &App, args: Args) -> Result<Exit> {
    until_stopped(app, &args.listen, |address| terminal::note(format_args!("Listening on http://{address}")))
}

pub fn until_stopped(app: &App, listen: &str, on_listening: impl FnOnce(SocketAddr)) -> Result<Exit> {
    let memory = app.open_with(|_| {})?;
    app::block_on(async {
        let server = Server::bind(memory.clone().into(), listen).await?;
        on_listening(server.address());
        server.run(app::stop_signal()).await
    })?;
    Ok(Exit::Done)
}
