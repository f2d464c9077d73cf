// Ask as an agent would: the hits with why each ranked there, and the context with its budget.

import { badge, card, counted, empty, field, fill, h, percent, problem, section, words } from "../dom.js";
import { byline, content } from "./episodes.js";
import { factRow } from "./fact.js";
import { reasons } from "./reasons.js";

/** The last request for each entity, so that correcting a fact shows the same question answered again. */
const asked = new Map();

export async function playground(entity) {
  const last = asked.get(entity.id) ?? { query: "", mode: "fast", budget: 1000 };
  const query = h("input", {
    type: "text",
    required: true,
    value: last.query,
    placeholder: "What would your agent ask?",
  });
  const mode = h(
    "select",
    {},
    ["fast", "best", "classic"].map((name) => h("option", { selected: name === last.mode }, name)),
  );
  const budget = h("input", { type: "number", required: true, min: 1, value: last.budget });
  const results = h(
    "div",
    {},
    empty("Try a question", "You will see what is recalled, why, and the text that a model would get."),
  );

  async function run() {
    const request = { query: query.value, mode: mode.value, budget: budget.valueAsNumber };
    asked.set(entity.id, request);
    const answer = await answerTo(entity, request).catch((error) => problem(error.message));
    if (asked.get(entity.id) === request) fill(results, answer);
  }
  if (last.query) await run();
  const submit = h("button.primary", { type: "submit" }, "Recall");
  return [
    h("form.asking", { onsubmit: run }, field("Question", query), field("Mode", mode), field("Budget", budget), submit),
    results,
  ];
}

async function answerTo(entity, request) {
  const [recalled, context] = await Promise.all([
    entity.post("/recall", { query: request.query, mode: request.mode, explain: true, deadline_ms: 0 }),
    entity.post("/context", { ...request, deadline_ms: 0 }),
  ]);
  const given = h("div", {}, prompt(context), leftOut(context.left_out));
  return [recalled.degraded.map(problem), h("div.columns", {}, hits(entity, recalled), given)];
}

function hits(entity, { episodes, facts, fact_explanations: explanations }) {
  if (episodes.length + facts.length === 0)
    return empty("Nothing relevant", "No memory is above the threshold for this question.");
  const found = (fact, place) => h("div.found", {}, factRow(entity, fact), reasons(explanations[fact.id], place === 0));
  return h(
    "div",
    {},
    facts.length > 0 && section("Facts", card(facts.map(found))),
    episodes.length > 0 && section("Episodes", card(episodes.map(hit))),
  );
}

function hit(episode, place) {
  return h(
    "article",
    {},
    byline(episode, h("small.push", {}, `relevance ${episode.relevance.toFixed(2)}`)),
    content(episode.passage ?? episode.content),
    reasons(episode.explanation ?? [], place === 0),
  );
}

function leftOut(items) {
  const row = (item) => h("div.row", {}, badge(words(item.kind), "superseded"), h("span.text", {}, item.text));
  return items.length > 0 && section("Left out for lack of room, the most wanted first", card(items.map(row)));
}

function prompt({ text, tokens, budget, tokens_by_kind: byKind }) {
  const parts = Object.entries(byKind);
  parts.push(["headings", tokens - parts.reduce((sum, [, count]) => sum + count, 0)]);
  const summary = `${tokens.toLocaleString()} of ${counted(budget, "token")}`;
  const segments = parts.map(([kind, count]) =>
    h("span", { "data-kind": kind, style: { width: percent(count / budget) } }),
  );
  const legend = parts.map(([kind, count]) => h("small", {}, h("i", { "data-kind": kind }), `${words(kind)} ${count}`));
  return section(
    "Context",
    h(
      "div.card.prompt",
      {},
      h("strong", {}, summary),
      h("div.budget", { role: "img", "aria-label": summary }, segments),
      h("div.legend", {}, legend),
      h("pre", { tabindex: 0 }, text),
    ),
  );
}
