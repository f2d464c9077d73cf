// Each fact as a bar over the time when it held, with a slider that asks what was true then.

import { counted, date, empty, h, instant, paged, percent } from "../dom.js";
import { interval, openFact } from "./fact.js";

const STEPS = 1000;
const NEVER_HELD = ["invalidated", "disputed"];
const DAY = 86_400_000;

export function timeline(entity) {
  const load = async (cursor) => {
    const reply = await entity.get("/facts", { history: true, cursor, limit: 500 });
    return [reply.facts, reply.next_cursor];
  };
  const none = empty(
    "Nothing to draw yet",
    "Each fact is drawn here as a bar, from when it became true until it changed.",
  );
  return paged(load, (facts) => (facts.length > 0 ? chart(entity, facts) : none));
}

function chart(entity, facts) {
  const spans = facts.map((fact) => ({
    fact,
    start: instant(fact.valid_from),
    end: fact.valid_until ? instant(fact.valid_until) : Infinity,
  }));
  const key = ({ fact }) => `${fact.subject} ${fact.predicate} ${fact.topic}`;
  spans.sort((a, b) => key(a).localeCompare(key(b)) || a.start - b.start);
  // The server's clock may be ahead, and what was just said must hold today.
  const now = Math.max(Date.now(), ...spans.filter(({ fact }) => fact.status === "current").map((span) => span.start));
  const last = Math.max(now, ...spans.map((span) => span.start));
  const earliest = Math.min(now - DAY, ...spans.map((span) => span.start));
  const first = earliest - (last - earliest) / 30;
  const share = (time) => (Math.min(time, last) - first) / (last - first);

  const rows = spans.map(({ fact, start, end }) => {
    const style = { left: percent(Math.min(share(start), 0.99)), width: percent(share(end) - share(start)) };
    const track = h("span.track", {}, h("span.bar", { "data-tone": fact.status, style }));
    const attributes = {
      type: "button",
      "data-key": fact.id,
      title: `${fact.status}, ${interval(fact)}`,
      onclick: () => openFact(entity, fact.id),
    };
    return h("button.span", attributes, h("span.text", {}, fact.text), track);
  });
  const today = Math.round(STEPS * share(now));
  const [when, summary] = [h("strong"), h("span.muted")];
  const slider = h("input", { type: "range", min: 0, max: STEPS, value: today, "aria-label": "As of", oninput: move });
  const axis = h("div.axis", {}, h("small", {}, date(first)), h("small", {}, date(last)));
  const card = h(
    "div.card.timeline",
    {},
    h("div.span.slider", {}, h("p", {}, when, summary), h("div", {}, axis, slider)),
    rows,
  );

  function move() {
    const time = slider.valueAsNumber === today ? now : first + ((last - first) * slider.valueAsNumber) / STEPS;
    const holds = spans.map(({ fact, start, end }) => start <= time && time < end && !NEVER_HELD.includes(fact.status));
    rows.forEach((row, place) => row.classList.toggle("absent", !holds[place]));
    when.textContent = slider.ariaValueText = time === now ? `Today, ${date(time)}` : `As of ${date(time)}`;
    summary.textContent = ` · ${counted(holds.filter(Boolean).length, "fact")} held`;
    card.style.setProperty("--cursor", percent(share(time)));
  }
  move();
  return card;
}
