"""The loop's stages, each run alone. They return what `--json` prints."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict, replace
from pathlib import Path
from statistics import fmean
from typing import Any

from eval.wellbeing import measure
from lifereward.town.runs import RecordedTown
from reward.candidates import Candidate
from runtime.engines.checks import check_role
from runtime.errors import BadInput
from runtime.progress import say
from runtime.store.files import atomic, write_json
from runtime.store.folder import RunFolder
from sim import record, tree
from training.run.job import open_job
from training.run.manifest import Manifest
from training.run.plan import Plan, check_rule_fits, check_trainable, reward_digests
from training.settings import with_sections
from training.stages.credit import Scored, accept_stage, score_rollout
from training.stages.rollout import Simulator
from training.stages.train import learn, train_stage
from training.trainer.replay.prompts import SOURCE, replay_digests


def simulate(plan: Plan) -> dict[str, Any]:
    with open_job(plan.manifest, plan.folder) as job, Simulator(plan, job) as simulator:
        lives = simulator.roll_out(1)
        outcome = {}
        if job.settings.world.clock == "town":
            outcome["outcome"] = RecordedTown.read(plan.folder.root).outcome()
            write_json(plan.folder.outcome(1), outcome["outcome"])
    return {
        "run": str(plan.folder.root.resolve()),
        "agents": job.settings.world.agents,
        "weeks": job.settings.world.weeks,
        **lives.means,
        "digest": record.digest(tree.read_rollout(plan.folder.rollout(1))),
        "tokens": asdict(lives.usage),
        "tokens_per_agent_week": lives.metrics["tokens_per_agent_week"],
        **outcome,
    }


def score(
    folder: RunFolder,
    config: str | None,
    overrides: Sequence[str],
    iteration: int | None,
    out: Path | None,
) -> dict[str, Any]:
    stored = Manifest.read(folder)
    manifest = _adjusted(stored, folder, ("reward", "accept"), config, overrides)
    settings = manifest.settings
    digests = {key: digest for key, digest in stored.digests.items() if key != "reward.name"}
    manifest = replace(manifest, digests=digests | reward_digests(settings))
    check_rule_fits(manifest, folder)
    iteration = iteration or _latest_rollout(folder)
    rollout = folder.rollout(iteration)
    if not tree.is_complete(rollout):
        raise BadInput(
            f"{folder.root} has no finished rollout of iteration {iteration}. Repeat the command "
            "that started the run."
        )
    lives = measure(tree.read_rollout(rollout), settings.reward)
    report: dict[str, Any] = {"run": str(folder.root.resolve()), "iteration": iteration}
    report |= lives.means | {"reward": settings.reward.name}
    if manifest.kind == "simulation":
        report |= _by_resident(score_rollout(rollout, settings))
        if settings.accept.forks:
            say(
                "This rollout has no forks, so nothing is accepted. For that, use "
                "`simulate --fork`, or accept.rule=advantage."
            )
            return report
    if (
        out is None
        and iteration > folder.trained
        and not manifest.conflicts(stored, folder.trained > 0)
    ):
        with open_job(manifest, folder) as job:
            return report | accept_stage(job, iteration)
    scored = Scored(rollout, settings, iteration)
    if out is None:
        say("The run has been trained on, so it is left as it is. --out DIR saves these samples.")
    else:
        with atomic(unused(out)) as scratch:
            scored.write(scratch)
    return report | scored.metrics


def train(
    folder: RunFolder,
    config: str | None,
    overrides: Sequence[str],
    iteration: int | None,
    out: Path | None,
) -> dict[str, Any]:
    manifest = _adjusted(Manifest.read(folder), folder, ("train",), config, overrides)
    settings = manifest.settings
    check_trainable(settings)
    digests = {key: digest for key, digest in manifest.digests.items() if key != SOURCE}
    manifest = replace(manifest, digests=digests | replay_digests(settings.train.replay))
    if manifest.kind == "simulation":
        raise BadInput(
            f"{folder.root} isn't for training: a plain simulation draws on held-out personas too. "
            "Use `simulate --fork`."
        )
    iteration = iteration or _latest_rollout(folder)
    if not folder.samples(iteration).exists():
        raise BadInput(
            f"{folder.root} has no samples for iteration {iteration}. Run `lifereward score` on it."
        )
    adapter = unused(out) if out else folder.adapter(iteration)
    report = {"iteration": iteration, "adapter": str(adapter.resolve())}
    if out is None and adapter.exists():
        manifest.resuming(folder)
        say(f"Iteration {iteration} is trained already. --out DIR trains another adapter.")
        return report
    check_role(settings.policy.model_copy(update={"engine": "transformers"}), None)
    if out:
        with atomic(adapter) as scratch:
            return report | learn(settings, folder, iteration, scratch)
    with open_job(manifest, folder) as job:
        return report | train_stage(job, iteration)


def _by_resident(years: Sequence[Sequence[Candidate]]) -> dict[str, Any]:
    """Means over the years. A z-score says something only resident by resident."""
    scores = defaultdict(list)
    for candidate in (candidate for year in years for candidate in year):
        scores[candidate.resident].append(candidate.score)
    means = {name: fmean(values) for name, values in scores.items()}
    return {"score": fmean(means.values()), "scores": means}


def _latest_rollout(folder: RunFolder) -> int:
    trained = folder.trained
    return trained if trained and not tree.is_complete(folder.rollout(trained + 1)) else trained + 1


def unused(out: Path) -> Path:
    out = out.expanduser().resolve()
    if out.is_file() or (out.exists() and any(out.iterdir())):
        raise BadInput(f"--out: {out} exists and isn't an empty folder. Name a new one.")
    return out


def _adjusted(
    stored: Manifest,
    folder: RunFolder,
    sections: tuple[str, ...],
    config: str | None,
    overrides: Sequence[str],
) -> Manifest:
    settings = with_sections(stored.settings, str(folder.manifest), sections, config, overrides)
    for key in (argument.partition("=")[0] for argument in overrides):
        if key.split(".")[0] not in (*sections, "wandb"):
            keys = " and ".join(f"{section}.*" for section in sections)
            raise BadInput(f"command line: {key}: is fixed by the run. This command takes {keys}.")
    return replace(stored, settings=settings)
