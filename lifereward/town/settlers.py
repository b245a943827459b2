"""Moves the residents of a run on the weekly clock into a town."""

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

_DAYS_A_WEEK = len(WEEKDAYS)


@dataclass(frozen=True)
class Settlers:
    """The residents of a weekly run's first world, as one of its rollouts left them.

    Not every such run has stored its cast, so that is drawn again as the run drew it.
    """

    folder: RunFolder
    worlds: Worlds
    iteration: int
    settings: Settings  # of the town

    @classmethod
    def read(cls, run: Manifest, folder: RunFolder, iteration: int, settings: Settings) -> Self:
        """Loads the run's worlds. Refuses them if they have changed since the run."""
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
        """Returns the town on the morning after their last week."""
        pools = fit({"train": self.worlds.pools["train"]}, self.settings)
        cast = replace(self.worlds, pools=pools).for_iteration(self.iteration)[0].cast
        rollout = self.folder.rollout(self.iteration)
        nodes = nodes_of(read_forks(rollout))
        trunk = [node for node in nodes if node.on_trunk and node.world == cast.name]
        last_week = read_week(trunk[-1].path(rollout))
        residents = {name: _by_days(me) for name, me in last_week.residents.items()}
        first_day = _DAYS_A_WEEK * trunk[-1].week + 1
        return Town(clock, cast, first_day, residents, read_streams(rollout, cast.name))


def _by_days(me: Resident) -> Resident:
    """Returns the resident with all dates in days instead of weeks, and with no plans.

    In town the rules count days where they counted weeks, and nobody keeps appointments.
    """
    return replace(
        me,
        loans=tuple(replace(loan, due=_DAYS_A_WEEK * loan.due) for loan in me.loans),
        project=replace(me.project, due=_DAYS_A_WEEK * me.project.due) if me.project else None,
        news=tuple(replace(fact, week=_DAYS_A_WEEK * fact.week) for fact in me.news),
        plans=(),
    )
