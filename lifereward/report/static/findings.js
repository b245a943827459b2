// The verdict, the checkpoints' figures, and the settings. Each gives nothing if the run has none.

const HELD_OUT = ["validation-worlds", "test-worlds"];
const RANDOM = "random engine";
const withCode = (text) => text.split("`").map((part, i) => (i % 2 ? html("code", {}, part) : part));
const estimate = (row, key) => ({ y: row[key], low: row[`${key}_low`], high: row[`${key}_high`] });
const numberOf = (checkpoint) => Number(checkpoint.split(" ")[1] ?? 0);
const byCheckpoint = { axis: "checkpoint", tick: (n) => (n ? String(n) : "base") };
const asGain = { format: (x) => signed(plainPercent(x)), show: (x) => signed(percent(x, 1)), zero: true };

// A run whose context or number of worlds was raised has several. This one has the most checkpoints.
const heldOut = (split) =>
  run.blocks.filter((block) => block.benchmark === `${split}-worlds`).sort((a, b) => b.rows.length - a.rows.length)[0];

function verdictCard() {
  const { headline, summary, caveats, tone, test } = run.verdict;
  const words = box("words", html("h2", {}, headline), html("p", { class: "summary" }, withCode(summary)),
    html("ul", {}, caveats.map((text) => html("li", {}, withCode(text)))));
  return html("section", { id: "verdict", class: `verdict ${tone}` }, words, test && testGains(test));
}

// A run's rewards and the parts of life, each with its title.
const scoredBy = (block) => Object.fromEntries(block.rows.filter((row) => row.metric !== "rest_gap").map((row) => [row.metric, PARTS[row.metric] ?? row.metric]));

function testGains(test) {
  const gains = run.blocks.filter((block) => block.benchmark === "test-worlds").flatMap((block) => block.rows).filter((row) => row.gain != null);
  const ofTheBest = gains.filter((row) => row.checkpoint === test.checkpoint && row.metric !== "rest_gap");
  const ofChance = gains.filter((row) => row.checkpoint === RANDOM && row.metric === test.metric).slice(0, 1);
  if (!ofTheBest.length) return null;
  const rows = [...ofTheBest, ...ofChance].map(({ checkpoint, metric, gain, gain_low, gain_high, verdict }) => ({ checkpoint, metric, gain, gain_low, gain_high, verdict }));
  const drawn = rows.map((row) => ({
    ...(row.checkpoint === RANDOM ? { name: "Random choices", colour: GREY } : { name: PARTS[row.metric] ?? row.metric, colour: TONES[row.verdict] }),
    ...estimate(row, "gain"),
    remark: row.verdict.replace("within ", ""),
  }));
  return figure("Gain on the test worlds", `${capital(test.checkpoint)} over the base, paired world by world, with 95% intervals.${ofChance.length ? " Below it is what random choices gain, with no model." : ""}`,
    rows, intervals(drawn, { ...asGain, names: 104 }));
}

function randomGain({ gain, interval }) {
  return gain == null ? "" : `, a gain over the base of ${withInterval({ y: gain, low: interval?.[0], high: interval?.[1] }, asGain.show)}`;
}

const blockTable = (block) => [table(block.headings, block.cells, 2), meanings(block.rows.map((row) => row.metric))];

function rewardSection() {
  const [validation, test] = [heldOut("validation"), heldOut("test")];
  if (!validation) return null;
  const panels = (key) => Object.entries(scoredBy(validation)).map(([metric, name]) => {
    const colour = PART_COLOURS[Object.keys(PARTS).indexOf(metric)] ?? INK;
    const rows = validation.rows.filter((row) => row.metric === metric);
    const points = rows.map((row) => ({ x: numberOf(row.checkpoint), ...estimate(row, key) }));
    const options = { ...byCheckpoint, height: 190 };
    if (key === "mean") {
      const floor = run.floor ? [{ metric, checkpoint: RANDOM, mean: run.floor[metric] }] : [];
      const level = run.floor && { y: run.floor[metric] };
      return figure(name, "", [...rows, ...floor], lines([{ name, colour, points }], { ...options, level }));
    }
    points[0].y = 0;
    return figure(`${name}: change`, "", rows, lines([{ name, colour, points }], { ...options, level: { y: 0 }, format: (x) => signed(plain(x)) }));
  });
  return [
    quiet(`Means over ${counted(validation.rows[0].cases, "validation world")}, with 95% intervals. Life reward and its parts run from 0 to 1.`,
      run.floor && ` The dashed line is what random choices score${randomGain(run.floor)}.`, " The best checkpoint is picked on these worlds, which flatters it."),
    box("grid four", panels("mean")),
    validation.rows.some((row) => row.difference != null) && [
      quiet("Every checkpoint lives the same worlds with the same luck, so judge a change by these paired differences from the base."),
      box("grid four", panels("difference")),
    ],
    folded("As tables", [validation, test].map((block) => block && figure(block.title, "", block.rows, blockTable(block)))),
  ];
}

function benchmarkSection() {
  const blocks = run.blocks.filter((block) => !HELD_OUT.includes(block.benchmark) && block.rows.length);
  const card = (block) => {
    const { metric } = block.rows[0];
    const rows = block.rows.filter((row) => row.metric === metric && row.mean != null).map((row) => ({
      name: row.seeds ? row.checkpoint : `${row.checkpoint} (scripted)`,
      ...estimate(row, "mean"),
      colour: row.seeds ? TONES[row.verdict] : GREY,
      remark: row.verdict.replace("within ", ""),
    }));
    const better = block.better[metric] === "neither" ? "" : `, where ${block.better[metric]} is better`;
    return figure(block.benchmark, `${metric}${better}. ${block.title.slice(block.benchmark.length + 2)}.`, block.rows,
      intervals(rows, { show: (x) => grouped(x.toFixed(Math.abs(x) < 10 ? 3 : 1)) }), meanings([metric]), block.note && quiet(block.note),
      folded("All of its metrics", blockTable(block)));
  };
  const paired = blocks.some((block) => block.rows.some((row) => row.verdict));
  return blocks.length > 0 && [
    quiet("Each benchmark's first metric, with 95% intervals.", paired && " Better, worse and noise are by the paired difference from the base, which is in its table. Where nothing has changed, one in twenty still comes out better or worse."),
    box("grid two", blocks.map(card)),
  ];
}

function behaviourSection() {
  const trained = run.kind === "training";
  const stages = run.metrics[trained ? "validation" : "rollout"];
  if (!stages.length) return null;
  const name = (row) => (trained ? checkpointName(row.iteration) : "whole run");
  const picked = (keys) => stages.map((row) => ({ checkpoint: name(row), ...Object.fromEntries(keys.map((key) => [key, row[key]])) }));
  const activities = Object.keys(stages[0]).filter((key) => key.startsWith("activity_"));
  const faults = Object.keys(stages[0]).filter((key) => key.endsWith("_rate"));
  const faultName = (key) => key.replace("_rate", "").replaceAll("_", " ");
  const chart = (title, caption, keys, options) => figure(title, caption, picked(keys), lines(
    keys.map((key) => ({ name: keys.length > 1 ? faultName(key) : title, points: stages.map((row) => ({ x: row.iteration, y: row[key] })) })),
    { ...byCheckpoint, zero: true, ...options }));
  const [only] = stages;
  const shares = (row) => {
    const named = activities.map((key) => row[key]);
    return [...named, Math.max(0, Number((1 - sum(named)).toFixed(6)))]; // a town has more, such as meals
  };
  return [
    trained && quiet("On the validation worlds. These are plain means, with no intervals."),
    figure("How the time was spent", "", picked(activities),
      stacked([...activities.map((key) => key.replace("activity_", "")), "other"], stages.map((row) => ({ name: name(row), shares: shares(row) })))),
    stages.length > 1
      ? box("grid three",
        chart("Talk", `Utterances and messages per agent-${UNIT}.`, ["utterances_per_agent_week"]),
        chart("Entropy of choices", "In nats. Near 0, the policy has collapsed.", ["entropy"]),
        chart("Faulty replies", "As a share of all replies.", faults, { format: plainPercent }))
      : tiles([[`utterances per agent-${UNIT}`, only.utterances_per_agent_week], ["entropy of choices, in nats", only.entropy],
        ...faults.map((key) => [`of replies: ${faultName(key)}`, percent(only[key], 1)])]),
  ];
}

function trainingTable() {
  const at = (stage, iteration) => run.metrics[stage].find((row) => row.iteration === iteration) ?? {};
  const rows = run.metrics.accept.map(({ iteration, candidates, accepted, advantage }) => {
    const { samples, steps, loss, kl, drift, entropy } = at("train", iteration);
    return { iteration, life_reward_in_rollout: at("rollout", iteration).life_reward, [`agent-${UNIT}s`]: candidates, accepted, mean_advantage: advantage, samples, steps, loss, KL_to_the_base: kl, drift, entropy };
  });
  return rows.length > 0 && figure("What was trained on", "KL to the base is how far the model has moved on these samples, in nats per token. Drift is the same on ordinary chat.", rows, tableOf(rows));
}

function runSection() {
  const total = (rows, key) => (rows.some((row) => key in row) ? Math.round(sum(rows.map((row) => row[key] ?? 0))) : null);
  const stages = Object.entries(run.metrics).filter(([, rows]) => rows.length).map(([stage, rows]) =>
    ({ stage, seconds: total(rows, "seconds"), [`agent-${UNIT}s`]: total(rows, "agent_weeks"), tokens_computed: total(rows, "tokens_computed") }));
  const settings = Object.entries(run.settings).map(([key, value]) => ({ key, value: typeof value === "string" ? value : JSON.stringify(value) }));
  return [
    stages.length > 0 && figure("Cost", `Engine: ${run.engine}.`, stages, tableOf(stages)),
    folded("Settings", figure("Settings", "Without those of servers and of W&B.", settings, tableOf(settings, 2))),
  ];
}
