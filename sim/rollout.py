"""Living weeks, or days, into a rollout folder, skipping those that are already there."""

import asyncio
import itertools
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple, Protocol

from runtime.distributed.process_group import ProcessGroup, until
from runtime.errors import BadInput
from runtime.store.budget import Budget
from runtime.store.files import visible
from runtime.tasks import together
from sim.memory.stream import Stream
from sim.record import Node, Trajectory, Week, read_week, read_weeks, write_week
from sim.state.resident import Resident
from sim.state.rules import settle_in
from sim.tree import Tree, mark_complete, nodes_of, read_forks
from sim.worlds.casts import Cast


class Clock(Protocol):
    """A way for time to pass. The record calls its step a week, however long it is."""

    def admission(self) -> asyncio.Semaphore:
        """Lets in as many steps at once as the engine has room for."""

    async def live(
        self,
        cast: Cast,
        step: int,
        residents: Mapping[str, Resident],
        streams: Mapping[str, Stream],
        seeds: Mapping[str, int],
        on_progress: Callable[[float], None],
    ) -> dict[str, Trajectory]:
        """Steps count from 1. `streams` are new forks, to be changed in place, and each life's
        `memory` is its stream's `growth`. `on_progress` gets shares of one resident's step."""


class _Moment(NamedTuple):
    """All that one step leaves to the next."""

    residents: Mapping[str, Resident]
    streams: Mapping[str, Stream]


class Rollout:
    def __init__(
        self,
        clock: Clock,
        folder: Path,
        on_progress: Callable[[float], None] = lambda agent_weeks: None,
        on_week: Callable[[Week], None] = lambda week: None,
        group: ProcessGroup | None = None,
        budget: Budget | None = None,
    ) -> None:
        self._clock = clock
        self._folder = folder
        self._on_progress = on_progress
        self._on_week = on_week
        self._group = group or ProcessGroup()
        self._budget = budget or Budget()
        self._room = clock.admission()

    async def grow(self, trees: Sequence[Tree]) -> None:
        """Lives this rank's branches, as far as the budget goes."""
        if self._group.is_leader:
            # A week lived again turns out otherwise, so what followed from it no longer does.
            for node in [node for tree in trees for node in tree.unlived(self._folder)]:
                node.path(self._folder).unlink(missing_ok=True)
        await self._group.meet()
        pieces = itertools.count()
        shares = [[self._group.owns(next(pieces)) for _ in tree.forks[0]] for tree in trees]
        await together(self._tree(*both) for both in zip(trees, shares, strict=True))
        await self._group.meet(self._keep_up)
        if self._group.is_leader:
            for node in nodes_of(fork for tree in trees for fork in tree.forks):
                if not await self._arrives(node.path(self._folder)):
                    return
            mark_complete(self._folder, trees)

    def _keep_up(self) -> None:
        """With what the other ranks live while this one waits."""
        self._budget.spend()
        self._on_progress(0)

    async def _tree(self, tree: Tree, own: list[bool]) -> None:
        """`own` says, by branch, whether this rank lives it. Another's trunk is only read."""
        if not any(own):
            return
        moment = _Moment(settle_in(tree.cast), {name: Stream() for name in tree.cast.names})
        for fork in tree.forks:
            branches = [(nodes, True) for nodes, mine in zip(fork, own, strict=True) if mine]
            if not own[0] and fork is not tree.forks[-1]:
                branches.insert(0, ([node for node in fork[0] if node.on_trunk], False))
            ends = await together(self._branch(tree.cast, *branch, moment) for branch in branches)
            if ends[0] is None:
                return
            # Branches differ only by chance, so to take the first is to choose blindly.
            moment = ends[0]

    async def _branch(
        self, cast: Cast, nodes: Iterable[Node], own: bool, moment: _Moment
    ) -> _Moment | None:
        """Lives one step after another from `moment`. Returns the last before look-ahead, or
        None if the budget ran out."""
        end = moment
        for node in nodes:
            if not own and not await self._arrives(node.path(self._folder)):
                return None
            if not (after := await self._step(cast, node, moment)):
                return None
            moment = after
            if not node.lookahead:
                end = moment
        return end

    async def _arrives(self, path: Path) -> bool:
        await until(lambda: visible(path) or self._budget.is_spent())
        return path.exists()

    async def _step(self, cast: Cast, node: Node, before: _Moment) -> _Moment | None:
        streams = {name: stream.fork() for name, stream in before.streams.items()}
        if (path := node.path(self._folder)).exists():
            week = read_week(path)
            _replay(self._folder, week, streams)
        else:
            async with self._room:
                if self._budget.is_spent():
                    return None
                lives = await self._clock.live(
                    cast, node.week, before.residents, streams, node.seeds(cast), self._on_progress
                )
            week = Week(node, lives)
            write_week(self._folder, week)
            self._budget.spend(sum(life.usage.computed for life in lives.values()))
            self._on_week(week)
        return _Moment(week.residents, streams)


def read_streams(rollout: Path, world: str, until: int | None = None) -> dict[str, Stream]:
    """Each resident's stream along the trunk of a complete rollout: at its end, or after the
    week `until`."""
    trunks = [node for node in nodes_of(read_forks(rollout)) if node.on_trunk]
    if world not in (worlds := dict.fromkeys(node.world for node in trunks)):
        raise BadInput(f"{rollout} has no world '{world}'. Its worlds are: {', '.join(worlds)}.")
    streams: dict[str, Stream] = defaultdict(Stream)
    nodes = (n for n in trunks if n.world == world and (until is None or n.week <= until))
    for week in read_weeks(rollout, nodes):
        _replay(rollout, week, streams)
    return dict(streams)


def _replay(rollout: Path, week: Week, streams: Mapping[str, Stream]) -> None:
    for name, life in week.lives.items():
        try:
            streams[name].replay(life.memory)
        except (KeyError, ValueError) as error:
            raise BadInput(
                f"{week.node.path(rollout)}: {name}'s memories don't follow from the weeks before "
                f"({error}). Restore or delete the file."
            ) from error
