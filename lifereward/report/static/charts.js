// Lines, intervals and shares, as SVG.

const COLOURS = ["#3b6ea5", "#d9822b", "#2a9d78", "#c8504f", "#8a63c7", "#8d6e52", "#d673b0", "#a3a337", "#3fb0c4", "#55616e"];
const TONES = { better: "#1a7f4b", worse: "#c23b3b" };
const INK = "#1f3a5f";
const GREY = "#8a94a0";

// A scale from `values` to the pixels `from` to `to`, which ends on round ticks.
function scale(values, from, to, count = 4) {
  const finite = values.filter(Number.isFinite);
  let [low, high] = finite.length ? [Math.min(...finite), Math.max(...finite)] : [0, 1];
  if (high - low < 1e-9) [low, high] = low ? [low - Math.abs(low) / 10, high + Math.abs(high) / 10] : [0, 1];
  const power = 10 ** Math.floor(Math.log10((high - low) / count));
  const step = power * [1, 2, 5, 10].find((times) => (high - low) / (times * power) <= count + 1e-9);
  const [first, last] = [Math.floor(low / step + 1e-9), Math.ceil(high / step - 1e-9)];
  const at = (value) => from + ((value / step - first) / (last - first)) * (to - from);
  at.ticks = Array.from({ length: last - first + 1 }, (_, i) => Number(((first + i) * step).toPrecision(10)));
  return at;
}

const plain = (x) => grouped(String(Number(x.toPrecision(6))));
const plainPercent = (x) => `${plain(100 * x)}%`;
const label = (x, y, anchor, text, more = {}) => svg("text", { x, y, "text-anchor": anchor, ...more }, text);
const rule = (x1, y1, x2, y2, more) => svg("line", { x1, y1, x2, y2, ...more });
const shortened = (text, most) => (text.length > most ? `${text.slice(0, most - 1)}…` : text);
const canvas = (width, height, name, ...children) => svg("svg", { viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": name }, children);

// Draws again whenever the width changes, so that text keeps its size on any screen.
function atAnyWidth(draw) {
  const [ruler, drawing] = [box("ruler"), box("drawn", draw(340))];
  new ResizeObserver(() => ruler.offsetWidth && fill(drawing, draw(ruler.offsetWidth))).observe(ruler);
  return box("chart", ruler, drawing);
}

const swatch = (colour) => html("i", { class: "swatch", style: { background: colour } });
const legend = (entries) => box("legend", entries.map(({ name, colour }) => html("span", {}, swatch(colour), name)));
const withInterval = ({ y, low, high }, show = number) => show(y) + (low == null ? "" : ` (${show(low)} to ${show(high)})`);

// Each series is { name, colour, points: [{ x, y, low, high }] }, with whole numbers for x.
// `level` is a value to compare with, and `band` draws intervals as an area.
const lines = (series, options) => atAnyWidth((width) => drawLines(series, options, width));

function drawLines(series, { axis, tick = String, format = plain, level, band, zero, steps = [1, 2, 5, 10, 20, 50, 100, 200, 500], height = 200 }, width) {
  const drawn = series.map((each, i) => ({ colour: COLOURS[i % COLOURS.length], ...each, points: each.points.filter((p) => p.y != null) }));
  const points = drawn.flatMap((each) => each.points);
  if (!points.length) return quiet("It isn't defined for this run.");
  const [left, right, bottom] = [44, width - 10, height - 36];
  const y = scale([...points.flatMap((p) => [p.y, p.low, p.high]), level?.y, zero && 0], bottom, 8);
  const [first, last] = [Math.min(...points.map((p) => p.x)), Math.max(...points.map((p) => p.x))];
  const x = (value) => left + 16 + (right - left - 32) * (last > first ? (value - first) / (last - first) : 0.5);
  const every = steps.find((n) => (last - first) / n <= width / 34) ?? last;
  const xs = Array.from({ length: last - first + 1 }, (_, i) => first + i).filter((value) => value % every === 0);
  const path = (some, key) => some.map((p) => `${x(p.x).toFixed(1)},${y(p[key]).toFixed(1)}`).join(" ");
  const marks = ({ name, colour, points: own }) => {
    const spread = own.filter((p) => p.low != null);
    const whisker = (p) => svg("path", { d: `M${x(p.x) - 4},${y(p.low)}h8m-4,0V${y(p.high)}m-4,0h8`, stroke: colour, class: "whisker" });
    const hint = (p) => svg("title", {}, `${name}, ${axis} ${tick(p.x)}: ${withInterval(p)}`);
    return [
      band ? svg("polygon", { points: `${path(spread, "low")} ${path(spread.toReversed(), "high")}`, fill: colour, opacity: 0.14 }) : spread.map(whisker),
      svg("polyline", { points: path(own, "y"), stroke: colour, class: "curve" }),
      own.map((p) => svg("circle", { cx: x(p.x), cy: y(p.y), r: 3.5, fill: own.length > 30 ? "transparent" : colour }, hint(p))),
    ];
  };
  return [
    canvas(width, height, `${drawn.map((each) => each.name).join(", ")}, by ${axis}`,
      y.ticks.map((value) => [rule(left, y(value), right, y(value), { class: "tick" }), label(left - 6, y(value) + 4, "end", format(value))]),
      xs.map((value) => label(x(value), bottom + 16, "middle", tick(value))),
      label((left + right) / 2, height - 3, "middle", axis),
      level && [rule(left, y(level.y), right, y(level.y), { class: "level" }), level.name && label(right, y(level.y) - 4, "end", level.name, { class: "haloed" })],
      drawn.map(marks)),
    drawn.length > 1 && legend(drawn),
  ];
}

// Each row is { name, y, low, high, colour, remark }.
const intervals = (rows, options) => atAnyWidth((width) => drawIntervals(rows, options, width));

function drawIntervals(rows, { format = plain, show = number, zero, names = 164 }, width) {
  const namesAbove = width - names < 270; // where there is no room beside the intervals
  const [step, left, right] = namesAbove ? [42, 14, width - 112] : [28, names + 14, width - 112];
  const bottom = rows.length * step + 6;
  const x = scale([...rows.flatMap((row) => [row.y, row.low, row.high]), zero && 0], left, right, right - left < 240 ? 3 : 4);
  return canvas(width, bottom + 20, rows.map((row) => `${row.name}: ${withInterval(row, show)}`).join("; "),
    x.ticks.map((value) => [rule(x(value), 2, x(value), bottom, { class: zero && !value ? "level" : "tick" }), label(x(value), bottom + 15, "middle", format(value))]),
    rows.map((row, i) => {
      const [y, colour] = [(i + 1) * step - 10, row.colour ?? INK];
      return svg("g", {}, svg("title", {}, `${row.name}: ${withInterval(row, show)}`),
        namesAbove
          ? label(0, y - 12, "start", shortened(row.name, Math.floor(width / 6)), { class: "name haloed" })
          : label(names, y + 4, "end", shortened(row.name, Math.floor(names / 5.6)), { class: "name" }),
        row.low != null && rule(x(row.low), y, x(row.high), y, { stroke: colour, class: "interval" }),
        svg("circle", { cx: x(row.y), cy: y, r: 5, fill: colour, stroke: "#fff" }),
        label(right + 10, y + 4, "start", [svg("tspan", { class: "name" }, show(row.y)), row.remark && ` ${row.remark}`]));
    }));
}

// Each row is { name, shares }, with a share for each of `kinds`. Together they make 1.
function stacked(kinds, rows) {
  const entries = kinds.map((name, i) => ({ name, colour: COLOURS[i] ?? GREY }));
  const piece = (share, i) =>
    share > 0 && html("span", { title: `${kinds[i]}: ${percent(share, 1)}`, style: { flex: `${share} 0 0`, background: entries[i].colour } }, share >= 0.05 && percent(share));
  return [
    box("stacked", rows.map((row) => [html("span", {}, row.name), box("bar", row.shares.map(piece))])),
    legend(entries.filter((_, i) => rows.some((row) => row.shares[i] > 0))),
  ];
}

const tiles = (entries) => box("tiles", entries.map(([name, value]) => box("tile", html("b", {}, number(value)), name)));
