use retentio::{Code, ListEpisodes, NewEpisode, OnConflict, Recall, Remember, Role, State, Visibility};
use serde_json::json;

use crate::harness::{Story, said};

fn stored(story: &Story) -> Vec<retentio::Episode> {
    story.ana.episodes(retentio::ListEpisodes::default().include_private(true)).unwrap().episodes
}

#[test]
fn every_field_comes_back_as_it_was_written() {
    let fields = json!({
        "content": "Export fails", "role": "note", "name": "Desk", "speaker_id": "d1", "session": "s", "agent": "support",
        "time": "2026-03-10T00:30:00+09:00", "external_id": "TK-1", "entity_type": "organisation", "summary": "Export",
        "kind": "ticket", "actions": ["restart"], "outcome": "resolved", "sentiment": -0.4, "importance": 0.7,
        "visibility": "private", "expires_at": "2999-01-01T00:00:00Z", "metadata": {"a": {"b": [1, 2.5]}}, "consolidate": false,
    });
    let story = Story::new();
    story.tell([serde_json::from_value(fields.clone()).unwrap()]);
    let read = serde_json::to_value(&stored(&story)[0]).unwrap();
    for (field, value) in fields.as_object().unwrap() {
        assert_eq!(&read[field], value, "{field}");
    }
}

#[test]
fn a_refused_batch_names_the_field_and_stores_nothing() {
    let story = Story::new();
    for (bad, field) in [
        (NewEpisode::new(" \n"), "episodes[1]: content"),
        (NewEpisode::new("x").importance(1.5), "episodes[1]: importance"),
        (NewEpisode::new("x").sentiment(f64::NAN), "episodes[1]: sentiment"),
        (NewEpisode::new("x").visibility(Visibility::Private), "episodes[1]: visibility"),
        (NewEpisode::new("other").external_id("a"), "external_id"),
    ] {
        let error = story.ana.remember(vec![NewEpisode::new("fine").external_id("a"), bad]).unwrap_err();
        assert!(error.detail.starts_with(field), "{error}");
    }
    assert!(story.memory.entities(()).unwrap().entities.is_empty());
}

#[test]
fn an_external_id_is_stored_once_and_can_be_revised() {
    let story = Story::new();
    let ticket = |content: &str| Remember::from(NewEpisode::new(content).external_id("TK-7"));
    let first = story.ana.remember(ticket("Login is broken")).unwrap().episodes.remove(0);
    let again = story.ana.remember(ticket("Login is broken")).unwrap().episodes.remove(0);
    assert_eq!((first.duplicate, again.duplicate, &again.id), (false, true, &first.id));
    assert_eq!(story.recall("login"), ["Login is broken"]);

    assert_eq!(story.ana.remember(ticket("Login works")).unwrap_err().code, Code::Conflict);
    assert!(story.ana.remember(ticket("Login works").on_conflict(OnConflict::Keep)).unwrap().episodes[0].conflict);
    for expected in [false, true] {
        let revised = story.ana.remember(ticket("Login works").on_conflict(OnConflict::Revise)).unwrap();
        assert_eq!(revised.episodes[0].duplicate, expected);
    }
    assert_eq!(story.recall("login"), ["Login works"]);
    assert_eq!(stored(&story)[1].revises, first.id);
}

#[test]
fn a_revision_of_only_the_time_or_the_speaker_is_stored() {
    let story = Story::new();
    let is_duplicate = |episode: NewEpisode| {
        let request = retentio::Remember::from(episode.external_id("T-1")).on_conflict(OnConflict::Revise);
        story.ana.remember(request).unwrap().episodes[0].duplicate
    };
    let moved = || said("2026-01-02", "Login fails");
    let revisions =
        [said("2026-01-01", "Login fails"), moved(), moved().name("Mo"), moved().name("Mo").role(retentio::Role::Note)];
    for revision in revisions {
        assert_eq!([is_duplicate(revision.clone()), is_duplicate(revision)], [false, true]);
    }
    assert!(is_duplicate(NewEpisode::new("Login fails").name("Mo").role(retentio::Role::Note)));
}

#[test]
fn two_processes_write_at_once_and_each_recalls_the_others() {
    let story = Story::new();
    let entities = [story.ana.clone(), story.other_process(|_, _| {}).entity("ana").unwrap()];
    std::thread::scope(|threads| {
        for (writer, entity) in entities.iter().enumerate() {
            for n in 0..20 {
                threads.spawn(move || {
                    let own = NewEpisode::new(format!("parcel {writer} {n}"));
                    entity.remember(vec![own, NewEpisode::new("the same parcel").external_id("shared")]).unwrap();
                    entity.recall("parcel").unwrap();
                });
            }
        }
    });
    for entity in &entities {
        assert_eq!(entity.recall(Recall::new("parcel").limit(200).min_relevance(0.0)).unwrap().episodes.len(), 41);
    }
}

#[test]
fn providers_messages_are_stored_and_their_other_parts_counted() {
    let story = Story::new();
    let messages = [
        json!({"role": "user", "content": [{"type": "text", "text": "What is this?"}, {"type": "image", "source": {}}]}),
        json!({"role": "assistant", "content": null, "tool_calls": [{"id": "1", "function": {"name": "see", "arguments": "{}"}}]}),
    ];
    let reply = story.ana.remember(Remember::messages(messages).session("s")).unwrap();
    assert_eq!((reply.skipped_parts, reply.episodes[0].state), (1, State::Stored));
    let turns = story.ana.buffer("s").unwrap().episodes;
    let turns: Vec<_> = turns.iter().map(|turn| (turn.role, turn.content.as_str())).collect();
    assert_eq!(turns, [(Role::User, "What is this?"), (Role::Assistant, "see({})")]);
}

#[test]
fn an_episodes_own_content_may_hold_an_image() {
    let read = |episode| retentio_core::json::from_value::<Remember>(json!({"episodes": [episode]}));
    let (story, image) = (Story::new(), json!({"type": "image_url", "image_url": {"url": "data:,"}}));
    let content = json!([{"type": "text", "text": "Before"}, image, {"type": "text", "text": "after"}]);
    let reply = story.ana.remember(read(json!({"content": content, "session": "s"})).unwrap()).unwrap();
    assert_eq!((reply.skipped_parts, stored(&story)[0].content.as_str()), (1, "Before\nafter"));

    for (episode, complaint) in [
        (json!({"content": [image]}), "episodes[0]: `content` holds no text"),
        (json!({"content": "a", "time": "soon"}), "episodes[0].time:"),
        (json!({"content": "a", "colour": 1}), "unknown field `colour`"),
    ] {
        let error = read(episode).unwrap_err();
        assert!(error.detail.contains(complaint), "{error}");
    }
}

#[test]
fn nul_is_replaced_everywhere_and_emoji_are_not() {
    let story = Story::new();
    let metadata = json!({"k\0": ["v\0"]}).as_object().unwrap().clone();
    story.tell([NewEpisode::new("a\0b 😀").session("s\0").external_id("e\0").metadata(metadata)]);
    let episode = &stored(&story)[0];
    assert_eq!((episode.content.as_str(), episode.session.as_deref()), ("a\u{fffd}b 😀", Some("s\u{fffd}")));
    assert_eq!(json!(episode.metadata), json!({"k\u{fffd}": ["v\u{fffd}"]}));
}

#[test]
fn credentials_are_redacted_unless_that_is_turned_off() {
    let metadata = json!({"db": {"password": "correct horse"}}).as_object().unwrap().clone();
    let episode = NewEpisode::new("Connect to postgres://app:s3cr3tpw@db.example/app").metadata(metadata);
    for redact in [true, false] {
        let story = Story::with(|config, _| config.episodes.redact = redact);
        story.tell([episode.clone()]);
        let written = serde_json::to_string(&stored(&story)).unwrap();
        assert_eq!((written.contains("s3cr3tpw"), written.contains("correct horse")), (!redact, !redact));
    }
}

#[test]
fn paging_gives_each_episode_once() {
    let story = Story::new();
    story.ana.remember((0..250).map(|n| said("2026-01-01", &n.to_string())).collect::<Vec<_>>()).unwrap();
    let (mut request, mut seen) = (ListEpisodes::default(), Vec::new());
    loop {
        let page = story.ana.episodes(request.clone()).unwrap();
        seen.extend(page.episodes.into_iter().map(|episode| episode.content.parse::<i32>().unwrap()));
        let Some(cursor) = page.next_cursor else { break };
        request = request.cursor(cursor);
    }
    assert_eq!(seen, (0..250).collect::<Vec<_>>());
    assert_eq!(story.ana.episodes(request.cursor("nonsense")).unwrap_err().code, Code::InvalidInput);
}
