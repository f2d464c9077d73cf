use indicatif::{ProgressBar, ProgressStyle};
use retentio::blocking::Memory;
use retentio::{JobState, ListEntities, ListJobs, Result, RetryJobs, Settle};

use super::Paging;
use crate::app::{App, Exit};
use crate::project;
use crate::terminal::{self, BOLD, DIM, NOTABLE, PLAIN, counted, excerpt};

/// List background work, or try it again
#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    action: Option<Action>,
    /// Only this entity's
    #[arg(long, short, global = true)]
    entity: Option<String>,
}

#[derive(clap::Subcommand)]
enum Action {
    /// List the jobs that are pending or have failed (the default)
    List {
        /// Only those that have failed for good
        #[arg(long)]
        failed: bool,
        #[command(flatten)]
        paging: Paging,
    },
    /// Try failed jobs again, and finish all that are pending
    Retry,
}

pub fn run(app: &App, args: Args) -> Result<Exit> {
    let mut request = ListJobs::default();
    match args.action {
        Some(Action::Retry) => return retry(app, args.entity),
        Some(Action::List { failed, paging }) => {
            (request.failed, request.limit, request.cursor) = (failed, paging.limit, paging.cursor)
        }
        None => {}
    }
    let memory = app.open()?;
    request.entity = args.entity.map(|name| project::resolve(&memory, &name)).transpose()?;
    app.reply(&memory.jobs(request)?, |page, reply| {
        for job in &reply.jobs {
            let (style, state) = if job.state == JobState::Failed { (NOTABLE, "failed") } else { (PLAIN, "pending") };
            page.put(style, format_args!("{state:<9}{:<15}", job.kind)).put(BOLD, excerpt(&job.entity, 60));
            page.line(DIM, format_args!("  {}", job.episode));
            if let Some(error) = &job.error {
                page.line(
                    DIM,
                    format_args!("         after {}: {}", counted(job.attempts, "attempt"), excerpt(error, 400)),
                );
            }
        }
        Paging::end(page, reply.jobs.is_empty(), reply.next_cursor.as_deref());
    })
}

fn retry(app: &App, entity: Option<String>) -> Result<Exit> {
    let (memory, mut request) = (app.open_to_write()?, RetryJobs::default());
    let entity = entity.map(|name| project::resolve(&memory, &name)).transpose()?;
    request.entity = entity.clone();
    let reply = memory.retry_jobs(request)?;
    let exit = finish(&memory, entity.as_deref())?;
    app.reply(&reply, |page, reply| {
        page.line(PLAIN, format_args!("Tried {} again.", counted(reply.queued, "job")));
    })?;
    Ok(exit)
}

/// Waits, with a bar, for the background work of one entity or of all the tenant's. Work left undone is named.
pub fn finish(memory: &Memory, entity: Option<&str>) -> Result<Exit> {
    let entities = entity.map_or_else(|| with_pending_jobs(memory), |entity| Ok(vec![entity.to_owned()]))?;
    let settle = |entity: &String| Ok(memory.entity(entity)?.settle(Settle::default())?.degraded);
    let settle_all = || entities.iter().map(settle).collect::<Result<Vec<_>>>();
    let mut problems = with_bar(memory, memory.status(())?.jobs.pending, settle_all)?.concat();
    problems.dedup();
    terminal::warn(&problems);
    Ok(if problems.is_empty() { Exit::Done } else { Exit::DoneInPart })
}

/// Shows how many of `jobs` this process has done, until `work` ends.
pub fn with_bar<T: Send>(memory: &Memory, jobs: u64, work: impl FnOnce() -> T + Send) -> T {
    let style =
        ProgressStyle::with_template("{bar:30} {pos}/{len} jobs, {eta} left").unwrap_or(ProgressStyle::default_bar());
    let bar = ProgressBar::new(jobs).with_style(style);
    let before = memory.counters().jobs_done;
    std::thread::scope(|threads| {
        let worker = threads.spawn(work);
        while !worker.is_finished() {
            let done = memory.counters().jobs_done - before;
            bar.set_length(bar.length().unwrap_or(0).max(done));
            bar.set_position(done);
            std::thread::sleep(std::time::Duration::from_millis(20));
        }
        bar.finish_and_clear();
        worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}

fn with_pending_jobs(memory: &Memory) -> Result<Vec<String>> {
    let (mut request, mut ids) = (ListEntities::default(), Vec::new());
    loop {
        let page = memory.entities(request.clone())?;
        ids.extend(page.entities.into_iter().filter(|entity| entity.pending_jobs > 0).map(|entity| entity.id));
        let Some(cursor) = page.next_cursor else { return Ok(ids) };
        request = request.cursor(cursor);
    }
}
