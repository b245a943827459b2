"""`lifereward iterate`. The loop itself is in `training/loop.py`."""

import json
from typing import Annotated

import typer

from lifereward.commands.estimate.stages import print_dry_run
from lifereward.commands.options import CONFIG, DryRun, Json, Out, Overrides
from lifereward.commands.process import command
from lifereward.terminal.tables import print_result, show
from training.loop import iterate as run_loop
from training.run.first_defaults import settings_for_run
from training.run.origin import Origin
from training.run.plan import make_plan


def iterate(
    overrides: Overrides = None,
    config: Annotated[str | None, CONFIG] = None,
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
    if dry_run and start_from:
        raise typer.BadParameter(
            "it estimates whole runs only.", param_hint="--from with --dry-run"
        )
    if dry_run:
        print_dry_run(config or "quickstart", overrides or [], "training", True, as_json)
        return
    with command():
        origin = Origin.find(start_from) if start_from else None
        if origin:
            name = config or origin.folder.root.resolve().name
            settings = origin.settings(config, overrides or [])
        else:
            name = config or "quickstart"
            settings = settings_for_run(name, overrides or [], "training", out)
        plan = make_plan(settings, "training", out, name, trains=True, origin=origin)
        result = None if check else run_loop(plan)
    if result is None:
        show({"run": str(plan.folder.root.resolve())}, as_json)
        return
    if as_json:
        print(json.dumps(result.to_json()))
    else:
        print_result(result)
