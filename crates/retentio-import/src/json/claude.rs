//! Claude's export: conversations, each with its `chat_messages`. Where they name their parents, an edit has left
//! branches, and only the last one is read.

use std::collections::HashMap;

use retentio::{Error, NewEpisode, Result, Role};
use retentio_core::content::flatten;
use serde_json::Value;

use super::{NOT_TEXT, text_at, title_metadata};
use crate::loader::Loader;
use crate::{DateOrder, dates};

pub(super) fn read(conversation: &Value, place: &str, loader: &mut Loader<'_>) -> Result<()> {
    let Some(messages) = conversation["chat_messages"].as_array() else {
        loader.skip(place, "chat_messages: it is not a list of messages");
        return Ok(());
    };
    let order = loader.options.date_order;
    let Some(mut time) = loader.or_skip(place, dates::field(conversation, &["created_at"], order)) else {
        return Ok(());
    };
    let branch = branch(messages, conversation["current_leaf_message_uuid"].as_str());
    loader.leave_out("messages on abandoned branches", messages.len() - branch.len());
    loader.begin_conversation();
    let session = text_at(conversation, &["uuid", "id", "name"]);
    if loader.refuses_name(place, "uuid", session.as_deref()) {
        return Ok(());
    }
    let title = title_metadata(conversation, "name");
    for index in branch {
        let (message, place) = (&messages[index], format!("{place}, message {}", index + 1));
        let Some((mut episode, not_text)) = loader.or_skip(&place, turn(message, order)) else { continue };
        loader.leave_out(NOT_TEXT, not_text);
        time = episode.time.or(time);
        if episode.content.trim().is_empty() {
            continue;
        }
        let id = text_at(message, &["uuid"]);
        episode.external_id = id.map(|id| format!("claude:{}:{id}", session.as_deref().unwrap_or_default()));
        (episode.session, episode.time, episode.metadata) = (session.clone(), time, title.clone());
        loader.episode(None, &place, episode)?;
    }
    Ok(())
}

/// The places of the messages that lead to the leaf, or of all where some do not name a parent.
fn branch(messages: &[Value], leaf: Option<&str>) -> Vec<usize> {
    let places: HashMap<&str, usize> =
        messages.iter().enumerate().filter_map(|(index, message)| Some((message["uuid"].as_str()?, index))).collect();
    let parent = |index: usize| places.get(messages[index]["parent_message_uuid"].as_str()?).copied();
    let roots = (0..messages.len()).filter(|&index| parent(index).is_none());
    let is_tree = roots
        .map(|root| &messages[root]["parent_message_uuid"])
        .enumerate()
        .all(|(count, above)| count == 0 || (above.is_string() && *above == messages[0]["parent_message_uuid"]));
    let leaf = leaf.and_then(|leaf| places.get(leaf).copied()).or(messages.len().checked_sub(1));
    let mut branch: Vec<usize> = std::iter::successors(leaf, |&index| parent(index)).take(messages.len() + 1).collect();
    if !is_tree
        || branch.len() > messages.len()
        || (branch.len() == 1 && (0..messages.len()).all(|i| parent(i).is_none()))
    {
        return (0..messages.len()).collect();
    }
    branch.reverse();
    branch
}

/// The turn, and how many of its parts were not text.
fn turn(message: &Value, order: Option<DateOrder>) -> Result<(NewEpisode, usize)> {
    let role = match text_at(message, &["sender", "role"]).map(|sender| sender.trim().to_lowercase()).as_deref() {
        Some("human" | "user") => Role::User,
        Some("assistant") => Role::Assistant,
        _ => return Err(Error::invalid("sender", "it is neither `human` nor `assistant`")),
    };
    // Where there are blocks, `text` also holds reasoning, and a placeholder for each call to a tool.
    let (mut text, not_text) = flatten(&message["content"]);
    if text.trim().is_empty() && not_text == 0 {
        text = text_at(message, &["text"]).unwrap_or_default();
    }
    let attached = ["attachments", "files"].iter().filter_map(|&key| message[key].as_array()).map(Vec::len).max();
    let mut episode = NewEpisode::new(text).role(role);
    episode.time = dates::field(message, &["created_at"], order)?;
    Ok((episode, not_text + attached.unwrap_or_default()))
}
