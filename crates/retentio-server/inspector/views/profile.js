// What is believed now: the profile that goes into prompts, and then every other current fact.

import { empty, paged, section } from "../dom.js";
import { factList } from "./fact.js";

export async function profile(entity) {
  const { rules, facts } = await entity.get("/profile");
  const shown = new Set([...rules, ...facts].map((fact) => fact.id));
  const group = (title, members) => members.length > 0 && section(title, factList(entity, members));
  const load = async (cursor) => {
    const reply = await entity.get("/facts", { cursor, limit: 500 });
    return [reply.facts.filter((fact) => !shown.has(fact.id)), reply.next_cursor];
  };
  return paged(load, (others) =>
    shown.size + others.length > 0
      ? [group("Standing rules", rules), group("Profile", facts), group("Also known", others)]
      : empty(
          "No facts yet",
          "They appear when an episode says something lasting, such as where someone lives or works.",
        ),
  );
}
