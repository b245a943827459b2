"""The residents of a run that was lived week by week, moved into a town."""

from dataclasses import dataclass, replace
from typing import Self

from runtime.errors import BadInput
from runtime.store.folder import RunFolder
from sim.record import read_week
from sim.rollout import read_streams
from sim.state.resident import WEEKDAYS, Resident
from sim.town.clock import TownClock
from sim.town.live import Town
from sim.tree import nodes_of, read_forks
from sim.worlds.casts import Cast
from training.run.manifest import Manifest
from training.run.personas import fit
from training.run.worlds import Worlds
from training.settings import Settings

_WEEK = len(WEEKDAYS)


@dataclass(frozen=True)
class Settlers:
    """Not every such run has stored its cast, so that is drawn again as the run drew it."""

    folder: RunFolder
    worlds: Worlds
    iteration: int
    settings: Settings  # of the town

    @classmethod
    def read(cls, run: Manifest, folder: RunFolder, iteration: int, settings: Settings) -> Self:
        worlds = Worlds.load(run.settings, run.kind)
        if worlds.digest != run.digests.get("the worlds"):
            raise BadInput(
                f"{folder.manifest}: world.name: the world has changed since this run was lived. "
                "Restore its file."
            )
        return cls(folder, worlds, iteration, settings)

    @property
    def cast(self) -> Cast:
        return self.worlds.for_iteration(self.iteration)[0].cast

    def open(self, clock: TownClock) -> Town:
        """On the morning after their last week."""
        pools = fit({"train": self.worlds.pools["train"]}, self.settings)
        cast = replace(self.worlds, pools=pools).for_iteration(self.iteration)[0].cast
        rollout = self.folder.rollout(self.iteration)
        *_, last = (n for n in nodes_of(read_forks(rollout)) if n.on_trunk and n.world == cast.name)
        residents = {n: _by_days(me) for n, me in read_week(last.path(rollout)).residents.items()}
        return Town(clock, cast, _WEEK * last.week + 1, residents, read_streams(rollout, cast.name))


def _by_days(me: Resident) -> Resident:
    """In town the rules count days where they counted weeks, and nobody keeps appointments."""
    return replace(
        me,
        loans=tuple(replace(loan, due=_WEEK * loan.due) for loan in me.loans),
        project=me.project and replace(me.project, due=_WEEK * me.project.due),
        news=tuple(replace(fact, week=_WEEK * fact.week) for fact in me.news),
        plans=(),
    )
