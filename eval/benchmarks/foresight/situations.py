"""Moments in a recorded week at which a resident could have gone either way."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Self

from runtime.seeds import shuffled
from sim.record import Trajectory, Week
from sim.referees.rules import CLOSE, COLD, LOW, TIRED
from sim.state.resident import INTENTS, Event, Resident

KINDS = ("invitation", "day", "remark", "loan", "project")
PASTIMES = ("work", "study", "exercise", "rest", "hobby")  # shopping is too like a hobby
_CONSENT, _RECEPTION = ("accept", "decline"), ("badly", "well")
ASKED_FOR = {"borrow": "loan", "team up": "project"}


@dataclass(frozen=True)
class Portrait:
    """All that the observer is told of a resident, at the thresholds of their own prompts."""

    age: int
    job: str
    goal: str
    sociability: str
    ill: bool
    health: str
    energy: str
    mood: str
    money: int
    project: str  # with whom
    regard: str  # for the other one in the situation

    @classmethod
    def of(cls, me: Resident, other: str) -> Self:
        feeling = me.feelings.get(other, 0)
        return cls(
            me.age,
            me.job,
            me.aim.kind,
            me.sociability,
            me.ill,
            health="poor" if me.health < 40 else "fair" if me.health < 65 else "good",
            energy="exhausted" if me.energy < 25 else "tired" if me.energy < TIRED else "rested",
            mood="sad" if me.mood < LOW else "calm" if me.mood < 65 else "happy",
            money=me.money,
            project=me.project.partner if me.project else "",
            regard="close" if feeling >= CLOSE else "cold" if feeling < COLD else "distant",
        )


@dataclass(frozen=True)
class Situation:
    kind: str
    week: int
    name: str
    me: Portrait  # as the week began, so that nothing in it follows from the answer
    other: str
    what: str  # the outing, or the intent of a remark
    words: str  # of a remark
    options: tuple[str, ...]  # two, sorted
    answer: str


def situations(before: Mapping[str, Resident], week: Week) -> Iterator[Situation]:
    """Of each kind, the first between two residents: a later one would hang on what isn't shown."""
    for name, life in week.lives.items():
        seen = set()
        for kind, other, what, words, options, answer in _choices(life, week):
            if (kind, other) not in seen:
                seen.add((kind, other))
                me = Portrait.of(before[name], other)
                yield Situation(kind, week.node.week, name, me, other, what, words, options, answer)


def _choices(
    life: Trajectory, week: Week
) -> Iterator[tuple[str, str, str, str, tuple[str, ...], str]]:
    name = life.resident
    # On the town clock a day has many blocks, and no one activity is what was done with it.
    whole_days = not any(event.kind == "doing" for event in life.events)
    for event in life.events:
        mine, to_me = event.actor == name, event.other == name
        if event.kind == "answer" and mine:
            yield "invitation", event.other, event.what, "", _CONSENT, event.outcome
        elif whole_days and (event.kind, event.day) == ("activity", 1) and event.what in PASTIMES:
            others = (pastime for pastime in PASTIMES if pastime != event.what)
            rival = shuffled(others, week.node.world, week.node.week, name)[0]
            yield "day", "", "", "", tuple(sorted((event.what, rival))), event.what
        elif event.kind == "say" and to_me and event.what in INTENTS:
            taken = "badly" if event.outcome == "badly" else "well"
            yield "remark", event.actor, event.what, event.text, _RECEPTION, taken
        elif request := _request(event, name):
            # A refusal doesn't record the sum or the skill, so to show one would give it away.
            kind, other, answer = request
            yield kind, other, "", "", _CONSENT, answer


def _request(event: Event, name: str) -> tuple[str, str, str] | None:
    """What was asked of this resident, by whom, and their answer."""
    if event.kind == "refusal" and event.actor == name and event.what in ASKED_FOR:
        return ASKED_FOR[event.what], event.other, "decline"
    if event.kind == "loan" and event.actor == name:
        return "loan", event.other, "accept"
    if event.kind == "project" and event.other == name:
        return "project", event.actor, "accept"
    return None
