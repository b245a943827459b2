// Puts the page together.

import { $, tabs } from "./dom.js";
import { mountFeed } from "./feed.js";
import { mountMap } from "./map.js";
import { mountMeddling } from "./meddling.js";
import { mountNews } from "./news.js";
import { keepPlace } from "./place.js";
import { mountPlayer } from "./player.js";
import { mountResidents } from "./resident.js";
import { mountShortcuts } from "./shortcuts.js";
import { mountStatus, showTrouble } from "./status.js";
import { on, refresh, request, town } from "./town.js";

const showPanel = tabs($("panel-tabs"));
tabs($("resident-tabs"));
addEventListener("hashchange", () => location.reload()); // a new token was pasted

town.scene = await request("scene").catch((error) => showTrouble(error.message));
if (town.scene) {
  $("title").textContent = town.scene.title;
  document.title = `${town.scene.title} · lifereward town`;
  on("object", () => showPanel("objects"));
  for (const mount of [mountMap, mountPlayer, mountShortcuts, mountStatus, mountFeed, mountNews, mountResidents, mountMeddling]) mount();
  on("select", () => {
    showPanel("residents");
    if (town.selected !== null) $("profile").focus();
  });
  await refresh();
  if (town.state) keepPlace();
}
