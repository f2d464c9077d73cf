// A fact as a row, and the panel that shows where it came from and lets it be changed.

import { ask, badge, button, changed, counted, date, field, h, modal, moment, section, toast, words } from "../dom.js";
import { erase } from "./erase.js";

export function interval(fact) {
  const [start, end] = [date(fact.valid_from), fact.valid_until && date(fact.valid_until)];
  if (!end) return `since ${start}`;
  return start === end ? `until ${end}` : `${start} – ${end}`;
}

export function factRow(entity, fact, onclick = () => openFact(entity, fact.id)) {
  return h(
    "button.row",
    { type: "button", onclick },
    h("span.text", {}, fact.text),
    fact.status !== "current" && badge(fact.status),
    fact.trust === "application" && badge("pinned", "current"),
    h("small", {}, `${interval(fact)} · ${counted(fact.source_count, "source")}`),
  );
}

export const factList = (entity, facts) =>
  h(
    "div.card",
    {},
    facts.map((fact) => factRow(entity, fact)),
  );

export async function openFact(entity, id) {
  const path = `/facts/${encodeURIComponent(id)}`;
  const { fact, sources, revisions } = await entity.get(path);
  const closeIf = (done) => done && panel.close();
  const change = async (verb, text, route, inputs) => {
    const values = () =>
      Object.fromEntries(inputs.filter((input) => input.value).map((input) => [input.name, input.value]));
    const fields = inputs.map((input) => field(input.title, input));
    const act = () => entity.post(`${path}/${route}`, values());
    if (!(await ask({ title: `${verb} this fact`, text, inputs: fields, verb, act }))) return;
    panel.close();
    toast("Saved. The earlier fact stays in the history.");
    changed();
  };
  const reason = () => h("input", { name: "reason", title: "Reason (optional)" });
  const correct = () => {
    const value = h("input", { name: "object", title: "Right value", value: fact.object, required: true });
    return change("Correct", "The right value takes its place, and is pinned.", "correct", [value, reason()]);
  };
  const invalidate = () => change("Invalidate", "It stops being served as true.", "invalidate", [reason()]);
  const openOther = (other) => () => {
    panel.close();
    return openFact(entity, other.id);
  };
  const panel = modal(
    "drawer",
    "Fact",
    h(
      "header.heading",
      {},
      h("h1", {}, fact.text),
      button("Close", () => panel.close(), "quiet"),
    ),
    details(fact),
    h(
      "div.actions",
      {},
      fact.status !== "invalidated" && [button("Correct", correct, "primary"), button("Invalidate", invalidate)],
      button("Erase", async () => closeIf(await erase(entity, { fact: id }, "this fact, and the words that say it"))),
    ),
    section("Where it came from", sources.map(source)),
    section(
      "History",
      h(
        "div.card",
        {},
        revisions.map((other) => factRow(entity, other, openOther(other))),
      ),
    ),
  );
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

function source({ quote, name, role, said_at: said, session, effect, source: origin }) {
  const caption = [name ?? role, moment(said), session, origin, effect !== "states" && `${effect} it`];
  return h(
    "figure",
    {},
    quote ? h("blockquote", {}, quote) : h("p.muted", {}, "Written directly, or its text has expired."),
    h("figcaption", {}, caption.filter(Boolean).join(" · ")),
  );
}
