"""What came of a town's days: who heard what through whom, who came, and who got acquainted."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from sim.memory.stream import Memory
from sim.record import Week
from sim.state.resident import Event
from sim.town.atlas import Atlas
from sim.town.scenario import Gathering, Tidings
from sim.town.stage import TIDINGS
from sim.town.times import DAY, HOUR, digits, minutes
from sim.worlds.casts import Cast

OUTCOME_VERSION = 1


class _Telling(NamedTuple):
    """One occasion on which a resident told another of a fact."""

    day: int
    minute: int
    speaker: str
    hearer: str
    words: str
    remembered: bool  # the hearer has a memory of it, from this speaker and of this time


@dataclass
class _Trace:
    """All that the record shows of how one fact spread."""

    tellings: list[_Telling] = field(default_factory=list)
    remembering: set[str] = field(default_factory=set)  # who has a memory that carries it
    overheard: set[str] = field(default_factory=set)  # who remembers words that mention it
    present: list[str] | None = None  # who was at its gathering, once that has taken place


def outcome(cast: Cast, days: Iterable[Week], step: int) -> dict[str, Any]:
    """Returns a town's outcome as JSON data: its talk, its acquaintance, and each fact's spread.

    `days` are one world's trunk, from the first on. `step` is `town.step`.
    """
    atlas = Atlas(cast)
    facts = atlas.scenario.facts
    traces: dict[str, _Trace] = defaultdict(_Trace)
    knows = _initial_ties(cast)
    density_before = _density(knows, len(cast.names))
    day_count = 0
    events: Counter[str] = Counter()
    reflections = []  # of each resident on each day
    for day in days:
        day_count += 1
        for name, trajectory in day.lives.items():
            events.update(event.kind for event in trajectory.events if event.actor == name)
            for fact_name, telling in _tellings(day, name):
                traces[fact_name].tellings.append(telling)
            memories = trajectory.memory.added
            for memory in memories:
                knows.add((name, memory.source))
                _trace_memory(traces, facts, name, memory)
            reflections.append(sum(memory.kind == "reflection" for memory in memories))
        for fact in facts:
            if fact.gathering and fact.gathering.day == day.node.week:
                traces[fact.name].present = _present(atlas, day, fact.gathering, step)
    return {
        "version": OUTCOME_VERSION,
        "residents": len(cast.names),
        "days": day_count,
        "conversations": events["talk"],
        "utterances": events["say"],
        "reflections": sum(reflections),
        "fewest_reflections": min(reflections),
        "density": {"before": density_before, "after": _density(knows, len(cast.names))},
        "facts": {fact.name: _spread(cast, fact, traces[fact.name]) for fact in facts},
    }


def _initial_ties(cast: Cast) -> set[tuple[str, str]]:
    """Returns who knows whom by their personas, as ordered pairs."""
    ties: set[tuple[str, str]] = set()
    for name, persona in cast.personas.items():
        ties.update((name, other) for other in persona.ties if other in cast.personas)
    return ties


def _trace_memory(
    traces: dict[str, _Trace], facts: Iterable[Tidings], name: str, memory: Memory
) -> None:
    """Adds `name` to the traces of the facts that this memory of theirs carries or mentions."""
    for fact_name in memory.facts:
        traces[fact_name].remembering.add(name)
    if memory.source:
        for fact in facts:
            if _mentions(fact, memory.text):
                traces[fact.name].overheard.add(name)


def _tellings(day: Week, name: str) -> Iterator[tuple[str, _Telling]]:
    """Yields each time that `name` told somebody of a fact on this day, with the fact's name.

    It reads the speaker's own events, in which the words come before the act that they carry.
    """
    words = ""
    for event in day.lives[name].events:
        if event.actor != name:
            continue
        if event.kind == "say":
            words = event.text
        elif event.fact and event.fact.kind == TIDINGS and event.minute is not None:
            fact = event.fact.about
            total_minutes = (day.node.week - 1) * DAY + event.minute
            remembered = any(
                fact in memory.facts
                and memory.source == name
                and round(memory.created * HOUR) == total_minutes
                for memory in day.lives[event.other].memory.added
            )
            yield fact, _Telling(day.node.week, event.minute, name, event.other, words, remembered)


def _spread(cast: Cast, fact: Tidings, trace: _Trace) -> dict[str, Any]:
    """Returns who came to know a fact, when and from whom, and who went to its gathering."""
    holders = [name for name in fact.holders if name in cast.personas]
    known_since = dict.fromkeys(holders, (0, 0))  # the day and the minute
    heard = []
    for telling in sorted(trace.tellings, key=lambda telling: (telling.day, telling.minute)):
        passed_on = telling.speaker in known_since and telling.hearer not in known_since
        if telling.remembered and passed_on:
            known_since[telling.hearer] = telling.day, telling.minute
            heard.append(
                {
                    "resident": telling.hearer,
                    "from": telling.speaker,
                    "day": telling.day,
                    "time": digits(telling.minute),
                    "words": telling.words,
                    "in_words": _mentions(fact, telling.words),
                }
            )
    attendance = None
    if fact.gathering and trace.present is not None:
        attendance = _attendance(fact.gathering, trace.present, holders, known_since)
    return {
        "holders": holders,
        "known_by": len(known_since),
        "heard": heard,
        "tellings": len(trace.tellings),
        "tellings_in_words": sum(_mentions(fact, telling.words) for telling in trace.tellings),
        # Those with a memory of it that no telling accounts for.
        "untraced": sorted(trace.remembering - known_since.keys()),
        "heard_mentioned": sorted(trace.overheard - known_since.keys()),
        "gathering": attendance,
    }


def _attendance(
    gathering: Gathering,
    present: list[str],
    holders: list[str],
    known_since: dict[str, tuple[int, int]],
) -> dict[str, Any]:
    """Returns a gathering's details, with who came and who had been told before it began."""
    start = gathering.day, minutes(gathering.start)
    told = [name for name, when in known_since.items() if when < start and name not in holders]
    return {
        **gathering.model_dump(),
        "knew": len(told),
        "holders_came": [name for name in present if name in holders],
        "came": [name for name in present if name not in holders],
        "came_knowing": [name for name in present if name in told],
    }


def _mentions(fact: Tidings, words: str) -> bool:
    """Returns whether some word starts with one of the fact's keywords, or else with its name."""
    keywords = fact.keywords or [fact.name]
    pattern = "|".join(rf"(?<![A-Za-z]){re.escape(keyword)}" for keyword in keywords)
    return re.search(pattern, words, re.IGNORECASE) is not None


def _present(atlas: Atlas, day: Week, gathering: Gathering, step: int) -> list[str]:
    """Returns who was at a gathering, for whatever reason."""
    present = []
    for name, trajectory in day.lives.items():
        stays = _stays(trajectory.events, atlas.dwellers[name].home, step)
        if any(atlas.attends(name, gathering, place, stay) for place, stay in stays):
            present.append(name)
    return present


def _stays(events: Iterable[Event], home: str, step: int) -> Iterator[tuple[str, tuple[int, int]]]:
    """Yields each place where a resident was in a day, with the minutes they arrived and left."""
    place, arrived = home, 0
    for event in events:
        if event.kind == "walk":
            moved = (event.minute or 0) + step  # a walk takes effect when the next step begins
            yield place, (arrived, moved)
            place, arrived = event.place, moved
    yield place, (arrived, DAY)


def _density(knows: set[tuple[str, str]], residents: int) -> float:
    """Returns the share of pairs who know each other: by a tie, or by remembering their words."""
    mutual = sum((other, name) in knows for name, other in knows)
    return mutual / (residents * (residents - 1))
