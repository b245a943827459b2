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
from sim.record import Trajectory, read_weeks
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
    """One resident's, at the end of the last day."""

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
        """All that could be put before them."""
        return "\n".join([self.opening, *(memory.text for memory in self.memories)]).casefold()

    @cached_property
    def sayings(self) -> frozenset[str]:
        """Each memory, and the speech in it alone."""
        texts = [memory.text for memory in self.memories]
        quoted = [said for text in texts for said in re.findall(r'"(.+)"', text)]
        return frozenset([*texts, *quoted, *(said for _, said in self.words)])

    @property
    def digest(self) -> str:
        """Of all that retrieval reads."""
        return text_digest(repr([(m, self.stream.last_access(m.id)) for m in self.memories]))


@dataclass(frozen=True)
class Record:
    cast: Cast
    atlas: Atlas
    days: int
    pasts: dict[str, Past]

    @property
    def weekday(self) -> str:
        return _weekday(date_of(self.atlas, self.days))

    @cached_property
    def public(self) -> list[str]:
        return [name for name, site in self.atlas.sites.items() if site.public]


def recorded(run: Path) -> list[Record]:
    """The trunk of each world in the run's first rollout."""
    rollout = run if is_complete(run) else RunFolder(run).rollout(1)
    mend = "Name the folder of a finished run such as `lifereward simulate --config party`."
    if not is_complete(rollout):
        raise BadInput(f"{_KEY}: {run} holds no complete rollout. {mend}")
    trunk = [node for node in nodes_of(read_forks(rollout)) if node.on_trunk]
    clock = Environment.of(EnvironmentSettings(WorldSettings(), MindSettings())).town
    records = []
    for world in dict.fromkeys(node.world for node in trunk):
        nodes = [node for node in trunk if node.world == world]
        lives = next(read_weeks(rollout, nodes)).lives
        if all(event.minute is None for life in lives.values() for event in life.events):
            raise BadInput(f"{_KEY}: {run} was lived week by week, and not as a town. {mend}")
        days = (week.lives for week in read_weeks(rollout, nodes))
        cast = read_cast(rollout, world)
        if {*cast.names} != {*lives}:
            raise BadInput(f"{_KEY}: the cast in {rollout / world} isn't of its days. Restore it.")
        records.append(record_of(clock, cast, days, read_streams(rollout, world)))
    return records


def record_of(
    clock: TownClock,
    cast: Cast,
    days: Iterable[Mapping[str, Trajectory]],
    streams: Mapping[str, Stream],
) -> Record:
    atlas, day = clock.atlas(cast), 0
    done: dict[str, set[Deed]] = defaultdict(set)
    planned: dict[str, set[tuple[str, Deed]]] = defaultdict(set)
    words: dict[str, list[tuple[str, str]]] = defaultdict(list)
    states = {}
    for day, lives in enumerate(days, 1):
        for name, life in lives.items():
            states[name] = life.state
            for event in life.events:
                deed = event.what, building_of(event.place)
                if event.kind == "activity":
                    done[name].add(deed)
                elif event.kind == "plan":
                    planned[name].add((_weekday(date_of(atlas, day)), deed))
                elif event.kind == "say" and event.other == name:
                    words[name].append((event.actor, event.text))
    pasts = {}
    for name, me in states.items():
        opening = clock.recollection(
            cast, day, name, me, streams[name], 0
        ).mind.conversation.opening
        lived = frozenset(done[name]), frozenset(planned[name]), tuple(words[name])
        pasts[name] = Past(me, opening, streams[name], *lived)
    return Record(cast, atlas, day, pasts)


def _weekday(date: datetime.date) -> str:
    return WEEKDAYS[date.weekday()]
