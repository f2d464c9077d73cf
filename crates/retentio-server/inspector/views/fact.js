// A fact as a row, and the panel that shows where it came from and lets it be changed.

import { badge, button, card, changed, counted, date, fill, h, modal, moment, section, words } from "../dom.js";
import { correctFact, invalidateFact } from "./edit.js";
import { erase } from "./erase.js";

/** Only so many sources are shown within their messages, since each costs a request. */
const SOURCES_IN_PLACE = 8;
const AROUND = 240;
let panel;
let opened = 0;

export function interval(fact) {
  const [start, end] = [date(fact.valid_from), fact.valid_until && date(fact.valid_until)];
  if (!end) return `since ${start}`;
  return start === end ? `until ${end}` : `${start} – ${end}`;
}

export function factRow(entity, fact) {
  return h(
    "button.row",
    { type: "button", "data-key": fact.id, onclick: () => openFact(entity, fact.id) },
    h("span.text", {}, fact.text),
    fact.status !== "current" && badge(fact.status),
    fact.trust === "application" && badge("pinned", "current"),
    h("small", {}, `${interval(fact)} · ${counted(fact.source_count, "source")}`),
  );
}

export const factList = (entity, facts) => card(facts.map((fact) => factRow(entity, fact)));

/** There is one panel. Another fact takes the place of the one in it. */
export async function openFact(entity, id) {
  const own = ++opened;
  const { fact, sources, revisions } = await entity.get(`/facts/${encodeURIComponent(id)}`);
  const messageOf = ({ quote, episode }, place) =>
    quote && place < SOURCES_IN_PLACE && entity.get(`/episodes/${encodeURIComponent(episode)}`).catch(() => null);
  const messages = await Promise.all(sources.map(messageOf));
  if (own !== opened) return;
  const change = (label, form, tone) => {
    const onclick = async () => {
      if (!(await form())) return;
      panel.close();
      changed();
    };
    return button(label, onclick, tone);
  };
  const close = button("Close", () => panel.close(), "quiet");
  const content = [
    h("header.heading", {}, h("h1", {}, fact.text), close),
    details(fact),
    h(
      "div.actions",
      {},
      !["invalidated", "superseded"].includes(fact.status) &&
        change("Correct", () => correctFact(entity, fact), "primary"),
      fact.status !== "invalidated" && change("Invalidate", () => invalidateFact(entity, fact)),
      change("Erase", () => erase(entity, { fact: id }, "this fact, and the words that say it")),
    ),
    section(
      "Where it came from",
      sources.map((each, place) => source(each, messages[place]?.content, fact)),
    ),
    revisions.length > 1 && section("History", card(revisions.map((other) => factRow(entity, other)))),
  ];
  if (panel?.open) fill(panel.firstElementChild, content);
  else panel = modal("drawer", "Fact", content);
  close.focus();
}

function details(fact) {
  const rows = {
    Status: [badge(fact.status), ` ${interval(fact)}`],
    Claim: [fact.subject, fact.negated && "not", words(fact.predicate), fact.topic, fact.object]
      .filter(Boolean)
      .join(" → "),
    Confidence: `${Math.round(100 * fact.confidence)}%, from ${counted(fact.source_count, "source")}`,
    Trust: fact.trust,
    Reason: fact.reason,
  };
  return h(
    "dl",
    {},
    Object.entries(rows).map(([name, value]) => value && [h("dt", {}, name), h("dd", {}, value)]),
  );
}

/** The text around `part`, with that wrapped. Null if it is not there. */
function around(text, part, wrap) {
  const start = text.indexOf(part);
  if (start < 0) return null;
  const [before, after] = [text.slice(0, start), text.slice(start + part.length)];
  const [opening, ending] = [before.length > AROUND && "…", after.length > AROUND && "…"];
  return [opening, before.slice(-AROUND), wrap(part), after.slice(0, AROUND), ending];
}

function source({ quote, name, role, said_at: said, effect, source: origin }, message, fact) {
  const marked = (words) => h("mark", {}, around(words, fact.object, (value) => h("strong", {}, value)) ?? words);
  const caption = [name ?? role, moment(said), origin, effect !== "states" && `${effect} it`];
  return h(
    "figure",
    {},
    quote
      ? h("blockquote.said", {}, around(message ?? "", quote, marked) ?? marked(quote))
      : h("p.muted", {}, "Written directly, or its text has expired."),
    h("figcaption", {}, caption.filter(Boolean).join(" · ")),
  );
}
