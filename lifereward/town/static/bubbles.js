// A speech bubble for each conversation, as many as fit without covering one another.

import { $, html } from "./dom.js";
import { coat } from "./people.js";
import { town } from "./town.js";

const MOST = 4;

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
  const interest = (talk) => 2 * talk.some(involves) + talk.some((said) => said.fact);
  const placed = [];
  layer.replaceChildren();
  for (const talk of conversations(town.frame).sort((a, b) => interest(b) - interest(a))) {
    const lead = talk.find((said) => said.fact) ?? talk.at(-1);
    const pair = [lead.speaker, lead.listener].map(spotOf).filter(Boolean);
    const [spot] = pair;
    if (placed.length === MOST || !spot) continue;
    const from = Math.max(0, Math.min(talk.indexOf(lead), talk.length - 2));
    const bubble = html("div", { class: lead.fact ? "bubble news" : "bubble" },
      talk.slice(from, from + 2).map((said) => html("p", {}, html("b", { style: { color: coat(said.speaker) } }, said.speaker), " ", said.text)),
      lead.fact && html("span", { class: "badge" }, `★ ${lead.fact}`),
    );
    layer.append(bubble);
    const [width, height] = [bubble.offsetWidth, bubble.offsetHeight];
    const left = Math.max(4, Math.min(layer.offsetWidth - width - 4, spot[0] - width / 2));
    const ys = pair.map(([, y]) => y);
    const tops = [Math.min(...ys) - 2 * cell - height - 6, Math.max(...ys) + 2 * cell + 6];
    const top = tops.find((y) => y >= 0 && y + height <= layer.offsetHeight &&
      placed.every((o) => left > o.left + o.width + 4 || o.left > left + width + 4 || y > o.top + o.height + 4 || o.top > y + height + 4));
    if (top === undefined) {
      bubble.remove();
      continue;
    }
    placed.push({ left, top, width, height });
    bubble.classList.toggle("below", top === tops[1]);
    bubble.style.translate = `${left}px ${top}px`;
    bubble.style.setProperty("--tail", `${Math.max(12, Math.min(width - 12, spot[0] - left))}px`);
  }
}
