// A world's alliances or disputes, the longest first, each with the events that made it.

const EPISODES_AT_ONCE = 12;

// `weeks` are the world's that this file holds, and `openLife` turns to a resident's week.
function episodeFigure(society, sort, weeks, openLife) {
  const length = ({ start, end }) => (end ?? society.weeks) - (start ?? 0);
  const episodes = society[sort].toSorted((a, b) => length(b) - length(a));
  if (!episodes.length) return null;
  const rows = episodes.map(({ kind, people, start, end, ending }) => ({ kind, people: people.join(" and "), ending, [`from_${UNIT}`]: start ?? "before", to: end }));
  const list = box("episodes");
  const more = html("button", { class: "more", onclick: showMore }, "Show more");
  function showMore() {
    const shown = list.children.length;
    list.append(...episodes.slice(shown, shown + EPISODES_AT_ONCE).map((episode) => episodeCard(episode, weeks, openLife)));
    more.hidden = list.children.length === episodes.length;
  }
  showMore();
  return figure(`All ${sort}`, `There are ${number(episodes.length)}, the longest first. Open one for its events.`, rows, list, more);
}

function episodeCard({ kind, people, start, end, ending, events }, weeks, openLife) {
  const span = `from ${start ? `${UNIT} ${start}` : "before the record"}${end ? ` to ${UNIT} ${end}` : ""}`;
  const body = box("body");
  const ontoggle = async () => {
    const lines = await Promise.all(events.map((reference) => citedEvent(reference, weeks, openLife)));
    fill(body, lines.length ? lines : quiet("The record has no event that began it."));
  };
  return html("details", { class: "episode", ontoggle }, html("summary", {}, html("b", {}, people.join(" and ")), ` ${kind}, ${span}: ${ending}`), body);
}

async function citedEvent([number, name, position], weeks, openLife) {
  const week = weeks.find((each) => each.week === number);
  if (!week) return quiet(`This file leaves out ${UNIT} ${number}.`);
  const [deeds, words] = await Promise.all([unpack(week.deeds), week.words != null ? unpack(week.words) : null]);
  const event = eventsOf(name, deeds, words)[deeds.lives[name].positions.indexOf(position)];
  return box("cited", html("button", { class: "link", onclick: () => openLife(name, number) }, `${name}'s ${UNIT} ${number}`), eventLine(event, name));
}
