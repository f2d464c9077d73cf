// Background work that is pending or has failed.

import { call } from "../api.js";
import { addressOf, badge, button, changed, counted, empty, h, moment, paged, toast, words } from "../dom.js";

const WATCH_MILLISECONDS = 2000;

export async function queuePage() {
  const list = (failed, show) =>
    paged(async (cursor) => {
      const reply = await call("GET", "/jobs", { query: { failed, cursor } });
      return [reply.jobs.filter((job) => (job.state === "failed") === failed), reply.next_cursor];
    }, show);
  const card = (jobs) => jobs.length > 0 && h("div.card", {}, jobs.map(row));
  const [failed, pending] = await Promise.all([list(true, card), list(false, card)]);
  const retry = async () => {
    const { queued } = await call("POST", "/jobs/retry", { body: {} });
    toast(`Queued ${counted(queued, "job")} again.`);
    changed();
  };
  const isIdle = !failed.hasChildNodes() && !pending.hasChildNodes();
  const title = h("div", {}, h("h1", {}, "Queue"), h("p.muted", {}, "Episodes are safe before any of this runs."));
  if (pending.hasChildNodes()) setTimeout(() => title.isConnected && changed(), WATCH_MILLISECONDS);
  return [
    h("header.heading", {}, title, button("Refresh", changed), !isIdle && button("Retry failed", retry, "primary")),
    isIdle
      ? empty("All caught up", "Every episode has been embedded and read for facts.")
      : h("section", {}, failed, pending),
  ];
}

function row(job) {
  const link = h("a", { href: addressOf(job.entity, "episodes") }, job.entity);
  const state = badge(job.state, job.state === "failed" ? "invalidated" : "scheduled");
  return h(
    "article",
    {},
    h(
      "header",
      {},
      state,
      h("strong", {}, words(job.kind)),
      link,
      h("small.push", {}, `queued ${moment(job.queued_at)}`),
    ),
    job.error && h("p.said.muted", {}, `After ${counted(job.attempts, "attempt")}: ${job.error}`),
  );
}
