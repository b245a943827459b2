// The ties between residents, year by year.

// Springs along ties, repulsion between all, and a pull to the middle. `places` change in place.
function settle(places, edges, rounds, heat) {
  const reach = 1 / Math.sqrt(places.length);
  for (let round = 0; round < rounds; round++) {
    const push = places.map(([x, y]) => [-2.2 * x, -4 * y]);
    const between = (a, b, strength) => {
      const [dx, dy] = [places[a][0] - places[b][0], places[a][1] - places[b][1]];
      const force = strength(Math.hypot(dx, dy) + 1e-4);
      push[a][0] += dx * force; push[a][1] += dy * force;
      push[b][0] -= dx * force; push[b][1] -= dy * force;
    };
    const repelled = (distance) => (1.5 * reach * reach) / (distance * distance);
    for (let a = 0; a < places.length; a++) for (let b = 0; b < a; b++) between(a, b, repelled);
    for (const [a, b] of edges) between(a, b, (distance) => -distance / reach);
    push.forEach(([dx, dy], i) => {
      const step = Math.min(0.2, (heat * (1 - round / rounds)) / (Math.hypot(dx, dy) + 1e-9));
      places[i] = [places[i][0] + dx * step, places[i][1] + dy * step];
    });
  }
}

function fitted(places, wide, tall) {
  const along = (axis, size, margin) => {
    const values = places.map((place) => place[axis]);
    const [low, high] = [Math.min(...values), Math.max(...values)];
    return values.map((value) => margin + (size - 2 * margin) * (high - low > 1e-3 ? (value - low) / (high - low) : 0.5));
  };
  const [xs, ys] = [along(0, wide, Math.max(34, (wide - 1.25 * tall) / 2)), along(1, tall, 34)];
  return xs.map((x, i) => [x, ys[i]]);
}

function drawNetwork(year, residents, edges, places, [wide, tall], openLife) {
  const { network, wellbeing } = year;
  const tied = new Set(edges.map(([a, b]) => `${a} ${b}`));
  const community = new Map(network.communities.flatMap((names, i) => names.map((name) => [name, i])));
  const size = Math.max(3, Math.min(16, 85 / Math.sqrt(residents.length)));
  const tie = ([a, b, feeling]) =>
    rule(...places[a], ...places[b], { class: tied.has(`${b} ${a}`) ? "tie" : "tie one-way", "stroke-width": 0.3 + feeling / 35 });
  const resident = (name, i) => {
    const reward = wellbeing.life_reward.residents[name];
    const [[cx, cy], r] = [places[i], size * (0.45 + reward)];
    return svg("g", { class: "resident", onclick: () => openLife(name) }, svg("title", {}, `${name}: life reward ${number(reward)}`),
      svg("circle", { cx, cy, r, fill: community.has(name) ? COLOURS[community.get(name) % COLOURS.length] : "#d3d8de", stroke: "#fff" }),
      residents.length <= wide / 6 && label(cx, cy + r + 10, "middle", shortened(name, 16), { class: residents.length > 40 ? "haloed small" : "haloed" }));
  };
  return canvas(wide, tall, `The ties in ${periodName(year)}`, edges.map(tie), residents.map(resident));
}

function networkFigure(society, openLife) {
  const { residents, years } = society;
  const index = new Map(residents.map((name, i) => [name, i]));
  const edgesOf = (year) => year.network.edges.map(([from, to, feeling]) => [index.get(from), index.get(to), feeling]);
  // Every year starts from the last year's layout, so that a resident stays near their place.
  const rounds = Math.max(8, Math.min(200, Math.floor(4e6 / residents.length ** 2)));
  const home = residents.map((_, i) => [Math.cos(2.4 * i), Math.sin(2.4 * i)].map((v) => v * Math.sqrt((i + 1) / residents.length)));
  settle(home, edgesOf(years.at(-1)), rounds, 0.2);

  const few = residents.length < 12;
  const tall = few ? 270 : 520;
  const [drawing, facts, shown] = [box("drawing"), box("facts"), html("output")];
  function draw(year) {
    const { network } = year;
    const [edges, moved] = [edgesOf(year), [...home]];
    settle(moved, edges, rounds / 2, 0.06);
    fill(drawing, atAnyWidth((wide) => drawNetwork(year, residents, edges, fitted(moved, wide, tall), [wide, tall], openLife)));
    fill(facts, tiles([
      ["ties", edges.length], ["of them returned", percent(network.reciprocity) || "none"], ["communities", network.communities.length],
      ["without a tie", network.isolated.length], ["clustering", network.clustering ?? "none"], ["modularity", network.modularity ?? "none"],
    ]));
    shown.textContent = capital(periodName(year));
  }
  const slider = html("input", { type: "range", min: 1, max: years.length, value: years.length, "aria-label": "Year of the network", oninput: () => draw(years[slider.value - 1]) });
  draw(years.at(-1));
  const rows = () => years.flatMap(({ year, network }) => network.edges.map(([from, to, feeling]) => ({ year, from, to, feeling })));
  const caption = `A tie is a feeling of ${society.tie} or more, of 100, and is dashed if it isn't returned. Colour is the community, found afresh each time, and size is life reward. Click a resident for their story.`;
  return figure("The social network", caption, rows, box("controls", years.length > 1 && slider, shown), box(few ? "network few" : "network", drawing, facts));
}
