// What was said, by session, the latest session first.

import { badge, button, date, empty, h, moment, paged } from "../dom.js";
import { erase } from "./erase.js";

const LONG = 700;
const TITLE = 70;

export function episodes(entity) {
  const load = async (cursor) => {
    const reply = await entity.get("/episodes", { newest_first: true, include_private: true, cursor });
    return [reply.episodes, reply.next_cursor];
  };
  const none = empty("No episodes", "This entity has only facts that were written directly.");
  return paged(load, (all) => {
    const sessions = [...Map.groupBy(all, (episode) => episode.session)];
    return sessions.length > 0 ? sessions.map(([name, turns]) => session(entity, name, turns.toReversed())) : none;
  });
}

function session(entity, name, turns) {
  const eraseSession = name && button("Erase session", () => erase(entity, { session: name }, "this session"), "quiet");
  return h(
    "section",
    {},
    h("header.heading", {}, h("h2", { title: name }, `${date(turns[0].time)} · ${title(name, turns)}`), eraseSession),
    h(
      "div.card",
      {},
      turns.map((turn) => episodeRow(entity, turn)),
    ),
  );
}

/** Its own title, or a name that a person chose, or else how it starts. */
function title(name, turns) {
  if (!name) return "no session";
  const own = turns.map((turn) => turn.metadata?.title).find((text) => typeof text === "string" && text);
  if (own || !/[0-9a-f]{8}|[0-9a-z]{20}/i.test(name)) return own || name;
  const opening = [...(turns.find((turn) => turn.role === "user") ?? turns[0]).content.slice(0, 2 * TITLE + 2)];
  return opening.slice(0, TITLE).join("") + (opening.length > TITLE ? "…" : "");
}

export function episodeRow(entity, episode, ...actions) {
  const marks = [
    [episode.kind, episode.outcome].map((label) => label && badge(label, "superseded")),
    episode.quarantined && badge(episode.withheld ? "to be forgotten" : "quarantined", "disputed"),
    episode.visibility === "private" && badge(`private to ${episode.agent}`, "scheduled"),
    episode.revised_by && badge("revised", "superseded"),
    episode.expired && badge("expired", "superseded"),
  ];
  const eraseEpisode = button("Erase", () => erase(entity, { episode: episode.id }, "this episode"), "quiet");
  return h("article", {}, byline(episode, marks, h("span.push", {}, actions, eraseEpisode)), content(episode.content));
}

export function byline(episode, ...rest) {
  return h("header", {}, h("strong", {}, episode.name ?? episode.role), h("small", {}, moment(episode.time)), rest);
}

export function content(text) {
  const paragraph = h("p.said", {}, text.slice(0, LONG));
  const showAll = button("Show all", () => paragraph.replaceChildren(text), "link");
  if (text.length > LONG) paragraph.append("… ", showAll);
  return paragraph;
}
