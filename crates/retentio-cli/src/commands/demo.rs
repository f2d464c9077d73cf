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
    let ticket = |text: &str, number: u32, on: i64| {
        let note = NewEpisode::new(text).role(Role::Note).entity_type("organisation").kind("ticket");
        note.session(format!("ticket {number}")).time(day(on))
    };
    let on = |on: i64| day(on).local().strftime("%-d %B %Y").to_string();
    let platform = || ListFacts::default().predicate("uses");

    let said = tell(vec![
        ticket("The nightly export times out on large tables. Splitting it by month got round it.", 101, 1),
        ticket(&format!("Wants phone calls, not email. Uses Redshift. Contract renews on {}.", on(81)), 102, 2),
    ])?;
    let first = Scene { title: "Week one: two tickets", said, facts: customer.facts(())?.facts, ..Scene::default() };

    let said = tell(vec![
        ticket("Export of the orders table timed out again last night. Raising the timeout didn't help.", 117, 9),
        NewEpisode::new("We moved from Redshift to Snowflake.").name("Dana Okafor").session("chat").time(day(11)),
    ])?;
    let (question, facts) = (Some("Which platform do they use?"), customer.facts(platform().history(true))?.facts);
    let second =
        Scene { title: "Week two: it comes back, and they migrate", said, question, facts, ..Scene::default() };

    let said = tell(vec![ticket(
        &format!("Their big exports are still hanging until they time out. We promised a fix by {}.", on(24)),
        130,
        19,
    )])?;
    let (question, facts) = (Some("What is open?"), customer.open(())?.facts);
    let third = Scene { title: "Week three: once more, in other words", said, question, facts, ..Scene::default() };

    let question = "Norvik is on the phone about their export.";
    let context = Some(customer.context(Context::new(question).budget(900))?);
    let last = Scene { title: "Today: what the agent is told", question: Some(question), context, ..Scene::default() };
    Ok(vec![first, second, third, last])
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
        facts::describe_remedies(page, fact);
    }
    if let Some(context) = &scene.context {
        for line in context.text.lines() {
            page.put(DIM, "  │ ").line(PLAIN, line);
        }
        page.line(DIM, format_args!("  {} of {} tokens, ready for the prompt", context.tokens, context.budget));
    }
    page.line(PLAIN, "");
}
