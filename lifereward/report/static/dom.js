// Elements, numbers, tables and CSV. A string only ever becomes a text node or an attribute's value.
// The report's scripts are joined into one module, so they need no imports.

async function unpack(name) {
  const text = atob(document.getElementById(`pack-${name}`).textContent);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"))).json();
}

const run = await unpack("findings");
const inTown = run.settings["world.clock"] === "town";
const UNIT = inTown ? "day" : "week";
const PARTS = { life_reward: "Life reward", health: "Health", social: "Social connection", achievement: "Achievement" };
const PART_COLOURS = ["#1f3a5f", "#2a9d78", "#d9822b", "#8a63c7"];

const present = (children) => children.flat(Infinity).filter((child) => child || child === 0);

function filled(node, attributes, children) {
  for (const [key, value] of Object.entries(attributes)) {
    if (key === "style") for (const [name, v] of Object.entries(value)) node.style.setProperty(name, v);
    else if (key.startsWith("on")) node.addEventListener(key.slice(2), value);
    else if (value !== false && value != null) node.setAttribute(key, value);
  }
  for (const child of present(children)) node.append(child);
  return node;
}

const html = (tag, attributes = {}, ...children) => filled(document.createElement(tag), attributes, children);
const svg = (tag, attributes = {}, ...children) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
const box = (name, ...children) => html("div", { class: name }, children);
const quiet = (...text) => html("p", { class: "quiet" }, text);
const fill = (node, ...children) => node.replaceChildren(...present(children));

const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);
const sum = (values) => values.reduce((a, b) => a + b, 0);
const grouped = (digits) => digits.replace(/\d+/, (whole) => whole.replace(/\B(?=(\d{3})+$)/g, ",")).replace("-", "−");
const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
const checkpointName = (number) => (number ? `iteration ${number}` : "base");
const percent = (x, digits = 0) => (x == null ? "" : `${(100 * x).toFixed(digits)}%`);
const signed = (text) => (/[1-9]/.test(text) ? (/^[-−]/.test(text) ? "−" : "+") : "") + text.replace(/^[-−]/, "");

function number(x) {
  if (typeof x !== "number") return x ?? "";
  const digits = Number.isInteger(x) || Math.abs(x) >= 100 ? 0 : Math.abs(x) >= 10 ? 1 : 3;
  return grouped(x.toFixed(digits));
}

// Columns from `names` on hold figures.
function table(headings, rows, names = 1) {
  const line = (tag, cells) => html("tr", {}, cells.map((cell, i) => html(tag, { class: i >= names && "figure" }, number(cell))));
  return box("scrolls", html("table", {}, html("thead", {}, line("th", headings)), html("tbody", {}, rows.map((row) => line("td", row)))));
}

const columnsOf = (rows) => [...new Set(rows.flatMap(Object.keys))];

function tableOf(rows, names = 1) {
  const columns = columnsOf(rows);
  return table(columns.map((key) => key.replaceAll("_", " ")), rows.map((row) => columns.map((key) => row[key])), names);
}

// A spreadsheet would run a text that starts like a formula, unless a quote mark leads it.
// One that splits at semicolons sees a cell start after each of those too.
function csvCell(value) {
  if (typeof value !== "string") return value ?? "";
  return `"${value.replace(/(^|[;\t\r\n])(?=[\s"]*[=+@-])|^(?=[\t\r])/g, "$1'").replaceAll('"', '""')}"`;
}

function saveCsv(title, rows) {
  const columns = columnsOf(rows);
  const lines = [columns, ...rows.map((row) => columns.map((key) => row[key]))];
  const text = `\ufeff${lines.map((line) => line.map(csvCell).join(",")).join("\r\n")}\r\n`;
  const href = URL.createObjectURL(new Blob([text], { type: "text/csv" }));
  html("a", { href, download: `${title.toLowerCase().replace(/[^\p{L}\p{N}]+/gu, "-")}.csv` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

// `rows` are the data that it draws, or a function that gives them.
function figure(title, caption, rows, ...body) {
  const onclick = () => saveCsv(title, typeof rows === "function" ? rows() : rows);
  const save = html("button", { class: "csv", "aria-label": `Save as CSV: ${title}`, onclick }, "CSV");
  return html("figure", {}, html("figcaption", {}, html("h3", {}, title), save), caption && quiet(caption), body);
}

const folded = (title, ...body) => html("details", {}, html("summary", {}, title), body);

function picker(label, options, onchange) {
  const select = html("select", { "aria-label": label, onchange }, options.map((text) => html("option", {}, text)));
  return { select, node: html("label", { hidden: options.length < 2 && "" }, label, select) };
}

// Returns a function that fills `node` with what `make` comes to, unless it is called again first.
function redrawing(node, make) {
  let latest = 0;
  return async (...given) => {
    const own = ++latest;
    const made = await make(...given);
    if (own === latest) fill(node, made);
  };
}
