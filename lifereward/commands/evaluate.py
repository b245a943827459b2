"""`lifereward eval`: benchmarks on any model, or on the checkpoints of a run."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import typer

from eval.benchmarks.catalogue import SHIPPED
from eval.benchmarks.results import short_digest
from eval.benchmarks.runner import EvaluationRun
from eval.benchmarks.settings import BenchSettings
from eval.benchmarks.table import Seat
from eval.comparison.pairing import Comparison, Side, compare
from lifereward.commands.options import Json
from lifereward.commands.process import command
from lifereward.commands.report import leave_report
from lifereward.terminal.tables import show_comparison
from runtime.config.settings import RoleSettings
from runtime.engines.checks import describe, identity
from runtime.errors import BadInput
from runtime.progress import say
from runtime.store.folder import RunFolder
from training.publishing import publish_benchmarks
from training.run.checkpoints import Checkpoint, checkpoint_adapter, checkpoint_of, checkpoints
from training.run.job import open_job
from training.run.manifest import Manifest, role_digests
from training.settings import BudgetSettings, Settings, load_settings, overridden, with_sections
from training.stages.evaluate import benchmark_stage

_FROM_A_CONFIG = ("bench", "opponent", "judge")
_ROOMY = {"policy": {"context": BenchSettings().context}}  # what policy.thinking is checked against


@dataclass(frozen=True)
class _Subject:
    manifest: Manifest  # as the folder holds it
    settings: Settings  # as this command has them
    folder: RunFolder
    checkpoints: Sequence[int]


def evaluate(
    overrides: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[KEY=VALUE]...", help="Settings, as in policy.model=NAME bench.seed=3."
        ),
    ] = None,
    bench: Annotated[
        str | None,
        typer.Option(
            metavar="NAME[,NAME]",
            help="negotiation, customer-service, coser, wellbeing, foresight, general, interview, "
            "or FILE.py:CLASS.",
        ),
    ] = None,
    checkpoint: Annotated[
        str | None,
        typer.Option(
            metavar="RUN[:N|base|best]",
            help="A run's checkpoints, or one of them, in place of policy.model.",
        ),
    ] = None,
    limit: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Only each one's first cases.")
    ] = None,
    data: Annotated[
        Path | None,
        typer.Option(metavar="PATH", help="coser's test_set.json, or a town's run for interview."),
    ] = None,
    config: Annotated[
        str | None, typer.Option(metavar="NAME_OR_FILE", help="Take settings from here.")
    ] = None,
    out: Annotated[
        Path | None,
        typer.Option(
            metavar="DIR", help="[default: the checkpoint's run, or runs/eval-MODEL-HASH]"
        ),
    ] = None,
    as_json: Json = False,
) -> None:
    """Run benchmarks on a model, an adapter or an endpoint. The same command resumes."""
    given = list(overrides or [])
    if bench:
        names = [name.strip() for name in bench.split(",") if name.strip()]
        given.append(f"bench.names={json.dumps(names, ensure_ascii=False)}")
    if limit:
        given.append(f"bench.limit={limit}")
    if data:
        given.append(f"bench.data={data.expanduser().absolute()}")
    with command():
        folder, comparison = _evaluate(checkpoint, config, given, out)
    show_comparison(comparison, "run", folder, as_json)
    leave_report(folder)


def _evaluate(
    named: str | None, config: str | None, overrides: Sequence[str], out: Path | None
) -> tuple[Path, Comparison]:
    """Returns the folder that holds the results, and them."""
    if _gives(overrides, "seed"):
        raise BadInput("command line: seed: is for training. Benchmarks take bench.seed.")
    subject = _subject(named, config, overrides, out)
    if not subject.settings.bench.names:
        raise BadInput(f"--bench: name one or more of: {', '.join(SHIPPED)}.")
    folder, suite = subject.folder, subject.settings.suite()
    waiting: set[Seat] = set()
    for number in subject.checkpoints:
        adapter = checkpoint_adapter(subject.settings, folder, number)
        waiting |= EvaluationRun(suite, folder.benchmarks(number), adapter).needs()
    suite.check(waiting)
    judge = suite.roles.get("judge")
    if judge and judge.engine != "random" and not subject.settings.judge.model:
        say(f"judge.model isn't set, so {judge.model} is its own judge.")
    with open_job(subject.manifest, folder, settings=subject.settings, suite=suite) as job:
        sides = [
            Side(Checkpoint(folder, number).name, [benchmark_stage(job, number)])
            for number in subject.checkpoints
        ]
        publish_benchmarks(job)
    return folder.root.resolve(), compare(sides)


def _subject(
    named: str | None, config: str | None, overrides: Sequence[str], out: Path | None
) -> _Subject:
    if named:
        chosen = checkpoints(named)
    else:
        settings = load_settings(config, overrides) if config else overridden(_ROOMY, "", overrides)
        adapter = settings.policy.adapter
        if not (checkpoint := adapter and checkpoint_of(adapter)):
            return _alone(_on_its_own_base(settings, config, overrides), out)
        chosen = [checkpoint]
        overrides = [given for given in overrides if not given.startswith("policy.adapter=")]
    folder, numbers = chosen[0].folder, [checkpoint.number for checkpoint in chosen]
    manifest = Manifest.read(folder)
    stored = manifest.settings
    if _gives(overrides, "bench.names"):  # the run's limit and data were for its own benchmarks
        bench = stored.bench.model_copy(update={"limit": None, "data": None})
        stored = stored.model_copy(update={"bench": bench})
    stored = stored.model_copy(update={"budget": BudgetSettings()})  # that was for the training
    settings = with_sections(stored, str(folder.manifest), _FROM_A_CONFIG, config, overrides)
    if out is None:
        _refuse_another_model(stored.policy, settings.policy, folder)
        return _Subject(manifest, settings, folder, numbers)
    if len(numbers) > 1:
        raise BadInput(f"--out: takes one checkpoint, as in {folder.root}:best.")
    adapter = checkpoint_adapter(settings, folder, numbers[0])
    return _alone(_with_policy(settings, adapter=adapter), out)


def _alone(settings: Settings, out: Path | None) -> _Subject:
    """A model that belongs to no run gets a run folder of its own, as its checkpoint 0."""
    policy = settings.policy
    model = identity(policy)
    digests = role_digests(policy) | {"the model's weights": model.get("weights", "")}
    manifest = Manifest("evaluation", settings, digests, describe(policy))
    name = re.sub(r"[^\w.-]+", "-", Path(policy.adapter or model["model"]).name)
    own = short_digest(manifest.fingerprint, policy.openai.url)
    folder = RunFolder(out.expanduser() if out else Path("runs", f"eval-{name}-{own}"))
    manifest = manifest.resuming(folder)
    was = Manifest.read(folder).settings.policy if folder.manifest.exists() else policy
    if was.openai.url != policy.openai.url:
        say(f"Warning: the cases in {folder.root} are from {was.openai.url}, and are kept.")
    return _Subject(manifest, settings, folder, [0])


def _on_its_own_base(settings: Settings, config: str | None, overrides: Sequence[str]) -> Settings:
    """An adapter names its base model, which counts unless the user names one."""
    adapter = settings.policy.adapter
    if not adapter or config or _gives(overrides, "policy.model"):
        return settings
    from runtime.models.loading import adapter_base

    return _with_policy(settings, model=adapter_base(adapter) or settings.policy.model)


def _gives(overrides: Sequence[str], key: str) -> bool:
    return any(given.startswith(f"{key}=") for given in overrides)


def _with_policy(settings: Settings, **changes: object) -> Settings:
    policy = RoleSettings.model_validate(settings.policy.model_dump() | changes)
    return settings.model_copy(update={"policy": policy})


def _refuse_another_model(stored: RoleSettings, now: RoleSettings, folder: RunFolder) -> None:
    keys = ["model", "adapter", "dtype", "chat_template", "template_args"]
    for key in keys + ["engine"] * (not stored.has_tokenizer or not now.has_tokenizer):
        if getattr(stored, key) != getattr(now, key):
            raise BadInput(
                f"policy.{key}: with another one, this is no checkpoint of {folder.root}. Leave "
                "it out, or name a new folder with --out."
            )
