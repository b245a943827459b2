// The roster, and one resident's plan, memories, reflections and ties at the moment shown.

import { $, fill, html, quiet, setText } from "./dom.js";
import { nameLink, placeName, portrait } from "./people.js";
import { showTrouble } from "./status.js";
import { on, request, select, town } from "./town.js";

const PAGE = 60; // memories
const fromMorning = () => shown.as_of === "morning" && quiet("As of this morning: this run stored no later figures.");
let shown = null;
let length = PAGE;
let fetching = false;
let stale = false;

export function mountResidents() {
  const rows = town.scene.names.toSorted().map((name) => {
    const doing = html("span", { class: "meta" });
    return { name, doing, node: html("button", { class: "person", onclick: () => select(name) }, portrait(name), html("span", {}, html("b", {}, name), doing)) };
  });
  $("roster").append(...rows.map((row) => row.node));
  $("everyone").addEventListener("click", () => {
    const row = rows.find(({ name }) => name === town.selected);
    select(null);
    row.node.focus();
  });
  $("search").addEventListener("input", () => shown && drawMemories());
  on("select", () => {
    $("roster").hidden = town.selected !== null;
    $("resident").hidden = town.selected === null;
    if (town.selected === null) return;
    [shown, length] = [null, PAGE];
    for (const id of ["plan", "memory-list", "reflections", "ties"]) fill($(id));
    fill($("profile"), html("h2", {}, town.selected), !town.frame && quiet("The town is still waking."));
  });
  on("shown", () => rows.forEach(({ name, doing }) => setText(doing, town.frame.residents[name].action)));
  on("shown select", load);
}

// One request at a time, however fast the timeline is dragged.
async function load() {
  stale = true;
  if (fetching) return;
  fetching = true;
  while (stale && town.selected !== null && town.frame) {
    stale = false;
    const { frame, selected: name } = town;
    const resident = await request(`resident?${new URLSearchParams({ name, frame: town.at })}`).catch((error) => showTrouble(error.message));
    if (!resident || name !== town.selected) continue;
    shown = resident;
    drawProfile(frame);
    drawPlan(frame);
    drawMemories();
    drawReflections();
    drawTies();
  }
  fetching = false;
}

function drawProfile(frame) {
  const { name, age, job, home, state, facts } = shown;
  const { action, place } = frame.residents[name];
  fill($("profile"),
    html("div", { class: "who" }, portrait(name), html("div", {},
      html("h2", {}, name),
      html("p", { class: "meta" }, [age, job || "out of work", home].join(" · ")),
    )),
    html("p", { class: "doing" }, action, place && html("span", { class: "meta" }, ` · ${placeName(place)}`)),
    html("div", { class: "levels" },
      ["health", "energy", "mood"].map((key) => html("label", {}, `${key} ${Math.round(state[key])}`, html("meter", { max: 100, value: state[key] }))),
      html("span", {}, "money", html("b", {}, state.money)),
    ),
    fromMorning(),
    facts.length > 0 && html("p", {}, facts.map((fact) => html("span", { class: "badge" }, `★ knows of ${fact}`))),
  );
}

function drawPlan(frame) {
  const { items, blocks, actions } = shown.plan;
  const inside = (outer) => (part) => part.start >= outer.start && part.start < outer.end;
  const detail = (part) => html("li", {}, `${part.start} ${part.place.split(":").at(-1)}`, part.words && `: ${part.words}`);
  fill($("plan"),
    !items.length && quiet("No plan for today yet."),
    html("ol", { class: "schedule" }, items.map((item) => {
      const now = item.start < frame.time && frame.time <= item.end;
      return html("li", { class: now ? "now" : item.end < frame.time && "past", "aria-current": now && "time" },
        html("time", {}, item.end > item.start ? `${item.start}–${item.end}` : item.start),
        html("div", {},
          html("b", {}, item.what), ` at ${item.place === shown.home ? "home" : item.place}`,
          item.words && html("span", { class: "words" }, item.words),
          now && html("ul", { class: "meta" }, blocks.filter(inside(item)).map((block) => [detail(block), html("li", {}, html("ul", {}, actions.filter(inside(block)).map(detail)))])),
        ),
      );
    })),
    html("h3", {}, "About"), html("p", {}, shown.about),
  );
}

export function memoryCard(memory, ...more) {
  const when = memory.created ? `Day ${memory.day}, ${memory.time}` : "From before";
  return html("li", { class: `memory ${memory.kind}` },
    html("p", {}, memory.text),
    html("p", { class: "meta" }, [when, memory.kind, `importance ${memory.importance}`, memory.source && `from ${memory.source}`].filter(Boolean).join(" · ")),
    memory.facts.map((fact) => html("span", { class: "badge" }, `★ ${fact}`)),
    more,
  );
}

function drawMemories() {
  const wanted = $("search").value.trim().toLowerCase();
  const found = shown.memories.filter((memory) => `${memory.text} ${memory.source}`.toLowerCase().includes(wanted)).reverse();
  const more = () => { length += PAGE; drawMemories(); };
  fill($("memory-list"),
    quiet(`${found.length} of ${shown.memories.length}, the latest first`),
    html("ol", {}, found.slice(0, length).map((memory) => memoryCard(memory))),
    found.length > length && html("button", { "data-key": "more", onclick: more }, "Show earlier"),
  );
}

function drawReflections() {
  const byId = new Map(shown.memories.map((memory) => [memory.id, memory]));
  // Insights rest on insights, so the evidence is a tree. Below two levels it is cut off.
  const tree = (memory, depth) => memoryCard(memory, depth > 0 && memory.evidence.length > 0 && [
    html("p", { class: "because" }, "because"),
    html("ol", {}, memory.evidence.filter((id) => byId.has(id)).map((id) => tree(byId.get(id), depth - 1))),
  ]);
  const insights = shown.memories.filter((memory) => memory.kind === "reflection").reverse();
  const more = () => { length += PAGE; drawReflections(); };
  fill($("reflections"),
    !insights.length && quiet("No reflections yet. They come once enough has happened, if mind.reflection is on."),
    html("ol", {}, insights.slice(0, length).map((memory) => tree(memory, 2))),
    insights.length > length && html("button", { "data-key": "more", onclick: more }, "Show earlier"),
  );
}

function drawTies() {
  const ties = Object.entries(shown.ties);
  fill($("ties"),
    quiet(ties.length ? `What ${shown.name} feels for others, from −100 to 100.` : "No ties yet."),
    fromMorning(),
    html("ol", {}, ties.map(([name, feeling]) => html("li", { class: "tie" },
      portrait(name), nameLink(name),
      html("span", { class: "scale" }, html("i", { class: feeling < 0 && "cold", style: { width: `${Math.abs(feeling) / 2}%` } })),
      html("span", { class: "meta" }, String(Math.round(feeling))),
    ))),
  );
}
