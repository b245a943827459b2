// What the model is doing, what has gone wrong, and the one thing to do about it.

import { $, setText } from "./dom.js";
import { begin, on, town } from "./town.js";

const wake = () => begin("wake");
const step = () => begin("step", { after: town.frames.length });
const cancel = () => begin("cancel");

function situation() {
  const { loading, step: stepping, interventions } = town.state;
  const waiting = interventions.find((call) => call.status === "working");
  if (loading.status === "idle") return { text: "Replay, with no model", action: ["Wake the town", wake] };
  if (loading.status === "working") return { text: "Loading the model…", call: loading };
  if (loading.status === "failed") return { text: "The model didn't load", call: loading, action: ["Try again", wake] };
  if (stepping.status === "working") return { text: "Residents are deciding…", call: stepping, action: stepping.seconds > 2 && ["Cancel", cancel] };
  if (waiting) return { text: "Waiting for the model…", call: waiting, action: waiting.seconds > 2 && ["Cancel", cancel] };
  if (stepping.status === "failed") return { text: "The step failed", call: stepping, action: ["Try again", step] };
  return { text: town.atEnd ? "Live" : "Looking back", call: loading };
}

export function showTrouble(text) {
  $("trouble").hidden = !text;
  setText($("trouble"), text);
}

export function mountStatus() {
  $("status").title = `Played by ${town.scene.model}`;
  on("state shown", () => {
    if (!town.state) return showTrouble(town.trouble);
    const { text, call, action } = situation();
    showTrouble(town.trouble || call?.error || "");
    $("status").className = call?.status ?? "";
    setText($("status-text"), text);
    setText($("status-seconds"), call?.seconds > 1 ? `${call.seconds} s` : "");
    $("status-action").hidden = !action;
    if (action) setText($("status-action"), action[0]);
    $("status-action").onclick = action ? action[1] : null;
  });
}
