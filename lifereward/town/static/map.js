// The map in motion: residents on their routes, objects, daylight and zoom.

import { drawBubbles } from "./bubbles.js";
import { $, svg } from "./dom.js";
import { coat, figure } from "./people.js";
import { MARGIN, building, ground, thing } from "./scenery.js";
import { on, select, town } from "./town.js";

const ELBOW_ROOM = [4, 3.6]; // cells that a figure and its name take
const SMALLEST_CELL = 10; // pixels; below this the map scrolls, until the user zooms out
const calm = matchMedia("(prefers-reduced-motion: reduce)");
const walkers = new Map();
let zoom = 1;
let animation;

export function mountMap() {
  const { map, names } = town.scene;
  const things = map.buildings.flatMap((site) => site.rooms.flatMap((room) => room.objects)).map(thing);
  const buildings = map.buildings.map(building);
  const shades = map.buildings.map(({ rect: [x, y, width, height] }) => svg("rect", { class: "night", x, y: y + 0.7, width, height: height - 0.7 }));
  const night = svg("rect", { class: "night", x: -200, y: -200, width: map.width + 400, height: map.height + 400 });
  for (const name of names) walkers.set(name, walker(name));
  $("map").setAttribute("viewBox", [-MARGIN, -MARGIN, map.width + 2 * MARGIN, map.height + 2 * MARGIN].join(" "));
  $("map").append(ground(map), ...buildings.filter((_, n) => map.buildings[n].outdoors), night,
    ...buildings.filter((_, n) => !map.buildings[n].outdoors), ...shades, ...things.map((t) => t.node), ...[...walkers.values()].map((w) => w.node));
  for (const { node } of walkers.values()) {
    const width = node.querySelector(".label").getComputedTextLength() + 0.7;
    node.querySelector(".tag").setAttribute("x", -width / 2);
    node.querySelector(".tag").setAttribute("width", width);
  }

  on("shown", (glide) => {
    for (const { path, showState } of things) showState(town.frame.objects[path]);
    const hours = town.frame.minute / 60;
    const dark = 0.55 * Math.min(1, Math.max(0, (7.5 - hours) / 3, (hours - 17.5) / 4));
    const lit = new Set(Object.values(town.frame.residents).filter(({ asleep }) => !asleep).map(({ place }) => place.split(":")[0]));
    night.style.opacity = dark;
    map.buildings.forEach((site, n) => (shades[n].style.opacity = lit.has(site.name) || site.outdoors ? 0 : 0.8 * dark));
    move(calm.matches ? 0 : glide);
  });
  on("select", () => {
    for (const [name, { node }] of walkers) node.classList.toggle("selected", name === town.selected);
    if (walkers.get(town.selected)?.spot) centre(walkers.get(town.selected).spot);
    bubbles();
  });
  $("zoom-in").addEventListener("click", () => resize(Math.min(4, zoom * 1.4)));
  $("zoom-out").addEventListener("click", () => resize(zoom / 1.4));
  new ResizeObserver(() => resize(zoom)).observe($("scroller").parentElement);
  dragToPan($("scroller"));
}

export function markKnowing(names) {
  for (const [name, { node }] of walkers) {
    node.classList.toggle("knowing", Boolean(names?.has(name)));
    node.classList.toggle("unaware", Boolean(names) && !names.has(name));
  }
}

function walker(name) {
  const short = name.length > 10 ? `${name.slice(0, 9)}…` : name;
  const title = svg("title", {}, name);
  const choose = (event) => {
    if (event.type === "keydown" && !["Enter", " "].includes(event.key)) return;
    event.preventDefault();
    select(name);
  };
  const node = svg("g", { class: "walker", role: "button", tabindex: 0, "aria-label": name, visibility: "hidden", onclick: choose, onkeydown: choose },
    title,
    svg("circle", { class: "halo", r: 1.9 }),
    figure(name),
    svg("rect", { class: "tag", y: 0.75, height: 1.05, rx: 0.5, fill: coat(name) }),
    svg("text", { class: "label", y: 1.54 }, short),
    svg("text", { class: "snore", x: 0.75, y: -1.1 }, "z"),
    svg("path", { class: "chatter", d: "M.75-1.95h1.10q.2 0 .2.2v.5q0 .2-.2.2h-.7l-.45.35l.1-.35q-.25 0-.25-.2v-.5q0-.2.2-.2z" }),
  );
  return { node, title, spot: null };
}

// Where each is drawn: at their cell, nudged apart so that everyone in a crowd can be seen.
function spots(frame) {
  const all = town.scene.names.map((name, n) => {
    const { cell, place } = frame.residents[name];
    const rect = town.scene.map.buildings.find((site) => site.name === place.split(":")[0])?.rect;
    return { name, rect, x: cell[0] + 0.5 + 0.3 * Math.cos(2.4 * n), y: cell[1] + 0.5 + 0.2 * Math.sin(2.4 * n) };
  });
  for (let round = 0; round < 40; round++) {
    for (const [n, one] of all.entries()) {
      for (const other of all.slice(0, n)) {
        const [dx, dy] = [(one.x - other.x) / ELBOW_ROOM[0], (one.y - other.y) / ELBOW_ROOM[1]];
        const distance = Math.hypot(dx, dy) || 0.01;
        if (distance >= 1) continue;
        const push = (1 - distance) / distance / 2;
        for (const [who, sign] of [[one, 1], [other, -1]]) {
          who.x += sign * push * (dx || 0.01) * ELBOW_ROOM[0];
          who.y += sign * push * dy * ELBOW_ROOM[1];
        }
      }
    }
    for (const one of all.filter(({ rect }) => rect)) {
      const [x, y, width, height] = one.rect;
      one.x = Math.max(x + 1.1, Math.min(x + width - 1.1, one.x));
      one.y = Math.min(y + height - 1.3, Math.max(y + 2.5, one.y));
    }
  }
  return all;
}

function move(glide) {
  cancelAnimationFrame(animation);
  const talking = new Set(town.frame.utterances.map((said) => said.speaker));
  const ways = spots(town.frame).map(({ name, x, y }) => {
    const walker = walkers.get(name);
    const { route, asleep, action } = town.frame.residents[name];
    walker.node.setAttribute("visibility", "visible");
    walker.node.classList.toggle("asleep", asleep);
    walker.node.classList.toggle("talking", talking.has(name));
    walker.title.textContent = `${name}: ${action}`;
    const between = route.slice(2, -2).map((cell) => [cell[0] + 0.5, cell[1] + 0.5]);
    const way = [walker.spot ?? [x, y], ...between, [x, y]];
    walker.spot = [x, y];
    return [walker.node, way];
  });
  const began = performance.now();
  const advance = () => {
    const share = glide ? Math.min(1, (performance.now() - began) / glide) : 1;
    for (const [node, way] of ways) node.setAttribute("transform", `translate(${along(way, share)})`);
    if (share < 1) animation = requestAnimationFrame(advance);
  };
  advance();
  bubbles();
}

function along(way, share) {
  const far = share * (way.length - 1);
  const leg = Math.min(Math.floor(far), way.length - 2);
  return way[leg].map((from, axis) => from + (way[leg + 1][axis] - from) * (far - leg));
}

const pixels = (spot) => spot.map((v) => ((v + MARGIN) * $("canvas").offsetWidth) / (town.scene.map.width + 2 * MARGIN));
const bubbles = () => town.frame && drawBubbles((name) => walkers.has(name) && pixels(walkers.get(name).spot), pixels([1 - MARGIN])[0]);

function centre(spot) {
  const [x, y] = pixels(spot);
  const { clientWidth, clientHeight } = $("scroller");
  $("scroller").scrollTo({ left: x - clientWidth / 2, top: y - clientHeight / 2, behavior: calm.matches ? "auto" : "smooth" });
}

function resize(newZoom) {
  const [scroller, canvas, { map }] = [$("scroller"), $("canvas"), town.scene];
  const [width, height] = [map.width + 2 * MARGIN, map.height + 2 * MARGIN];
  const middle = [(scroller.scrollLeft + scroller.clientWidth / 2) / scroller.scrollWidth, (scroller.scrollTop + scroller.clientHeight / 2) / scroller.scrollHeight];
  const whole = Math.min(24, scroller.offsetWidth / width, scroller.offsetHeight / height);
  const usual = Math.max(SMALLEST_CELL, whole);
  zoom = Math.max(newZoom, whole / usual);
  const cell = zoom * usual;
  canvas.style.width = `${Math.floor(cell * width)}px`;
  canvas.style.height = `${Math.floor(cell * height)}px`;
  scroller.scrollTo(middle[0] * scroller.scrollWidth - scroller.clientWidth / 2, middle[1] * scroller.scrollHeight - scroller.clientHeight / 2);
  bubbles();
}

function dragToPan(scroller) {
  scroller.addEventListener("pointermove", (event) => {
    if (event.pointerType === "mouse" && event.buttons === 1 && event.target !== scroller) scroller.scrollBy(-event.movementX, -event.movementY);
  });
}
