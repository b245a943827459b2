// Play, pause, step and the timeline. At the timeline's end, a step is asked of the model.

import { $, fill, html, setText } from "./dom.js";
import { begin, on, show, town } from "./town.js";

const BEAT = 1500; // milliseconds that a frame is shown at 1×, and twice that if anybody speaks
let playing = false;
let timer = null;
let asking = false; // for a step, so the state may still be of the one before

const beat = () => BEAT / Number($("speed").value);
const canGoOn = () => !town.atEnd || town.awake;
// What is said in a step bears the time of its start, and the map shows its end.
const span = ({ began, time }) => (began === time ? time : `${began}–${time}`);
const weekday = (frame, options = {}) => new Date(frame.date).toLocaleDateString("en-GB", { weekday: "long", timeZone: "UTC", ...options });

export function mountPlayer() {
  $("play").addEventListener("click", () => play(!playing));
  $("step").addEventListener("click", () => { play(false); forward(); });
  $("back").addEventListener("click", () => { play(false); show(town.at - 1); });
  $("scrubber").addEventListener("input", (event) => { const to = Number(event.target.value); play(false); show(to); });
  on("frames", (before) => {
    drawTimeline();
    const grew = town.frames.length > before;
    if (!before) show(town.awake ? town.frames.length - 1 : 0);
    else if (grew && before === town.scene.recorded) { play(false); show(town.frames.length - 1); }
    else if (grew && town.at === before - 1) advance();
    else if (!grew) show(town.at);
  });
  on("state", pauseIfStuck);
  on("shown", drawControls);
}

function play(wanted) {
  if (wanted && !canGoOn()) show(0);
  playing = wanted;
  clearTimeout(timer);
  timer = null;
  if (playing) forward();
  drawControls();
}

async function forward() {
  if (!town.atEnd) return advance();
  asking = true;
  const begun = town.awake && (await begin("step", { after: town.frames.length }));
  asking = false;
  if (begun) pauseIfStuck();
  else play(false);
}

function pauseIfStuck() {
  if (playing && !timer && !asking && ["failed", "cancelled"].includes(town.state.step.status)) play(false);
  else drawControls();
}

function advance() {
  show(town.at + 1, 0.9 * beat());
  clearTimeout(timer);
  timer = playing ? setTimeout(() => { timer = null; forward(); }, beat() * (town.frame.utterances.length ? 2 : 1)) : null;
}

function drawControls() {
  const { frame } = town;
  setText($("play"), playing ? "Pause" : "Play");
  if (!frame) return;
  $("play").disabled = false;
  $("back").disabled = town.at === 0;
  $("step").disabled = !canGoOn();
  $("scrubber").value = town.at;
  $("scrubber").setAttribute("aria-valuetext", `Day ${frame.day}, ${span(frame)}`);
  setText($("time"), span(frame));
  setText($("date"), `${weekday(frame, { day: "numeric", month: "long" })} · day ${frame.day}`);
  $("sky").className = frame.minute >= 7 * 60 && frame.minute < 19 * 60 ? "sun" : "moon";
}

function drawTimeline() {
  const last = Math.max(1, town.frames.length - 1);
  const at = (index) => ({ left: `${(100 * index) / last}%` });
  const busiest = town.frames.reduce((most, frame) => Math.max(most, frame.utterances.length), 1);
  const dawns = [...town.frames.entries()].filter(([index, frame]) => frame.day !== town.frames[index - 1]?.day);
  $("scrubber").max = Math.max(0, town.frames.length - 1);
  fill($("marks"), town.frames.map(({ utterances }, index) => utterances.length > 0 &&
    html("i", { class: utterances.some((said) => said.first_hearing) && "news", style: { ...at(index), height: `${25 + (75 * utterances.length) / busiest}%` } })));
  fill($("days"), dawns.filter((_, n) => n % Math.ceil(dawns.length / 6) === 0).map(([index, frame]) =>
    html("span", { style: at(index) }, weekday(frame, { weekday: "short" }))));
}
