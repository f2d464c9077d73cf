use std::io::IsTerminal;

use retentio::blocking::Entity;
use retentio::{Code, Context, Error, Primed, Result, Role, Turn};
use retentio_core::ports::{Llm, Prompt};
use serde_json::json;

use crate::app::{App, Exit};
use crate::project;
use crate::terminal::{self, BOLD, DIM, PLAIN, Page};

/// Older turns reach the model through memory.
const TURNS_SENT: usize = 21;

/// Talk with the language model in your settings, with memory
#[derive(clap::Args)]
pub struct Args {
    /// The user, customer or project that is talking
    #[arg(long, short)]
    entity: String,
    /// The model's instructions
    #[arg(long, default_value = "You are a helpful assistant. Use what you remember of the user where it helps.")]
    system: String,
    /// The most tokens of memory in each prompt
    #[arg(long, default_value_t = 2_000)]
    budget: usize,
}

struct Chat<'a> {
    args: Args,
    entity: Entity,
    llm: &'a dyn Llm,
    session: String,
    turns: Vec<(Role, String)>,
    recalled: Option<Primed>,
}

pub fn run(app: &App, args: Args) -> Result<Exit> {
    let memory = app.open_to_write()?;
    let remedy = "set RETENTIO_LLM_MODEL, and RETENTIO_LLM_BASE_URL for a local one such as http://localhost:11434/v1";
    let llm = memory
        .llm()
        .ok_or_else(|| Error::new(Code::InvalidConfig, format!("chat needs a language model; {remedy}")))?;
    let (entity, session) = (project::open(&memory, &args.entity)?, retentio_core::id::random("chat"));
    let mut chat = Chat { args, entity, llm: &*llm, session, turns: Vec::new(), recalled: None };
    terminal::warn(memory.warm_up());
    terminal::note("/memory shows what was recalled for the last reply. /quit or Ctrl-D ends.");

    let mut exit = Exit::Done;
    while let Some(line) = next_line()? {
        match line.trim() {
            "" => {}
            "/quit" | "/exit" => break,
            "/memory" => chat.show_memory()?,
            message => {
                if let Err(error) = chat.answer(message) {
                    terminal::report(&error, false);
                    exit = Exit::DoneInPart;
                }
            }
        }
    }
    terminal::warn(chat.entity.settle(())?.degraded);
    Ok(exit)
}

fn next_line() -> Result<Option<String>> {
    if std::io::stdin().is_terminal() {
        Page::default().put(BOLD, "> ").print()?;
    }
    std::io::stdin().lines().next().transpose().map_err(|error| Error::invalid("standard input", error))
}

impl Chat<'_> {
    fn answer(&mut self, message: &str) -> Result<()> {
        self.turns.push((Role::User, message.to_owned()));
        // Providers want the first turn to be the user's.
        while self.turns.len() > TURNS_SENT || self.turns[0].0 != Role::User {
            self.turns.remove(0);
        }
        let messages = self.turns.iter().map(|(role, content)| json!({"role": role, "content": content}));
        let request = Turn::new(messages).session(&self.session).context(Context::default().budget(self.args.budget));
        let mut reply = String::new();
        self.recalled = None;
        let turn = self.entity.turn(request, |context| {
            self.recalled = Some(context.clone());
            let system = format!("{}\n\n{}", self.args.system, context.text);
            let mut show = |text: &str| drop(Page::default().put(PLAIN, text).print());
            reply = self.llm.stream(&Prompt { system, turns: self.turns.clone(), schema: None }, &mut show)?;
            Ok(json!({"role": "assistant", "content": reply}))
        });
        Page::default().line(PLAIN, "\n").print()?;
        if turn?.quarantined > 0 {
            terminal::warn(["that tries to instruct the agent, so memory holds it back: see `retentio quarantine`"]);
        }
        self.turns.push((Role::Assistant, reply));
        Ok(())
    }

    fn show_memory(&self) -> Result<()> {
        let mut page = Page::default();
        match self.recalled.as_ref().filter(|context| context.tokens > 0) {
            Some(context) => page
                .put(DIM, &context.text)
                .line(DIM, format_args!("{} of {} tokens\n", context.tokens, context.budget)),
            None => page.line(DIM, "Nothing was recalled.\n"),
        }
        .print()
    }
}
