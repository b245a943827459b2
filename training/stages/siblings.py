"""The end of a rollout with scenes or judged words: the models sample each week's siblings."""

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

_AT_ONCE = 16  # weeks that are held in memory; admission decides how many siblings are sampled


def has_siblings(job: Job) -> bool:
    is_counterfactual = job.settings.accept.method == "counterfactual"
    is_for_training = job.manifest.kind == "training"
    return is_for_training and is_counterfactual and job.plan.environment.needs_siblings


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
    environment = job.engines.run(job.environment(job.settings.sampler_of(iteration)))
    weeks = sum(group.owns(number) for number, _ in enumerate(nodes_of(read_forks(folder))))
    with progress(f"Siblings {iteration}", weeks) as advance:
        job.engines.run(sample_own_siblings(job, environment, folder, advance))


def _weeks(folder: Path) -> Iterator[tuple[Cast, WorldState, Week]]:
    for cast, weeks in weeks_with_starts(folder):
        for before, week in weeks:
            yield cast, before, week


async def sample_own_siblings(
    job: Job,
    environment: Environment,
    folder: Path,
    advance: Callable[[float], None] = lambda weeks: None,
) -> None:
    """Samples the siblings that this rank's weeks of a complete rollout lack."""
    admission, accept, group = Admission(), job.settings.accept, process_group.current()
    weeks = (week for number, week in enumerate(_weeks(folder)) if group.owns(number))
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

    async def week_after_week() -> None:
        while not job.budget.is_spent() and (following := next(weeks, None)):
            await of_week(*following)

    await together(week_after_week() for _ in range(_AT_ONCE))


def _usage(siblings: Sequence[Sibling]) -> Usage:
    return sum((turn.usage for sibling in siblings for turn in sibling.new_turns), Usage())
