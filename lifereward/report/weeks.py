"""A recorded week as the report keeps it: what happened, and apart from that, what was said."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import astuple, dataclass, field, replace
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter, ValidationError

from reward.life import score
from reward.settings import RewardSettings
from runtime.errors import BadInput
from sim.record import RECORD_VERSION
from sim.state.resident import SPEECH, Event, Resident

FIELDS = (
    *("day", "kind", "actor", "other", "what", "outcome", "text"),
    *("place", "company", "minute", "when", "fact"),
)
_ROUTINE = {"pay", "bill", "interest", "clash", "leave", "walk", "doing", "change"}
_WORDY = {*SPEECH, "narration", "activity", "reflection"}  # most of a real model's text


@dataclass(frozen=True)
class _Thread:
    opening: str


@dataclass(frozen=True)
class _Memory:
    kind: str
    text: str


@dataclass(frozen=True)
class _Growth:
    added: tuple[_Memory, ...] = ()


@dataclass(frozen=True)
class _Line:
    """What a story needs of a line of the record. To skip the rest saves most of the time."""

    version: int
    residents: int
    week: int
    lookahead: bool
    resident: str
    state: Resident
    events: tuple[Event, ...]
    thread: _Thread
    memory: _Growth = field(default_factory=_Growth)


_LINE = TypeAdapter(_Line)


class Lived:
    def __init__(self, path: Path, weights: RewardSettings) -> None:
        damaged = BadInput(f"{path}: not a whole week's record.")
        try:
            with path.open("rb") as file:
                lines = [_LINE.validate_json(line) for line in file if line.strip()]
        except (OSError, ValidationError) as error:
            raise damaged from error
        if not lines or (lines[0].version, lines[0].residents) != (RECORD_VERSION, len(lines)):
            raise damaged
        self.week, self.lookahead = lines[0].week, lines[0].lookahead
        self._lines = {line.resident: line for line in lines}
        scores = score({name: line.state for name, line in self._lines.items()}, weights)
        self.scores = {name: [round(x, 3) for x in astuple(s)] for name, s in scores.items()}

    @property
    def pastimes(self) -> Counter[str]:
        events = (event for line in self._lines.values() for event in line.events)
        return Counter(event.what for event in events if event.kind in ("activity", "outing"))

    def about(self, name: str) -> str:
        """The record has no persona, but for the line of the prompt that introduces it."""
        named = re.compile(rf"(?<!\w){re.escape(name)}(?!\w)")
        return next(filter(named.search, self._lines[name].thread.opening.split("\n")), "")

    def told(self, names: Iterable[str]) -> tuple[dict[str, Any], list[str]]:
        """These residents' week, and the words in it, for which its events have a number.

        An event stands in the life of all who perceived it, and is kept here once.
        """
        events: dict[Event, int] = {}
        lives = {}
        for name in names:
            me, own = self._lines[name].state, self._events(name)
            state = {"age": me.age, "job": me.job, "money": me.money, "partner": me.partner}
            lives[name] = state | {"events": [events.setdefault(e, len(events)) for e in own]}
        words: dict[str, int] = {}
        rows = [_row(event, words) for event in events]
        return {"week": self.week, "events": rows, "lives": lives}, list(words)

    def _events(self, name: str) -> list[Event]:
        line = self._lines[name]
        events = [e for e in line.events if e.kind not in _ROUTINE and not e.span]
        last = Event(max((event.day for event in line.events), default=0), "reflection", name)
        thoughts = (memory.text for memory in line.memory.added if memory.kind == "reflection")
        return events + [replace(last, text=text) for text in thoughts]


def _row(event: Event, words: dict[str, int]) -> list[Any]:
    """In the order of `FIELDS`, less the empty ones at the end."""
    values = dict(vars(event))
    if event.text and event.kind in _WORDY:
        values["text"] = words.setdefault(event.text, len(words))
    if fact := event.fact:
        values["fact"] = [fact.kind, fact.about, fact.detail]
    row = [values[name] for name in FIELDS]
    while row[-1] in ("", (), None):
        row.pop()
    return row
