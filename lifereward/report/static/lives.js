// Life stories, which are unpacked when they are asked for.

const WEEKS_SHOWN = inTown ? 5 : Math.min(run.settings["world.year"], 13);

// Returns the section's content, and the function that turns to a resident, or to one of their weeks.
async function storySection() {
  const kept = run.worlds.filter((world) => world.sheet != null && world.weeks.length);
  if (!kept.length) return [null, () => {}];
  const [controls, body] = [html("span", { class: "controls" }), box("body")];
  let residents, pages;

  const drawLife = redrawing(body, async (world, sheet, opened) => {
    const [place, first] = [residents.select.selectedIndex, pages.firsts[pages.select.selectedIndex]];
    const name = sheet.residents[place];
    const weeks = world.weeks.filter(({ week }) => first <= week && week < first + WEEKS_SHOWN);
    const rows = sheet.weeks.map(({ week, scores }) => ({ resident: name, [UNIT]: week, ...Object.fromEntries(Object.keys(PARTS).map((part, i) => [part, scores[place]?.[i]])) }));
    const series = Object.entries(PARTS).map(([part, title], i) => ({ name: title, colour: PART_COLOURS[i], points: rows.map((row) => ({ x: row[UNIT], y: row[part] })) }));
    const cards = weeks.map((week, i) => weekCard(name, week, rows.find((row) => row[UNIT] === week.week), opened ? week.week === opened : !i && !inTown && weeks.length < 4));
    return [
      omissions(world),
      figure(name, sheet.about[place] && `As the model was first told: “${sheet.about[place]}”`, rows,
        rows.length > 1 && lines(series, { axis: UNIT, zero: true, height: 210 })),
      await Promise.all(cards),
    ];
  });

  async function showWorld(name, opened) {
    const world = kept[worlds.select.selectedIndex];
    const sheet = await unpack(world.sheet);
    if (world !== kept[worlds.select.selectedIndex]) return;
    const redraw = () => drawLife(world, sheet);
    const firsts = [...new Set(world.weeks.map(({ week }) => week - ((week - 1) % WEEKS_SHOWN)))];
    const titles = firsts.map((first) => `${first} to ${Math.min(first + WEEKS_SHOWN - 1, world.weeks.at(-1).week)}`);
    const wanted = name ?? residents?.names[residents.select.selectedIndex];
    residents = { ...picker("Resident", sheet.residents, redraw), names: sheet.residents };
    pages = { ...picker(`${capital(UNIT)}s`, titles, redraw), firsts };
    residents.select.selectedIndex = Math.max(0, sheet.residents.indexOf(wanted));
    pages.select.selectedIndex = Math.max(0, firsts.findLastIndex((first) => first <= opened));
    fill(controls, residents.node, pages.node);
    await drawLife(world, sheet, opened);
  }
  const worlds = picker("Lived in", kept.map((world) => world.name), () => showWorld());
  await showWorld();

  async function openLife(worldName, name, week) {
    const place = kept.findIndex((world) => world.name === worldName);
    if (place < 0) return;
    worlds.select.selectedIndex = place;
    await showWorld(name, week);
    ((week && body.querySelector(".week[open]")) || document.getElementById("lives")).scrollIntoView();
  }
  const left = run.worlds.length - kept.length;
  return [[box("controls", worlds.node, controls), left > 0 && quiet(`This file leaves out ${counted(left, "world")} of the run.`), body], openLife];
}

function omissions({ weeks, recorded }) {
  const spoken = weeks.filter((week) => week.words != null).length;
  return spoken < recorded && html("p", { class: "notice" },
    `Of the ${counted(recorded, UNIT)} in the run folder, this file has the events and diaries of ${weeks.length}, and the spoken words of ${spoken}.`);
}

async function weekCard(name, week, scores, open) {
  const [deeds, words] = await Promise.all([unpack(week.deeds), week.words != null ? unpack(week.words) : null]);
  const [{ age, job, money, partner }, events] = [deeds.lives[name], eventsOf(name, deeds, words)];
  const state = [`life reward ${scores.life_reward.toFixed(3)}`, `${job || "out of work"}, ${age}`, `${money < 0 ? "−" : ""}$${Math.abs(money)}`, partner && `with ${partner}`, !words && "without its spoken words"];
  const isGist = (event) => event.kind in MILESTONES || event.kind === "diary" || event.kind === "outlook";
  return html("details", { class: "week", open: open && "" },
    html("summary", {}, html("b", {}, `${capital(UNIT)} ${week.week}`), pastimeChips(events), html("span", { class: "quiet" }, state.filter(Boolean).join(" · ")),
      box("gist", events.filter(isGist).map((event) => eventLine(event, name)))),
    timeline(name, events));
}
