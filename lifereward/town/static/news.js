// How far each of the scenario's facts has come at the moment shown, and who went to its gathering.

import { $, fill, html, quiet, setText } from "./dom.js";
import { markKnowing } from "./map.js";
import { nameLink } from "./people.js";
import { on, town } from "./town.js";

let marked = null;

export function mountNews() {
  const { facts, names } = town.scene;
  const chips = facts.map((fact) => {
    const count = html("b");
    const toggle = () => { marked = marked === fact ? null : fact; draw(); };
    return { fact, count, node: html("button", { class: "chip", title: fact.text, onclick: toggle }, `★ ${fact.name} `, count) };
  });
  const draw = () => {
    for (const { fact, count, node } of chips) {
      setText(count, `${knowing(fact).size} of ${names.length}`);
      node.setAttribute("aria-pressed", marked === fact);
    }
    markKnowing(marked && knowing(marked));
    fill($("news"), facts.length ? facts.map(spread) : quiet("This town's scenario has no facts to follow."));
  };
  $("facts").append(...chips.map((chip) => chip.node));
  on("shown", draw);
  draw();
}

const framesSoFar = () => town.frames.slice(0, town.at + 1);
export const knowing = (fact) => new Set([...fact.holders, ...firstHearings(fact).map((said) => said.listener)]);
const links = (names, key) => names.map((name, n) => [n > 0 && ", ", nameLink(name, key)]);

function firstHearings(fact) {
  return framesSoFar().flatMap(({ day, utterances }) =>
    utterances.filter((said) => said.fact === fact.name && said.first_hearing).map((said) => ({ ...said, day })));
}

function spread(fact) {
  const hearings = firstHearings(fact);
  return html("article", { class: "card spread" },
    html("h3", {}, `★ ${fact.name}`),
    html("p", {}, fact.text),
    html("p", {}, `${knowing(fact).size} of ${town.scene.names.length} know. At first: `, links(fact.holders, fact.name)),
    fact.gathering && attendance(fact, hearings),
    hearings.length > 0 && html("h3", {}, "First hearings"),
    html("ol", { class: "hearings" }, hearings.map((said, n) => html("li", {},
      html("span", { class: "meta" }, `day ${said.day}, ${said.time} `), nameLink(said.listener, `${fact.name} ${n}`), ` from ${said.speaker}`))),
  );
}

function attendance(fact, hearings) {
  const { place, day, start, end } = fact.gathering;
  const came = [...new Set(framesSoFar().flatMap((frame) => frame.attending[fact.name] ?? []))];
  const told = hearings.filter((said) => said.day < day || (said.day === day && said.time < start)).map((said) => said.listener);
  const groups = {
    "Knew from the start": came.filter((name) => fact.holders.includes(name)),
    Told: came.filter((name) => told.includes(name)),
    "Not told": came.filter((name) => !fact.holders.includes(name) && !told.includes(name)),
  };
  return html("div", { class: "attendance" },
    html("h3", {}, `At ${place} on day ${day}, ${start} to ${end}`),
    !came.length && quiet("Nobody has come by this time."),
    Object.entries(groups).map(([label, names]) => names.length > 0 && html("p", {}, `${label}: `, links(names, `${fact.name} came`))),
  );
}
