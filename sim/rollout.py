"""Living weeks into a rollout folder, skipping those that are already there."""

from collections.abc import Callable, Iterable, Mapping
from pathlib import Path

from runtime.errors import BadInput
from runtime.seeds import derive
from runtime.tasks import together
from sim.casts import Cast
from sim.record import Life, Node, Week, read_week, write_week
from sim.rules import settle_in
from sim.state import Resident
from sim.tree import Tree
from sim.week import Society


class Rollout:
    def __init__(self, society: Society, folder: Path, on_life: Callable[[Life], None]) -> None:
        self._society = society
        self._folder = folder
        self._on_life = on_life
        self._room = society.policy.admission(threads=society.settings.agents)

    async def grow(self, tree: Tree) -> None:
        residents: Mapping[str, Resident] = settle_in(tree.cast)
        for fork in tree.forks:
            ends = await together(self._branch(tree.cast, nodes, residents) for nodes in fork)
            # Branches differ only by chance, so to take the first is to choose blindly.
            residents = ends[0]

    async def _branch(
        self, cast: Cast, nodes: Iterable[Node], residents: Mapping[str, Resident]
    ) -> Mapping[str, Resident]:
        """Lives one week after another from `residents`. Returns the state before look-ahead."""
        end = residents
        for node in nodes:
            path = node.path(self._folder)
            if path.exists():
                week = read_week(path)
                if week.lives.keys() != residents.keys():
                    raise BadInput(f"{path}: residents are missing. Restore or delete the file.")
            else:
                # The world's seed already tells the run, the iteration and the split apart.
                seeds = {
                    name: derive(
                        cast.seed,
                        node.week,
                        node.fork,
                        name,
                        node.branch if name in node.focal else 0,
                    )
                    for name in cast.names
                }
                async with self._room:
                    lives = await self._society.live_week(
                        cast, node.week, residents, seeds, self._on_life
                    )
                week = Week(node, lives)
                write_week(self._folder, week)
            residents = week.residents
            if not node.lookahead:
                end = residents
        return end
