// The four interventions: interview, visit, inner voice, and changing an object.

import { $, fill, html, quiet, setText } from "./dom.js";
import { nameLink, portrait } from "./people.js";
import { memoryCard } from "./resident.js";
import { begin, on, show, town } from "./town.js";

const MODES = {
  interview: { button: "Ask", example: "What is on your mind today?", hint: "They answer from memory, and won't remember being asked." },
  visit: { button: "Say", example: "Good morning! Any news?", hint: "You speak to them in person. They reply, and remember it." },
  whisper: { button: "Whisper", example: "I should visit an old friend today.", hint: "It becomes their own thought, and may change their plans." },
};
const cards = new Map(); // by what a card shows, so that what is unfolded stays so
const typed = new Map(); // by its input, the text of a call that may yet be refused

export function mountMeddling() {
  const kind = () => $("talk-form").elements.kind.value;
  const drawMode = () => {
    const { button, example, hint } = MODES[kind()];
    setText($("send"), button);
    setText($("talk-hint"), hint);
    $("words").placeholder = example;
    $("visitor").hidden = kind() !== "visit";
  };
  $("talk-form").addEventListener("change", drawMode);
  submits($("talk-form"), $("words"), () => ({ kind: kind(), target: town.selected, visitor: $("visitor").value }));
  submits($("object-form"), $("object-state"), () => ({ kind: "change", target: $("object").value }));
  drawMode();
  mountObjects();
  on("state select shown", drawCalls);
}

function submits(form, input, fields) {
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    const text = input.value;
    input.value = "";
    if (await send({ ...fields(), text })) typed.set(input, text);
    else input.value ||= text;
    giveBackRefused();
  });
}

function giveBackRefused() {
  for (const [input, text] of typed) {
    const status = town.state.interventions.findLast((call) => call.text === text)?.status;
    if (status === "refused") input.value ||= text;
    if (status !== "working") typed.delete(input);
  }
}

// It happens in the present, so the page goes there.
async function send({ kind, target, text, visitor }) {
  const begun = await begin("intervene", { kind, target, text, visitor });
  if (begun && !town.atEnd) show(town.frames.length - 1);
  return begun;
}

function mountObjects() {
  const things = new Map();
  for (const site of town.scene.map.buildings) {
    $("object").append(html("optgroup", { label: site.name }, site.rooms.map((room) => room.objects.map((thing) => {
      things.set(thing.path, thing);
      return html("option", { value: thing.path }, `${thing.name} (${site.name}${site.rooms.length > 1 ? `, ${room.name}` : ""})`);
    }))));
  }
  const drawState = () => {
    const state = town.frame?.objects[$("object").value];
    setText($("object-now"), state ? `At the moment shown it is ${state}.` : "");
  };
  const drawChoice = () => {
    const target = $("object").value;
    fill($("object-states"), things.get(target)?.states.map((text) =>
      html("button", { type: "button", class: "chip", disabled: !town.awake, onclick: () => send({ kind: "change", target, text }) }, text)));
    drawState();
  };
  $("object").addEventListener("change", drawChoice);
  on("shown", drawState);
  on("object", (path) => {
    $("object").value = path;
    drawChoice();
    $("object-state").focus();
  });
  drawChoice();
}

function drawCalls() {
  if (!town.state) return;
  for (const button of [$("send"), $("change"), ...$("object-states").children]) button.disabled = !town.awake;
  const asleep = town.state.loading.status === "idle" ? "This is a replay. Wake the town to load the model and go on from its end." : "This needs the model, which isn't ready.";
  for (const note of document.querySelectorAll(".needs-model")) setText(note, town.awake ? "" : asleep);
  giveBackRefused();
  const calls = town.state.interventions.toReversed();
  list($("exchanges"), calls.filter((call) => call.kind !== "change" && call.target === town.selected));
  list($("changes"), calls.filter((call) => call.kind === "change"));
}

function list(node, calls) {
  const wanted = calls.map((call) => {
    const key = `${call.id} ${call.status} ${call.noticed?.length}`;
    return cards.get(key) ?? cards.set(key, card(call)).get(key);
  });
  for (const child of [...node.children]) if (!wanted.includes(child)) child.remove();
  wanted.forEach((child, place) => node.children[place] === child || node.insertBefore(child, node.children[place] ?? null));
}

function card(call) {
  const title = { interview: "You ask", visit: `You say, as ${call.visitor}`, whisper: "The inner voice", change: call.target.split(":").join(", ") }[call.kind];
  return html("article", { class: `card ${call.status}` }, html("p", { class: "meta" }, title), html("p", { class: "asked" }, call.text), outcome(call));
}

function outcome(call) {
  if (call.status === "working") return html("p", { class: "quiet waiting" }, "Waiting for the model, or for the step to end…");
  if (call.status === "refused") return html("p", { class: "error" }, call.error);
  if (call.status !== "done") {
    return html("p", { class: "error" }, call.error || "Cancelled.", " ", html("button", { class: "link", onclick: () => send(call) }, "Try again"));
  }
  if (call.kind === "whisper") return quiet("It is among their memories now.");
  if (call.kind === "change") return noticedBy(call.noticed);
  return [
    html("div", { class: "line" }, portrait(call.target), call.reply ? html("p", { class: "reply" }, call.reply) : quiet("The model gave no valid answer.")),
    call.recalled?.length > 0 && html("details", {}, html("summary", {}, "What came to mind"), html("ol", {}, call.recalled.map((memory) => memoryCard(memory)))),
  ];
}

function noticedBy(noticed) {
  if (!noticed.length) return quiet("Changed. Nobody has noticed yet.");
  return html("ol", {}, noticed.map(({ resident, day, time }) => html("li", {}, nameLink(resident), ` noticed it on day ${day}, ${time}.`)));
}
