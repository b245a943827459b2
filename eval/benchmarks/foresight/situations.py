"""Moments in a recorded week at which a resident could have gone either way."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple, Self

from runtime.seeds import shuffled
from sim.record import Trajectory, Week
from sim.referees.rules import CLOSE, COLD, LOW, TIRED
from sim.state.resident import INTENTS, Event, Resident

KINDS = ("invitation", "day", "remark", "loan", "project")
PASTIMES = ("work", "study", "exercise", "rest", "hobby")  # shopping is too like a hobby
_CONSENT = ("accept", "decline")
_RECEPTION = ("badly", "well")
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
        """Describes `me`, with their regard for the resident named `other`."""
        return cls(
            me.age,
            me.job,
            me.aim.kind,
            me.sociability,
            me.ill,
            health=_level(me.health, (40, 65), ("poor", "fair", "good")),
            energy=_level(me.energy, (25, TIRED), ("exhausted", "tired", "rested")),
            mood=_level(me.mood, (LOW, 65), ("sad", "calm", "happy")),
            money=me.money,
            project=me.project.partner if me.project else "",
            regard=_level(me.feelings.get(other, 0), (COLD, CLOSE), ("cold", "distant", "close")),
        )


def _level(value: float, thresholds: tuple[float, float], words: tuple[str, str, str]) -> str:
    """Returns the word for a value below the first threshold, below the second, or higher."""
    low, middle, high = words
    if value < thresholds[0]:
        return low
    return middle if value < thresholds[1] else high


@dataclass(frozen=True)
class Situation:
    """A two-way choice that a resident made, with all that the observer is told of it."""

    kind: str
    week: int
    name: str
    me: Portrait  # as the week began, so that nothing in it follows from the answer
    other: str
    what: str  # the outing, or the intent of a remark
    words: str  # of a remark
    options: tuple[str, ...]  # two, sorted
    answer: str


class _Choice(NamedTuple):
    """The part of a `Situation` that comes from one event."""

    kind: str
    options: tuple[str, ...]
    answer: str
    other: str = ""
    what: str = ""
    words: str = ""


def situations(before: Mapping[str, Resident], week: Week) -> Iterator[Situation]:
    """Yields a week's situations. `before` is each resident's state as the week began.

    Only the first of each kind between two residents counts, since a later one would depend on
    what the observer isn't shown.
    """
    for name, trajectory in week.lives.items():
        seen = set()
        for choice in _choices(trajectory, week):
            if (choice.kind, choice.other) in seen:
                continue
            seen.add((choice.kind, choice.other))
            yield Situation(
                kind=choice.kind,
                week=week.node.week,
                name=name,
                me=Portrait.of(before[name], choice.other),
                other=choice.other,
                what=choice.what,
                words=choice.words,
                options=choice.options,
                answer=choice.answer,
            )


def _choices(trajectory: Trajectory, week: Week) -> Iterator[_Choice]:
    name = trajectory.resident
    # On the town clock a day has many blocks, and no one activity is what was done with it.
    whole_days = not any(event.kind == "doing" for event in trajectory.events)
    for event in trajectory.events:
        if event.kind == "answer" and event.actor == name:
            yield _Choice("invitation", _CONSENT, event.outcome, event.other, event.what)
        elif whole_days and event.kind == "activity" and event.day == 1 and event.what in PASTIMES:
            others = (pastime for pastime in PASTIMES if pastime != event.what)
            distractor = shuffled(others, week.node.world, week.node.week, name)[0]
            options = tuple(sorted((event.what, distractor)))
            yield _Choice("day", options, event.what)
        elif event.kind == "say" and event.other == name and event.what in INTENTS:
            taken = "badly" if event.outcome == "badly" else "well"
            yield _Choice("remark", _RECEPTION, taken, event.actor, event.what, event.text)
        elif request := _request(event, name):
            # A refusal doesn't record the sum or the skill, so to show one would give it away.
            kind, other, answer = request
            yield _Choice(kind, _CONSENT, answer, other)


def _request(event: Event, name: str) -> tuple[str, str, str] | None:
    """Returns what was asked of this resident, by whom, and their answer, if the event tells."""
    if event.kind == "refusal" and event.actor == name and event.what in ASKED_FOR:
        return ASKED_FOR[event.what], event.other, "decline"
    if event.kind == "loan" and event.actor == name:
        return "loan", event.other, "accept"
    if event.kind == "project" and event.other == name:
        return "project", event.actor, "accept"
    return None
