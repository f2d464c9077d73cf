// Building the page. Stored text only ever becomes a text node: nothing here parses HTML.

/** An element, from "tag.class", its attributes (`onclick` adds a listener) and its children. */
export function h(selector, attributes = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), guarded(value));
    else if (name === "style") Object.assign(element.style, value);
    else if (value === true) element.setAttribute(name, "");
    else if (value !== false && value !== null && value !== undefined) element.setAttribute(name, value);
  }
  return fill(element, ...children);
}

/** Replaces an element's children. Nested lists are flattened, and empty values dropped. */
export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter(Boolean));
  return element;
}

/** A listener whose failure is shown, and whose form does not navigate. A press counts once. */
export function guarded(listener) {
  let isBusy = false;
  return async (event) => {
    if (event?.type === "submit") event.preventDefault();
    // The second half of a double click would land on whatever has taken the first one's place.
    if (event?.type === "click" && (isBusy || event.detail > 1)) return event.preventDefault();
    isBusy = true;
    try {
      await listener(event);
    } catch (error) {
      toast(error.message, "bad");
    } finally {
      isBusy = false;
    }
  };
}

const FOCUSABLE = "a, button, input, select, summary";

/** Like `fill`, but the focus goes to the same control as before, or to the one that has taken its place. */
export function refill(box, ...children) {
  const name = (control) => control.dataset.key ?? control.getAttribute("href");
  const focused = document.activeElement;
  const place = [...box.querySelectorAll(FOCUSABLE)].indexOf(focused);
  fill(box, children);
  if (place < 0) return box;
  const controls = [...box.querySelectorAll(FOCUSABLE)];
  const same = name(focused) && controls.find((control) => name(control) === name(focused));
  (same || controls.at(Math.min(place, controls.length - 1)))?.focus({ preventScroll: true });
  return box;
}

let toastTimer;

export function toast(message, tone = "good") {
  const box = document.getElementById("toast");
  const dialog = [...document.querySelectorAll("dialog[open]")].at(-1);
  // A modal dialog covers the page, so a failure is shown inside it.
  if (dialog && tone === "bad") {
    dialog.querySelector(".problem")?.remove();
    dialog.firstElementChild.append(problem(message));
    return;
  }
  fill(box, h(`p.${tone}`, {}, message));
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => fill(box), tone === "bad" ? 12000 : 4000);
}

export const problem = (message) => h("p.problem", { role: "alert" }, message);
export const badge = (text, tone = text) => h("span.badge", { "data-tone": tone }, text);
export const button = (label, onclick, tone = "plain") => h(`button.${tone}`, { type: "button", onclick }, label);
export const field = (label, control) => h("label.field", {}, h("span", {}, label), control);
export const tick = (label, control) => h("label.tick", {}, control, label);
export const card = (...rows) => h("div.card", {}, rows);
export const section = (title, ...children) => h("section", {}, h("h2", {}, title), children);

export function empty(title, ...advice) {
  return h("div.empty", {}, h("strong", {}, title), h("p", {}, advice));
}

/** Shows a modal dialog, which is removed when it closes. */
export function modal(className, label, ...children) {
  const dialog = h(`dialog.${className}`, { "aria-label": label }, h("div.sheet", {}, children));
  dialog.addEventListener("close", () => dialog.remove());
  dialog.addEventListener("mousedown", (event) => event.target === dialog && event.detail === 1 && dialog.close());
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}

/** Asks before an action. The dialog stays open if `act` fails. Resolves to whether it was done. */
export function ask({ title, text, inputs = [], verb, tone = "primary", act }) {
  return new Promise((resolve) => {
    const submit = h(`button.${tone}`, { type: "submit" }, verb);
    const onsubmit = async () => {
      submit.disabled = true;
      try {
        await act();
        dialog.close("done");
      } finally {
        submit.disabled = false;
      }
    };
    const cancel = button("Cancel", () => dialog.close());
    const form = h(
      "form",
      { onsubmit },
      h("h2", {}, title),
      h("p.muted", {}, text),
      inputs,
      h("div.actions", {}, cancel, submit),
    );
    const dialog = modal("question", title, form);
    dialog.addEventListener("close", () => resolve(dialog.returnValue === "done"));
  });
}

/** A list that grows by a page at each press of its button. `show` gets all the items so far. */
export async function paged(load, show) {
  const box = h("div");
  const items = [];
  async function more(cursor) {
    const [page, next] = await load(cursor);
    items.push(...page);
    refill(
      box,
      show(items),
      next &&
        h(
          "p.more",
          {},
          button("Show more", () => more(next)),
        ),
    );
  }
  await more();
  return box;
}

/** Tells the page that what it shows has changed. */
export const changed = () => window.dispatchEvent(new Event("changed"));

const dates = new Intl.DateTimeFormat(undefined, { dateStyle: "medium" });
const moments = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

// A date with no time is stored as midnight where it was said, and is the same day everywhere.
const isDay = (time) => typeof time === "string" && /T00:00:00(\.000\d*)?[Z+-]/.test(time);

/** Milliseconds, with a bare date read as the start of that day here. */
export const instant = (time) => new Date(isDay(time) ? time.slice(0, 19) : time).getTime();
export const date = (time) => dates.format(instant(time));
export const moment = (time) => (isDay(time) ? dates : moments).format(instant(time));
export const addressOf = (id, tab = "brief") => `#/entity/${encodeURIComponent(id)}/${tab}`;
export const words = (name) => name.replaceAll("_", " ");
export const percent = (share) => `${Math.max(0, Math.min(100, 100 * share))}%`;
export const counted = (count, noun) => `${count.toLocaleString()} ${noun}${count === 1 ? "" : "s"}`;
