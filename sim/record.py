"""The record of a rollout: a tree of branch-weeks, one file each, one line for each resident."""

import hashlib
from codecs import BOM_UTF8
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import Any

from pydantic import StrictInt, TypeAdapter, ValidationError, with_config
from pydantic_core import to_json

from runtime.errors import BadInput
from runtime.llm.conversation import Conversation, Usage
from runtime.seeds import derive
from runtime.store.files import atomic, read_jsonl
from sim.memory.stream import Growth
from sim.state.resident import TRANSFERS, Event, Resident
from sim.worlds.casts import Cast

RECORD_VERSION = 1


@dataclass(frozen=True)
class Reading:
    """In town, a resident's levels and money after a step that changed them, or their feelings."""

    minute: int  # the start of the step, since midnight
    health: float
    energy: float
    mood: float
    money: int
    feelings: dict[str, float]  # only those that the step changed

    def applied_to(self, me: Resident) -> Resident:
        return replace(
            me,
            health=self.health,
            energy=self.energy,
            mood=self.mood,
            money=self.money,
            feelings=me.feelings | self.feelings,
        )


@with_config(ser_json_inf_nan="constants")  # and not null, which couldn't be read back
@dataclass(frozen=True)
class Trajectory:
    """One resident's week: their conversation with the model, what happened, and how it ended."""

    resident: str
    state: Resident  # at the week's end
    events: tuple[Event, ...]
    thread: Conversation  # the resident's own
    rulings: tuple[
        Conversation, ...
    ] = ()  # a model referee's, on the scenes that this resident led
    memory: Growth = field(default_factory=Growth)  # what the week did to their stream
    readings: tuple[Reading, ...] = ()  # for the town's page
    # The scenes in which the partner played this resident, in the policy's place.
    by_partner: tuple[Conversation, ...] = ()

    @property
    def usage(self) -> Usage:
        conversations = (self.thread, *self.rulings, *self.by_partner)
        turns = (turn for conversation in conversations for turn in conversation.turns)
        return Usage.total([turn.usage for turn in turns])

    @property
    def money_change(self) -> int:
        """The change in the resident's money over this week, as its events account for it."""
        change = 0
        for event in self.events:
            if event.actor == self.resident:
                change += event.money
            if event.kind in TRANSFERS and event.other == self.resident:
                change -= event.money
        return change


@dataclass(frozen=True)
class Node:
    """A place in the tree. Branch 0 is the trunk: the next fork starts from it."""

    world: str
    week: int
    fork: int = 1  # the first week of the branch
    branch: int = 0
    lookahead: bool = False  # scored, but not trained on, and not part of the trunk
    focal: tuple[str, ...] = ()  # who samples differently in each branch

    def path(self, rollout: Path) -> Path:
        name = f"fork-{self.fork:03}-branch-{self.branch}-week-{self.week:03}.jsonl"
        return rollout / self.world / name

    def seeds(self, cast: Cast) -> dict[str, int]:
        """Returns each resident's sampling seed. Only a focal one's depends on the branch.

        The cast's seed already tells the run, iteration and split apart.
        """
        seed = derive(cast.seed, self.week, self.fork)
        return {
            name: derive(seed, name, self.branch if name in self.focal else 0)
            for name in cast.names
        }

    @property
    def on_trunk(self) -> bool:
        return self.branch == 0 and not self.lookahead


@dataclass(frozen=True)
class Week:
    """Every resident's trajectory at one node. In town, it is a day."""

    node: Node
    lives: dict[str, Trajectory]

    @property
    def residents(self) -> dict[str, Resident]:
        return {name: life.state for name, life in self.lives.items()}

    def without_conversations(self) -> "Week":
        """Returns the week without what was asked and said, which is large and no reward reads."""
        lives = {
            name: replace(life, thread=Conversation(""), rulings=(), by_partner=())
            for name, life in self.lives.items()
        }
        return Week(self.node, lives)


@dataclass(frozen=True, kw_only=True)
class _Line(Trajectory):
    """A line of a week's file, apart from its node, which is the same in all."""

    version: StrictInt
    residents: int  # how many lines the file has

    def trajectory(self) -> Trajectory:
        return Trajectory(**{each.name: getattr(self, each.name) for each in fields(Trajectory)})


_NODE, _TRAJECTORY, _LINE = TypeAdapter(Node), TypeAdapter(Trajectory), TypeAdapter(_Line)
# What went on in minds and not in the world, and what only the town's page reads.
_INNER = {"thread", "rulings", "by_partner", "memory", "readings"}


def week_rows(week: Week, conversations: bool = True) -> Iterator[dict[str, Any]]:
    """Yields the lines of a week's file. They are new, so changing them is safe."""
    exclude = None if conversations else _INNER
    for life in week.lives.values():
        yield _head(week) | _TRAJECTORY.dump_python(life, mode="json", exclude=exclude)


def _head(week: Week) -> dict[str, Any]:
    """Returns what each line of a week's file begins with."""
    node: dict[str, Any] = _NODE.dump_python(week.node, mode="json")
    return {"version": RECORD_VERSION, "residents": len(week.lives)} | node


def write_week(rollout: Path, week: Week) -> None:
    """Writes the lines of `week_rows`, without the slow detour through dictionaries."""
    head = to_json(_head(week)).removesuffix(b"}")
    with atomic(week.node.path(rollout)) as scratch, scratch.open("wb") as file:
        for life in week.lives.values():
            file.write(b"%s,%s\n" % (head, _TRAJECTORY.dump_json(life).removeprefix(b"{")))


def read_week(path: Path) -> Week:
    """Reads a week's file. Pydantic parses the lines itself, which halves the time."""
    try:
        with path.open("rb") as file:
            texts = [text.removeprefix(BOM_UTF8) for text in file if not text.isspace()]
        lines = [_LINE.validate_json(text) for text in texts]
        node = _NODE.validate_json(texts[0])
    except (OSError, ValidationError, IndexError) as error:
        raise _damaged(path) from error
    lives = {line.resident: line.trajectory() for line in lines}
    if len(lives) != lines[0].residents or any(line.version != RECORD_VERSION for line in lines):
        raise _damaged(path)
    return Week(node, lives)


def _damaged(path: Path) -> BadInput:
    """Returns the error for a file that isn't a week's record, with the line at fault if one is."""
    try:
        read_jsonl(path, RECORD_VERSION)
    except BadInput as error:
        return error
    return BadInput(f"{path}: not a whole week's record. Restore or delete the file.")


def read_weeks(rollout: Path, nodes: Iterable[Node]) -> Iterator[Week]:
    """Yields the weeks one at a time, since a long rollout needn't fit in memory."""
    return (read_week(node.path(rollout)) for node in nodes)


class Digest:
    """A hash of what happened in the weeks so far, and not of how it was computed."""

    def __init__(self) -> None:
        self._state = hashlib.sha256()

    def add(self, week: Week) -> None:
        for life in week.lives.values():
            self._state.update(_TRAJECTORY.dump_json(life, exclude=_INNER))

    def __str__(self) -> str:
        return self._state.hexdigest()[:16]


def digest(weeks: Iterable[Week]) -> str:
    """Returns the `Digest` of these weeks."""
    of_all = Digest()
    for week in weeks:
        of_all.add(week)
    return str(of_all)
