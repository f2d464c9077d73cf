use std::time::Duration;

use retentio::Result;
use retentio::doctor::{self, Check, Rebuilt, Verdict};
use serde::Serialize;

use super::jobs;
use crate::app::{App, Exit};
use crate::terminal::{BAD, BOLD, GOOD, NOTABLE, PLAIN, Page, counted, excerpt};

/// Check the store, the models and the providers; exit with 1 on a fault
#[derive(clap::Args)]
pub struct Args {
    /// First make all facts, vectors and queues again, for every tenant; no episode is read for facts again
    #[arg(long)]
    rebuild: bool,
    /// How long a provider has to answer
    #[arg(long, default_value_t = 20, value_name = "SECONDS", value_parser = clap::value_parser!(u64).range(1..))]
    timeout: u64,
}

#[derive(Serialize)]
struct Report {
    healthy: bool,
    rebuilt: Option<Rebuilt>,
    checks: Vec<Check>,
}

pub fn run(app: &App, args: Args) -> Result<Exit> {
    let rebuilt = args.rebuild.then(|| rebuild(app)).transpose()?;
    let checks = doctor::examine(&app.config, Duration::from_secs(args.timeout))?;
    let healthy = checks.iter().all(|check| check.state != Verdict::Fault);
    app.reply(&Report { healthy, rebuilt, checks }, describe)?;
    Ok(if healthy { Exit::Done } else { Exit::Failed })
}

fn rebuild(app: &App) -> Result<Rebuilt> {
    app.existing_store()?;
    let memory = app.open()?;
    let rebuilt = memory.rebuild()?;
    jobs::with_bar(&memory, memory.queue()?.pending, || memory.run_jobs())?;
    Ok(rebuilt)
}

fn describe(page: &mut Page, report: &Report) {
    if let Some(rebuilt) = &report.rebuilt {
        let vectors = if rebuilt.vectors { "vectors too" } else { "but not vectors, which need a working embedder" };
        page.line(PLAIN, format_args!("Rebuilt {}, {vectors}.", counted(rebuilt.entities, "entity")));
    }
    for check in &report.checks {
        let (style, state) = match check.state {
            Verdict::Ok => (GOOD, "ok"),
            Verdict::Warning => (NOTABLE, "warning"),
            Verdict::Fault => (BAD, "FAULT"),
        };
        page.put(style, format_args!("{state:<9}")).put(BOLD, format_args!("{:<11}", check.name));
        page.line(PLAIN, excerpt(&check.detail, usize::MAX));
    }
}
