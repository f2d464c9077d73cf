//! ChatGPT's export. A conversation is a tree, since an edited or regenerated message starts a branch. Only the branch
//! that the person ended on is read, and of that only what they saw.

use std::collections::{HashMap, HashSet};

use retentio::{Error, NewEpisode, Result, Role};
use serde_json::{Map, Value};

use super::{NOT_TEXT, TOOL_USE, text_at, title_metadata};
use crate::dates;
use crate::loader::Loader;

const HIDDEN: &str = "hidden and system messages";
/// What stands around a citation: private-use characters, brackets, and those brackets once misread as Windows-1252.
const MARKERS: [(&str, &str); 3] = [("\u{e200}", "\u{e201}"), ("【", "】"), ("ã€\u{90}", "ã€‘")];
const MARKER_BYTES: usize = 16 << 10;

pub(super) fn read(conversation: &Value, place: &str, loader: &mut Loader<'_>) -> Result<()> {
    if conversation["is_do_not_remember"] == true {
        loader.leave_out("conversations marked not to be remembered", 1);
        return Ok(());
    }
    let order = loader.options.date_order;
    let Some((branch, abandoned)) = loader.or_skip(place, branch(conversation)) else { return Ok(()) };
    let Some(mut time) = loader.or_skip(place, dates::field(conversation, &["create_time"], order)) else {
        return Ok(());
    };
    loader.leave_out("messages on abandoned branches", abandoned);
    loader.begin_conversation();
    let session = text_at(conversation, &["conversation_id", "id"]);
    let session = session.or_else(|| branch.first().map(|(node, _)| (*node).to_owned()));
    if loader.refuses_name(place, "id", session.as_deref()) {
        return Ok(());
    }
    let title = title_metadata(conversation, "title");
    for (node, message) in branch.into_iter().filter(|(_, message)| !message.is_null()) {
        let place = format!("{place}, message {node}");
        let Some(said) = loader.or_skip(&place, dates::field(message, &["create_time"], order)) else { continue };
        time = said.filter(|said| said.micros() > 0).or(time);
        let role = match message["author"]["role"].as_str().map(str::to_lowercase).as_deref() {
            Some("user") => Ok(Role::User),
            Some("assistant") if message["recipient"].as_str().is_none_or(|to| to == "all") => Ok(Role::Assistant),
            Some("assistant" | "tool") => Err(TOOL_USE),
            Some(_) => Err(HIDDEN),
            None => {
                loader.skip(&place, "author: it has no role");
                continue;
            }
        };
        let is_hidden = message["metadata"]["is_visually_hidden_from_conversation"] == true;
        let role = match role.and_then(|role| if is_hidden { Err(HIDDEN) } else { Ok(role) }) {
            Ok(role) => role,
            Err(what) => {
                loader.leave_out(what, 1);
                continue;
            }
        };
        let Some((text, not_text)) = loader.or_skip(&place, text_of(&message["content"])) else { continue };
        loader.leave_out(NOT_TEXT, not_text);
        let text = if role == Role::Assistant { without_citations(text) } else { text };
        if text.trim().is_empty() {
            continue;
        }
        let mut episode = NewEpisode::new(text).role(role).metadata(title.clone());
        episode.external_id = Some(format!("chatgpt:{}:{node}", session.as_deref().unwrap_or_default()));
        (episode.session, episode.time) = (session.clone(), time);
        loader.episode(None, &place, episode)?;
    }
    Ok(())
}

type Branch<'a> = Vec<(&'a str, &'a Value)>;

/// The id and message of each node from the root to the current one, and how many messages are elsewhere.
fn branch(conversation: &Value) -> Result<(Branch<'_>, usize)> {
    let nodes = conversation["mapping"].as_object();
    let nodes = nodes.ok_or_else(|| Error::invalid("mapping", "it is not an object of messages"))?;
    let parents = parents(nodes);
    let current = conversation["current_node"].as_str().filter(|id| nodes.contains_key(*id));
    let mut next = current.or_else(|| latest_leaf(nodes, &parents));
    if next.is_none() && !nodes.is_empty() {
        return Err(Error::invalid("mapping", "its messages form a loop"));
    }
    let mut branch = Vec::new();
    while let Some((id, node)) = next.and_then(|id| nodes.get_key_value(id)) {
        if branch.len() == nodes.len() {
            return Err(Error::invalid("mapping", "its messages form a loop"));
        }
        if !node.is_object() {
            return Err(Error::invalid("mapping", "one of its nodes is not an object"));
        }
        branch.push((id.as_str(), &node["message"]));
        next = parents.get(id.as_str()).copied();
    }
    branch.reverse();
    let messages = nodes.values().filter(|node| !node["message"].is_null()).count();
    let abandoned = messages - branch.iter().filter(|(_, message)| !message.is_null()).count();
    Ok((branch, abandoned))
}

/// The parent of each node, by either of the two ways in which exports link them. With no link at all, they are a line.
fn parents(nodes: &Map<String, Value>) -> HashMap<&str, &str> {
    let mut parents = HashMap::new();
    for (id, node) in nodes {
        for child in node["children"].as_array().into_iter().flatten().filter_map(Value::as_str) {
            parents.entry(child).or_insert(id.as_str());
        }
        parents.extend(node["parent"].as_str().map(|parent| (id.as_str(), parent)));
    }
    parents.retain(|child, parent| nodes.contains_key(*child) && nodes.contains_key(*parent));
    let ids = nodes.keys().map(String::as_str);
    if parents.is_empty() { ids.clone().skip(1).zip(ids).collect() } else { parents }
}

fn latest_leaf<'a>(nodes: &'a Map<String, Value>, parents: &HashMap<&str, &str>) -> Option<&'a str> {
    let parents: HashSet<&str> = parents.values().copied().collect();
    let time = |node: &Value| node["message"]["create_time"].as_f64().unwrap_or_default();
    let leaves = nodes.iter().filter(|(id, _)| !parents.contains(id.as_str()));
    leaves.max_by(|(_, one), (_, other)| time(one).total_cmp(&time(other))).map(|(id, _)| id.as_str())
}

/// The text, and how many parts were something else.
fn text_of(content: &Value) -> Result<(String, usize)> {
    let parts = match (content["content_type"].as_str(), &content["parts"]) {
        (None | Some("text" | "multimodal_text"), Value::Array(parts)) => parts.as_slice(),
        (None | Some("text" | "multimodal_text"), part @ Value::String(_)) => std::slice::from_ref(part),
        (None | Some("text" | "code"), Value::Null) if content["text"].is_string() => std::slice::from_ref(content),
        (None, _) if content.is_string() => std::slice::from_ref(content),
        (_, Value::Null) if content.is_object() || content.is_null() => return Ok((String::new(), 1)),
        (Some(_), Value::Array(parts)) => return Ok((String::new(), parts.len())),
        _ => return Err(Error::invalid("content", "it has no list of parts")),
    };
    // A spoken turn is an object that holds its transcription.
    let texts: Vec<&str> = parts.iter().filter_map(|part| part.as_str().or(part["text"].as_str())).collect();
    let not_text = parts.len() - texts.len();
    Ok((texts.into_iter().filter(|text| !text.is_empty()).collect::<Vec<_>>().join("\n"), not_text))
}

fn without_citations(mut text: String) -> String {
    for (open, close) in MARKERS {
        let mut pieces = text.split(open);
        let mut kept = pieces.next().unwrap_or_default().to_owned();
        for piece in pieces {
            let marker = piece.split_once(close).filter(|(inside, _)| inside.len() <= MARKER_BYTES);
            match marker.and_then(|(inside, after)| Some((shown_for(inside, open)?, after))) {
                Some((shown, after)) if shown.is_empty() => {
                    kept.truncate(kept.trim_end_matches(' ').len());
                    kept.push_str(after);
                }
                Some((shown, after)) => kept.extend([&shown, after]),
                None => kept.extend([open, piece]),
            }
        }
        text = kept;
    }
    text.retain(|c| !('\u{e200}'..='\u{e206}').contains(&c));
    text
}

/// What the person saw in place of a marker. None if the brackets are ordinary punctuation, as in Chinese.
fn shown_for(inside: &str, open: &str) -> Option<String> {
    if open != MARKERS[0].0 {
        return ["†", "â€", "oaicite"].iter().any(|sign| inside.contains(sign)).then(String::new);
    }
    // A name that was shown as a link: entity["city", "Porto", ...].
    let entity = inside.strip_prefix("entity\u{e202}").and_then(|list| serde_json::from_str::<Value>(list).ok());
    Some(entity.and_then(|list| list[1].as_str().map(str::to_owned)).unwrap_or_default())
}
