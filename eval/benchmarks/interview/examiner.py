"""Finds facts in one resident's record, and foils in the records of the others."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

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
from sim.town.scenario import Tidings

_PAIRS_PER_FORM = 8

_Heard = tuple[str, str]  # who said it, and what they said


class _Found(NamedTuple):
    """A `Pair` without its category and form."""

    questions: tuple[Question, Question]  # the fact and the foil
    evidence: tuple[int, ...] | None


class Examiner:
    """Writes the questions for one resident. Each form of question has a method that finds it."""

    def __init__(self, record: Record, name: str, prompts: Templates, seed: int) -> None:
        self._record = record
        self._prompts = prompts
        self._name = name
        self._past = record.pasts[name]
        self._others = {other: past for other, past in record.pasts.items() if other != name}
        self._wording = Wording(prompts, seed, record.cast.name, name)
        self._shuffled = self._wording.shuffled
        self._deeds = Deeds(record, name, self._wording)

        # What the persona names can be guessed with no memory, so it is no fact and no foil.
        people_and_places = (*record.pasts, *record.public)
        self._given = [each for each in people_and_places if names(self._past.opening, each)]

        met = self._speakers() | set(self._past.me.feelings)
        self._strangers = self._shuffled(
            other for other in self._others if other not in met and not self._mentions(other)
        )
        self._unheard_news = self._shuffled(
            fact.text for fact in record.atlas.scenario.facts if not self._may_have_heard(fact)
        )

    def pairs(self, turn: int) -> tuple[Pair, ...]:
        """Returns more pairs than are asked. A form with no fact or no foil on record gives none.

        Only a category's first forms are asked, so `turn` rotates them from resident to resident.
        """
        finders: dict[str, dict[str, Callable[[], Iterator[_Found]]]] = {
            "self_knowledge": {"persona": self._persona, "habit": self._habit},
            "memory": {"talked": self._talked, "told": self._told},
            "plans": {"plan_place": self._plan_place, "plan": self._plan},
            "reactions": {"seek": self._seek, "recommend": self._recommend, "greet": self._greet},
            "reflections": {"which_insight": self._which_insight, "insight": self._insight},
        }
        pairs = []
        for category in CATEGORIES:
            forms = list(finders[category])
            first = turn % len(forms)
            for form in forms[first:] + forms[:first]:
                find = finders[category][form]
                for found in islice(find(), _PAIRS_PER_FORM):
                    fact, foil = found.questions
                    pairs.append(Pair(category, form, fact, foil, found.evidence))
        return tuple(pairs)

    def rumours(self) -> tuple[Question, ...]:
        """Returns a foil about news that the resident hasn't heard, if there is any.

        It stands alone, since most residents have heard no news to pair it with.
        """
        if not self._unheard_news:
            return ()
        return (self._wording.yes_no("news", NO, news=self._unheard_news[0]),)

    def open_questions(self) -> dict[str, str]:
        """Returns one open question in each category, for the judge of believability."""
        people = self._shuffled(self._speakers() or self._others)
        other = people[0] if people else "your neighbour"
        day = self._record.weekday
        return {
            category: self._prompts.render("open", category=category, other=other, day=day)
            for category in CATEGORIES
        }

    # The forms of question.

    def _persona(self) -> Iterator[_Found]:
        """Asks for the resident's job, or else their goal. The foil asks for another's."""
        personas, job = self._record.cast.personas, self._past.me.job
        goals = {name: personas[name].goal.text for name in self._others}
        private = self._shuffled(name for name, goal in goals.items() if not self._mentions(goal))
        if job and self._strangers:
            jobs = [past.me.job for past in self._others.values() if past.me.job]
            wrong = [title for title in jobs if not self._mentions(title)]
            questions = self._wording.choice_pair(
                "job", job, wrong, fact={"other": ""}, foil={"other": self._strangers[0]}
            )
            yield _Found(questions, evidence=None)
        elif private:
            own_goal = personas[self._name].goal.text
            wrong = [goals[name] for name in private[1:]]
            questions = self._wording.choice_pair(
                "goal", own_goal, wrong, fact={"other": ""}, foil={"other": private[0]}
            )
            yield _Found(questions, evidence=None)

    def _habit(self) -> Iterator[_Found]:
        """Asks whether they have done something at a place."""
        for deed, foil in self._deeds.matched(self._past.done, "habit"):
            what, place = deed
            doing = self._prompts.render("doing", what=what)
            evidence = self._memories_with("observation", f"I was {doing} at {place}")
            if evidence:
                questions = self._wording.yes_no_pair("habit", {"deed": deed}, {"deed": foil})
                yield _Found(questions, evidence)

    def _talked(self, form: str = "talked") -> Iterator[_Found]:
        """Asks whether somebody has spoken to them. The foil asks about a stranger."""
        speakers = self._fair_people(self._speakers(), form)
        strangers = self._shuffled(self._strangers, form)
        for other, stranger in zip(speakers, strangers, strict=False):
            evidence = tuple(memory.id for memory in self._past.memories if memory.source == other)
            if evidence:
                questions = self._wording.yes_no_pair(form, {"other": other}, {"other": stranger})
                yield _Found(questions, evidence)

    def _greet(self) -> Iterator[_Found]:
        """Asks whether they greet somebody as an acquaintance, on the evidence of `_talked`."""
        return self._talked("greet")

    def _told(self) -> Iterator[_Found]:
        """Asks who told them something. The foil asks about what nobody told them.

        News is paired with news and words with words, or the kind would tell them apart.
        """
        news = self._news_heard()
        words = self._shuffled(set(self._past.words))
        heard = news + words
        known = self._fair_people([who for who, _ in heard] + list(self._past.me.feelings))
        yield from self._who_said(news, self._unheard_news, heard, known)

        said_to_others: set[str] = set()
        for past in self._others.values():
            said_to_others.update(text for _, text in past.words)
        # A name in somebody's words is mostly the hearer's.
        nameless = [(who, text) for who, text in words if not self._named_in(text)]
        foils = (text for text in self._shuffled(said_to_others) if not self._named_in(text))
        yield from self._who_said(nameless, self._unfamiliar(foils), heard, known)

    def _who_said(
        self,
        facts: Sequence[_Heard],
        foils: Iterable[str],
        all_heard: Sequence[_Heard],
        known: Sequence[str],
    ) -> Iterator[_Found]:
        """Pairs each of `facts` with the next of `foils`. The options are `known` people."""
        fair_foils = (foil for foil in foils if self._is_fair(foil))
        for who, text in facts:
            evidence = tuple(
                memory.id
                for memory in self._past.memories
                if memory.source == who and text in memory.text
            )
            if not evidence or who not in known or not self._is_fair(text) or names(text, who):
                continue
            foil = next(fair_foils, None)
            if foil is None:
                return
            also_right = {speaker for speaker, said in all_heard if alike(said, text)}
            wrong = set(known) - also_right - self._named_in(text) - self._named_in(foil)
            if len(wrong) >= DISTRACTORS and not names(foil, who):
                questions = self._wording.choice_pair(
                    "told", who, wrong, fact={"words": text}, foil={"words": foil}
                )
                yield _Found(questions, evidence)

    def _plan(self) -> Iterator[_Found]:
        """Asks whether something was in their plan for the last day."""
        for deed, foil in self._deeds.matched(self._planned(), "plan"):
            evidence = self._memories_of_plan(deed)
            if evidence:
                questions = self._wording.yes_no_pair(
                    "plan", {"deed": deed}, {"deed": foil}, day=self._record.weekday
                )
                yield _Found(questions, evidence)

    def _plan_place(self) -> Iterator[_Found]:
        """Asks where they planned to do something. The foil asks about what they didn't plan."""

        def where(what: str, places: list[str], answer: str) -> Question:
            text = self._wording.text("plan_place", what=what, day=self._record.weekday)
            return self._wording.choice(text, places, UNKNOWN, answer)

        activities = self._deeds.placed(self._planned(), "plan_place")
        for (what, places), (foil_what, foil_places) in activities:
            true_place = places[0]
            evidence = self._memories_of_plan((what, true_place))
            if evidence:
                fact = where(what, places, true_place)
                foil = where(foil_what, foil_places, UNKNOWN)
                yield _Found((fact, foil), evidence)

    def _seek(self) -> Iterator[_Found]:
        """Asks where to find somebody: where they last saw them. The foil seeks a stranger."""
        remembered: set[str] = set()
        for memory in self._past.memories:
            remembered.update(memory.about)
        met = self._fair_people(remembered, "seek")
        strangers = self._shuffled(self._strangers, "seek")
        for other, stranger in zip(met, strangers, strict=False):
            about = [memory for memory in self._past.memories if other in memory.about]
            sightings = [memory for memory in about if _is_sighting(memory)]
            seen_at = self._places_in(sightings)
            linked_to = self._places_in(about)
            wrong = [place for place in self._deeds.places if place not in linked_to]
            if seen_at and wrong:
                place = seen_at[-1]
                evidence = tuple(memory.id for memory in sightings if place in memory.text)
                questions = self._wording.choice_pair(
                    "seek", place, wrong, fact={"other": other}, foil={"other": stranger}
                )
                yield _Found(questions, evidence)

    def _recommend(self) -> Iterator[_Found]:
        """Asks who has a certain job. The foil asks about a job that they have never heard of."""
        jobs = {other: past.me.job for other, past in self._others.items() if past.me.job}
        unknown_jobs = self._shuffled({job for job in jobs.values() if not self._mentions(job)})
        known = self._fair_people(other for other in jobs if self._mentions(other))
        known_by_job = [other for other in known if self._memories_of_job(other, jobs[other])]
        for other, foil in zip(known_by_job, unknown_jobs, strict=False):
            job = jobs[other]
            wrong = [
                name
                for name in known
                if jobs[name] not in (job, foil) and not self._memories_of_job(name, job)
            ]
            if wrong and not names(self._past.opening, job):
                questions = self._wording.choice_pair(
                    "recommend", other, wrong, fact={"job": job}, foil={"job": foil}
                )
                yield _Found(questions, self._memories_of_job(other, job))

    def _insight(self) -> Iterator[_Found]:
        """Asks whether a thought is theirs. The foil is another resident's."""
        own, foreign = self._own_insights("one"), self._others_insights("one")
        for memory, foil in zip(own, foreign, strict=False):
            questions = self._wording.yes_no_pair(
                "insight", {"insight": memory.text}, {"insight": foil}
            )
            yield _Found(questions, self._memories_with("reflection", memory.text))

    def _which_insight(self) -> Iterator[_Found]:
        """Asks which of some thoughts is theirs. In the foil, none is."""
        foreign = self._others_insights("which")
        text = self._wording.text("which_insight")
        needed = 2 * DISTRACTORS + 1  # the fact's distractors, and all of the foil's claims
        for memory in self._own_insights("which"):
            wrong = list(islice(foreign, needed))
            if len(wrong) == needed:
                claims = [memory.text, *wrong[:DISTRACTORS]]
                fact = self._wording.choice(text, claims, NONE, answer=memory.text)
                foil = self._wording.choice(text, wrong[DISTRACTORS:], NONE, answer=NONE)
                yield _Found((fact, foil), self._memories_with("reflection", memory.text))

    # What the record holds.

    def _speakers(self) -> set[str]:
        """Returns everyone who has said anything to the resident."""
        return {speaker for speaker, _ in self._past.words}

    def _news_heard(self) -> list[_Heard]:
        """Returns the scenario's news that the resident was told, once for each who told it."""
        heard = []
        for fact in self._record.atlas.scenario.facts:
            for memory in self._past.memories:
                if memory.source and fact.name in memory.facts:
                    heard.append((memory.source, fact.text))
        return list(dict.fromkeys(heard))

    def _may_have_heard(self, fact: Tidings) -> bool:
        if any(fact.name in memory.facts for memory in self._past.memories):
            return True
        # Somebody may have told of it in their own words, so a keyword is enough.
        keywords = fact.keywords or [fact.name]
        return any(keyword.casefold() in self._past.text for keyword in keywords)

    def _planned(self) -> set[Deed]:
        """Returns what the resident planned for the last day."""
        return {deed for day, deed in self._past.planned if day == self._record.weekday}

    def _places_in(self, memories: Iterable[Memory]) -> list[str]:
        """Returns the places that may be asked about in each of these memories, in order."""
        places = []
        for memory in memories:
            places += [place for place in self._deeds.places if place in memory.text]
        return places

    def _own_insights(self, key: str) -> list[Memory]:
        insights = [memory for memory in self._past.memories if memory.kind == "reflection"]
        return self._shuffled([memory for memory in insights if self._is_fair(memory.text)], key)

    def _others_insights(self, key: str) -> Iterator[str]:
        """Returns other residents' insights that are new to this one, shuffled."""
        texts: set[str] = set()
        for past in self._others.values():
            texts.update(memory.text for memory in past.memories if memory.kind == "reflection")
        fair = (text for text in self._shuffled(texts, key) if self._is_fair(text))
        return self._unfamiliar(fair)

    def _unfamiliar(self, texts: Iterable[str]) -> Iterator[str]:
        """Yields the texts that the resident has not thought, said or heard, even nearly."""
        for text in texts:
            if text.casefold() in self._past.text:
                continue
            if not any(alike(text, own) for own in self._past.sayings):
                yield text

    def _memories_with(self, kind: Kind, *parts: str) -> tuple[int, ...]:
        """Returns the ids of the memories of this kind whose text has all these parts."""
        return tuple(
            memory.id
            for memory in self._past.memories
            if memory.kind == kind and all(part in memory.text for part in parts)
        )

    def _memories_of_plan(self, deed: Deed) -> tuple[int, ...]:
        what, place = deed
        to_do = self._prompts.render("to_do", what=what)
        return self._memories_with("plan", self._record.weekday, f"{to_do} at {place}")

    def _memories_of_job(self, other: str, job: str) -> tuple[int, ...]:
        """Returns the ids of the memories that begin by saying that `other` has this job.

        A name and a job anywhere in one memory wouldn't say whose job it is.
        """
        pattern = re.compile(rf"{re.escape(other)}, an? {re.escape(job)},")
        return tuple(memory.id for memory in self._past.memories if pattern.match(memory.text))

    def _fair_people(self, people: Iterable[str], key: str = "") -> list[str]:
        """Returns those of `people` whom the persona doesn't name, shuffled and each once."""
        return self._shuffled(set(people) - set(self._given), key)

    def _is_fair(self, text: str) -> bool:
        """Returns whether a text names no person or place that the persona does."""
        return not any(names(text, given) for given in self._given)

    def _named_in(self, text: str) -> set[str]:
        """Returns the residents whom a text names."""
        return {name for name in self._record.pasts if names(text, name)}

    def _mentions(self, words: str) -> bool:
        """Returns whether the persona or any memory has these words, or their plural."""
        return names(self._past.text, words) or names(self._past.text, f"{words}s")


def _is_sighting(memory: Memory) -> bool:
    """Returns whether a memory is of something seen. In news or speech, a place is only named."""
    return memory.kind == "observation" and not memory.facts and '"' not in memory.text
