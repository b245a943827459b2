"""A recorded week as the report keeps it: what happened, and apart from that, what was said."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import astuple, dataclass, field
from pathlib import Path
from typing import Any, TypeVar

from pydantic import TypeAdapter, ValidationError

from reward.life import score
from reward.settings import RewardSettings
from runtime.errors import BadInput
from sim.record import RECORD_VERSION
from sim.state.resident import SPEECH, Event, Resident

T = TypeVar("T")

FIELDS = (
    "day",
    "kind",
    "actor",
    "other",
    "what",
    "outcome",
    "text",
    "place",
    "company",
    "minute",
    "when",
    "fact",
    "money",
)
_ROUTINE = {"pay", "bill", "interest", "clash", "leave", "walk", "doing", "change"}
_WORDY = {*SPEECH, "narration", "activity", "reflection"}  # most of a real model's text


@dataclass(frozen=True)
class _Conversation:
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
    """What a story needs of a line of the record, under the record's own keys.

    To skip the rest saves most of the time.
    """

    version: int
    residents: int
    week: int
    lookahead: bool
    resident: str
    state: Resident
    events: tuple[Event, ...]
    thread: _Conversation
    memory: _Growth = field(default_factory=_Growth)


_LINE = TypeAdapter(_Line)


class RecordedWeek:
    """Reads one week's file, and scores its residents. Raises BadInput if the file is damaged."""

    def __init__(self, path: Path, weights: RewardSettings) -> None:
        damaged = BadInput(f"{path}: not a whole week's record.")
        try:
            with path.open("rb") as file:
                lines = [_LINE.validate_json(line) for line in file if line.strip()]
        except (OSError, ValidationError) as error:
            raise damaged from error
        if not lines or lines[0].version != RECORD_VERSION or lines[0].residents != len(lines):
            raise damaged
        self.week = lines[0].week
        self.lookahead = lines[0].lookahead
        self._lines = {line.resident: line for line in lines}
        states = {name: line.state for name, line in self._lines.items()}
        self.scores: dict[str, list[float]] = {}  # the life reward, and then its parts
        for name, scored in score(states, weights).items():
            self.scores[name] = [round(value, 3) for value in astuple(scored)]

    @property
    def pastimes(self) -> Counter[str]:
        """How many days went on each activity and outing, over all residents."""
        days: Counter[str] = Counter()
        for line in self._lines.values():
            days.update(event.what for event in line.events if event.kind in ("activity", "outing"))
        return days

    def about(self, name: str) -> str:
        """Returns the first line of a resident's prompt that names them, or "".

        That line introduces the persona, of which the record has nothing else.
        """
        named = re.compile(rf"(?<!\w){re.escape(name)}(?!\w)")
        for line in self._lines[name].thread.opening.split("\n"):
            if named.search(line):
                return line
        return ""

    def story(self, names: Iterable[str]) -> tuple[dict[str, Any], list[str]]:
        """Returns these residents' week, and the words in it, which its events refer to by index.

        An event stands in the trajectory of all who perceived it, and is kept here once.
        """
        event_indices: dict[Event, int] = {}
        lives = {}
        for name in names:
            me, events = self._lines[name].state, self._events(name)
            lives[name] = {
                "age": me.age,
                "job": me.job,
                "money": me.money,
                "partner": me.partner,
                "events": [_index_of(event, event_indices) for event in events.values()],
                "positions": list(events),
            }
        word_indices: dict[str, int] = {}
        rows = [_row(event, word_indices) for event in event_indices]
        return {"week": self.week, "events": rows, "lives": lives}, list(word_indices)

    def _events(self, name: str) -> dict[int, Event]:
        """Returns a resident's notable events by their position in the record.

        Their reflections follow, as more events.
        """
        line = self._lines[name]
        events = list(line.events)
        last_day = max((event.day for event in line.events), default=0)
        for memory in line.memory.added:
            if memory.kind == "reflection":
                events.append(Event(last_day, "reflection", name, text=memory.text))
        return {
            position: event
            for position, event in enumerate(events)
            if event.kind not in _ROUTINE and not event.span
        }


def _index_of(item: T, indices: dict[T, int]) -> int:
    """Returns an item's index, and gives it the next one if it is new."""
    return indices.setdefault(item, len(indices))


def _row(event: Event, word_indices: dict[str, int]) -> list[Any]:
    """Returns an event's values in the order of `FIELDS`, without the empty ones at the end."""
    values = dict(vars(event))
    if event.text and event.kind in _WORDY:
        values["text"] = _index_of(event.text, word_indices)
    if fact := event.fact:
        values["fact"] = [fact.kind, fact.about, fact.detail]
    values["money"] = event.money if event.kind == "upshot" else None  # no other's is shown
    row = [values[name] for name in FIELDS]
    while row[-1] in ("", (), None):
        row.pop()
    return row
