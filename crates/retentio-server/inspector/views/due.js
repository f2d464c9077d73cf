// The whole tenant: what is due, and which problems several entities share.

import { call, entityApi } from "../api.js";
import { addressOf, badge, card, empty, h, paged, section } from "../dom.js";
import { openRow } from "./brief.js";

const PROBLEMS_READ = 1000;
/** Each costs a request. */
const PROBLEMS_COMPARED = 40;
const FAR_OFF = "9000-01-01";

export async function duePage() {
  const load = async (cursor) => {
    const reply = await call("GET", "/open", { query: { cursor, until: FAR_OFF, limit: 50 } });
    return [reply.facts.filter((fact) => fact.due), reply.next_cursor];
  };
  const none = empty("Nothing is due", "Tasks, promises and dates of every entity appear here, the soonest first.");
  const [due, shared] = await Promise.all([
    paged(load, (facts) => (facts.length > 0 ? card(facts.map(row)) : none)),
    sharedProblems(),
  ]);
  const group = (facts) => {
    const count = new Set(facts.map((fact) => fact.entity)).size;
    return card(
      h("div.row", {}, h("strong", {}, facts[0].object), badge(`${count} entities`, "disputed")),
      facts.map(row),
    );
  };
  const advice = `Each of the ${PROBLEMS_COMPARED} latest problems is looked for in every entity, by its words.`;
  const problems = shared.length > 0 ? shared.map(group) : empty("No problem is shared", advice);
  return [
    h("header.heading.page", {}, h("div", {}, h("h1", {}, "Due"), h("p.muted", {}, "Across all entities."))),
    h("div.columns", {}, section("Overdue and coming", due), section("Problems that several entities share", problems)),
  ];
}

function row(fact) {
  const link = h("a", { href: addressOf(fact.entity) }, fact.entity);
  return openRow(entityApi(fact.entity), fact, link, fact.outcome === "done" && badge("fixed", "current"));
}

/** Groups of problems, the widest first. */
async function sharedProblems() {
  const find = async (query) => (await call("GET", "/facts", { query })).facts;
  const open = await find({ predicate: "problem", limit: PROBLEMS_READ });
  open.sort((a, b) => Date.parse(b.last_said) - Date.parse(a.last_said));
  const [groups, seen] = [[], new Set()];
  const key = (fact) => `${fact.entity} ${fact.id}`;
  for (const fact of open.slice(0, PROBLEMS_COMPARED)) {
    if (seen.has(key(fact))) continue;
    const alike = await find({ problem: fact.object, limit: 20 }).catch((error) => {
      // It has no word to look for.
      if (error.code === "invalid_input") return [];
      throw error;
    });
    const group = [fact, ...alike.filter((other) => key(other) !== key(fact) && !seen.has(key(other)))];
    if (group.every((other) => other.entity === fact.entity)) continue;
    group.forEach((other) => seen.add(key(other)));
    groups.push(group);
  }
  return groups.sort((a, b) => b.length - a.length);
}
