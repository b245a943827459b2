// What has been said up to the moment shown: a card for each conversation, the latest first.

import { conversations } from "./bubbles.js";
import { $, fill, html, quiet } from "./dom.js";
import { knowing } from "./news.js";
import { nameLink, placeName, portrait } from "./people.js";
import { on, town } from "./town.js";

const PAGE = 30; // conversations
let length = PAGE;

export function mountFeed() {
  $("news-filter").hidden = !town.scene.facts.length;
  $("only-news").addEventListener("change", drawFeed);
  on("shown", drawFeed);
  drawFeed();
}

// A conversation can last several steps. Its `frame` is the one that it began in.
function talksSoFar() {
  const talks = new Map();
  for (const frame of town.frames.slice(0, town.at + 1)) {
    for (const lines of conversations(frame)) {
      const { speaker, listener, talking_since: since } = lines[0];
      const key = JSON.stringify([frame.day, since, ...[speaker, listener].sort()]);
      if (!talks.has(key)) talks.set(key, { key, frame, since, lines: [] });
      talks.get(key).lines.push(...lines);
    }
  }
  return [...talks.values()];
}

const passesOnNews = (talk) => talk.lines.some((said) => said.fact);

function drawFeed() {
  const talks = talksSoFar().filter((talk) => !$("only-news").checked || passesOnNews(talk)).reverse();
  const more = () => { length += PAGE; drawFeed(); };
  fill($("feed-list"),
    talks.slice(0, length).map(card),
    talks.length > length && html("button", { "data-key": "more", onclick: more }, "Show earlier"),
    !talks.length && quiet($("only-news").checked ? "No news has been passed on yet." : "Nobody has spoken yet. Press Play, or click a resident to see what is on their mind."),
  );
}

function card(talk) {
  const { key, frame, since, lines } = talk;
  const residents = new Map(Object.entries(frame.residents));
  const place = (residents.get(lines[0].speaker) ?? residents.get(lines[0].listener))?.place;
  return html("article", { class: passesOnNews(talk) ? "card news" : "card" },
    html("p", { class: "meta" }, `${frame.day === town.frame.day ? "" : `Day ${frame.day}, `}${since} · ${place ? placeName(place) : "in the open"}`),
    lines.map((said, n) => html("div", { class: "line" },
      residents.has(said.speaker) && portrait(said.speaker),
      html("p", {},
        nameLink(said.speaker, `${key} ${n}`), html("span", { class: "meta" }, ` to ${said.listener} · ${said.intent}`),
        html("span", { class: "words" }, said.text),
        said.fact && telling(said),
      ),
    )),
  );
}

const knows = (name, listener) => knowing(town.scene.facts.find((fact) => fact.name === name)).has(listener);

function telling({ listener, fact, time, first_hearing: first }) {
  if (first) return html("span", { class: "badge" }, `★ ${listener} first hears of ${fact} at ${time}`);
  return html("span", { class: "meta" }, `Tells of ${fact}, which ${listener} ${knows(fact, listener) ? "knows already" : "won't remember"}.`);
}
