//! The first recall of an entity, in a process whose model is loaded, beside the recalls after it.
//!
//! Each trial is a new process, so that no memory is reused. The operating system has the store's file in its cache.

use std::process::{Command, Stdio};

use retentio::{Mode, Parts, Remember, Wait};

use crate::timing::{Times, report};
use crate::warm::recall;
use crate::workload::Workload;
use crate::{ENTITY, Result, fill};

const TRIALS: usize = 11;
const LATER_RECALLS: usize = 50;

#[derive(clap::Args)]
pub struct Args {
    /// One that `fill` has filled
    store: String,
    #[arg(long, hide = true)]
    trial: Option<usize>,
}

pub fn run(workload: &Workload, args: &Args) -> Result<()> {
    if let Some(trial) = args.trial {
        return run_trial(workload, &args.store, trial);
    }
    let [mut firsts, mut laters] = <[Times; 2]>::default();
    for trial in 0..TRIALS {
        let mut again = Command::new(std::env::current_exe()?);
        again.args(std::env::args_os().skip(1)).arg(format!("--trial={trial}")).stderr(Stdio::inherit());
        let (first, later) = serde_json::from_slice(&again.output()?.stdout)?;
        firsts.push(first);
        laters.push(later);
    }
    report("first recall", firsts.p50(), "a warm one", laters.p50());
    Ok(())
}

fn run_trial(workload: &Workload, store: &str, trial: usize) -> Result<()> {
    let memory = fill::open(store, Parts::default())?;
    let (other, entity) = (memory.entity("another")?, memory.entity(ENTITY)?);
    other.remember(Remember::new([workload.episode(0)]).wait(Wait::Consolidated))?;
    recall(&other, "Is the model loaded?".to_owned(), Mode::Fast)?;

    let [mut first, mut later] = <[Times; 2]>::default();
    for number in 0..=LATER_RECALLS {
        let question = workload.question(trial * (LATER_RECALLS + 1) + number);
        if number == 0 { &mut first } else { &mut later }.time(|| recall(&entity, question, Mode::Fast))?;
    }
    println!("[{}, {}]", first.p50(), later.p50());
    Ok(())
}
