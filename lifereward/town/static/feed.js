// What has been said up to the moment shown, and how far each piece of news has come.

import { conversations } from "./bubbles.js";
import { $, fill, html, quiet, setText } from "./dom.js";
import { markKnowing } from "./map.js";
import { nameLink, placeName, portrait } from "./people.js";
import { on, town } from "./town.js";

const PAGE = 30; // conversations
let length = PAGE;
let marked = null;

export function mountFeed() {
  const { facts, names } = town.scene;
  const chips = facts.map((fact) => {
    const count = html("b");
    const toggle = () => { marked = marked === fact ? null : fact; drawFacts(); };
    return { fact, count, node: html("button", { class: "chip", title: fact.text, onclick: toggle }, `★ ${fact.name} `, count) };
  });
  const drawFacts = () => {
    for (const { fact, count, node } of chips) {
      setText(count, `${told(fact).size} of ${names.length}`);
      node.setAttribute("aria-pressed", marked === fact);
    }
    markKnowing(marked && told(marked));
  };
  $("facts").append(...chips.map((chip) => chip.node));
  $("news-filter").hidden = !facts.length;
  $("only-news").addEventListener("change", drawFeed);
  on("shown", () => { drawFacts(); drawFeed(); });
  drawFacts();
  drawFeed();
}

function told(fact) {
  const tellings = town.frames.slice(0, town.at + 1).flatMap((frame) => frame.utterances.filter((said) => said.fact === fact.name));
  return new Set([...fact.holders, ...tellings.map((said) => said.listener)]);
}

function drawFeed() {
  const cards = [];
  for (let index = town.at; index >= 0 && cards.length <= length; index--) {
    for (const talk of conversations(town.frames[index])) {
      if (!$("only-news").checked || talk.some((said) => said.fact)) cards.push([index, talk]);
    }
  }
  const more = () => { length += PAGE; drawFeed(); };
  fill($("feed-list"),
    cards.slice(0, length).map(([index, talk]) => card(index, talk)),
    cards.length > length && html("button", { "data-key": "more", onclick: more }, "Show earlier"),
    !cards.length && quiet($("only-news").checked ? "No news has been passed on yet." : "Nobody has spoken yet. Press Play, or click a resident to see what is on their mind."),
  );
}

function card(index, talk) {
  const frame = town.frames[index];
  const residents = new Map(Object.entries(frame.residents));
  const place = (residents.get(talk[0].speaker) ?? residents.get(talk[0].listener))?.place;
  return html("article", { class: talk.some((said) => said.fact) ? "card news" : "card" },
    html("p", { class: "meta" }, `${frame.day === town.frame.day ? "" : `Day ${frame.day}, `}${frame.time} · ${place ? placeName(place) : "in the open"}`),
    talk.map((said, n) => html("div", { class: "line" },
      residents.has(said.speaker) && portrait(said.speaker),
      html("p", {},
        nameLink(said.speaker, `${index} ${n}`), html("span", { class: "meta" }, ` to ${said.listener} · ${said.intent}`),
        html("span", { class: "words" }, said.text),
        said.fact && html("span", { class: "badge" }, `★ ${said.listener} hears of ${said.fact}`),
      ),
    )),
  );
}
