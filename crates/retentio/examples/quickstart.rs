//! Stores a few turns, and prints the context for a later question.
//!
//!     cargo run -p retentio --example quickstart

use retentio::{Context, Memory, NewEpisode, Remember, Wait};

#[tokio::main]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let folder = tempfile::tempdir()?;
    let memory = Memory::open(&folder.path().join("memory.db").to_string_lossy()).await?;
    let ana = memory.entity("ana")?;

    let turns = [
        NewEpisode::new("I live in Leeds, and I'm vegetarian.").time("2026-01-12".parse()?),
        NewEpisode::new("The ramen place by the station was too loud for me.").time("2026-02-03".parse()?),
        NewEpisode::new("Big news: I moved to Porto last week!").time("2026-05-20".parse()?),
    ];
    ana.remember(Remember::new(turns).wait(Wait::Consolidated)).await?;

    let context = ana.context(Context::new("Pick a restaurant for tonight").budget(500)).await?;
    println!("{}({} of {} tokens)", context.text, context.tokens, context.budget);
    Ok(())
}
