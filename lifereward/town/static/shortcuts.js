// Space and the arrow keys work the timeline, unless the keyboard is being used on a control.

import { $ } from "./dom.js";

const BUTTONS = { " ": "play", ArrowRight: "step", ArrowLeft: "back" };
const TYPED_IN = "input:not([type=range], [type=radio], [type=checkbox])";
const TAKES_SPACE = "input:not([type=range]), select, button:not([role=tab]), summary, [role=button]";
const TAKES_ARROWS = "input, select, [role=tab]";

export function mountShortcuts() {
  let clicked = false; // a pointer, and not the keyboard, last moved the focus
  document.addEventListener("pointerdown", () => { clicked = true; }, true);
  document.addEventListener("keydown", (event) => {
    if (event.key === "Tab") clicked = false;
    const button = BUTTONS[event.key];
    if (!button || event.altKey || event.ctrlKey || event.metaKey) return;
    const takesTheKey = event.key === " " ? TAKES_SPACE : TAKES_ARROWS;
    if (event.target.closest(clicked ? TYPED_IN : takesTheKey)) return;
    event.preventDefault();
    event.stopPropagation(); // on the way down, so the control never sees it
    $(button).click();
  }, true);
}
