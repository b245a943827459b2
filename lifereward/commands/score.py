"""`lifereward score`: the credit stage alone."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean
from typing import Any

from eval.wellbeing import measure
from lifereward.commands.options import (
    Elsewhere,
    Iteration,
    Json,
    Overrides,
    Run,
    Sections,
    unused_folder,
)
from lifereward.commands.process import command
from lifereward.commands.single_stage import latest_rollout, with_stage_settings
from lifereward.terminal.tables import show
from reward.candidates import Candidate
from runtime.errors import BadInput
from runtime.progress import say
from runtime.store.files import atomic
from runtime.store.folder import RunFolder
from sim.tree import is_complete, read_rollout
from training.run.identity import audit
from training.run.inputs import CREDIT_PLUGIN_KEYS, plugin_digests
from training.run.job import open_job
from training.run.manifest import Manifest
from training.run.plan import check_rule_fits
from training.run.recorded import RecordedRollout
from training.stages.credit import AssignedCredit, credit_stage


def score(
    run: Run,
    overrides: Overrides = None,
    config: Sections = None,
    iteration: Iteration = None,
    out: Elsewhere = None,
    as_json: Json = False,
) -> None:
    """Score recorded lives and accept samples, with no model. Takes reward.* and accept.*."""
    with command():
        summary = _score(RunFolder(run), config, overrides or [], iteration, out)
    show(summary, as_json)


def _score(
    folder: RunFolder,
    config: str | None,
    overrides: Sequence[str],
    iteration: int | None,
    out: Path | None,
) -> dict[str, Any]:
    """Writes the samples into the run if it can take them, or to `out`. Returns the summary."""
    stored = Manifest.read(folder)
    manifest = with_stage_settings(stored, folder, ("reward", "accept"), config, overrides)
    settings = manifest.settings
    digests = plugin_digests(settings, CREDIT_PLUGIN_KEYS)
    manifest = manifest.with_digests(CREDIT_PLUGIN_KEYS, digests)
    check_rule_fits(manifest, folder)
    stored.check_rules(folder)
    iteration = iteration or latest_rollout(folder)
    audit(stored, folder).refuse_beyond(iteration - 1)
    rollout = folder.rollout(iteration)
    folder.refuse_warm_start(iteration)
    if not is_complete(rollout):
        raise BadInput(
            f"{folder.root} has no finished rollout of iteration {iteration}. Repeat the command "
            "that started the run."
        )
    summary: dict[str, Any] = {
        "run": str(folder.root.resolve()),
        "iteration": iteration,
        **measure(read_rollout(rollout), settings.reward).means,
        "reward": settings.reward.name,
    }
    if manifest.kind == "simulation":
        summary |= _by_resident(RecordedRollout(rollout, manifest).groups)
        if settings.accept.rule != "advantage":
            say(
                "This rollout isn't for training, so nothing is accepted. For that, use "
                "`simulate --fork`, or accept.rule=advantage."
            )
            return summary

    run_can_take_it = iteration > folder.trained and not manifest.conflicts(
        stored, folder.trained > 0
    )
    if out is None and run_can_take_it:
        with open_job(manifest, folder) as job:
            return summary | credit_stage(job, iteration)
    assigned = AssignedCredit(RecordedRollout(rollout, manifest), settings, iteration)
    if out is None:
        say("The run has been trained on, so it is left as it is. --out DIR saves these samples.")
    else:
        with atomic(unused_folder(out)) as scratch:
            assigned.write(scratch)
    return summary | assigned.metrics()


def _by_resident(years: Sequence[Sequence[Candidate]]) -> dict[str, Any]:
    """Returns each resident's mean over the years, since a z-score's overall mean is zero."""
    scores = defaultdict(list)
    for year in years:
        for candidate in year:
            scores[candidate.resident].append(candidate.score)
    means = {name: fmean(values) for name, values in scores.items()}
    return {"score": fmean(means.values()), "scores": means}
