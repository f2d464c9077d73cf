// Whether a call may be sent again when it is not known whether the first arrived.

import type { Remember, WriteFacts } from "./generated/schema.js";
import type { Fields, Route } from "./transport.js";

/** The request, with external ids where those make it safe to repeat, and whether it is. */
export function repeatable(route: Route, request: Fields): [Fields, boolean] {
  if (route.repeatable !== "with_external_ids") return [request, route.repeatable === "always"];
  const { episodes, messages, episode, facts, on_conflict } = request as Partial<Remember & WriteFacts>;
  // Messages have no ids, and a repeated revision could undo a later one by someone else.
  const isSafe = !messages?.length && on_conflict !== "revise";
  if (!facts) return [{ ...request, episodes: episodes?.map(identified) }, isSafe];
  // An id would give these facts one source, so that erasing one of them erased them all.
  if (facts.length > 1 && !episode && !request.external_id) return [request, false];
  return [identified(request), isSafe];
}

function identified<T extends { external_id?: unknown }>(record: T): T {
  return { ...record, external_id: record.external_id ?? crypto.randomUUID() };
}
