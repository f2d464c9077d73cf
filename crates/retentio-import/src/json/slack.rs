//! Slack's export: `users.json`, and a file of messages for each day of each channel.

use std::sync::LazyLock;

use regex::{Captures, Regex};
use retentio::{NewEpisode, Result, Role};
use retentio_core::id;
use serde_json::Value;

use super::{NOT_TEXT, NOTICES, text_at};
use crate::dates;
use crate::loader::Loader;

/// The other subtypes are joins, new topics and the like.
const SAID: [&str; 5] = ["bot_message", "me_message", "thread_broadcast", "file_share", "file_comment"];
/// A mention, a channel or a link, with or without a label.
static MARKUP: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"<([@#!]?)([^<>|]*)(?:\|([^<>]*))?>").expect("the pattern is valid"));

pub(super) fn recognises(record: &Value) -> bool {
    let is_message = |it: &Value| {
        let is_sent = ["user", "bot_id", "subtype", "user_profile"].iter().any(|&key| it.get(key).is_some());
        is_sent && it.get("text").is_some() && text_at(it, &["ts"]).is_some_and(|ts| ts.parse::<f64>().is_ok())
    };
    is_message(record) || is_message(&record["messages"][0]) || is_user(record)
}

fn is_user(record: &Value) -> bool {
    let is_named = ["name", "real_name", "profile"].iter().any(|&key| record.get(key).is_some());
    let is_slacks =
        |id: &str| id.starts_with(['U', 'W']) && id.bytes().all(|it| it.is_ascii_uppercase() || it.is_ascii_digit());
    let has_words = ["text", "content", "memory", "messages"].iter().any(|&key| record.get(key).is_some());
    is_named && !has_words && record["id"].as_str().is_some_and(is_slacks)
}

fn name_in(user: &Value) -> Option<String> {
    let full = |it: &Value| text_at(it, &["real_name", "display_name"]);
    full(user).or_else(|| full(&user["profile"])).or_else(|| text_at(user, &["name"]))
}

pub(super) fn read(record: &Value, place: &str, loader: &mut Loader<'_>) -> Result<()> {
    if is_user(record) {
        loader.people.extend(text_at(record, &["id"]).zip(name_in(record)));
        return Ok(());
    }
    match record["messages"].as_array() {
        Some(all) => (1..).zip(all).try_for_each(|(at, it)| message(it, &format!("{place}, message {at}"), loader)),
        None => message(record, place, loader),
    }
}

fn message(message: &Value, place: &str, loader: &mut Loader<'_>) -> Result<()> {
    let subtype = message["subtype"].as_str();
    let is_notice = subtype.is_some_and(|subtype| !SAID.contains(&subtype));
    let Some(text) = text_at(message, &["text"]).filter(|_| !is_notice) else {
        loader.leave_out(if is_notice { NOTICES } else { NOT_TEXT }, 1);
        return Ok(());
    };
    let Some(time) = loader.or_skip(place, dates::field(message, &["ts"], None)) else { return Ok(()) };
    let user = text_at(message, &["user", "bot_id"]);
    for (id, name) in user.iter().zip(name_in(&message["user_profile"])) {
        loader.people.entry(id.clone()).or_insert(name);
    }
    let shown = |found: &Captures<'_>| match (&found[1], &found[2], found.get(3).map(|label| label.as_str())) {
        ("@", id, label) => format!("@{}", loader.people.get(id).map(String::as_str).or(label).unwrap_or(id)),
        ("", link, Some(label)) if !link.ends_with(label) => format!("{label} ({link})"),
        ("!", name, None) => format!("@{name}"),
        (sign, name, label) => format!("{}{}", sign.trim_matches('!'), label.unwrap_or(name)),
    };
    let text = MARKUP.replace_all(&text, shown).replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&");
    let is_bot = subtype == Some("bot_message") || message["bot_id"].is_string();
    let mut episode = NewEpisode::new(text).role(if is_bot { Role::Assistant } else { Role::User });
    episode.name =
        user.as_ref().and_then(|id| loader.people.get(id).cloned()).or_else(|| text_at(message, &["username"]));
    let moment = text_at(message, &["ts"]);
    episode.external_id = moment.map(|ts| id::derived("slack", &[&ts, user.as_deref().unwrap_or_default()]));
    let channel = loader.file().and_then(|file| file.rsplit('/').nth(1));
    episode.session = match text_at(message, &["thread_ts"]) {
        Some(thread) => Some(format!("{} {thread}", channel.unwrap_or("thread"))),
        None => channel.map(str::to_owned),
    };
    (episode.speaker_id, episode.time) = (user, time);
    loader.revisable(None, place, episode)
}
