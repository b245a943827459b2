"""Finding facts in one resident's record, and foils in the records of the others."""

import functools
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice

from eval.benchmarks.interview.questions import (
    CATEGORIES,
    DISTRACTORS,
    NO,
    NONE,
    Pair,
    Question,
    Wording,
)
from eval.benchmarks.interview.records import Deed, Record
from runtime.templates import Templates
from sim.memory.stream import Kind, Memory

_CANDIDATES = 8  # of a form
_ALIKE = 0.6  # the share of their words that two texts have in common

Drawn = Iterator[tuple[tuple[Question, Question], tuple[int, ...] | None]]


class Examiner:
    def __init__(self, record: Record, name: str, prompts: Templates, seed: int) -> None:
        self._record, self._prompts = record, prompts
        self._ask = Wording(prompts, seed, record.cast.name, name)
        self._mixed = self._ask.mixed
        self._name, self._past = name, record.pasts[name]
        self._others = {other: past for other, past in record.pasts.items() if other != name}
        met = {speaker for speaker, _ in self._past.words} | {*self._past.me.feelings}
        self._strangers = self._mixed(o for o in self._others.keys() - met if not self._mentions(o))
        # Somebody may have told of it in their own words, so a keyword is enough to be spared.
        self._unheard = self._mixed(
            fact.text
            for fact in record.atlas.scenario.facts
            if not any(fact.name in memory.facts for memory in self._past.memories)
            and not any(w.casefold() in self._past.text for w in fact.keywords or [fact.name])
        )

    def pairs(self) -> tuple[Pair, ...]:
        """More than are asked. A form for which the record has no fact or no foil gives none."""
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
            for form in own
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
        past, theirs = self._past, (d for p in self._others.values() for d in p.done)
        never = self._public({*theirs} - past.done - {deed for _, deed in past.planned})
        for deed, foil in zip(self._public(past.done), never, strict=False):
            doing = self._prompts.render("doing", what=deed[0])
            if evidence := self._holding("observation", f"I was {doing}", deed[1]):
                yield self._ask.yes_and_no("habit", {"deed": deed}, {"deed": foil}), evidence

    def _talked(self, form: str = "talked") -> Drawn:
        speakers = self._mixed({speaker for speaker, _ in self._past.words}, form)
        for other, stranger in zip(speakers, self._mixed(self._strangers, form), strict=False):
            if evidence := tuple(m.id for m in self._past.memories if m.source == other):
                yield self._ask.yes_and_no(form, {"other": other}, {"other": stranger}), evidence

    def _greet(self) -> Drawn:
        return self._talked("greet")

    def _told(self) -> Drawn:
        past, facts = self._past, self._record.atlas.scenario.facts
        news = [(m.source, f.text) for f in facts for m in past.memories if f.name in m.facts]
        heard = [(who, text) for who, text in news + self._mixed({*past.words}) if who]
        elsewhere = self._mixed({text for p in self._others.values() for _, text in p.words})
        foils = self._unlike(elsewhere, [m.text for m in past.memories] + [t for _, t in heard])
        for (who, text), foil in zip(heard, foils, strict=False):
            tellers = {speaker for speaker, said in heard if _alike(said, text)}
            known = {speaker for speaker, _ in heard} | {*past.me.feelings}
            ids = tuple(m.id for m in past.memories if m.source == who and text in m.text)
            if ids and len(wrong := known - tellers) >= DISTRACTORS:
                yield self._ask.choices("told", who, wrong, {"words": text}, {"words": foil}), ids

    def _plan(self) -> Drawn:
        day, mine = self._record.weekday, self._planned()
        theirs = {deed for past in self._others.values() for _, deed in past.planned}
        for deed, foil in zip(self._public(mine), self._public(theirs - mine), strict=False):
            if ids := self._plans_of(deed):
                yield self._ask.yes_and_no("plan", {"deed": deed}, {"deed": foil}, day=day), ids

    def _plan_place(self) -> Drawn:
        day, mine = self._record.weekday, self._planned()
        theirs = {deed for past in self._others.values() for _, deed in past.planned}
        unplanned = self._mixed({what for what, _ in theirs} - {what for what, _ in mine})
        for number, (what, place) in enumerate(self._public(mine, "place") if unplanned else ()):
            free = [p for p in self._record.public if (what, p) not in mine]
            usual = [p for p in free if (what, p) in theirs]
            wrong = usual if len(usual) >= DISTRACTORS else free
            foil = {"what": unplanned[number % len(unplanned)], "day": day}
            if ids := self._plans_of((what, place)):
                yield (
                    self._ask.choices("plan_place", place, wrong, foil | {"what": what}, foil),
                    ids,
                )

    def _seek(self) -> Drawn:
        met = self._mixed({other for m in self._past.memories for other in m.about}, "seek")
        for other, stranger in zip(met, self._mixed(self._strangers, "seek"), strict=False):
            about = [m for m in self._past.memories if other in m.about]
            wrong = [p for p in self._record.public if not any(p in m.text for m in about)]
            seen = [m for m in about if m.kind == "observation" and not m.facts]
            seen = [m for m in seen if '"' not in m.text]  # a place that was only spoken of
            for place in [p for m in seen for p in self._record.public if p in m.text][-1:]:
                ids = tuple(m.id for m in seen if place in m.text)
                yield (
                    self._ask.choices("seek", place, wrong, {"other": other}, {"other": stranger}),
                    ids,
                )

    def _recommend(self) -> Drawn:
        jobs = {other: past.me.job for other, past in self._others.items() if past.me.job}
        unknown = self._mixed({job for job in jobs.values() if not self._mentions(job)})
        known = [other for other in jobs if self._mentions(other)]
        for other, foil in zip(self._mixed(self._ties(jobs)), unknown, strict=False):
            job = jobs[other]
            wrong = [name for name in known if jobs[name] not in (job, foil)]
            ids = self._holding("observation", other, job)
            yield self._ask.choices("recommend", other, wrong, {"job": job}, {"job": foil}), ids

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

    def _ties(self, jobs: dict[str, str]) -> list[str]:
        return [other for other, job in jobs.items() if self._holding("observation", other, job)]

    def _planned(self) -> set[Deed]:
        return {deed for day, deed in self._past.planned if day == self._record.weekday}

    def _plans_of(self, deed: Deed) -> tuple[int, ...]:
        to_do = self._prompts.render("to_do", what=deed[0])
        return self._holding("plan", self._record.weekday, f"{to_do} at {deed[1]}")

    def _insights(self, key: str) -> list[Memory]:
        return self._mixed((m for m in self._past.memories if m.kind == "reflection"), key)

    def _foreign(self, key: str) -> Iterator[str]:
        """Other residents' insights."""
        memories = (memory for past in self._others.values() for memory in past.memories)
        texts = self._mixed({m.text for m in memories if m.kind == "reflection"}, key)
        texts = [text for text in texts if self._name not in text]  # which would give them away
        return self._unlike(texts, [memory.text for memory in self._past.memories])

    def _unlike(self, texts: Iterable[str], own: Sequence[str]) -> Iterator[str]:
        new = (text for text in texts if text.casefold() not in self._past.text)
        return (text for text in new if not any(_alike(text, mine) for mine in own))

    def _public(self, deeds: Iterable[Deed], key: str = "") -> list[Deed]:
        """A home would give away whose deed it is."""
        return self._mixed((deed for deed in deeds if deed[1] in self._record.public), key)

    def _holding(self, kind: Kind, *parts: str) -> tuple[int, ...]:
        memories = (memory for memory in self._past.memories if memory.kind == kind)
        return tuple(m.id for m in memories if all(part in m.text for part in parts))

    def _mentions(self, words: str) -> bool:
        return words.casefold() in self._past.text


@functools.lru_cache(maxsize=8192)
def _words(text: str) -> frozenset[str]:
    return frozenset(re.findall(r"\w+", text.casefold()))


def _alike(one: str, other: str) -> bool:
    ours, theirs = _words(one), _words(other)
    return len(ours & theirs) >= _ALIKE * len(ours | theirs)
