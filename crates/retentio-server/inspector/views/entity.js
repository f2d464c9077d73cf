// One entity: its heading, and the tab that is open.

import { badge, button, counted, date, h } from "../dom.js";
import { erase } from "./erase.js";
import { episodes } from "./episodes.js";
import { graph } from "./graph.js";
import { playground } from "./playground.js";
import { profile } from "./profile.js";
import { review } from "./review.js";
import { timeline } from "./timeline.js";

const TABS = new Map(Object.entries({ profile, timeline, episodes, graph, playground, review }));

export async function entityPage(entity, tab) {
  const [info, content] = await Promise.all([entity.get(""), (TABS.get(tab) ?? profile)(entity)]);
  const link = (name) => {
    const href = `#/entity/${encodeURIComponent(entity.id)}/${name}`;
    return h("a", { href, "aria-current": name === tab && "page" }, name[0].toUpperCase() + name.slice(1));
  };
  const about = [info.entity_type, counted(info.episodes, "episode"), `last changed ${date(info.updated_at)}`];
  const eraseAll = async () => {
    if (await erase(entity, { everything: true }, "this entity")) location.hash = "#/";
  };
  return [
    h(
      "header.heading",
      {},
      h("div", {}, h("h1", {}, entity.id), h("p.muted", {}, about.filter(Boolean).join(" · "))),
      info.pending_jobs > 0 && badge(`${counted(info.pending_jobs, "job")} pending`, "scheduled"),
      button("Erase entity", eraseAll, "quiet"),
    ),
    h("nav.tabs", { "aria-label": "Views" }, [...TABS.keys()].map(link)),
    content,
  ];
}
