// One resident's week, in words.

const WEEKDAYS = ["Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"];
const PASTIMES = ["work", "study", "exercise", "rest", "hobby", "shop", "dinner", "walk", "practice", "event"];
const WRITINGS = { diary: "Diary", outlook: "Looking back on the year", reflection: "Reflection", note: "Note" };
const OUTINGS = { dinner: "dinner", walk: "a walk", practice: "practice" };

const at = ({ place }) => (place ? ` at ${place.split(":")[0]}` : "");
const among = ({ company }) => (company?.length ? ` with ${company.join(", ")}` : "");
const planned = ({ what, when }) => `${OUTINGS[what] ?? what}${when ? ` (${WEEKDAYS[when[1] - 1]}, week ${when[0]})` : ""}`;

const SENTENCES = {
  plan: (e) => `Plans to focus on ${e.what}, on a ${e.text} budget.`,
  activity: (e) => `${capital(e.what)}${at(e)}${e.text ? `: ${e.text}` : "."}${e.outcome ? ` It goes ${e.outcome}.` : ""}`,
  outing: (e) => `${capital(e.text || e.what)}${among(e)}${at(e)}.`,
  encounter: (e) => `Runs into ${e.company.join(", ")}${at(e)}.`,
  talk: (e) => `${e.actor} talks with ${e.other}${at(e)}.`,
  narration: (e) => e.text && `Narrator: ${e.text}`,
  invite: (e) => `${e.actor} invites ${e.other} to ${planned(e)}.`,
  answer: (e) => `${e.actor} ${e.outcome}s ${e.other}'s invitation.`,
  cancel: (e) => `${e.actor} cancels ${planned(e)}.`,
  refusal: (e) => `${e.actor} turns ${e.other} down (${e.what}).`,
  news: ({ actor, other, fact: [kind, about, detail] }) =>
    `${actor} tells ${other} of ${kind === "tidings" ? about : `${about}'s ${kind === "overdue" ? "overdue loan" : kind}${detail ? ` (${detail})` : ""}`}.`,
  purchase: (e) => `Buys ${e.what}${at(e)}.`,
  gift: (e) => `${e.actor} gives ${e.other} ${e.what}.`,
  loan: (e) => `${e.actor} lends ${e.other} ${e.what}.`,
  repayment: (e) => `${e.actor} repays ${e.other} ${e.what}.`,
  overdue: (e) => `${e.actor} is late in repaying ${e.other} ${e.what}.`,
  "write-off": (e) => `The ${e.what} that ${e.actor} owes ${e.other} is written off.`,
  help: (e) => `${e.actor} helps ${e.other} with ${e.what}.`,
  quarrel: (e) => `${e.actor} and ${e.other} fall out.`,
  peace: (e) => `${e.actor} and ${e.other} make up.`,
  progress: (e) => `The project with ${e.other} moves on.`,
  rejection: (e) => `${e.actor} doesn't get the job of ${e.what}.`,
  offer: (e) => `${e.actor}'s terms: ${e.text}.`,
  close: (e) => `${e.actor} chooses to ${e.text}.`,
  choice: (e) => `${e.actor} chooses: ${e.text}.`,
  recovery: (e) => `${e.actor} is well again.`,
};
// These also show while their week is folded.
const MILESTONES = {
  upshot: (e) => `${capital(e.what)}: ${e.text}${e.money ? ` (${e.money > 0 ? "+" : "−"}$${Math.abs(e.money)})` : ""}`,
  partnership: (e) => `${e.actor} and ${e.other} become a couple.`,
  breakup: (e) => `${e.actor} breaks up with ${e.other}.`,
  project: (e) => `${e.actor} and ${e.other} start a project in ${e.what}.`,
  success: (e) => `The project with ${e.other} succeeds.`,
  abandonment: (e) => `The project with ${e.other} comes to nothing.`,
  illness: (e) => `${e.actor} falls ill.`,
  promotion: (e) => `${e.actor} is promoted.`,
  dismissal: (e) => `${e.actor} is dismissed.`,
  hiring: (e) => `${e.actor} is taken on as ${e.what}.`,
  bankruptcy: (e) => `${e.actor} goes bankrupt.`,
  goal: (e) => `Has ${e.outcome} the old goal, and takes a new one (${e.what}). ${e.text ?? ""}`,
};

// `words` is null if there was no room for them.
function eventsOf(name, deeds, words) {
  return deeds.lives[name].events.map((index) => {
    const event = Object.fromEntries(deeds.events[index].map((value, i) => [run.event_fields[i], value]));
    return typeof event.text === "number" ? { ...event, text: words?.[event.text] } : event;
  });
}

function eventLine(event, name) {
  const { kind, actor, other, what, outcome, text } = event;
  if (kind === "say" || kind === "message") {
    const manner = [`${kind === "message" ? "writes " : ""}${other ? `to ${other}` : ""}`, what, outcome && `taken ${outcome}`];
    return html("p", { class: actor === name ? "speech own" : "speech" },
      html("span", { class: "who" }, html("b", {}, actor), ` ${manner.filter(Boolean).join(" · ")}`), text);
  }
  if (kind === "scene") return html("p", { class: "stakes" }, html("span", { class: "who" }, `${capital(what)}, with ${other}. Only ${actor} is told:`), text);
  if (kind in WRITINGS) return text && html("blockquote", {}, html("span", { class: "who" }, WRITINGS[kind], what && ` on ${what}`), text);
  const sentence = (SENTENCES[kind] ?? MILESTONES[kind])?.(event);
  const otherwise = !(kind in SENTENCES) && [actor, kind, other, what, text].filter(Boolean).join(" · ");
  return (sentence || otherwise) && html("p", { class: kind in MILESTONES ? "milestone" : "deed" }, sentence || otherwise);
}

function momentOf({ day, minute, kind }) {
  if (inTown) return kind === "reflection" ? "" : minute == null ? null : `${Math.floor(minute / 60)}:${String(minute % 60).padStart(2, "0")}`;
  return day === 0 ? "Plans" : day > run.settings["world.days"] ? "End" : WEEKDAYS[day - 1];
}

function timeline(name, events) {
  const moments = [];
  let inScene = false;
  for (const event of events) {
    inScene = event.kind === "scene" || (inScene && event.kind !== "plan"); // scenes come before the week's plan
    const [moment, line] = [inScene ? "Scene" : momentOf(event), eventLine(event, name)];
    if (!line) continue;
    if (!moments.length || (moment != null && moment !== moments.at(-1).moment)) moments.push({ moment, lines: [] });
    moments.at(-1).lines.push(line);
  }
  return box("timeline", moments.map(({ moment, lines: own }) => [html("span", { class: "moment" }, moment), box("happened", own)]));
}

const pastimeChips = (events) =>
  html("span", { class: "chips" }, events.filter((e) => e.kind === "activity" || e.kind === "outing").map(({ what }) =>
    html("span", { class: "chip", style: { background: COLOURS[PASTIMES.indexOf(what)] ?? GREY } }, what)));
