// The frame: the list of entities, and the page that the address names.

import { askForKey, boundEntity, call, entityApi } from "./api.js";
import { addressOf, changed, counted, empty, guarded, h, paged, problem, refill } from "./dom.js";
import { duePage } from "./views/due.js";
import { entityPage } from "./views/entity.js";
import { importPage, offerFile } from "./views/import.js";
import { queuePage } from "./views/queue.js";

const page = document.getElementById("page");
const entities = document.getElementById("entities");
const finder = document.querySelector("#finder input");

/** Fills `box` with what `build` makes, unless a later call has overtaken it. */
function latest(box, build) {
  let calls = 0;
  return async () => {
    const own = ++calls;
    box.setAttribute("aria-busy", "true");
    const content = await build().catch((error) => problem(error.message));
    if (own !== calls) return;
    refill(box, content).removeAttribute("aria-busy");
    markCurrent();
  };
}

function markCurrent() {
  const place = location.hash.split("/").slice(0, 3).join("/");
  for (const link of document.querySelectorAll("#side nav a")) {
    link.ariaCurrent = `${link.getAttribute("href")}/`.startsWith(`${place}/`) && place.length > 2 ? "page" : null;
  }
}

const showEntities = latest(entities, () => {
  const load = async (cursor) => {
    const reply = await call("GET", "/entities", { query: { search: finder.value, cursor } });
    return [reply.entities, reply.next_cursor];
  };
  const link = (entity) =>
    h(
      "a",
      { href: addressOf(entity.id) },
      h("span", {}, entity.id),
      h("small", {}, counted(entity.episodes, "episode")),
    );
  const none = () => h("p.muted", {}, finder.value ? "No entity matches." : "No entities yet.");
  return paged(load, (all) => (all.length ? all.map(link) : none())).catch((error) => {
    const own = boundEntity(error);
    if (!own) throw error;
    return [
      h("a", { href: addressOf(own) }, h("span", {}, own)),
      h("p.muted", {}, "This key is bound to that entity."),
    ];
  });
});

const showPage = latest(page, async () => {
  const [, kind = "", id = "", tab = "brief"] = location.hash.split("/");
  document.body.dataset.page = kind || "home";
  if (kind === "entity") return entityPage(entityApi(decodeURIComponent(id)), tab);
  if (kind === "due") return duePage();
  if (kind === "queue") return queuePage();
  if (kind === "import") return importPage();
  return empty(
    "See what your agents remember",
    "Choose an entity, ",
    h("a", { href: "#/import" }, "import a history"),
    ", or store a first memory:",
    h("code", {}, 'retentio remember --entity me "I moved to Porto"'),
  );
});

finder.addEventListener("input", showEntities);
finder.form.addEventListener(
  "submit",
  guarded(async () => {
    await showEntities();
    const first = entities.querySelector("a")?.getAttribute("href");
    if (first || finder.value) location.hash = first ?? addressOf(finder.value);
  }),
);
window.addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.target.matches("input, textarea, select")) return;
  event.preventDefault();
  finder.focus();
});
window.addEventListener("dragover", (event) => event.preventDefault());
window.addEventListener("drop", (event) => {
  if (!event.dataTransfer.files.length) return;
  event.preventDefault();
  offerFile(event.dataTransfer.files[0]);
  if (location.hash === "#/import") showPage();
  else location.hash = "#/import";
});
document.getElementById("key").addEventListener(
  "click",
  guarded(async () => (await askForKey("", "Use another key")) && changed()),
);
window.addEventListener("hashchange", () => {
  for (const dialog of document.querySelectorAll("dialog")) dialog.close();
  showPage();
});
window.addEventListener("changed", () => Promise.all([showEntities(), showPage()]));
showEntities();
showPage();
