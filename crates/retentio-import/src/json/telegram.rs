//! Telegram's `result.json`, of one chat or of a whole account.

use retentio::{NewEpisode, Result};
use retentio_core::id;
use serde_json::Value;

use super::{NOT_TEXT, NOTICES, text_at};
use crate::dates;
use crate::loader::Loader;

pub(super) fn recognises(record: &Value) -> bool {
    let is_message = |it: &Value| {
        let is_sent = ["from", "from_id", "actor", "date_unixtime"].iter().any(|&key| it.get(key).is_some());
        is_sent && it.get("date").is_some() && it.get("text").is_some() && it.get("role").is_none()
    };
    record["chats"]["list"].is_array() || is_message(record) || is_message(&record["messages"][0])
}

pub(super) fn read(record: &Value, place: &str, loader: &mut Loader<'_>) -> Result<()> {
    let lists = ["chats", "left_chats"].into_iter().filter_map(|key| record[key]["list"].as_array());
    let chats: Vec<&Value> = if record.get("chats").is_some() { lists.flatten().collect() } else { vec![record] };
    for chat in chats {
        let Some(messages) = chat["messages"].as_array() else {
            message(chat, &Value::Null, place, loader)?;
            continue;
        };
        let place = super::titled(place, &chat["name"]);
        (1..).zip(messages).try_for_each(|(at, it)| message(it, chat, &format!("{place}, message {at}"), loader))?;
    }
    Ok(())
}

fn message(message: &Value, chat: &Value, place: &str, loader: &mut Loader<'_>) -> Result<()> {
    let pieces = message["text"].as_array().map_or(std::slice::from_ref(&message["text"]), Vec::as_slice);
    let mut text: String = pieces.iter().filter_map(|piece| piece.as_str().or(piece["text"].as_str())).collect();
    if message["type"] == "service" || text.trim().is_empty() {
        loader.leave_out(if message["type"] == "service" { NOTICES } else { NOT_TEXT }, 1);
        return Ok(());
    }
    // Quoted, so that it gives no facts about its sender.
    if message.get("forwarded_from").is_some() {
        let author = text_at(message, &["forwarded_from"]).unwrap_or_else(|| "someone".to_owned());
        text = format!("Forwarded from {author}:\n> {}", text.replace('\n', "\n> "));
    }
    let time = dates::field(message, &["date_unixtime", "date"], loader.options.date_order);
    let Some(time) = loader.or_skip(place, time) else { return Ok(()) };
    let mut episode = NewEpisode::new(text);
    (episode.name, episode.speaker_id) = (text_at(message, &["from"]), text_at(message, &["from_id"]));
    (episode.session, episode.time) = (text_at(chat, &["name", "id"]), time);
    // Numbers start again in each group, and a trimmed file may not say which it is.
    let sent = text_at(message, &["date_unixtime", "date"]).unwrap_or_default();
    episode.external_id = text_at(message, &["id"]).map(|number| id::derived("telegram", &[&number, &sent]));
    loader.revisable(None, place, episode)
}
