use retentio::Result;

use crate::app::{App, Exit};
use crate::terminal::{NOTABLE, counted};

/// Report on the store, the queue and the models
#[derive(clap::Args)]
pub struct Args {}

pub fn run(app: &App, _: Args) -> Result<Exit> {
    app.reply(&app.open()?.status(())?, |page, status| {
        page.field("Store", format_args!("{} (format {})", status.store, status.format));
        page.field(
            "Holds",
            format_args!("{} in {}", counted(status.episodes, "episode"), counted(status.entities, "entity")),
        );
        page.field("Jobs", format_args!("{} pending, {} failed", status.jobs.pending, status.jobs.failed));
        for (label, model) in [
            ("Embedder", &status.embedder),
            ("Vectors by", &status.store_embedder),
            ("Reranker", &status.reranker),
            ("Extractor", &status.extractor),
            ("LLM", &status.llm),
        ] {
            page.field(label, model.as_deref().unwrap_or("none"));
        }
        for warning in &status.warnings {
            page.line(NOTABLE, warning);
        }
    })
}
