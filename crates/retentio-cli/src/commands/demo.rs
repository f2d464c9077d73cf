//! A support desk's three weeks with one customer. Only the input is written here; the engine makes all that is shown.

use retentio::blocking::{Entity, Memory};
use retentio::{Context, Fact, ListFacts, NewEpisode, Primed, Remember, Result, Role, Time, Wait};
use serde::Serialize;

use super::{facts, scratch_folder};
use crate::app::{App, Exit};
use crate::terminal::{self, BOLD, DIM, PLAIN, Page};

const DAY_SECONDS: i64 = 86_400;

/// Tell a short story on a scratch store, through the real engine
#[derive(clap::Args)]
pub struct Args {}

#[derive(Default, Serialize)]
struct Scene {
    title: &'static str,
    said: Vec<NewEpisode>,
    question: Option<&'static str>,
    context: Option<Primed>,
    facts: Vec<Fact>,
}

pub fn run(app: &App, _: Args) -> Result<Exit> {
    let mut config = app.config.clone();
    let _folder = scratch_folder(&mut config)?;
    // The story is not worth paying a provider for.
    config.extraction.extractor = retentio::config::ExtractorKind::Local;
    let memory = Memory::with_config(config)?;
    terminal::warn(memory.warm_up());
    let scenes = story(&memory.entity("Norvik")?)?;
    app.reply(&serde_json::json!({"scenes": scenes}), |page, _| {
        scenes.iter().for_each(|scene| describe(page, scene));
        page.line(BOLD, "Now with your own words:");
        page.line(PLAIN, "  retentio remember --entity me \"I moved to Porto last spring\"");
        page.line(PLAIN, "  retentio context --entity me \"Plan my weekend\"");
    })
}

fn story(customer: &Entity) -> Result<Vec<Scene>> {
    let day = |day: i64| Time::now().plus_seconds((day - 21) * DAY_SECONDS);
    let tell = |said: Vec<NewEpisode>| {
        customer.remember(Remember::new(said.clone()).wait(Wait::Consolidated).deadline_ms(0)).map(|_| said)
    };
    let note =
        |text: &str| NewEpisode::new(text).role(Role::Note).entity_type("organisation").session("week 1").time(day(1));
    let platform = || ListFacts::default().predicate("uses");

    let said = tell(vec![
        note(
            "The nightly export fails after 25,000 rows with an out-of-memory error. Fixed by lowering the batch size.",
        )
        .kind("ticket")
        .actions(vec!["lower the batch size".to_owned()])
        .outcome("resolved"),
        note("Wants phone calls, not email. Their platform lead is Dana Okafor. Uses Redshift."),
    ])?;
    let first =
        Scene { title: "Week one: a support ticket", said, facts: customer.facts(())?.facts, ..Scene::default() };

    let question = "Our export is failing again. What did we do last time?";
    let context = Some(customer.context(Context::new(question).budget(400).now(day(9)))?);
    let second = Scene { title: "Week two: a new session", question: Some(question), context, ..Scene::default() };

    let said = tell(vec![
        NewEpisode::new("We moved from Redshift to Snowflake.").name("Dana Okafor").session("week 3").time(day(18)),
    ])?;
    let (question, facts) = (Some("Which platform do they use?"), customer.facts(platform().history(true))?.facts);
    let third = Scene { title: "Week three: a migration", said, question, facts, ..Scene::default() };

    let facts = customer.facts(platform().as_of(day(2)))?.facts;
    Ok(vec![
        first,
        second,
        third,
        Scene { title: "The same question, as of week one", question, facts, ..Scene::default() },
    ])
}

fn describe(page: &mut Page, scene: &Scene) {
    page.line(BOLD, scene.title);
    for episode in &scene.said {
        page.put(DIM, format_args!("  {}: ", episode.name.as_deref().unwrap_or(episode.role.as_str())))
            .line(PLAIN, &episode.content);
    }
    if let Some(question) = scene.question {
        page.put(DIM, "  asked: ").line(PLAIN, question);
    }
    page.line(PLAIN, "");
    for fact in &scene.facts {
        page.put(PLAIN, "  ");
        facts::describe(page, fact);
        page.line(PLAIN, "");
    }
    if let Some(context) = &scene.context {
        for line in context.text.lines() {
            page.put(DIM, "  │ ").line(PLAIN, line);
        }
        page.line(DIM, format_args!("  {} of {} tokens, ready for the prompt", context.tokens, context.budget));
    }
    page.line(PLAIN, "");
}
