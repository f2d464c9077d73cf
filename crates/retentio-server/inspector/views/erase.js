// Erasure: a dry run first, so that the question says what would go.

import { ask, changed, counted, toast } from "../dom.js";

const counts = (reply) => `${counted(reply.episodes, "episode")} and ${counted(reply.facts, "fact")}`;

/** `target` is the body of the forget route. Resolves to whether it was erased. */
export async function erase(entity, target, name) {
  const planned = await entity.post("/forget", { ...target, dry_run: true });
  const act = async () => toast(`Erased ${counts(await entity.post("/forget", target))}.`);
  const text = `This removes ${counts(planned)}, for good.`;
  const done = await ask({ title: `Erase ${name}?`, text, verb: "Erase", tone: "danger", act });
  if (done) changed();
  return done;
}
