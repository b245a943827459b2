// A world's analysis, and what came of a town's news.

const periodName = ({ year, weeks: [first, last], partial }) =>
  inTown || partial ? (first === last ? `${UNIT} ${first}` : `${UNIT}s ${first} to ${last}`) : `year ${year}`;

async function societySection(openLife) {
  const kept = run.societies.filter((each) => each.pack != null);
  if (!kept.length) return run.societies.length > 0 && quiet("The analysis is too large for this file. It is in the run's analysis.json.");
  const body = box("body");
  const draw = redrawing(body, async () => {
    const { name, pack } = kept[worlds.select.selectedIndex];
    const { sheet, weeks = [] } = run.worlds.find((world) => world.name === name) ?? {};
    const openHere = (...whose) => openLife(name, ...whose);
    const [society, lived] = await Promise.all([unpack(pack), sheet != null && unpack(sheet)]);
    return [
      networkFigure(society, openHere),
      society.years.length > 1 && yearCharts(society.years, lived),
      box("grid two", ["alliances", "disputes"].map((sort) => episodeFigure(society, sort, weeks, openHere)), totalsTable(society), mobilityTable(society.years.at(-1))),
      yearTable(society.years),
    ];
  });
  const worlds = picker("World", kept.map((each) => each.name), draw);
  await draw();
  const left = run.societies.length - kept.length;
  return [box("controls", worlds.node), left > 0 && quiet(`For want of room, this leaves out ${counted(left, "world")}.`), body];
}

function yearCharts(years, lived) {
  const axis = inTown ? `period of ${run.settings["world.year"]} days` : "year";
  const chart = (title, caption, series, options) => {
    const drawn = Object.entries(series).map(([name, read], i) =>
      ({ name, colour: (options?.colours ?? COLOURS)[i], points: years.map((year) => ({ x: year.year, y: read(year) })) }));
    const rows = years.map((year, i) => ({ year: year.year, ...Object.fromEntries(drawn.map(({ name, points }) => [name, points[i].y])) }));
    return figure(title, caption, rows, lines(drawn, { axis, zero: true, ...options }));
  };
  const spread = (title, read, colour) => {
    const points = years.map((year) => ({ x: year.year, y: read(year).quantiles.p50, low: read(year).quantiles.p10, high: read(year).quantiles.p90 }));
    const rows = years.map((year) => ({ year: year.year, mean: read(year).mean, ...read(year).quantiles }));
    return figure(title, "The median resident, and the middle 80%.", rows, lines([{ name: title, colour, points }], { axis, band: true }));
  };
  const counts = (sort) => chart(capital(sort), "How many began.", Object.fromEntries(Object.keys(years[0][sort]).map((kind) => [kind, (year) => year[sort][kind].count])));
  const parts = Object.entries(PARTS).slice(1).map(([part, name]) => [name, (year) => year.wellbeing[part].mean]);
  return [
    box("grid three",
      spread("Life reward by year", (year) => year.wellbeing.life_reward, INK),
      chart("The parts of life reward", "Means over the residents.", Object.fromEntries(parts), { colours: PART_COLOURS.slice(1) }),
      chart("Ties", "Of all that could be.", { warm: (year) => year.network.density, cold: (year) => year.network.cold_density }, { format: plainPercent, colours: [COLOURS[1], COLOURS[0]] }),
      spread("Wealth", (year) => year.wealth, COLOURS[2]),
      chart("Inequality", "Of wealth.", { Gini: (year) => year.wealth.gini, "richest tenth's share": (year) => year.wealth.top_tenth }),
      chart("Work and debt", "Shares of the residents.", { employed: (year) => year.employment.employed, "in debt": (year) => year.wealth.in_debt }, { format: plainPercent }),
      counts("alliances"), counts("disputes"), counts("sharing")),
    lived && pastimesByYear(years, lived.weeks),
  ];
}

function pastimesByYear(years, weeks) {
  const usual = Object.keys(run.metrics.rollout[0] ?? {}).filter((key) => key.startsWith("activity_")).map((key) => key.replace("activity_", ""));
  const kinds = [...new Set([...usual, ...weeks.flatMap((week) => Object.keys(week.days))])];
  const rows = years.map((year) => {
    const own = weeks.filter(({ week }) => year.weeks[0] <= week && week <= year.weeks[1]);
    const counts = kinds.map((kind) => sum(own.map((week) => week.days[kind] ?? 0)));
    return { name: periodName(year), shares: counts.map((count) => count / (sum(counts) || 1)) };
  });
  const partly = weeks.length < years.at(-1).weeks[1] && `From the ${counted(weeks.length, UNIT)} that this file holds.`;
  const data = rows.map(({ name, shares }) => ({ period: name, ...Object.fromEntries(kinds.map((kind, i) => [kind, shares[i]])) }));
  return figure("How the time was spent, over the years", partly, data, stacked(kinds, rows));
}

function totalsTable({ totals }) {
  const rows = Object.values(totals).flatMap(Object.entries).filter(([, { count }]) => count).map(([kind, { count, rate, endings = {} }]) => ({
    kind, endings: Object.entries(endings).filter(([, n]) => n).map(([ending, n]) => `${ending} ${n}`).join(", "), count, [`per_agent-${UNIT}`]: rate,
  }));
  return rows.length > 0 && figure("Alliances, disputes and sharing", "All that began in the run.", rows, tableOf(rows, 2));
}

function mobilityTable(year) {
  const { quintiles, rank_correlation } = year.mobility.first ?? {};
  if (!quintiles) return null;
  const fifths = ["poorest", "2nd", "3rd", "4th", "richest"];
  const rows = quintiles.map((counts, i) => ({ at_first: fifths[i], ...Object.fromEntries(fifths.map((fifth, j) => [fifth, counts[j]])) }));
  const [drawn, most] = [tableOf(rows), Math.max(...quintiles.flat())];
  drawn.querySelectorAll("td.figure").forEach((cell, i) => cell.style.setProperty("background", `rgb(59 110 165 / ${(0.55 * quintiles.flat()[i]) / most})`));
  return figure("Mobility", `Residents by their fifth of wealth after the first year (rows) and at the end (columns). The rank correlation is ${number(rank_correlation)}.`, rows, drawn);
}

function yearTable(years) {
  const rows = years.map((year) => ({
    period: periodName(year),
    ...Object.fromEntries(Object.keys(PARTS).map((part) => [part, year.wellbeing[part].mean])),
    median_wealth: Math.round(year.wealth.quantiles.p50), Gini: year.wealth.gini, ...year.employment,
    density: year.network.density, reciprocity: year.network.reciprocity, clustering: year.network.clustering,
  }));
  return figure("In figures", "", rows, tableOf(rows));
}

function newsSection() {
  if (!run.outcome) return null;
  const { residents, days, conversations, utterances, reflections, density, facts } = run.outcome;
  const hourOf = ({ day, time }) => (day - 1) * 24 + Number(time.split(":")[0]) + time.split(":")[1] / 60;
  const card = ([name, { holders, known_by, heard, tellings, tellings_in_words, gathering }]) => {
    const points = Array.from({ length: 24 * days + 1 }, (_, x) => ({ x, y: holders.length + heard.filter((each) => hourOf(each) <= x).length }));
    const came = gathering && ` At ${gathering.place} on day ${gathering.day} were ${gathering.came_knowing.length} of the ${gathering.knew} who had been told, and ${gathering.came.length - gathering.came_knowing.length} who hadn't.`;
    const caption = `${known_by} of ${residents} know of it (at first: ${holders.join(", ") || "nobody"}). It was told ${counted(tellings, "time")}, and ${tellings_in_words} of those times the words mention it.${came ?? ""}`;
    return figure(capital(name), caption, heard,
      lines([{ name: "residents who know", points }], { axis: "hours since the first midnight", steps: [3, 6, 12, 24, 48, 120, 240], zero: true, height: 220, level: { y: residents, name: "everyone" } }),
      heard.length > 0 && folded("Who heard it from whom", table(["when", "resident", "from", "words"], heard.map((h) => [`day ${h.day}, ${h.time}`, h.resident, h.from, h.words]), 4)));
  };
  return [
    tiles([["conversations", conversations], ["utterances", utterances], ["reflections", reflections],
      ["of pairs were acquainted before", percent(density.before)], ["of pairs were after", percent(density.after)]]),
    box("grid two", Object.entries(facts).map(card)),
  ];
}
