"""`lifereward train`: the train stage alone."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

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
from runtime.engines.checks import check_role
from runtime.errors import BadInput
from runtime.progress import say
from runtime.store.files import atomic
from runtime.store.folder import RunFolder
from training.run.identity import check_run
from training.run.inputs import plugin_digests
from training.run.job import Job, open_job
from training.run.manifest import Manifest
from training.run.plan import check_trainable
from training.stages.train import train_adapter, train_stage
from training.trainer.replay.prompts import SOURCE, replay_digests

_OBJECTIVE = "train.objective"


def train(
    run: Run,
    overrides: Overrides = None,
    config: Sections = None,
    iteration: Iteration = None,
    out: Elsewhere = None,
    as_json: Json = False,
) -> None:
    """Train a LoRA adapter on accepted samples. Takes train.*."""
    with command():
        summary = _train(RunFolder(run), config, overrides or [], iteration, out)
    show(summary, as_json)


def _train(
    folder: RunFolder,
    config: str | None,
    overrides: Sequence[str],
    iteration: int | None,
    out: Path | None,
) -> dict[str, Any]:
    """Trains an adapter into the run, or to `out`. Returns the summary."""
    manifest = with_stage_settings(Manifest.read(folder), folder, ("train",), config, overrides)
    settings = manifest.settings
    check_trainable(settings)
    digests = replay_digests(settings.train.replay) | plugin_digests(settings, [_OBJECTIVE])
    manifest = manifest.with_digests((SOURCE, _OBJECTIVE), digests)
    if manifest.kind == "simulation":
        raise BadInput(
            f"{folder.root} isn't for training: a plain simulation draws on held-out personas too. "
            "Use `simulate --fork`."
        )
    iteration = iteration or latest_rollout(folder)
    folder.refuse_warm_start(iteration)
    if not folder.samples(iteration).exists():
        raise BadInput(
            f"{folder.root} has no samples for iteration {iteration}. Run `lifereward score` on it."
        )
    check_run(folder)
    manifest.check_model(settings.policy, folder)
    adapter = unused_folder(out) if out else folder.adapter(iteration)
    summary = {"iteration": iteration, "adapter": str(adapter.resolve())}
    if out is None and adapter.exists():
        manifest.resuming(folder)  # refuses settings other than those it was trained with
        say(f"Iteration {iteration} is trained already. --out DIR trains another adapter.")
        return summary
    check_role(settings.policy.model_copy(update={"engine": "transformers"}), None)
    if out:
        with (
            Job(manifest, folder, read_only=True).on_all_ranks() as job,
            atomic(adapter) as scratch,
        ):
            return summary | train_adapter(job, iteration, scratch)
    with open_job(manifest, folder) as job:
        return summary | train_stage(job, iteration)
