//! Scores labelled questions on a scratch store, for each settings file and mode.

mod cases;
mod judge;
mod score;

use std::path::PathBuf;

use indicatif::ProgressBar;
use retentio::{Config, Error, Mode, Result};
use score::{Figures, Tally};
use serde::Serialize;

use super::scratch_folder;
use crate::app::{App, Exit};
use crate::terminal::{BOLD, DIM, PLAIN, Page, excerpt};

/// Score your own labelled questions, with modes and settings side by side
///
/// Each line of the file is one history: {id, messages: [{id, session, role, name, time, content}], questions:
/// [{text, answer, kind, asked_at, evidence: [message id]}]}. Your store is not touched. With a language model in the
/// settings, each question is also answered and judged, with memory and without.
#[derive(clap::Args)]
pub struct Args {
    /// JSON Lines; `-` reads standard input
    file: PathBuf,
    /// A mode to score; may be repeated
    #[arg(long = "mode", value_name = "MODE", default_values = ["fast", "best"])]
    modes: Vec<Mode>,
    /// Another settings file to score beside your own; may be repeated
    #[arg(long, value_name = "FILE")]
    compare: Vec<PathBuf>,
    /// The budget of each context, in tokens
    #[arg(long, default_value_t = 2_000)]
    budget: usize,
    /// Score only the first N histories
    #[arg(long, value_name = "N")]
    cases: Option<usize>,
    /// Show each kind of question too
    #[arg(long)]
    by_kind: bool,
    /// Do not call the language model
    #[arg(long)]
    no_answers: bool,
}

#[derive(Serialize)]
struct Report {
    rows: Vec<Row>,
}

#[derive(Serialize)]
struct Row {
    settings: String,
    mode: Mode,
    kind: Option<String>,
    #[serde(flatten)]
    figures: Figures,
}

pub fn run(app: &App, args: Args) -> Result<Exit> {
    let cases = cases::read(&args.file, args.cases)?;
    let mut settings = vec![("current".to_owned(), app.config.clone())];
    for file in &args.compare {
        settings.push((file.display().to_string(), Config::load(Some(file))?));
    }
    let questions: usize = cases.iter().map(|case| case.questions.len()).sum();
    if questions == 0 {
        return Err(Error::invalid("file", "it has no questions; see `retentio eval --help` for the format"));
    }
    let bar = ProgressBar::new((questions * settings.len()) as u64);
    let mut rows = Vec::new();
    for (label, config) in settings {
        for (&mode, tally) in args.modes.iter().zip(score_settings(config, &cases, &args, &bar)?) {
            let kinds = tally.by_kind().filter(|_| args.by_kind).map(|(kind, figures)| (Some(kind), figures));
            let row = |(kind, figures)| Row { settings: label.clone(), mode, kind, figures };
            rows.extend([(None, tally.overall())].into_iter().chain(kinds).map(row));
        }
    }
    bar.finish_and_clear();
    app.reply(&Report { rows }, describe)
}

/// One tally for each mode.
fn score_settings(mut config: Config, cases: &[cases::Case], args: &Args, bar: &ProgressBar) -> Result<Vec<Tally>> {
    let folder = scratch_folder(&mut config)?;
    let memory = retentio::blocking::Memory::with_config(config)?;
    let llm = memory.llm().filter(|_| !args.no_answers);
    let mut tallies = vec![Tally::default(); args.modes.len()];
    for (place, case) in cases.iter().enumerate() {
        let entity = memory.tenant(&place.to_string())?.entity(&case.id)?;
        let ids = case.store(&entity).map_err(|error| error.within(&case.id))?;
        for question in &case.questions {
            let judge = llm.as_deref().zip(question.answer());
            let unaided =
                judge.as_ref().map(|(llm, answer)| judge::is_answered(*llm, question, answer, "")).transpose()?;
            for (&mode, tally) in args.modes.iter().zip(&mut tallies) {
                let (mut outcome, context) = score::ask(&entity, question, &ids, mode, args.budget)?;
                let aided = judge.as_ref().map(|(llm, answer)| judge::is_answered(*llm, question, answer, &context));
                outcome.answered = aided.transpose()?.zip(unaided);
                tally.add(question.kind.as_deref().unwrap_or("other"), outcome);
            }
            bar.inc(1);
        }
    }
    drop((memory, folder));
    Ok(tallies)
}

fn describe(page: &mut Page, report: &Report) {
    let is_judged = report.rows.iter().any(|row| row.figures.correct_with_memory.is_some());
    let mut headings = vec!["questions", "recall@5", "recall@10", "any@10", "in context", "p50 ms"];
    headings.extend(["with memory", "without"].into_iter().filter(|_| is_judged));
    page.line(
        DIM,
        format_args!("{:<34}{}", "", headings.iter().map(|heading| format!("{heading:>12}")).collect::<String>()),
    );
    for row in &report.rows {
        let figures = &row.figures;
        match &row.kind {
            None => page.put(
                BOLD,
                format_args!("{:<34}", format!("{}, {:?}", excerpt(&row.settings, 22), row.mode).to_lowercase()),
            ),
            Some(kind) => page.put(PLAIN, format_args!("  {:<32}", excerpt(kind, 30))),
        };
        let retrieval = [
            figures.recall_at_5,
            figures.recall_at_10,
            figures.any_at_10,
            figures.in_context,
            Some(figures.recall_p50_ms),
        ];
        let answers = [figures.correct_with_memory, figures.correct_without_memory].into_iter().filter(|_| is_judged);
        let cell = |figure: Option<f64>| figure.map_or(format!("{:>12}", "-"), |figure| format!("{figure:>12.1}"));
        page.line(
            PLAIN,
            format_args!(
                "{:>12}{}",
                figures.questions,
                retrieval.into_iter().chain(answers).map(cell).collect::<String>()
            ),
        );
    }
}
