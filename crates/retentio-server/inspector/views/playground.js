// Ask as an agent would: the hits with why each ranked there, and the context with its budget.

import { counted, empty, field, fill, h, percent, problem, section, words } from "../dom.js";
import { byline, content } from "./episodes.js";
import { factList } from "./fact.js";

const REASONS_SHOWN = 6;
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
    const [recalled, context] = await Promise.all([
      entity.post("/recall", { query: request.query, mode: request.mode, explain: true, deadline_ms: 0 }),
      entity.post("/context", { ...request, deadline_ms: 0 }),
    ]);
    if (asked.get(entity.id) !== request) return;
    fill(results, recalled.degraded.map(problem), h("div.columns", {}, hits(entity, recalled), prompt(context)));
  }
  if (last.query) await run();
  const submit = h("button.primary", { type: "submit" }, "Recall");
  return [
    h("form.asking", { onsubmit: run }, field("Question", query), field("Mode", mode), field("Budget", budget), submit),
    results,
  ];
}

function hits(entity, { episodes, facts }) {
  if (episodes.length + facts.length === 0)
    return empty("Nothing relevant", "No memory is above the threshold for this question.");
  return h(
    "div",
    {},
    facts.length > 0 && section("Facts", factList(entity, facts)),
    episodes.length > 0 && section("Episodes", h("div.card", {}, episodes.map(hit))),
  );
}

function hit(episode, place) {
  const reasons = (episode.explanation ?? [])
    .toSorted((a, b) => Math.abs(b.score) - Math.abs(a.score))
    .slice(0, REASONS_SHOWN);
  const reason = ({ feature, score }) => {
    const style = { width: percent(Math.abs(score / reasons[0].score)) };
    const bar = h("span.bar", { "data-tone": score < 0 ? "invalidated" : "current", style });
    return h("li", {}, h("span", {}, words(feature)), h("span.track", {}, bar), h("small", {}, score.toFixed(2)));
  };
  return h(
    "article",
    {},
    byline(episode, h("small.push", {}, `relevance ${episode.relevance.toFixed(2)}`)),
    content(episode.passage ?? episode.content),
    h(
      "details",
      { open: place === 0 },
      h("summary", {}, "Why it ranks here"),
      h("ul.reasons", {}, reasons.map(reason)),
    ),
  );
}

function prompt({ text, tokens, budget, tokens_by_kind: byKind, left_out: leftOut }) {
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
      h(
        "p",
        {},
        h("strong", {}, summary),
        leftOut.length > 0 && h("span.muted", {}, ` · ${counted(leftOut.length, "item")} left out`),
      ),
      h("div.budget", { role: "img", "aria-label": summary }, segments),
      h("div.legend", {}, legend),
      h("pre", { tabindex: 0 }, text),
    ),
  );
}
