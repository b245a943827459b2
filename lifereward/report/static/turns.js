// Each turn of a training week: what was chosen, what each option was worth, and what is chosen now.

async function turnSection() {
  const kept = run.turns.filter((world) => world.pack != null);
  if (!kept.length) return null;
  const [controls, body] = [html("span", { class: "controls" }), box("body")];
  const showWorld = redrawing(controls, async () => {
    const world = kept[worlds.select.selectedIndex];
    const weeks = await unpack(world.pack);
    const draw = () => fill(body, turnFigure(weeks[whose.select.selectedIndex], world.checkpoint));
    const whose = picker("Whose week", weeks.map(({ resident, week }) => `${resident}, ${UNIT} ${week}`), draw);
    draw();
    return whose.node;
  });
  const worlds = picker("Training world", kept.map(({ iteration, world }) => `iteration ${iteration}, ${world}`), showWorld);
  await showWorld();
  const left = run.turns.length - kept.length;
  const isControl = run.settings["accept.rule"] === "random";
  return [
    quiet(`An option's value is the resident's score when the ${UNIT} is lived again with that reply, and the same luck. It hangs on that luck too, so the best option here needn't be the best choice.`),
    isControl && box("notice", "This run is a control. In its own iterations, each turn's values were dealt out to the options by chance."),
    box("controls", worlds.node, controls),
    left > 0 && quiet(`This file leaves out ${counted(left, "world")} of the run.`),
    body,
  ];
}

function turnFigure({ resident, week, opening, turns }, checkpoint) {
  const rows = turns.flatMap(({ asked, choices }) => choices.flat().map((option) => ({ asked, ...option })));
  const caption = checkpoint && `The trained model is ${checkpointName(checkpoint)}, which has learned from these turns. In a reply of several choices, each is shown with the others as they were made.`;
  return figure(`${resident}'s turns in ${UNIT} ${week}`, caption, rows, folded("What the model was told first", quiet(opening)), turns.map(turnCard));
}

function turnCard({ asked, reply, choices }) {
  const unvalued = html("p", {}, html("b", {}, reply), html("span", { class: "quiet" }, " (not valued, or all options were worth the same)"));
  return html("article", { class: "turn" }, html("p", {}, asked), choices.length ? choices.map(optionTable) : unvalued);
}

function optionTable(options) {
  const given = options.find(({ chosen }) => chosen)?.value;
  const likeliest = Math.max(...options.map(({ probability }) => probability ?? -1));
  const digits = Math.min(12, Math.max(0, 3 - Math.floor(Math.log10(Math.max(...options.map(({ value }) => Math.abs(value)))))));
  const bold = (isBold, text) => (isBold ? html("b", {}, text) : text);
  const rows = options.toSorted((a, b) => b.value - a.value).map(({ option, chosen, value, probability }) => [
    bold(chosen, chosen ? `${option} (chosen)` : option),
    value.toFixed(digits),
    given == null || chosen ? "" : signed((value - given).toFixed(digits)),
    bold(probability === likeliest, percent(probability)),
  ]);
  const columns = likeliest < 0 ? 3 : 4; // words have no probabilities
  return table(["Option", "Value", "Against the chosen", "Trained model takes it"].slice(0, columns), rows.map((row) => row.slice(0, columns)));
}
