"""Living weeks into a rollout folder, skipping those that are already there."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path

from runtime.tasks import together
from sim.casts import Cast
from sim.record import Node, Week, read_week, write_week
from sim.rules import settle_in
from sim.state import Resident
from sim.tree import Tree, mark_complete
from sim.week import Society

Residents = Mapping[str, Resident]


class Rollout:
    def __init__(
        self,
        society: Society,
        folder: Path,
        on_progress: Callable[[float], None] = lambda agent_weeks: None,
        on_week: Callable[[Week], None] = lambda week: None,
    ) -> None:
        self._society = society
        self._folder = folder
        self._on_progress = on_progress
        self._on_week = on_week
        self._room = society.policy.admission(threads=society.settings.agents)

    async def grow(self, trees: Sequence[Tree]) -> None:
        # A week lived again turns out otherwise, so what followed from it no longer does.
        for node in [node for tree in trees for node in tree.unlived(self._folder)]:
            node.path(self._folder).unlink(missing_ok=True)
        await together(map(self._tree, trees))
        mark_complete(self._folder, trees)

    async def _tree(self, tree: Tree) -> None:
        residents: Residents = settle_in(tree.cast)
        for fork in tree.forks:
            ends = await together(self._branch(tree.cast, nodes, residents) for nodes in fork)
            # Branches differ only by chance, so to take the first is to choose blindly.
            residents = ends[0]

    async def _branch(self, cast: Cast, nodes: Iterable[Node], residents: Residents) -> Residents:
        """Lives one week after another from `residents`. Returns the state before look-ahead."""
        end = residents
        for node in nodes:
            residents = (await self._week(cast, node, residents)).residents
            if not node.lookahead:
                end = residents
        return end

    async def _week(self, cast: Cast, node: Node, residents: Residents) -> Week:
        path = node.path(self._folder)
        if path.exists():
            return read_week(path)
        async with self._room:
            lives = await self._society.live_week(
                cast, node.week, residents, node.seeds(cast), self._on_progress
            )
        week = Week(node, lives)
        write_week(self._folder, week)
        self._on_week(week)
        return week
