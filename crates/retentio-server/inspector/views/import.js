// Importing a file that was chosen here, or dropped anywhere on the page.

import { call } from "../api.js";
import { changed, counted, field, h, problem, section, words } from "../dom.js";

const state = { file: undefined, entity: "me", report: undefined };

export function offerFile(file) {
  Object.assign(state, { file, report: undefined });
}

export function importPage() {
  const name = h("strong", {}, state.file?.name ?? "Drop a file here, or choose one");
  const choose = (event) => {
    offerFile(event.target.files[0]);
    name.textContent = state.file?.name ?? "Drop a file here, or choose one";
  };
  const formats = "ChatGPT and Claude exports, Claude Code transcripts, mem0 dumps, message lists, CRM tables";
  const chooser = h(
    "label.drop",
    {},
    h("input", { type: "file", "aria-label": "File", onchange: choose }),
    name,
    h("small", {}, formats),
  );
  const entity = h("input", { type: "text", value: state.entity, oninput: () => (state.entity = entity.value) });
  const submit = h("button.primary", { type: "submit" }, "Import");
  const onsubmit = async () => {
    if (!state.file) throw new Error("Choose a file first.");
    Object.assign(submit, { disabled: true, textContent: "Importing…" });
    try {
      const query = { entity: state.entity, filename: state.file.name };
      Object.assign(state, { report: await call("POST", "/import", { query, body: state.file }), file: undefined });
      changed();
    } finally {
      Object.assign(submit, { disabled: false, textContent: "Import" });
    }
  };
  const advice = "The format is detected. Importing a file again stores only what is new.";
  return [
    h("header.heading", {}, h("div", {}, h("h1", {}, "Import"), h("p.muted", {}, advice))),
    h(
      "form",
      { onsubmit },
      chooser,
      h("div.asking", {}, field("Entity (clear it for a file that names its own)", entity), submit),
    ),
    state.report && report(state.report),
  ];
}

function report({ format, imported, duplicates, skipped, skipped_records: records, warnings, entities }) {
  const summary = `Imported ${counted(imported, "record")}; ${duplicates} already stored; ${skipped} skipped.`;
  const link = (id) => [h("a", { href: `#/entity/${encodeURIComponent(id)}/profile` }, id), " "];
  return section(
    `Read as ${words(format ?? "empty")}`,
    h("div.card.prompt", {}, h("p", {}, h("strong", {}, summary)), h("p", {}, entities.slice(0, 20).map(link))),
    [...warnings, ...records.map((record) => Object.values(record).join(": "))].map(problem),
  );
}
