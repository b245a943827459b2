// A speech bubble for each conversation, as many as fit without covering one another.

import { $, html } from "./dom.js";
import { coat } from "./people.js";
import { town } from "./town.js";

const MOST = 4;

const overlap = (a, b) => a.left < b.left + b.width && b.left < a.left + a.width && a.top < b.top + b.height && b.top < a.top + a.height;

// A frame's utterances, by who is talking with whom.
export function conversations(frame) {
  const pairs = new Map();
  for (const said of frame.utterances) {
    const key = JSON.stringify([said.speaker, said.listener].sort());
    pairs.set(key, [...(pairs.get(key) ?? []), said]);
  }
  return [...pairs.values()];
}

// `spotOf` gives a resident's place in pixels, and `cell` is a cell's size.
export function drawBubbles(spotOf, cell) {
  const layer = $("bubbles");
  const involves = (said) => [said.speaker, said.listener].includes(town.selected);
  const interest = (talk) => 2 * talk.some(involves) + talk.some((said) => said.first_hearing);
  const figures = town.scene.names.map(spotOf).map(([x, y]) => ({ left: x - cell, top: y - cell, width: 2 * cell, height: 2 * cell }));
  const placed = [];
  layer.replaceChildren();
  for (const talk of conversations(town.frame).sort((a, b) => interest(b) - interest(a))) {
    const lead = talk.find((said) => said.first_hearing) ?? talk.at(-1);
    const pair = [lead.speaker, lead.listener].map(spotOf).filter(Boolean);
    if (placed.length === MOST || !pair.length) continue;
    const from = Math.max(0, Math.min(talk.indexOf(lead), talk.length - 2));
    const bubble = html("div", { class: lead.first_hearing ? "bubble news" : "bubble" },
      talk.slice(from, from + 2).map((said) => html("p", {}, html("b", { style: { color: coat(said.speaker) } }, said.speaker), " ", said.text)),
      lead.first_hearing && html("span", { class: "badge" }, `★ ${lead.fact}`),
    );
    layer.append(bubble);
    const [width, height] = [bubble.offsetWidth, bubble.offsetHeight];
    const [upper, lower] = pair.toSorted((a, b) => a[1] - b[1]).concat(pair);
    const at = ([x], top, below) => ({ x, top, below, width, height, left: Math.max(4, Math.min(layer.offsetWidth - width - 4, x - width / 2)) });
    const hides = (box) => figures.filter((figure) => overlap(box, figure)).length;
    const [best] = [at(upper, upper[1] - 2 * cell - height - 6, false), at(lower, lower[1] + 2 * cell + 6, true)]
      .filter((box) => box.top >= 0 && box.top + height <= layer.offsetHeight && !placed.some((other) => overlap(box, other)))
      .sort((a, b) => hides(a) - hides(b));
    if (!best) {
      bubble.remove();
      continue;
    }
    placed.push(best);
    bubble.classList.toggle("below", best.below);
    bubble.style.translate = `${best.left}px ${best.top}px`;
    bubble.style.setProperty("--tail", `${Math.max(12, Math.min(width - 12, best.x - best.left))}px`);
  }
}
