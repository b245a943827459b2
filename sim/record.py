"""The record of a rollout: a tree of branch-weeks, one file each, one line for each resident."""

import hashlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter, ValidationError

from runtime.errors import BadInput
from runtime.llm.conversation import Conversation, Usage
from runtime.seeds import derive
from runtime.store.files import read_jsonl, write_jsonl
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
        return sum((turn.usage for turn in turns), Usage())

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


_NODE, _TRAJECTORY = TypeAdapter(Node), TypeAdapter(Trajectory)
# What went on in minds and not in the world, and what only the town's page reads.
_INNER = {"thread", "rulings", "by_partner", "memory", "readings"}


def week_rows(week: Week, conversations: bool = True) -> Iterator[dict[str, Any]]:
    """Yields the lines of a week's file. They are new, so changing them is safe."""
    exclude = None if conversations else _INNER
    for life in week.lives.values():
        head = {"version": RECORD_VERSION, "residents": len(week.lives)}
        head |= _NODE.dump_python(week.node, mode="json")
        yield head | _TRAJECTORY.dump_python(life, mode="json", exclude=exclude)


def write_week(rollout: Path, week: Week) -> None:
    write_jsonl(week.node.path(rollout), week_rows(week))


def read_week(path: Path) -> Week:
    rows = read_jsonl(path, RECORD_VERSION)
    damaged = BadInput(f"{path}: not a whole week's record. Restore or delete the file.")
    try:
        lives = {life.resident: life for life in map(_TRAJECTORY.validate_python, rows)}
        node = _NODE.validate_python(rows[0])
    except (ValidationError, IndexError) as error:
        raise damaged from error
    if len(lives) != rows[0].get("residents"):
        raise damaged
    return Week(node, lives)


def read_weeks(rollout: Path, nodes: Iterable[Node]) -> Iterator[Week]:
    """Yields the weeks one at a time, since a long rollout needn't fit in memory."""
    return (read_week(node.path(rollout)) for node in nodes)


def digest(weeks: Iterable[Week]) -> str:
    """Returns a hash of what happened, and not of how it was computed."""
    state = hashlib.sha256()
    for week in weeks:
        for life in week.lives.values():
            state.update(_TRAJECTORY.dump_json(life, exclude=_INNER))
    return state.hexdigest()[:16]
