// Erasure: a dry run first, so that the question says exactly what would go.

import { ask, changed, counted, h, toast } from "../dom.js";

function counts({ episodes, facts, edited }) {
  const whole = `${counted(episodes, "episode")} and ${counted(facts, "fact")}`;
  return edited > 0 ? `${whole}, and words of ${counted(edited, "episode")}` : whole;
}

function listed({ preview, mentions }) {
  const list = (title, texts) =>
    texts.length > 0 &&
    h(
      "div",
      {},
      h("strong", {}, title),
      h(
        "ul",
        {},
        texts.map((text) => h("li", {}, text)),
      ),
    );
  const words = (whole) => preview.episodes.filter((episode) => episode.whole === whole).flatMap((it) => it.words);
  const others = `The same words also stand in ${counted(mentions.length, "other episode")}, which stay.`;
  return [
    h(
      "div.losses",
      { tabindex: 0 },
      list(
        "These facts go",
        preview.facts.map((fact) => fact.text),
      ),
      list("These words go, and the rest of their episodes stays", words(false)),
      list("These episodes go whole", words(true)),
    ),
    mentions.length > 0 && h("p.muted", {}, others),
  ];
}

/** `target` is the body of the forget route. Resolves to whether it was erased. */
export async function erase(entity, target, name) {
  const planned = await entity.post("/forget", { ...target, dry_run: true });
  const act = async () => toast(`Erased ${counts(await entity.post("/forget", target))}.`);
  const text = `This removes ${counts(planned)}, for good.`;
  const done = await ask({
    title: `Erase ${name}?`,
    text,
    inputs: listed(planned),
    verb: "Erase",
    tone: "danger",
    act,
  });
  if (done) changed();
  return done;
}
