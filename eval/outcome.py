"""What came of a town's days: who heard what through whom, who came, and who got acquainted."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from sim.record import Week
from sim.town.atlas import Atlas, building_of, site_name
from sim.town.scenario import Gathering, Tidings
from sim.town.stage import TIDINGS
from sim.town.times import DAY, HOUR, digits, minutes
from sim.worlds.casts import Cast

OUTCOME_VERSION = 1


class _Telling(NamedTuple):
    day: int
    minute: int
    speaker: str
    hearer: str
    words: str
    remembered: bool  # the hearer has a memory of it, from this speaker and of this time


def outcome(cast: Cast, days: Iterable[Week], step: int) -> dict[str, Any]:
    """`days` are one world's trunk, from the first on. `step` is `town.step`."""
    atlas = Atlas(cast)
    facts = atlas.scenario.facts
    tellings: dict[str, list[_Telling]] = defaultdict(list)
    remembering: dict[str, set[str]] = defaultdict(set)
    overheard: dict[str, set[str]] = defaultdict(set)
    present: dict[str, list[str]] = {}
    knows = {(n, o) for n, p in cast.personas.items() for o in p.ties if o in cast.personas}
    before, counts, reflected = _density(knows, len(cast.names)), Counter[str](), []
    for day in days:
        counts["days"] += 1
        for name, life in day.lives.items():
            counts.update(event.kind for event in life.events if event.actor == name)
            for fact, telling in _tellings(day, name):
                tellings[fact].append(telling)
            for memory in life.memory.added:
                knows.add((name, memory.source))
                for fact in memory.facts:
                    remembering[fact].add(name)
                for followed in facts if memory.source else ():
                    if _mentions(followed, memory.text):
                        overheard[followed.name].add(name)
            reflected.append(sum(memory.kind == "reflection" for memory in life.memory.added))
        for followed in facts:
            if followed.gathering and followed.gathering.day == day.node.week:
                present[followed.name] = _present(atlas, day, followed.gathering, step)
    return {
        "version": OUTCOME_VERSION,
        "residents": len(cast.names),
        "days": counts["days"],
        "conversations": counts["talk"],
        "utterances": counts["say"],
        "reflections": sum(reflected),
        "fewest_reflections": min(reflected),  # of any resident on any day
        "density": {"before": before, "after": _density(knows, len(cast.names))},
        "facts": {
            f.name: _spread(
                cast,
                f,
                tellings[f.name],
                remembering[f.name],
                overheard[f.name],
                present.get(f.name),
            )
            for f in facts
        },
    }


def _tellings(day: Week, name: str) -> Iterator[tuple[str, _Telling]]:
    """By the speaker's own events, in which the words come before the act that they carry."""
    words = ""
    for event in (event for event in day.lives[name].events if event.actor == name):
        if event.kind == "say":
            words = event.text
        elif event.fact and event.fact.kind == TIDINGS and event.minute is not None:
            fact, total = event.fact.about, (day.node.week - 1) * DAY + event.minute
            remembered = any(
                fact in memory.facts
                and (memory.source, round(memory.created * HOUR)) == (name, total)
                for memory in day.lives[event.other].memory.added
            )
            yield fact, _Telling(day.node.week, event.minute, name, event.other, words, remembered)


def _spread(
    cast: Cast,
    fact: Tidings,
    tellings: Sequence[_Telling],
    remembering: set[str],
    overheard: set[str],
    present: list[str] | None,
) -> dict[str, Any]:
    holders = [name for name in fact.holders if name in cast.personas]
    since = dict.fromkeys(holders, (0, 0))
    heard = []
    for telling in sorted(tellings, key=lambda telling: (telling.day, telling.minute)):
        if telling.remembered and telling.speaker in since and telling.hearer not in since:
            since[telling.hearer] = telling.day, telling.minute
            when = {"day": telling.day, "time": digits(telling.minute)}
            said = {"words": telling.words, "in_words": _mentions(fact, telling.words)}
            heard.append({"resident": telling.hearer, "from": telling.speaker} | when | said)
    report: dict[str, Any] = {
        "holders": holders,
        "known_by": len(since),
        "heard": heard,
        "tellings": len(tellings),
        "tellings_in_words": sum(_mentions(fact, telling.words) for telling in tellings),
        "untraced": sorted(remembering - since.keys()),  # a memory that no telling accounts for
        "heard_mentioned": sorted(overheard - since.keys()),
        "gathering": None,
    }
    if (gathering := fact.gathering) and present is not None:
        start = gathering.day, minutes(gathering.start)
        told = [name for name, when in since.items() if when < start and name not in holders]
        report["gathering"] = gathering.model_dump() | {
            "knew": len(told),
            "holders_came": [name for name in present if name in holders],
            "came": [name for name in present if name not in holders],
            "came_knowing": [name for name in present if name in told],
        }
    return report


def _mentions(fact: Tidings, words: str) -> bool:
    starts = (rf"(?<![A-Za-z]){re.escape(word)}" for word in fact.keywords or [fact.name])
    return re.search("|".join(starts), words, re.IGNORECASE) is not None


def _present(atlas: Atlas, day: Week, gathering: Gathering, step: int) -> list[str]:
    """Who was in its building, awake, when a step began while it lasted, for whatever reason."""
    start, end = minutes(gathering.start), minutes(gathering.end)
    present = []
    for name, life in day.lives.items():
        dweller = atlas.dwellers[name]
        first, last = max(start, minutes(dweller.wakes)), min(end, minutes(dweller.sleeps))
        walks = (event for event in life.events if event.kind == "walk")
        stays = [(0, dweller.home), *(((e.minute or 0) + step, e.place) for e in walks)]
        ends = [*(since for since, _ in stays[1:]), DAY]
        if any(
            building_of(place) == site_name(gathering.place)
            and max(since, first) < min(until, last)
            for (since, place), until in zip(stays, ends, strict=True)
        ):
            present.append(name)
    return present


def _density(knows: set[tuple[str, str]], residents: int) -> float:
    """The share of pairs who know each other: by a tie, or by remembering the other's words."""
    return sum((other, name) in knows for name, other in knows) / (residents * (residents - 1))
