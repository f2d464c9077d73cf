//! Fits the ranker's weights to labelled conversations, and measures them on conversations left out of the fit.
//!
//! Every feature comes from `retentio-rank` itself. The relevance is fitted on top of the shipped score, so after a
//! change to the features: run it, copy the score's weights, run it again, and copy the rest.

mod case;
mod convert;
mod kinds;
mod models;
mod newton;
mod ranking;
mod relevance;
mod sample;
mod variants;

use std::path::PathBuf;

use clap::Parser;

use case::{Case, Set};
use models::Models;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// Fits and measures the ranker's weights.
#[derive(Parser)]
struct Options {
    /// locomo10.json, longmemeval_s.json, or JSON Lines of labelled conversations
    #[arg(required_unless_present = "kinds")]
    files: Vec<PathBuf>,
    /// Use only the conversations whose ids this file lists
    #[arg(long, value_name = "FILE")]
    only: Option<PathBuf>,
    /// Print the conversations as JSON Lines, and fit nothing
    #[arg(long)]
    convert: bool,
    /// Fit the kinds of question, and write their weights to this file
    #[arg(long, value_name = "FILE")]
    kinds: Option<PathBuf>,
    /// Where vectors and cross-encoder scores are kept between runs
    #[arg(long, value_name = "FOLDER", default_value = "target/recall-cache")]
    cache: PathBuf,
    /// Embed every assistant turn, and not only those of the conversations nearest to a question
    #[arg(long)]
    embed_all: bool,
    /// Also fit and measure the cross-encoder's blend
    #[arg(long)]
    best: bool,
    /// Also refit without each group of features
    #[arg(long)]
    ablate: bool,
}

fn main() {
    if let Err(error) = run(&Options::parse()) {
        eprintln!("error: {error}");
        std::process::exit(1);
    }
}

fn run(options: &Options) -> Result<()> {
    if let Some(output) = &options.kinds {
        return kinds::fit(&mut Models::open(&options.cache)?, output);
    }
    let only = options.only.as_deref().map(case::read_text).transpose()?;
    let is_chosen = |case: &Case| only.as_ref().is_none_or(|ids| ids.split_whitespace().any(|id| id == case.id));
    let mut sets = Vec::new();
    for path in &options.files {
        let mut set = Set::read(path)?;
        set.cases.retain(is_chosen);
        if set.cases.len() < 2 {
            return Err(format!("{} has fewer than two conversations to use", path.display()).into());
        }
        sets.push(set);
    }
    if options.convert {
        for case in sets.iter().flat_map(|set| &set.cases) {
            println!("{}", serde_json::to_string(case)?);
        }
        return Ok(());
    }

    let mut models = Models::open(&options.cache)?;
    let mut samples = Vec::new();
    for set in sets.into_iter().flat_map(variants::of) {
        eprintln!("searching {}", set.name);
        samples.push(sample::search(&set, &mut models, options.embed_all)?);
    }
    let scores = ranking::report(&samples);
    if options.ablate {
        ranking::ablate(&samples);
    }
    if options.best {
        ranking::blend(&samples, &scores, &mut models)?;
    }
    relevance::report(&samples);
    Ok(())
}

/// Prints a row of a Markdown table.
fn row(label: &str, cells: impl IntoIterator<Item = String>) {
    println!("| {label} | {} |", cells.into_iter().collect::<Vec<_>>().join(" | "));
}

fn heading(label: &str, cells: impl IntoIterator<Item = String>) {
    let cells: Vec<String> = cells.into_iter().collect();
    println!();
    row(label, cells.clone());
    println!("|{}", "---|".repeat(cells.len() + 1));
}

/// The mean, as a percentage.
fn percent(values: impl IntoIterator<Item = f32>) -> String {
    let (sum, count) = values.into_iter().fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
    format!("{:.1}", 100.0 * sum / count)
}

fn print_weights(title: &str, shipped: &[(&str, f32)], fitted: &[f32]) {
    heading(title, ["fitted", "shipped"].map(String::from));
    for ((name, shipped), fitted) in shipped.iter().zip(fitted) {
        row(name, [format!("{fitted:.2}"), format!("{shipped:.2}")]);
    }
}
