"""What each resident of a town has lived through, from a run or from a scripted day."""

import datetime
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from runtime.errors import BadInput
from runtime.store.files import text_digest
from runtime.store.folder import RunFolder
from sim.environment import Environment
from sim.memory.settings import MindSettings
from sim.memory.stream import Memory, Stream
from sim.record import Trajectory, Week, read_weeks
from sim.rollout import read_streams
from sim.settings import EnvironmentSettings, WorldSettings
from sim.state.resident import WEEKDAYS, Resident
from sim.town.atlas import Atlas, building_of
from sim.town.clock import TownClock, date_of
from sim.tree import is_complete, nodes_of, read_forks
from sim.worlds.cast_file import read_cast
from sim.worlds.casts import Cast

Deed = tuple[str, str]  # an activity, and its building
_KEY = "--data (bench.data)"


@dataclass(frozen=True)
class Past:
    """What one resident has lived through and remembers, at the end of the last day."""

    me: Resident
    opening: str
    stream: Stream
    done: frozenset[Deed]
    planned: frozenset[tuple[str, Deed]]  # with the weekday that it was planned for
    words: tuple[tuple[str, str], ...]  # who said what to them

    @cached_property
    def memories(self) -> tuple[Memory, ...]:
        return tuple(self.stream)

    @cached_property
    def text(self) -> str:
        """All that a prompt could show them (the opening and every memory), case-folded."""
        return "\n".join([self.opening, *(memory.text for memory in self.memories)]).casefold()

    @cached_property
    def sayings(self) -> frozenset[str]:
        """Each memory's text, the quoted speech in it by itself, and all that was said to them."""
        sayings = {said for _, said in self.words}
        for memory in self.memories:
            sayings.add(memory.text)
            sayings.update(re.findall(r'"(.+)"', memory.text))
        return frozenset(sayings)

    @property
    def digest(self) -> str:
        """A digest of all that retrieval reads: the memories, and when each was last recalled."""
        read = [(memory, self.stream.last_access(memory.id)) for memory in self.memories]
        return text_digest(repr(read))


@dataclass(frozen=True)
class Record:
    """One town after its last day, with each resident's past."""

    cast: Cast
    atlas: Atlas
    days: int
    pasts: dict[str, Past]

    @property
    def weekday(self) -> str:
        """The weekday of the last day."""
        return _weekday(date_of(self.atlas, self.days))

    @cached_property
    def public(self) -> list[str]:
        """The names of the public buildings."""
        return [name for name, site in self.atlas.sites.items() if site.public]


def recorded(run: Path) -> list[Record]:
    """Returns a record of each world's trunk in a run's first rollout, or in a rollout's folder."""
    rollout = run if is_complete(run) else RunFolder(run).rollout(1)
    fix = "Name the folder of a finished run such as `lifereward simulate --config party`."
    if not is_complete(rollout):
        raise BadInput(f"{_KEY}: {run} holds no complete rollout. {fix}")
    trunk = [node for node in nodes_of(read_forks(rollout)) if node.on_trunk]
    clock = Environment.of(EnvironmentSettings(WorldSettings(), MindSettings())).town
    records = []
    for world in dict.fromkeys(node.world for node in trunk):
        nodes = [node for node in trunk if node.world == world]
        first = next(read_weeks(rollout, nodes))
        if not _is_a_town_day(first):
            raise BadInput(f"{_KEY}: {run} was lived week by week, and not as a town. {fix}")
        days = (week.lives for week in read_weeks(rollout, nodes))
        cast = read_cast(rollout, world)
        if set(cast.names) != set(first.lives):
            raise BadInput(f"{_KEY}: the cast in {rollout / world} isn't of its days. Restore it.")
        records.append(record_of(clock, cast, days, read_streams(rollout, world)))
    return records


def _is_a_town_day(step: Week) -> bool:
    """Returns whether any event has a time of day, which only the town clock gives."""
    for trajectory in step.lives.values():
        if any(event.minute is not None for event in trajectory.events):
            return True
    return False


def record_of(
    clock: TownClock,
    cast: Cast,
    days: Iterable[Mapping[str, Trajectory]],
    streams: Mapping[str, Stream],
) -> Record:
    """Builds a town's record from each day's trajectories, and the memory streams after them."""
    atlas, day = clock.atlas(cast), 0
    done: dict[str, set[Deed]] = defaultdict(set)
    planned: dict[str, set[tuple[str, Deed]]] = defaultdict(set)
    words: dict[str, list[tuple[str, str]]] = defaultdict(list)
    states = {}
    for day, trajectories in enumerate(days, 1):
        for name, trajectory in trajectories.items():
            states[name] = trajectory.state
            for event in trajectory.events:
                deed = event.what, building_of(event.place)
                if event.kind == "activity":
                    done[name].add(deed)
                elif event.kind == "plan":
                    planned[name].add((_weekday(date_of(atlas, day)), deed))
                elif event.kind == "say" and event.other == name:
                    words[name].append((event.actor, event.text))
    pasts = {}
    for name, me in states.items():
        mind = clock.recollection(cast, day, name, me, streams[name], seed=0).mind
        pasts[name] = Past(
            me=me,
            opening=mind.conversation.opening,
            stream=streams[name],
            done=frozenset(done[name]),
            planned=frozenset(planned[name]),
            words=tuple(words[name]),
        )
    return Record(cast, atlas, day, pasts)


def _weekday(date: datetime.date) -> str:
    return WEEKDAYS[date.weekday()]
