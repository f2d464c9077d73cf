// Erasure: a dry run first, so that the question says what would go.

import { ask, changed, counted, toast } from "../dom.js";

const FACTS_NAMED = 5;

function counts({ episodes, facts, edited }) {
  const whole = `${counted(episodes, "episode")} and ${counted(facts, "fact")}`;
  return edited > 0 ? `${whole}, and words of ${counted(edited, "episode")}` : whole;
}

function named({ facts }) {
  const texts = facts.slice(0, FACTS_NAMED).map((fact) => ` “${fact.text}”`);
  return texts.join("") + (facts.length > FACTS_NAMED ? " And more." : "");
}

/** `target` is the body of the forget route. Resolves to whether it was erased. */
export async function erase(entity, target, name) {
  const planned = await entity.post("/forget", { ...target, dry_run: true });
  const act = async () => toast(`Erased ${counts(await entity.post("/forget", target))}.`);
  const text = `This removes ${counts(planned)}, for good.${named(planned.preview)}`;
  const done = await ask({ title: `Erase ${name}?`, text, verb: "Erase", tone: "danger", act });
  if (done) changed();
  return done;
}
