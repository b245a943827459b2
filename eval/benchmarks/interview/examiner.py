"""Finding facts in one resident's record, and foils in the records of the others."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice

from eval.benchmarks.interview.deeds import Deeds
from eval.benchmarks.interview.likeness import alike, names
from eval.benchmarks.interview.questions import (
    CATEGORIES,
    DISTRACTORS,
    NO,
    NONE,
    UNKNOWN,
    Pair,
    Question,
    Wording,
)
from eval.benchmarks.interview.records import Deed, Record
from runtime.llm.templates import Templates
from sim.memory.stream import Kind, Memory

_CANDIDATES = 8  # of a form

Drawn = Iterator[tuple[tuple[Question, Question], tuple[int, ...] | None]]


class Examiner:
    def __init__(self, record: Record, name: str, prompts: Templates, seed: int) -> None:
        self._record, self._prompts = record, prompts
        self._ask = Wording(prompts, seed, record.cast.name, name)
        self._mixed = self._ask.mixed
        self._name, self._past = name, record.pasts[name]
        self._others = {other: past for other, past in record.pasts.items() if other != name}
        self._deeds = Deeds(record, name, self._ask)
        # What the persona names can be guessed with no memory, so it is no fact and no foil.
        self._given = [n for n in (*record.pasts, *record.public) if names(self._past.opening, n)]
        met = {speaker for speaker, _ in self._past.words} | {*self._past.me.feelings}
        self._strangers = self._mixed(o for o in self._others.keys() - met if not self._mentions(o))
        # Somebody may have told of it in their own words, so a keyword is enough to be spared.
        self._unheard = self._mixed(
            fact.text
            for fact in record.atlas.scenario.facts
            if not any(fact.name in memory.facts for memory in self._past.memories)
            and not any(w.casefold() in self._past.text for w in fact.keywords or [fact.name])
        )

    def pairs(self, turn: int) -> tuple[Pair, ...]:
        """More than are asked. A form for which the record has no fact or no foil gives none.

        Only a category's first forms are asked, so `turn` rotates them from resident to resident.
        """
        forms: Sequence[Sequence[Callable[[], Drawn]]] = (
            (self._persona, self._habit),
            (self._talked, self._told),
            (self._plan_place, self._plan),
            (self._seek, self._recommend, self._greet),
            (self._which_insight, self._insight),
        )
        return tuple(
            Pair(category, form.__name__.strip("_"), *questions, evidence)
            for category, own in zip(CATEGORIES, forms, strict=True)
            for form in (*own[turn % len(own) :], *own[: turn % len(own)])
            for questions, evidence in islice(form(), _CANDIDATES)
        )

    def rumours(self) -> tuple[Question, ...]:
        """Foils that stand alone, since most residents have heard no news to pair them with."""
        return tuple(self._ask.yes_no("news", NO, news=news) for news in self._unheard[:1])

    def open_questions(self) -> dict[str, str]:
        """For believability, one in each category."""
        talked = self._mixed({speaker for speaker, _ in self._past.words})
        other = next(iter(talked or self._mixed(self._others)), "your neighbour")
        values = {"other": other, "day": self._record.weekday}
        return {c: self._prompts.render("open", category=c, **values) for c in CATEGORIES}

    def _persona(self) -> Drawn:
        personas, job = self._record.cast.personas, self._past.me.job
        goals = {name: personas[name].goal.text for name in self._others}
        private = self._mixed(o for o, goal in goals.items() if not self._mentions(goal))
        if job and self._strangers:
            jobs = (past.me.job for past in self._others.values() if past.me.job)
            jobs = (title for title in jobs if not self._mentions(title))
            yield (
                self._ask.choices("job", job, jobs, {"other": ""}, {"other": self._strangers[0]}),
                None,
            )
        elif private:
            mine, rest = personas[self._name].goal.text, (goals[o] for o in private[1:])
            yield self._ask.choices("goal", mine, rest, {"other": ""}, {"other": private[0]}), None

    def _habit(self) -> Drawn:
        for deed, foil in self._deeds.matched(self._past.done, "habit"):
            doing = self._prompts.render("doing", what=deed[0])
            if evidence := self._holding("observation", f"I was {doing} at {deed[1]}"):
                yield self._ask.yes_and_no("habit", {"deed": deed}, {"deed": foil}), evidence

    def _talked(self, form: str = "talked") -> Drawn:
        speakers = self._people((speaker for speaker, _ in self._past.words), form)
        for other, stranger in zip(speakers, self._mixed(self._strangers, form), strict=False):
            if evidence := tuple(m.id for m in self._past.memories if m.source == other):
                yield self._ask.yes_and_no(form, {"other": other}, {"other": stranger}), evidence

    def _greet(self) -> Drawn:
        return self._talked("greet")

    def _told(self) -> Drawn:
        """News is paired with news and words with words, or the kind would tell them apart."""
        past, facts = self._past, self._record.atlas.scenario.facts
        news = [(m.source, f.text) for f in facts for m in past.memories if f.name in m.facts]
        news = [(who, text) for who, text in dict.fromkeys(news) if who]
        heard = news + self._mixed({*past.words})
        known = self._people([*(who for who, _ in heard), *past.me.feelings])
        elsewhere = self._mixed({text for p in self._others.values() for _, text in p.words})
        # A name in somebody's words is mostly the hearer's.
        nameless = [(who, text) for who, text in heard[len(news) :] if not self._named(text)]
        unsaid = self._unlike(text for text in elsewhere if not self._named(text))
        for told, foils in ((news, iter(self._unheard)), (nameless, unsaid)):
            foils = filter(self._fair, foils)
            for who, text in told:
                ids = tuple(m.id for m in past.memories if m.source == who and text in m.text)
                if not (ids and who in known and self._fair(text)) or names(text, who):
                    continue
                if (foil := next(foils, None)) is None:
                    break
                tellers = {speaker for speaker, said in heard if alike(said, text)}
                wrong = {*known} - tellers - self._named(text) - self._named(foil)
                if len(wrong) >= DISTRACTORS and not names(foil, who):
                    words = {"words": text}, {"words": foil}
                    yield self._ask.choices("told", who, wrong, *words), ids

    def _plan(self) -> Drawn:
        day = self._record.weekday
        for deed, foil in self._deeds.matched(self._planned(), "plan"):
            if ids := self._plans_of(deed):
                yield self._ask.yes_and_no("plan", {"deed": deed}, {"deed": foil}, day=day), ids

    def _plan_place(self) -> Drawn:
        def where(what: str, places: list[str], answer: str) -> Question:
            text = self._ask.text("plan_place", what=what, day=self._record.weekday)
            return self._ask.choice(text, places, UNKNOWN, answer)

        for (what, places), foil in self._deeds.placed(self._planned(), "plan_place"):
            if ids := self._plans_of((what, places[0])):
                yield (where(what, places, places[0]), where(*foil, UNKNOWN)), ids

    def _seek(self) -> Drawn:
        met = self._people((other for m in self._past.memories for other in m.about), "seek")
        for other, stranger in zip(met, self._mixed(self._strangers, "seek"), strict=False):
            about = [m for m in self._past.memories if other in m.about]
            wrong = [p for p in self._deeds.places if not any(p in m.text for m in about)]
            seen = [m for m in about if m.kind == "observation" and not m.facts]
            seen = [m for m in seen if '"' not in m.text]  # a place that was only spoken of
            last = [p for m in seen for p in self._deeds.places if p in m.text][-1:]
            for place in last if wrong else ():
                ids = tuple(m.id for m in seen if place in m.text)
                yield (
                    self._ask.choices("seek", place, wrong, {"other": other}, {"other": stranger}),
                    ids,
                )

    def _recommend(self) -> Drawn:
        jobs = {other: past.me.job for other, past in self._others.items() if past.me.job}
        unknown = self._mixed({job for job in jobs.values() if not self._mentions(job)})
        known = self._people(other for other in jobs if self._mentions(other))
        ties = [other for other in known if self._tie(other, jobs[other])]
        for other, foil in zip(ties, unknown, strict=False):
            job = jobs[other]
            wrong = [n for n in known if jobs[n] not in (job, foil) and not self._tie(n, job)]
            if wrong and not names(self._past.opening, job):
                asked = self._ask.choices("recommend", other, wrong, {"job": job}, {"job": foil})
                yield asked, self._tie(other, job)

    def _insight(self) -> Drawn:
        for memory, foil in zip(self._insights("one"), self._foreign("one"), strict=False):
            values = {"insight": memory.text}, {"insight": foil}
            yield self._ask.yes_and_no("insight", *values), self._holding("reflection", memory.text)

    def _which_insight(self) -> Drawn:
        foreign, text = self._foreign("which"), self._ask.text("which_insight")
        for memory in self._insights("which"):
            wrong = list(islice(foreign, 2 * DISTRACTORS + 1))
            if len(wrong) > 2 * DISTRACTORS:
                fact = self._ask.choice(
                    text, [memory.text, *wrong[:DISTRACTORS]], NONE, memory.text
                )
                foil = self._ask.choice(text, wrong[DISTRACTORS:], NONE, NONE)
                yield (fact, foil), self._holding("reflection", memory.text)

    def _tie(self, other: str, job: str) -> tuple[int, ...]:
        """A name and a trade in one memory don't yet say whose trade it is."""
        tie = re.compile(rf"{re.escape(other)}, an? {re.escape(job)},")
        return tuple(m.id for m in self._past.memories if tie.match(m.text))

    def _planned(self) -> set[Deed]:
        return {deed for day, deed in self._past.planned if day == self._record.weekday}

    def _plans_of(self, deed: Deed) -> tuple[int, ...]:
        to_do = self._prompts.render("to_do", what=deed[0])
        return self._holding("plan", self._record.weekday, f"{to_do} at {deed[1]}")

    def _insights(self, key: str) -> list[Memory]:
        own = (memory for memory in self._past.memories if memory.kind == "reflection")
        return self._mixed((memory for memory in own if self._fair(memory.text)), key)

    def _foreign(self, key: str) -> Iterator[str]:
        """Other residents' insights."""
        memories = (memory for past in self._others.values() for memory in past.memories)
        texts = self._mixed({m.text for m in memories if m.kind == "reflection"}, key)
        return self._unlike(filter(self._fair, texts))

    def _unlike(self, texts: Iterable[str]) -> Iterator[str]:
        """Those that the resident has not thought, said or heard, even nearly."""
        new = (text for text in texts if text.casefold() not in self._past.text)
        return (text for text in new if not any(alike(text, own) for own in self._past.sayings))

    def _people(self, people: Iterable[str], key: str = "") -> list[str]:
        return self._mixed({*people}.difference(self._given), key)

    def _named(self, text: str) -> set[str]:
        return {name for name in self._record.pasts if names(text, name)}

    def _fair(self, text: str) -> bool:
        return not any(names(text, given) for given in self._given)

    def _holding(self, kind: Kind, *parts: str) -> tuple[int, ...]:
        memories = (memory for memory in self._past.memories if memory.kind == kind)
        return tuple(m.id for m in memories if all(part in m.text for part in parts))

    def _mentions(self, words: str) -> bool:
        return names(self._past.text, words) or names(self._past.text, f"{words}s")
