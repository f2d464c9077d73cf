// One entity: its heading with live counts, and the tab that is open.

import { addressOf, badge, button, changed, counted, date, fill, h } from "../dom.js";
import { brief } from "./brief.js";
import { addFact } from "./edit.js";
import { erase } from "./erase.js";
import { episodes } from "./episodes.js";
import { graph } from "./graph.js";
import { playground } from "./playground.js";
import { profile } from "./profile.js";
import { countForReview, review } from "./review.js";
import { timeline } from "./timeline.js";

const TABS = new Map(Object.entries({ brief, profile, timeline, episodes, graph, playground, review }));
/** These hold nothing that the reader has typed, moved or opened, so they follow new writes by themselves. */
const LIVE_TABS = ["brief", "review"];
const WATCH_MILLISECONDS = 1500;

export async function entityPage(entity, tab) {
  // It is read first, so that a write during the rest is noticed.
  let info = await entity.get("");
  const content = await (TABS.get(tab) ?? brief)(entity);
  const [about, jobs, toReview] = [h("p.muted"), h("span"), h("span", { "aria-hidden": "true" })];
  const link = (name) => {
    const attributes = { href: addressOf(entity.id, name), "aria-current": name === tab && "page" };
    return h("a", attributes, name[0].toUpperCase() + name.slice(1), name === "review" && toReview);
  };
  async function showCounts() {
    const parts = [info.entity_type, counted(info.episodes, "episode"), `last changed ${date(info.updated_at)}`];
    fill(about, parts.filter(Boolean).join(" · "));
    fill(jobs, info.pending_jobs > 0 && badge(`${counted(info.pending_jobs, "job")} pending`, "scheduled"));
    const count = await countForReview(entity);
    fill(toReview, count && badge(count, "disputed"));
    toReview.parentElement.title = count ? `${count} to review` : "";
  }
  let isBehind = false;
  async function look() {
    const last = info;
    info = await entity.watch("");
    if (info.updated_at !== last.updated_at || info.pending_jobs !== last.pending_jobs) {
      isBehind ||= LIVE_TABS.includes(tab) || (last.pending_jobs > 0 && tab === "profile");
      await showCounts();
    }
    if (isBehind && info.pending_jobs === 0 && about.isConnected && !document.querySelector("dialog")) changed();
  }
  async function watch() {
    if (!about.isConnected) return;
    if (!document.hidden) await look().catch(() => fill(jobs, badge("not up to date", "invalidated")));
    setTimeout(watch, WATCH_MILLISECONDS);
  }
  const eraseAll = async () => {
    if (await erase(entity, { everything: true }, "this entity")) location.hash = "#/";
  };
  const actions = [button("Add a fact", () => addFact(entity)), button("Erase entity", eraseAll, "quiet")];
  const frame = [
    h("header.heading", {}, h("div", {}, h("h1", {}, entity.id), about), jobs, actions),
    h("nav.tabs", { "aria-label": "Views" }, [...TABS.keys()].map(link)),
  ];
  await showCounts();
  setTimeout(watch, WATCH_MILLISECONDS);
  return [frame, content];
}
