"""The command line. Stages are imported inside the commands, so that `--help` is quick."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from lifereward.commands import report as report_cli
from lifereward.commands import world as world_cli
from lifereward.commands.options import Json
from lifereward.commands.process import command
from lifereward.commands.study import command as study_cli
from runtime.store.folder import RunFolder
from training.run.manifest import Kind
from training.settings import load_settings

if TYPE_CHECKING:
    from eval.comparison.pairing import Comparison

app = typer.Typer(
    help="Train a language model on the best stretches of its simulated lives.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
app.add_typer(world_cli.app, name="world")

Overrides = Annotated[
    list[str] | None,
    typer.Argument(metavar="[KEY=VALUE]...", help="Settings, as in policy.model=NAME seed=3."),
]
_CONFIG = typer.Option(
    metavar="NAME_OR_FILE", help="quickstart, cpu-study, gpu, decade, paper, party, or a file."
)
Config = Annotated[str, _CONFIG]
Sections = Annotated[
    str | None,
    typer.Option("--config", metavar="NAME_OR_FILE", help="Take this stage's settings from here."),
]
Out = Annotated[
    Path | None,
    typer.Option(metavar="DIR", help="The run folder. [default: runs/CONFIG-HASH_OF_SETTINGS]"),
]
Elsewhere = Annotated[
    Path | None, typer.Option("--out", metavar="DIR", help="Write here, and leave RUN as it is.")
]
Run = Annotated[Path, typer.Argument(metavar="RUN", help="A run folder.")]
Iteration = Annotated[
    int | None, typer.Option(min=1, metavar="N", help="[default: the latest with a rollout]")
]
DryRun = Annotated[
    bool, typer.Option("--dry-run", help="Print the settings and what they will cost, and stop.")
]


@app.command()
def iterate(
    overrides: Overrides = None,
    config: Annotated[str | None, _CONFIG] = None,
    out: Out = None,
    start_from: Annotated[
        str | None,
        typer.Option(
            "--from",
            metavar="RUN:ITERATION",
            help="Begin with that run's settings and rollouts. Takes reward.*, accept.*, train.*.",
        ),
    ] = None,
    as_json: Json = False,
    check: Annotated[
        bool, typer.Option("--check", help="Check the settings, worlds and model, and stop.")
    ] = False,
    dry_run: DryRun = False,
) -> None:
    """Simulate, score, train and evaluate, again and again. The same command resumes."""
    if dry_run:
        if start_from:
            raise typer.BadParameter(
                "it estimates whole runs only.", param_hint="--from with --dry-run"
            )
        _estimate(config or "quickstart", overrides, "training", True, as_json)
        return
    with command():
        origin = None
        if start_from:
            from training.run.origin import Origin

            origin = Origin.find(start_from)
            settings = origin.settings(config, overrides or [])
        else:
            settings = load_settings(config or "quickstart", overrides or [])
        from lifereward.terminal.tables import print_result
        from training import loop
        from training.run.plan import make_plan

        name = config or (origin.folder.root.resolve().name if origin else "quickstart")
        plan = make_plan(settings, "training", out, name, trains=True, origin=origin)
        result = None if check else loop.iterate(plan)
    if result is None:
        _print({"run": str(plan.folder.root.resolve())}, as_json)
    elif as_json:
        _print(result.to_json(), as_json)
    else:
        print_result(result)
    if result:
        report_cli.leave_report(result.run)


@app.command()
def simulate(
    overrides: Overrides = None,
    config: Config = "quickstart",
    out: Out = None,
    as_json: Json = False,
    fork: Annotated[
        bool, typer.Option("--fork", help="Fork training worlds, for `score` and `train`.")
    ] = False,
    dry_run: DryRun = False,
) -> None:
    """Let a society live, and record it."""
    kind: Kind = "training" if fork else "simulation"
    if dry_run:
        _estimate(config, overrides, kind, False, as_json)
        return
    with command():
        settings = load_settings(config, overrides or [])
        from lifereward.commands import score as stages
        from training.run.plan import make_plan

        report = stages.simulate(make_plan(settings, kind, out, config, trains=False))
    _print(report, as_json)
    report_cli.leave_report(Path(report["run"]))


@app.command()
def fetch(
    overrides: Overrides = None,
    config: Annotated[
        str | None, typer.Option(metavar="NAME_OR_FILE", help="[default: quickstart]")
    ] = None,
    as_json: Json = False,
) -> None:
    """Download every model that the settings need, so that they run with HF_HUB_OFFLINE=1."""
    with command():
        settings = load_settings(config or "quickstart", overrides or [])
        from lifereward.commands import fetch as fetching
        from lifereward.terminal.tables import print_fetched

        named = config or any(given.startswith("policy.model=") for given in overrides or [])
        report = fetching.fetch(settings, adapters_base=not named)
    if as_json:
        _print(report, as_json)
    else:
        print_fetched(report)


@app.command()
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
        from lifereward.commands import score as stages

        before = _last_written(RunFolder(run))
        report = stages.score(RunFolder(run), config, overrides or [], iteration, out)
    _print(report, as_json)
    if _last_written(RunFolder(run)) != before:
        report_cli.leave_report(run)


@app.command()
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
        from lifereward.commands import score as stages

        before = _last_written(RunFolder(run))
        report = stages.train(RunFolder(run), config, overrides or [], iteration, out)
    _print(report, as_json)
    if _last_written(RunFolder(run)) != before:
        report_cli.leave_report(run)


@app.command("eval")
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
    names = bench and json.dumps(
        [n.strip() for n in bench.split(",") if n.strip()], ensure_ascii=False
    )
    flags = {"names": names, "limit": limit, "data": data and data.expanduser().absolute()}
    given = [*(overrides or []), *(f"bench.{k}={value}" for k, value in flags.items() if value)]
    with command():
        from lifereward.commands import evaluate as evaluating

        folder, comparison = evaluating.evaluate(checkpoint, config, given, out)
    _print_comparison(comparison, "run", folder, as_json)
    report_cli.leave_report(folder)


@app.command()
def compare(
    names: Annotated[
        list[str],
        typer.Argument(
            metavar="CHECKPOINT...",
            help="RUN, RUN:N, RUN:base, RUN:best, or a group of seeds as LABEL=RUN,RUN,RUN. "
            "The first is the base.",
        ),
    ],
    out: Annotated[
        Path | None,
        typer.Option(
            metavar="DIR", help="For JSON, CSV and Markdown. [default: runs/compare-HASH]"
        ),
    ] = None,
    as_json: Json = False,
) -> None:
    """Put checkpoints side by side, with 95% intervals. Takes wandb.*."""
    with command():
        from lifereward.commands import compare as comparing

        folder, comparison = comparing.compare_named(names, out)
    _print_comparison(comparison, "folder", folder, as_json)


app.command()(study_cli.study)
app.command()(report_cli.report)


@app.command()
def export(
    run: Annotated[
        str,
        typer.Argument(
            metavar="RUN[:N]", help="[default: the best checkpoint, or every iteration's samples]"
        ),
    ],
    out: Annotated[Path, typer.Option(metavar="DIR", help="A new folder.")],
    form: Annotated[
        Literal["model", "messages", "completions"],
        typer.Option("--as", help="Or the accepted samples: a row for each week, or each reply."),
    ] = "model",
    dtype: Annotated[
        Literal["float32", "bfloat16"],
        typer.Option(help="Of the model. bfloat16 rounds part of what was learned away."),
    ] = "float32",
    as_json: Json = False,
) -> None:
    """Write a merged model with its card, or the accepted samples as chat messages."""
    with command():
        from lifereward.commands.export.command import export_chats, export_model

        report = export_model(run, dtype, out) if form == "model" else export_chats(run, form, out)
    _print(report, as_json)


@app.command()
def audit(
    overrides: Overrides = None,
    config: Config = "decade",
    years: Annotated[int, typer.Option(min=1, metavar="N", help="How long a life lasts.")] = 2,
    as_json: Json = False,
) -> None:
    """Score fixed strategies in a world, and test a model referee, before training on them."""
    with command():
        settings = load_settings(config, overrides or [])
        from lifereward.commands import audit as auditing
        from lifereward.terminal.audit import print_audit

        report = auditing.audit(settings, years)
    if as_json:
        _print(report, as_json)
    else:
        print_audit(report)


@app.command()
def town(
    arguments: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[RUN] [KEY=VALUE]...", help="A finished run to open, and settings."
        ),
    ] = None,
    config: Annotated[
        str | None,
        typer.Option(metavar="NAME_OR_FILE", help="[default: party, or RUN's own settings]"),
    ] = None,
    checkpoint: Annotated[
        str | None,
        typer.Option(metavar="RUN[:N|base|best]", help="The model that plays the residents."),
    ] = None,
    iteration: Iteration = None,
    live: Annotated[
        bool, typer.Option("--live", help="Load the model at once, to go on from RUN's end.")
    ] = False,
    host: Annotated[
        str, typer.Option(metavar="ADDRESS", help="Beyond loopback, the page wants a token.")
    ] = "127.0.0.1",
    port: Annotated[
        int, typer.Option(min=0, max=65535, metavar="N", help="0 takes any free one.")
    ] = 8642,
) -> None:
    """Watch a town and talk to its residents in a browser, or replay RUN with no model."""
    overrides = list(arguments or [])
    names_run = overrides and ("=" not in overrides[0] or Path(overrides[0]).is_dir())
    run = overrides.pop(0) if names_run else None
    with command():
        from lifereward.town.origin import Origin
        from lifereward.town.server import serve
        from lifereward.town.showing import Showing

        origin = Origin.find(config, overrides, run, iteration, checkpoint)
        serve(Showing(origin, live), host, port)


def _last_written(folder: RunFolder) -> int | None:
    """Every job that takes a run's folder writes its manifest anew. A preview doesn't."""
    return folder.manifest.stat().st_mtime_ns if folder.manifest.is_file() else None


def _estimate(
    config: str, overrides: list[str] | None, kind: Kind, trains: bool, as_json: bool
) -> None:
    with command():
        settings = load_settings(config, overrides or [])
        from lifereward.commands.estimate.stages import estimate
        from lifereward.terminal.tables import print_estimate

        report = estimate(settings, kind, trains)
    if as_json:
        _print(report, as_json)
    else:
        print_estimate(report)


def _print(report: dict[str, Any], as_json: bool) -> None:
    from lifereward.terminal.tables import print_report

    if as_json:
        print(json.dumps(report))
    else:
        print_report(report)


def _print_comparison(comparison: "Comparison", key: str, folder: Path, as_json: bool) -> None:
    from lifereward.terminal.tables import print_comparison

    if as_json:
        _print(comparison.to_json() | {key: str(folder)}, as_json)
    else:
        print_comparison(comparison)
        print(f"\nSaved in {folder}")


def main(arguments: Sequence[str] | None = None) -> None:
    app(arguments, prog_name="lifereward")
