// Futures side by side: which one won and by what, and which replies were trained on.

async function futureSection() {
  const trained = trainingTable();
  if (!run.futures.length) return trained;
  const [controls, body] = [html("span", { class: "controls" }), box("body")];
  const showIteration = redrawing(controls, async () => {
    const iteration = run.futures[iterations.select.selectedIndex];
    const groups = await unpack(iteration.pack);
    const draw = () => fill(body, howPicked(iteration), futureFigure(groups[residents.select.selectedIndex], iteration));
    const residents = picker("Whose futures", groups.map(([best]) => best.resident), draw);
    draw();
    return residents.node;
  });
  const iterations = picker("Iteration", run.futures.map((each) => String(each.iteration)), showIteration);
  await showIteration();
  return [trained, box("controls", iterations.node, controls), body];
}

function howPicked({ forked, blind }) {
  const how = forked
    ? `The same ${UNIT}s, lived several times from the same start and with the same luck. An advantage is a score less the resident's own mean.`
    : "A year is accepted if its advantage over the year before is in the top quarter.";
  return [
    blind && box("notice", "This run is a control. It picked these futures by chance, whatever their scores."),
    quiet(`${how} These are from where the accepted advantage was largest, so they aren't typical.`),
  ];
}

function futureFigure(futures, iteration) {
  const rows = futures.map(({ version, told, end, ...decision }) => ({ ...decision, ...Object.fromEntries(Object.keys(PARTS).map((part, i) => [part, end[i]])) }));
  const [first] = futures;
  const others = run.settings["accept.others"];
  const score = `A score is by the reward “${run.settings["reward.name"]}”, at the end of the ${UNIT}s shown${others ? `, and ${percent(others)} of it is that of the people whom they dealt with` : ""}.`;
  return figure(`${first.resident}'s futures`, `In ${first.world}. ${score} The parts are those of their own life reward, at that time.`, rows,
    first.accepted && futures.length > 1 && !iteration.blind && whatWon(first, futures.at(-1), iteration.forked),
    box("futures", futures.map((future) => futureColumn(future, iteration))));
}

function whatWon(winner, rival, forked) {
  const lead = (own, other) => signed((own - other).toFixed(3));
  const parts = Object.values(PARTS).slice(1).map((part, i) => `${part.toLowerCase()} ${lead(winner.end[i + 1], rival.end[i + 1])}`);
  const measure = forked ? "score" : "advantage";
  return html("p", { class: "won" },
    `Beside ${forked ? `branch ${rival.branch}` : "the rejected year"}, the accepted one leads in ${measure} by ${lead(winner[measure], rival[measure])}. Its lead in each part is: ${parts.join(", ")}.`);
}

function futureColumn({ resident, accepted, weight, branch, week, weeks, score, advantage, end, told }, { forked, trained }) {
  const lived = told.map((each) => ({ ...each, events: eventsOf(resident, each.deeds, each.words) }));
  const use = weight ? `${trained ? "trained" : "to be trained"} ${weight > 0 ? "on" : "against"}` : "not trained on";
  return html("article", { class: `future${accepted ? " accepted" : ""}${weight < 0 ? " against" : ""}` },
    html("h4", {}, `${accepted ? "Accepted" : "Rejected"}, and ${use}`),
    quiet(forked ? `branch ${branch}` : `${resident}, ${UNIT}s ${week} to ${week + weeks - 1}`),
    html("p", {}, "Score ", html("b", {}, score.toFixed(3)), ", advantage ", html("b", {}, signed(advantage.toFixed(3)))),
    quiet(Object.keys(PARTS).slice(1).map((part, i) => `${part} ${end[i + 1].toFixed(3)}`).join(" · ")),
    lived.map(({ events }) => pastimeChips(events)),
    box("told", lived.map(({ deeds, lookahead, replies, events }) => [
      html("h5", {}, `${capital(UNIT)} ${deeds.week}`, lookahead && html("span", { class: "quiet" }, " is scored, and never trained on")),
      replies.length > 0 && [replyList(replies, use), html("h5", {}, "What happened")],
      timeline(resident, events),
    ])));
}

function replyList(replies, use) {
  const line = ({ kind, reply, trained }) => html("li", { class: trained ? "trained" : "untrained" }, html("span", { class: "who" }, kind, !trained && " · not trained on"), reply);
  const count = replies.filter((each) => each.trained).length;
  return [quiet(`${capital(use)}: ${count} of its ${replies.length} replies.`), html("ol", { class: "replies" }, replies.map(line))];
}
