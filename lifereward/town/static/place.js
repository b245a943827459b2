// Keeps the user's place over a reload: the moment, the resident, the tabs and the speed.

import { $ } from "./dom.js";
import { select, show, town } from "./town.js";

const openTabs = () => [...document.querySelectorAll("[role=tab][aria-selected=true]")].map((tab) => tab.getAttribute("aria-controls"));

// Call it once the frames are there. A restarted server has another `showing`, and so no place.
export function keepPlace() {
  const key = town.state.showing;
  const kept = JSON.parse(sessionStorage.getItem(key));
  if (kept) {
    $("speed").value = kept.speed;
    $("only-news").checked = kept.onlyNews;
    show(kept.at);
    select(kept.selected);
    for (const id of kept.tabs) document.querySelector(`[aria-controls=${id}]`).click();
  }
  addEventListener("pagehide", () => {
    const { at, selected } = town;
    sessionStorage.setItem(key, JSON.stringify({ at, selected, tabs: openTabs(), speed: $("speed").value, onlyNews: $("only-news").checked }));
  });
}
