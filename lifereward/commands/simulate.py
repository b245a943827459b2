"""`lifereward simulate`: the rollout stage alone."""

from dataclasses import asdict
from typing import Annotated, Any

import typer

from lifereward.commands.estimate.stages import print_dry_run
from lifereward.commands.options import Config, DryRun, Json, Out, Overrides
from lifereward.commands.process import command
from lifereward.terminal.tables import show
from lifereward.town.runs import RecordedTown
from runtime.store.files import write_json
from training.run.first_defaults import settings_for_run
from training.run.job import open_planned_job
from training.run.manifest import Kind
from training.run.plan import Plan, make_plan
from training.stages.rollout import rollout_stage


def simulate(
    overrides: Overrides = None,
    config: Config = "quickstart",
    out: Out = None,
    as_json: Json = False,
    fork: Annotated[
        bool, typer.Option("--fork", help="Live training worlds, for `score` and `train`.")
    ] = False,
    dry_run: DryRun = False,
) -> None:
    """Let a society live, and record it."""
    kind: Kind = "training" if fork else "simulation"
    if dry_run:
        print_dry_run(config, overrides or [], kind, False, as_json)
        return
    with command():
        settings = settings_for_run(config, overrides or [], kind, out)
        plan = make_plan(settings, kind, out, config, trains=False)
        summary = _simulate(plan)
    show(summary, as_json)


def _simulate(plan: Plan) -> dict[str, Any]:
    folder, world = plan.folder, plan.manifest.settings.world
    of_the_town = {}
    with open_planned_job(plan) as job:
        lives = rollout_stage(job, 1)
        if world.clock == "town":
            of_the_town["outcome"] = RecordedTown.read(folder.root).outcome()
            write_json(folder.outcome(1), of_the_town["outcome"])
    return {
        "run": str(folder.root.resolve()),
        "agents": world.agents,
        "weeks": world.weeks,
        **lives.means,
        "digest": lives.digest,
        "tokens": asdict(lives.usage),
        "tokens_per_agent_week": lives.metrics["tokens_per_agent_week"],
        **of_the_town,
    }
