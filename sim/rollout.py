"""Rolling out trees of weeks into a folder, and skipping the weeks that are already there."""

import itertools
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path

from runtime.distributed.process_group import ProcessGroup, until
from runtime.engines.admission import Admission
from runtime.errors import BadInput, Stop
from runtime.store.budget import Budget
from runtime.store.files import visible
from runtime.tasks import together
from sim.environment import Environment, WorldState
from sim.fallbacks import why_unsound
from sim.memory.stream import Stream
from sim.record import Node, Week, read_week, read_weeks, write_week
from sim.settings import EnvironmentSettings
from sim.tree import Tree, history_of, mark_complete, nodes_of, read_forks
from sim.worlds.cast_file import read_cast
from sim.worlds.casts import Cast


class Rollout:
    """One rank's part in filling a rollout folder. Branches are dealt out to the ranks."""

    def __init__(
        self,
        environment: Environment,
        folder: Path,
        on_progress: Callable[[float], None] = lambda agent_weeks: None,
        on_week: Callable[[Week], None] = lambda week: None,
        group: ProcessGroup | None = None,
        budget: Budget | None = None,
    ) -> None:
        self._environment = environment
        self._folder = folder
        self._on_progress = on_progress
        self._on_week = on_week
        self._group = group or ProcessGroup()
        self._budget = budget or Budget()
        self._admission = Admission()

    async def run(self, trees: Sequence[Tree]) -> None:
        """Rolls out this rank's branches, as far as the budget goes."""
        if self._group.is_leader:
            delete_unsound_weeks(self._folder, trees, self._environment.settings)
            self._delete_what_follows_a_gap(trees)
        await self._group.barrier()
        pieces = itertools.count()
        owned = [[self._group.owns(next(pieces)) for _ in tree.forks[0]] for tree in trees]
        await together(self._tree(tree, own) for tree, own in zip(trees, owned, strict=True))
        await self._group.barrier(self._follow_other_ranks)
        if self._group.is_leader and await self._all_arrive(trees):
            mark_complete(self._folder, trees)

    def _delete_what_follows_a_gap(self, trees: Sequence[Tree]) -> None:
        """A week that is rolled out again turns out otherwise, so its successors are stale."""
        for tree in trees:
            for node in list(tree.missing(self._folder)):
                node.path(self._folder).unlink(missing_ok=True)

    def _follow_other_ranks(self) -> None:
        """Keeps the token ledger and the progress bar current while this rank waits."""
        self._budget.spend()
        self._on_progress(0)

    async def _tree(self, tree: Tree, own: list[bool]) -> None:
        """`own` says, for each branch, whether this rank rolls it out."""
        if not any(own):
            return
        state = WorldState.start(tree.cast)
        for fork in tree.forks:
            branches = []
            if not own[0] and fork is not tree.forks[-1]:  # the next fork starts from the trunk
                trunk = [node for node in fork[0] if node.on_trunk]
                branches.append(self._branch(tree.cast, trunk, state, own=False))
            for nodes in itertools.compress(fork, own):
                branches.append(self._branch(tree.cast, nodes, state, own=True))
            # Branches differ only by chance, so to go on from the first is to choose blindly.
            trunk_end, *_ = await together(branches)
            if trunk_end is None:
                return
            state = trunk_end

    async def _branch(
        self, cast: Cast, nodes: Iterable[Node], start: WorldState, own: bool
    ) -> WorldState | None:
        """Returns the state before the branch's look-ahead, or None if the budget ran out.

        Another rank's branch is only read, as its weeks arrive.
        """
        state = end = start
        for node in nodes:
            if not own and not await self._arrives(node):
                return None
            after = await self._step(cast, node, state)
            if after is None:
                return None
            state = after
            if not node.lookahead:
                end = state
        return end

    async def _step(self, cast: Cast, node: Node, before: WorldState) -> WorldState | None:
        if node.path(self._folder).exists():
            return _state_after(self._folder, [node], before)
        async with self._admission.admit(self._environment.engine_share):
            if self._budget.is_spent():
                return None
            week, after = await self._environment.step(cast, node, before, self._on_progress)
        computed = sum(life.usage.computed for life in week.lives.values())
        if fault := why_unsound(week, self._environment.settings):
            self._budget.spend(computed)
            raise Stop(
                f"Week {node.week} of {node.world} isn't kept: {fault}. Check that model and its "
                "server, and repeat the command. A higher budget keeps such weeks."
            )
        write_week(self._folder, week)
        self._budget.spend(computed)
        self._on_week(week)
        return after

    async def _all_arrive(self, trees: Sequence[Tree]) -> bool:
        for tree in trees:
            for node in nodes_of(tree.forks):
                if not await self._arrives(node):
                    return False
        return True

    async def _arrives(self, node: Node) -> bool:
        """Waits for a week's file. Returns False if the budget ran out first."""
        path = node.path(self._folder)
        await until(lambda: visible(path) or self._budget.is_spent())
        return path.exists()


def delete_unsound_weeks(
    folder: Path, trees: Sequence[Tree], settings: EnvironmentSettings
) -> None:
    """Deletes weeks of fallbacks, which a higher budget or the first release may have left."""
    for tree in trees:
        for node in nodes_of(tree.forks):
            path = node.path(folder)
            if path.exists() and why_unsound(read_week(path), settings):
                path.unlink()


def state_before(rollout: Path, cast: Cast, node: Node) -> WorldState:
    """Returns the state in which a week of a complete rollout began."""
    return _state_after(rollout, history_of(node, read_forks(rollout)), WorldState.start(cast))


def weeks_with_starts(rollout: Path) -> Iterator[tuple[Cast, Iterator[tuple[WorldState, Week]]]]:
    """Yields each world of an unforked rollout, with each week and the state that it began in."""

    def in_turn(state: WorldState, nodes: Iterable[Node]) -> Iterator[tuple[WorldState, Week]]:
        for week in read_weeks(rollout, nodes):
            yield state, week
            state = _following(rollout, state, week)

    for (nodes,) in read_forks(rollout):
        cast = read_cast(rollout, nodes[0].world)
        yield cast, in_turn(WorldState.start(cast), nodes)


def read_streams(rollout: Path, world: str, until: int | None = None) -> dict[str, Stream]:
    """Returns each resident's memory stream at the end of the trunk, or after the week `until`."""
    trunks = [node for node in nodes_of(read_forks(rollout)) if node.on_trunk]
    worlds = dict.fromkeys(node.world for node in trunks)
    if world not in worlds:
        raise BadInput(f"{rollout} has no world '{world}'. Its worlds are: {', '.join(worlds)}.")
    trunk = [node for node in trunks if node.world == world]
    names = read_week(trunk[0].path(rollout)).lives
    start = WorldState({}, {name: Stream() for name in names})
    return dict(_state_after(rollout, trunk[:until], start).streams)


def _state_after(rollout: Path, nodes: Iterable[Node], state: WorldState) -> WorldState:
    for week in read_weeks(rollout, nodes):
        state = _following(rollout, state, week)
    return state


def _following(rollout: Path, state: WorldState, week: Week) -> WorldState:
    try:
        return state.after(week)
    except (KeyError, ValueError) as error:
        raise BadInput(
            f"{week.node.path(rollout)}: its memories don't follow from the weeks before "
            f"({error}). Restore or delete the file."
        ) from error
