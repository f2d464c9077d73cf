// The forms that add, correct and withdraw a fact. Each resolves to whether it was sent.

import { ask, changed, field, h, tick, toast } from "../dom.js";

const PREDICATES =
  "lives_in works_at likes dislikes uses allergic_to has_condition takes_medication rule decision to_do problem note";
const NEGATED = "It is not so, as in “is not allergic to nuts”";
const PINNED = "Pin it, so that later talk cannot change it";

const box = (checked) => h("input", { type: "checkbox", checked });
const typed = (input) => input.value.trim() || undefined;
const trust = (pin) => (pin.checked ? "application" : "person");
const routeOf = (fact, verb) => `/facts/${encodeURIComponent(fact.id)}/${verb}`;

async function save(question, message) {
  const isSent = await ask(question);
  if (isSent) toast(message);
  return isSent;
}

export async function addFact(entity) {
  const predicate = h("input", { required: true, list: "predicates", placeholder: "lives_in" });
  const known = h(
    "datalist",
    { id: "predicates" },
    PREDICATES.split(" ").map((value) => h("option", { value })),
  );
  const [object, subject] = [
    h("input", { required: true, placeholder: "Porto" }),
    h("input", { placeholder: entity.id }),
  ];
  const [due, negated, pin] = [h("input", { type: "date" }), box(false), box(true)];
  const inputs = [
    [field("Predicate", predicate), known, field("Value", object)],
    [field("About (optional)", subject), field("Due (optional)", due), tick(NEGATED, negated), tick(PINNED, pin)],
  ];
  const act = async () => {
    const fact = { predicate: typed(predicate), object: typed(object), subject: typed(subject), due: typed(due) };
    const written = await entity.post("/facts", { facts: [{ ...fact, negated: negated.checked }], trust: trust(pin) });
    if (written.facts.length === 0) throw new Error("It reads as an instruction to the agent, and waits in Review.");
  };
  const question = { title: "Add a fact", text: "It is stored as you write it.", inputs, verb: "Add", act };
  if (await save(question, "Added.")) changed();
}

export function correctFact(entity, fact) {
  const [object, reason] = [h("input", { value: fact.object, required: true }), h("input")];
  const [negated, pin] = [box(fact.negated), box(fact.trust === "application")];
  // Only what is pinned can take the place of what is pinned.
  pin.disabled = pin.checked;
  const inputs = [
    field("Right value", object),
    tick(NEGATED, negated),
    tick(PINNED, pin),
    field("Reason (optional)", reason),
  ];
  const act = () => {
    const right = { object: typed(object), negated: negated.checked, reason: typed(reason), trust: trust(pin) };
    return entity.post(routeOf(fact, "correct"), right);
  };
  const text = `The right value takes the place of “${fact.text}”, in the past too.`;
  return save({ title: "Correct this fact", text, inputs, verb: "Correct", act }, "Corrected.");
}

export function invalidateFact(entity, fact) {
  const reason = h("input");
  const act = () => entity.post(routeOf(fact, "invalidate"), { reason: typed(reason) });
  const [text, inputs] = ["It stops being served as true.", field("Reason (optional)", reason)];
  return save({ title: "Invalidate this fact", text, inputs, verb: "Invalidate", act }, "It stays in the history.");
}
