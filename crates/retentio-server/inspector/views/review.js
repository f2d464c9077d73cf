// What needs a person: claims that conflict, and text that was held back.

import { button, changed, empty, h, paged, section, toast } from "../dom.js";
import { episodeRow } from "./episodes.js";
import { factList } from "./fact.js";

const HELD_BACK = { quarantined: true, newest_first: true, include_private: true };

/** How many things wait for a person, as text. Empty if none does. */
export async function countForReview(entity) {
  const [{ conflicts }, held] = await Promise.all([entity.watch("/conflicts"), entity.watch("/episodes", HELD_BACK)]);
  const count = conflicts.length + held.episodes.length;
  return count > 0 ? `${count}${held.next_cursor ? "+" : ""}` : "";
}

export async function review(entity) {
  const { conflicts } = await entity.get("/conflicts");
  const load = async (cursor) => {
    const reply = await entity.get("/episodes", { ...HELD_BACK, cursor });
    return [reply.episodes, reply.next_cursor];
  };
  const release = (episode) =>
    button("Release", async () => {
      await entity.post(`/episodes/${encodeURIComponent(episode.id)}/release`);
      toast("Released. It can be recalled now.");
      changed();
    });
  const held = await paged(load, (episodes) =>
    episodes.length > 0
      ? h(
          "div.card",
          {},
          episodes.map((episode) => episodeRow(entity, episode, release(episode))),
        )
      : empty(
          "Nothing is held back",
          "Text that tries to instruct the agent, or that someone asked to have forgotten, waits here.",
        ),
  );
  const disputes = conflicts.map(({ standing, disputed }) => factList(entity, [...standing, disputed]));
  const none = empty("No conflicts", "When a claim contradicts a source of higher trust, both are shown here.");
  return [section("Conflicts", disputes.length > 0 ? disputes : none), section("Quarantine", held)];
}
