// Drawing what stands still: ground, water, streets, buildings and objects. A unit is one cell.

import { svg } from "./dom.js";
import { emit } from "./town.js";

export const MARGIN = 1.5;
const ROOFS = ["#a9502f", "#56707d", "#8a5a3c", "#66763f", "#8d4a55"];
const ICONS = Object.entries({
  "rose|flower|garden": "🌹", "bed|couch": "🛏️", "stove|oven|kiln|fire|radiator|steam": "♨️", "book|minutes": "📚",
  "desk|letter|press": "📜", "coffee|kettle|tea": "☕", cake: "🍰", cheese: "🧀", fruit: "🍎", "tool|workbench|cogs|winch|windlass": "🔧",
  clock: "🕰️", "bar$": "🍺", dart: "🎯", "piano|harmonium": "🎹", fiddle: "🎻", tortoise: "🐢", bell: "🔔", medicine: "💊",
  "wheel|glaze|clay|rack": "🏺", band: "🎺", pond: "🐟", "goose|duck": "🦆", bee: "🐝", "hull|boat": "⛵", bicycle: "🚲",
  easel: "🎨", map: "🗺️", bunting: "🎀", card: "🃏", table: "🍽️", "armchair|chair|bench": "🪑", blackboard: "🧮", gate: "⚓", chain: "🏅",
}).map(([words, icon]) => [new RegExp(`\\b(${words})`, "i"), icon]);

const box = ([x, y, width, height], attributes, grow = 0) =>
  svg("rect", { x: x - grow, y: y - grow, width: width + 2 * grow, height: height + 2 * grow, ...attributes });
const chance = (x, y) => Math.abs(Math.sin(x * 127.1 + y * 311.7) * 43758.5453) % 1;
const within = ([x, y, width, height], cx, cy) => cx >= x && cx < x + width && cy >= y && cy < y + height;

export function ground(map) {
  const taken = [...map.streets, ...map.water.map((rect) => toEdges(rect, map)), ...map.buildings.map((building) => building.rect)];
  const plants = [];
  for (let y = -1; y <= map.height; y++) {
    for (let x = -1; x <= map.width; x++) {
      const luck = chance(x, y);
      if (luck > 0.3 || taken.some((rect) => within(rect, x, y))) continue;
      const at = { cx: x + 0.5, cy: y + 0.5 };
      if (luck < 0.11) plants.push(svg("circle", { ...at, r: 0.45 + 3 * luck, class: luck < 0.05 ? "tree dark" : "tree" }));
      else plants.push(svg("circle", { ...at, r: 0.12, class: luck < 0.2 ? "flower" : "flower pink" }));
    }
  }
  return svg("g", { "aria-hidden": true },
    map.water.map((rect) => [box(toEdges(rect, map), { class: "water" }), ripples(rect)]),
    map.streets.map((rect) => box(rect, { class: "kerb", rx: 0.5 }, 0.12)),
    map.streets.map((rect) => box(rect, { class: "street", rx: 0.4 })),
    map.streets.flatMap((street) => map.water.map((water) => bridge(street, water))),
    plants,
  );
}

// Water that reaches the map's edge flows on beyond it.
function toEdges([x, y, width, height], map) {
  const [left, right] = [x ? 0 : 99, x + width < map.width ? 0 : 99];
  return [x - left, y, width + left + right, height];
}

function ripples([x, y, width, height]) {
  const count = Math.floor((width * height) / 9);
  const waves = Array.from({ length: count }, (_, n) =>
    `M${x + ((n + chance(n, 1) / 2) / count) * (width - 1.5)} ${y + 0.5 + chance(n, 2) * (height - 1)}q.3-.25.6 0t.6 0`);
  return svg("path", { class: "ripple", d: waves.join("") });
}

function bridge(a, b) {
  const [x, y] = [Math.max(a[0], b[0]), Math.max(a[1], b[1])];
  const [width, height] = [Math.min(a[0] + a[2], b[0] + b[2]) - x, Math.min(a[1] + a[3], b[1] + b[3]) - y];
  return width > 0 && height > 0 && box([x, y, width, height], { class: "bridge" }, 0.15);
}

export function building(site, number) {
  const [x, y, width, height] = site.rect;
  const [doorX, doorY] = site.door;
  const roof = site.outdoors ? "#4c7440" : site.public ? ROOFS[number % ROOFS.length] : "#c9a57c";
  const board = Math.min(width, 0.55 * site.name.length + 1.2);
  const sideways = doorY !== y && doorY !== y + height - 1;
  const door = sideways
    ? [doorX === x ? x - 0.25 : x + width - 0.25, doorY - 0.2, 0.5, 1.4]
    : [doorX - 0.2, doorY === y ? y - 1.2 : y + height - 0.25, 1.4, 0.5];
  return svg("g", { class: `building ${site.outdoors ? "outdoors" : site.public ? "public" : "home"}`, style: { "--roof": roof } },
    box(site.rect, { class: "floor", rx: site.outdoors ? 0.9 : 0.25 }),
    site.rooms.slice(1).map(({ rect }) => svg("path", { class: "wall", d: `M${rect[0]} ${y}v${height * 0.4}m0 ${height * 0.25}V${y + height}` })),
    site.rooms.length > 1 && site.rooms.filter(({ rect }) => rect[2] > 4).map(({ rect, name }) =>
      svg("text", { class: "room", x: rect[0] + rect[2] / 2, y: y + height - 0.45, "font-size": fitting(name, rect[2], 0.68) }, name)),
    !site.outdoors && box(door, { class: "door", rx: 0.15 }),
    site.outdoors
      ? box([x + (width - board) / 2, y - 0.75, board, 1.3], { class: "roof", rx: 0.65 })
      : svg("path", { class: "roof", d: `M${x - 0.35} ${y + 0.6}l.55-1.45h${width - 0.4}l.55 1.45z` }),
    svg("text", { class: "sign", x: x + width / 2, y: y + 0.22, "font-size": fitting(site.name, width, 0.95) }, site.name),
  );
}

const fitting = (text, width, most) => Math.min(most, (1.75 * width) / text.length);

// Returns its element, and the function that shows a state.
export function thing({ name, path, cell, states }) {
  const icon = ICONS.find(([words]) => words.test(name))?.[1];
  const title = svg("title");
  const label = svg("text", { class: "state", y: 1.25 });
  const node = svg("g", { class: "thing", transform: `translate(${cell[0] + 0.5} ${cell[1] + 0.5})`, onclick: () => emit("object", path) },
    title, svg("circle", { r: 0.85 }),
    icon ? svg("text", { class: "icon", y: 0.4 }, icon) : box([-0.45, -0.35, 0.9, 0.7], { class: "crate", rx: 0.12 }),
    label,
  );
  const showState = (state) => {
    title.textContent = state ? `${name}: ${state}` : name;
    label.textContent = state && state !== states[0] ? state : "";
    node.classList.toggle("odd", Boolean(state) && !states.includes(state));
  };
  return { node, path, showState };
}
