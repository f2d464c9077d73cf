// An entity's first page: what is open and due, what keeps going wrong, and what changed.

import { addressOf, badge, button, card, changed, counted, date, empty, h, section, toast } from "../dom.js";
import { openFact } from "./fact.js";

const BUDGET = 3000;
const MOST_OPEN = 100;
const MOST_KNOWN = 8;
const CLOSABLE = ["to_do", "plans", "goal", "problem"];

export async function brief(entity) {
  const [primed, open] = await Promise.all([
    entity.post("/brief", { budget: BUDGET }),
    entity.get("/open", { limit: MOST_OPEN }),
  ]);
  const isProblem = (fact) => fact.predicate === "problem";
  const problems = open.facts.filter(isProblem).sort((a, b) => reports(b) - reports(a));
  const under = (heading) => primed.items.filter((item) => item.heading?.startsWith(heading));
  const line = (item) => {
    const parts = [h("span.text", {}, item.text), item.remark && h("small", {}, item.remark)];
    if (!item.id.startsWith("fact_")) return h("div.row", {}, item.speaker && h("strong", {}, item.speaker), parts);
    return h("button.row", { type: "button", "data-key": item.id, onclick: () => openFact(entity, item.id) }, parts);
  };
  const group = (title, rows, ...more) => rows.length > 0 && section(title, card(rows), more);
  const openRows = (facts) => facts.map((fact) => openRow(entity, fact));
  const isListed = (item) => open.facts.some((fact) => fact.id === item.id);
  const loose = primed.items.filter(
    (item) => ["profile", "fact"].includes(item.kind) && !item.heading && !isListed(item),
  );
  // The brief tells a change of the profile in the profile.
  const hasChanged = (item) => item.remark?.includes('was "');
  const known = loose.filter((item) => !hasChanged(item));
  const [changes, last] = [[...loose.filter(hasChanged), ...under("Changed")], under("The last conversation")];
  const more = open.next_cursor && h("small", {}, `These are the first ${MOST_OPEN}. The profile has them all.`);
  const pressing = [
    group("Open and due", openRows(open.facts.filter((fact) => !isProblem(fact))), more),
    group("What keeps going wrong", [
      ...openRows(problems),
      ...under("Problems")
        .filter((it) => !isListed(it))
        .map(line),
    ]),
    group("What changed", changes.map(line)),
  ];
  const whole = h("small", {}, h("a", { href: addressOf(entity.id, "profile") }, "All that is known"));
  const background = [
    group("Known", known.slice(0, MOST_KNOWN).map(line), whole),
    group(last[0]?.heading, last.map(line)),
  ];
  if (![...pressing, ...background].some(Boolean)) {
    return empty("Nothing to tell yet", "Tasks, problems and changes appear here as they are mentioned.");
  }
  const nothingOpen =
    !pressing.some(Boolean) && empty("Nothing is open", "No task, problem or recent change is known.");
  return [
    h("div.columns", {}, h("div", {}, pressing, nothingOpen), h("div", {}, background)),
    h("details", {}, h("summary", {}, "As a model gets it"), h("div.card.prompt", {}, h("pre", {}, primed.text))),
  ];
}

export const reports = (fact) => fact.recurrence?.count ?? 1;

/** A task, a problem or a coming date, with a box to tick if it can be done. */
export function openRow(entity, fact, ...labels) {
  const close = async ({ target }) => {
    target.disabled = true;
    try {
      await entity.post(`/facts/${encodeURIComponent(fact.id)}/close`, { outcome: "done" });
    } catch (error) {
      Object.assign(target, { checked: false, disabled: false });
      throw error;
    }
    toast("Done. It stays in the history.");
    Object.assign(target, { disabled: false }).focus();
    changed();
  };
  // Any listener of clicks refuses the second half of a double one.
  const ignoreSecond = () => {};
  const box = { type: "checkbox", "aria-label": `Done: ${fact.text}`, onclick: ignoreSecond, onchange: close };
  const text = button(fact.text, () => openFact(entity, fact.id), "text");
  text.dataset.key = fact.id;
  const tried = (attempt) => {
    const result = attempt.worked === null ? "Tried" : attempt.worked ? "Worked" : "Did not work";
    return h("small", {}, `${result}: ${attempt.text}`);
  };
  const marks = [
    labels,
    fact.due &&
      badge(`${fact.overdue ? "overdue since" : "due"} ${date(fact.due)}`, fact.overdue ? "invalidated" : "scheduled"),
    fact.recurrence && badge(counted(reports(fact), "time"), reports(fact) > 1 ? "disputed" : "superseded"),
    fact.recurrence && h("small", {}, `last on ${date(fact.recurrence.reported_at.at(-1) ?? fact.last_said)}`),
  ];
  const canClose = CLOSABLE.includes(fact.predicate) && ["current", "scheduled"].includes(fact.status);
  return h(
    "div.open",
    {},
    canClose ? h("input", box) : h("span"),
    h("div", {}, text, h("p.marks", {}, marks), fact.recurrence?.tried.map(tried)),
  );
}
