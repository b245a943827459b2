"""The end of a rollout with scenes or judged words: the models sample each week's siblings."""

import itertools
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from reward.variations import sibling_changes
from runtime.distributed import process_group
from runtime.engines.admission import Admission
from runtime.llm.conversation import Usage
from runtime.progress import progress
from runtime.tasks import together
from sim.environment import Environment, WorldState
from sim.record import Week
from sim.rollout import weeks_with_starts
from sim.siblings import Change, Sibling, read_siblings, write_siblings
from sim.tree import nodes_of, read_forks, read_rollout
from sim.worlds.casts import Cast
from training.run.job import Job, on_every_rank

_AT_ONCE = 8  # weeks, each with all of its siblings


def sample_siblings(job: Job, iteration: int) -> Usage:
    """Samples the siblings that the iteration's rollout lacks. Returns what all of them took."""
    folder, budget = job.folder.rollout(iteration), job.budget
    drawn_by = job.settings.accept.sibling_budget

    def stored() -> list[Sequence[Sibling] | None]:
        return [read_siblings(folder, week, drawn_by) for week in read_rollout(folder)]

    if None in stored() and not budget.is_spent():
        _sample_share(job, iteration)
        budget.spend()
    by_week = stored()
    if None in by_week:
        raise budget.stop()
    return sum((_usage(siblings or ()) for siblings in by_week), Usage())


@on_every_rank
def _sample_share(job: Job, iteration: int) -> None:
    folder, group = job.folder.rollout(iteration), process_group.current()
    environment = job.engines.run(job.environment(iteration - 1))
    weeks = sum(group.owns(number) for number, _ in enumerate(nodes_of(read_forks(folder))))
    own = (week for number, week in enumerate(_weeks(folder)) if group.owns(number))
    with progress(f"Siblings {iteration}", weeks) as advance:
        job.engines.run(_sample(job, environment, folder, own, advance))


def _weeks(folder: Path) -> Iterator[tuple[Cast, WorldState, Week]]:
    for cast, weeks in weeks_with_starts(folder):
        for before, week in weeks:
            yield cast, before, week


async def _sample(
    job: Job,
    environment: Environment,
    folder: Path,
    weeks: Iterator[tuple[Cast, WorldState, Week]],
    advance: Callable[[float], None],
) -> None:
    admission, accept = Admission(), job.settings.accept
    # A sibling has only a scene or so with the models, where a week has every resident.
    share = min(1, 2 / job.settings.world.agents) * environment.engine_share

    async def one(cast: Cast, before: WorldState, week: Week, change: Change) -> Sibling:
        async with admission.admit(share):
            return await environment.sibling(cast, week, before, change)

    async def of_week(cast: Cast, before: WorldState, week: Week) -> None:
        if read_siblings(folder, week, accept.sibling_budget) is None:
            changes = sibling_changes(week, accept, cast.seed, not environment.judges_words)
            siblings = await together(one(cast, before, week, change) for change in changes)
            write_siblings(folder, week, accept.sibling_budget, siblings)
            job.budget.spend(_usage(siblings).computed)
        advance(1)

    while not job.budget.is_spent() and (some := list(itertools.islice(weeks, _AT_ONCE))):
        await together(of_week(*each) for each in some)


def _usage(siblings: Sequence[Sibling]) -> Usage:
    return sum((turn.usage for sibling in siblings for turn in sibling.new_turns), Usage())
