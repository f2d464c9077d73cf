// Importing a file that was chosen here, or dropped anywhere on the page. A dry run shows what would be stored.

import { boundEntity, call, entityApi } from "../api.js";
import { addressOf, changed, counted, field, fill, h, problem, section, words } from "../dom.js";

/** A larger file takes too long to read twice unasked. */
const PREVIEW_BYTES = 20 << 20;
const MOST_LISTED = 20;
const FORMATS = "Chat exports, coding agents' transcripts, Slack, mail, Markdown, tickets and CRM tables";
const DATE_ORDERS = { "": "As the file shows", dmy: "Day first", mdy: "Month first" };

/** Nothing is carried over from one file to the next, or two people could be mixed. */
let state = { options: {}, columns: [] };

export function offerFile(file) {
  state = { file, options: state.file || state.report ? {} : state.options, columns: [] };
}

export async function importPage() {
  const own = await call("GET", "/entities", { query: { limit: 1 } }).then(() => undefined, boundEntity);
  const [name, controls, outcome] = [h("strong"), h("div.asking"), h("div", { "aria-live": "polite" })];
  const submit = h("button.primary", { type: "submit" }, "Import");
  const send = (dryRun) => {
    const { entity, ...options } = state.options;
    const query = { ...options, entity: own ? undefined : entity, filename: state.file.name, dry_run: dryRun };
    return call("POST", `${own ? entityApi(own).root : ""}/import`, { query, body: state.file });
  };

  let previews = 0;
  async function preview() {
    const [turn, previewed] = [++previews, state];
    if (!state.file || state.file.size > PREVIEW_BYTES) return;
    const reply = await send(true).catch((error) => error);
    if (turn !== previews || previewed !== state) return;
    if (reply.columns?.length > 0 && state.columns.length === 0) {
      state.columns = reply.columns;
      submit.before(idColumn());
    }
    fill(outcome, reply instanceof Error ? problem(inOurWords(reply.message)) : report(reply));
  }
  const choice = (label, option, names) => {
    const onchange = ({ target }) => {
      state.options[option] = target.value;
      return preview();
    };
    const item = ([value, text]) => h("option", { value, selected: value === state.options[option] }, text);
    return field(label, h("select", { onchange }, names.map(item)));
  };
  const idColumn = () =>
    choice("Id column", "id_column", [["", "As detected"], ...state.columns.map((it) => [it, it])]);
  function show() {
    const oninput = () => (state.options.entity = entity.value.trim());
    const entity = h("input", {
      type: "text",
      value: own ?? state.options.entity,
      readonly: Boolean(own),
      oninput,
      onchange: preview,
    });
    name.textContent = state.file?.name ?? "Drop a file here, or choose one";
    const order = choice("Dates", "date_order", Object.entries(DATE_ORDERS));
    fill(
      controls,
      field("Entity (empty for a file that names its own)", entity),
      order,
      state.columns.length > 0 && idColumn(),
      submit,
    );
    fill(outcome, state.report && report(state.report));
    preview();
  }

  const onchange = ({ target }) => {
    offerFile(target.files[0]);
    // Or choosing the same file again would do nothing.
    target.value = "";
    show();
  };
  const onsubmit = async () => {
    if (!state.file) throw new Error("Choose a file first.");
    previews += 1;
    Object.assign(submit, { disabled: true, textContent: "Importing…" });
    try {
      const [sent, done] = [state, await send(false)];
      if (state === sent) state = { report: done, options: {}, columns: [] };
      changed();
    } catch (error) {
      fill(outcome, problem(inOurWords(error.message)));
    } finally {
      Object.assign(submit, { disabled: false, textContent: "Import" });
    }
  };
  const chooser = h(
    "label.drop",
    {},
    h("input", { type: "file", "aria-label": "File", onchange }),
    name,
    h("small", {}, FORMATS),
  );
  const advice = "The format is detected. Importing a file again stores only what is new.";
  show();
  return [
    h("header.heading", {}, h("div", {}, h("h1", {}, "Import"), h("p.muted", {}, advice))),
    h("form", { onsubmit }, chooser, controls),
    outcome,
  ];
}

/** The server's remedies name the command's flags. */
function inOurWords(message) {
  return message
    .replace(/pass `--date-order dmy` or `--date-order mdy`/, "choose under “Dates” which comes first")
    .replace(/(pass|see) `--id-column`/, "choose the “Id column”")
    .replace(/(pass|give|with) `--entity[^`]*`/, "fill in “Entity”");
}

function report(done) {
  const {
    format,
    imported,
    duplicates,
    skipped,
    skipped_records: records,
    warnings,
    entities,
    dry_run: isPreview,
  } = done;
  const verb = isPreview ? "Would import" : "Imported";
  const summary = `${verb} ${counted(imported, "record")}; ${duplicates} already stored; ${skipped} skipped.`;
  const link = (id, place) => [place > 0 && ", ", isPreview ? id : h("a", { href: addressOf(id) }, id)];
  const others = entities.length > MOST_LISTED && ` and ${entities.length - MOST_LISTED} more`;
  const into = entities.length > 0 && h("p", {}, "Entities: ", entities.slice(0, MOST_LISTED).map(link), others);
  const remarks = warnings.map((warning) => h("p.muted", {}, inOurWords(warning)));
  return section(
    `${isPreview ? "Preview: read" : "Read"} as ${words(format ?? "empty")}`,
    h("div.card.prompt", {}, h("strong", {}, summary), into, remarks),
    records.slice(0, 5 * MOST_LISTED).map(({ record, reason }) => problem(inOurWords(`${record}: ${reason}`))),
  );
}
