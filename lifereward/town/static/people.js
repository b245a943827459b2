// How each resident looks: a coat, a hat and a face that depend on their place in the cast.

import { html, svg } from "./dom.js";
import { select, town } from "./town.js";

const COATS = ["#c0392b", "#1f6fb2", "#2b7d46", "#8e44ad", "#b85c00", "#0b7c80", "#c2377a", "#5a6b12", "#3d3f9e", "#7a4a2a", "#44525e", "#8f6f00", "#7d1d3f"];
const SKINS = ["#f6d3b3", "#c98f62", "#e9b98f", "#9a6540"];
const TRIMS = ["#f4c542", "#3b2f2a", "#fdf6e7"];
const HATS = [
  "M-.62-1.02a.62.66 0 0 1 1.24 0zM-.17-1.78a.17.17 0 1 0 .34 0a.17.17 0 1 0-.34 0",
  "M-.92-.98h1.84v-.17h-.44v-.55h-.96v.55h-.44z",
  "M-.62-.72a.62.78 0 1 1 1.24 0q-.25-.15-.4-.42q-.4.34-.84.42z",
  "M-.6-1a.6.58 0 0 1 1.18-.16h.45v.16z",
  "M-.55-1q-.4-.25-.05-.5t.9-.08q.75.25.25.58z",
];

const place = (name) => town.scene.names.indexOf(name);
export const coat = (name) => COATS[place(name) % COATS.length] ?? "#6b5d4f";

export function figure(name) {
  const n = place(name);
  const lap = Math.floor(n / COATS.length);
  return svg("g", { class: "figure" },
    svg("path", { d: "M-.78.95q0-1.25.78-1.25t.78 1.25z", fill: coat(name) }),
    svg("circle", { cy: -0.75, r: 0.56, fill: SKINS[n % SKINS.length] }),
    svg("path", { d: HATS[n % HATS.length], fill: lap % 2 ? TRIMS[n % TRIMS.length] : coat(name) }),
    svg("path", { class: "eyes", d: "M-.2-.72v.06M.2-.72v.06" }),
  );
}

export const portrait = (name) =>
  svg("svg", { class: "portrait", viewBox: "-1.50 -2.10 3 3", "aria-hidden": true, style: { "--coat": coat(name) } }, figure(name));

// A name that opens its resident, or plain text for a visitor.
export function nameLink(name, key = "") {
  if (place(name) < 0) return html("b", {}, name);
  return html("button", { class: "link name", "data-key": `${key} ${name}`, style: { color: coat(name) }, onclick: () => select(name) }, name);
}

export const placeName = (path) => path.split(":").slice(0, 2).join(", ");
