"""Towns for a page or an interview: new ones, and those of a finished run."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from eval.outcome import outcome
from runtime.errors import BadInput
from runtime.llm.roles import Role
from runtime.store.folder import RunFolder
from sim.environment import Environment
from sim.record import Node, Week, read_week, read_weeks
from sim.rollout import read_streams
from sim.town.atlas import Atlas
from sim.town.clock import TownClock
from sim.town.frames import Frame, replay
from sim.town.live import Town
from sim.tree import is_complete, nodes_of, read_forks
from sim.worlds.cast_file import read_cast
from sim.worlds.casts import Cast
from training.run.manifest import Manifest
from training.run.worlds import Worlds
from training.settings import Settings


def town_clock(settings: Settings, policy: Role, referee: Role | None = None) -> TownClock:
    """Returns a town clock with these models, which are from `runtime.engines.pool.running`."""
    return Environment.of(settings.environment).with_models(policy, referee).town


def new_town(settings: Settings, policy: Role, referee: Role | None = None) -> Town:
    """Returns a new town, with the cast and the luck that `simulate` has with these settings."""
    (tree,) = Worlds.load(settings, "simulation").fitted().for_iteration(1)
    return Town(town_clock(settings, policy, referee), tree.cast)


@dataclass(frozen=True)
class RecordedTown:
    """One world of a finished rollout on the town clock. Nothing here writes to the run."""

    settings: Settings  # the run's
    rollout: Path
    cast: Cast
    trunk: tuple[Node, ...]

    @classmethod
    def read(cls, run: Path, iteration: int = 1, world: str = "world-1") -> "RecordedTown":
        folder = RunFolder(run)
        settings, rollout = Manifest.read(folder).settings, folder.rollout(iteration)
        if settings.world.clock != "town":
            raise BadInput(f"{run} was lived week by week. A town needs world.clock=town.")
        if not is_complete(rollout):
            raise BadInput(
                f"{run} has no finished rollout of iteration {iteration}. Repeat the command that "
                "started the run."
            )
        nodes = [node for node in nodes_of(read_forks(rollout)) if node.on_trunk]
        worlds = dict.fromkeys(node.world for node in nodes)
        if world not in worlds:
            raise BadInput(f"{rollout} has no world '{world}'. It has: {', '.join(worlds)}.")
        trunk = tuple(node for node in nodes if node.world == world)
        return cls(settings, rollout, read_cast(rollout, world), trunk)

    @cached_property
    def atlas(self) -> Atlas:
        return Atlas(self.cast)

    def days(self) -> Iterator[Week]:
        """Yields each day's record. On the town clock, a `Week` holds one day."""
        return read_weeks(self.rollout, self.trunk)

    def frames(self) -> Iterator[Frame]:
        return replay(self.atlas, self.days(), self.settings.town.step)

    def outcome(self) -> dict[str, Any]:
        return outcome(self.cast, self.days(), self.settings.town.step)

    def open(self, clock: TownClock, after: int | None = None) -> Town:
        """Returns the town at the dawn after the day `after`, or after the last day.

        The clock may have any model.
        """
        after = len(self.trunk) if after is None else after
        if not 1 <= after <= len(self.trunk):
            raise BadInput(f"{self.rollout} has the days 1 to {len(self.trunk)}, and not {after}.")
        residents = read_week(self.trunk[after - 1].path(self.rollout)).residents
        streams = read_streams(self.rollout, self.cast.name, after)
        return Town(clock, self.cast, after + 1, residents, streams)
