// Which calls may be sent again when it is not known whether the first arrived.

import type { Remember, WriteFacts } from "./generated/schema.js";
import type { Fields, Route } from "./transport.js";

/** These have the same effect however often they are sent. */
const IDEMPOTENT = ["begin_turn", "end_turn", "set_entity"];

/** The request, with external ids where those make it safe to repeat, and whether it is. */
export function repeatable(route: Route, request: Fields): [Fields, boolean] {
  // A repeated revision could undo a later one by someone else.
  const revises = request.on_conflict === "revise";
  if (route.id === "remember") {
    const { episodes, messages } = request as Remember;
    return [{ ...request, episodes: episodes?.map(identified) }, !messages?.length && !revises];
  }
  if (route.id === "write_facts") {
    const { episode } = request as WriteFacts;
    return [episode ? { ...request, episode: identified(episode) } : identified(request), !revises];
  }
  return [request, route.reads || IDEMPOTENT.includes(route.id)];
}

function identified<T extends { external_id?: unknown }>(record: T): T {
  return { ...record, external_id: record.external_id ?? crypto.randomUUID() };
}
