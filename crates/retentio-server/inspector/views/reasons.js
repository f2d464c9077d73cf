// Why a hit ranks where it does, in plain words. Features that mean the same to a reader are added up.

import { h, percent } from "../dom.js";

const SHOWN = 5;
/** How a feature's name starts, and what it means for a hit and against it. The first that fits counts. */
const MEANINGS = [
  [/^(meaning|similarity)/, "It is close in meaning", "It is far in meaning"],
  [/^(words|agent_words)/, "It has words of the question", "It lacks the question's words"],
  [/^exact/, "It has the exact id or phrase"],
  [/^(facts|agent_standing)/, "A fact learned from it fits", "It is about many things"],
  [/^(around|agent_around)/, "The talk around it fits", "It only goes on from the talk around it"],
  [/^conversation/, "Its conversation fits", "Other turns of its conversation fit better"],
  [/^hop/, "It shares words with the best hits"],
  [/^time/, "It fits the time that was asked about"],
  [/^speaker/, "The right speaker said it", "The assistant said it"],
  [/^(manner|agent)/, "It reads like an answer", "It is long, or only asks"],
  [/^cross_encoder/, "A closer reading agrees", "A closer reading disagrees"],
  [/^recency/, "It is recent", "It is old"],
  [/^importance/, "It is important", "It is of little importance"],
  [/^feedback/, "It was marked as useful", "It was marked as not useful"],
  [/^replaces/, "It replaced a fact that fits"],
  [/^graph/, "It is connected to something that fits"],
];
const OTHER = [/./, "Something else speaks for it", "Something else speaks against it"];

export function reasons(explanation, open) {
  const meaningOf = ({ feature }) => MEANINGS.find(([name]) => name.test(feature)) ?? OTHER;
  const sums = [...Map.groupBy(explanation, meaningOf)].map(([[, good, bad = OTHER[2]], parts]) => {
    const score = parts.reduce((sum, part) => sum + part.score, 0);
    return { text: score < 0 ? bad : good, score, size: Math.abs(score) };
  });
  const largest = Math.max(...sums.map((sum) => sum.size));
  const shown = sums.filter((sum) => sum.size > largest / 20).sort((a, b) => b.size - a.size);
  const row = ({ text, score, size }) => {
    const style = { width: percent(size / largest) };
    const bar = h("span.bar", { "data-tone": score < 0 ? "invalidated" : "current", style });
    return h("li", {}, h("span", {}, text), h("span.track", {}, bar));
  };
  return h(
    "details",
    { open },
    h("summary", {}, "Why it was found"),
    h("ul.reasons", {}, shown.slice(0, SHOWN).map(row)),
  );
}
