"""`lifereward audit`: what a world, a reward and a referee would teach, found before training."""

import asyncio
from dataclasses import replace
from typing import Annotated, Any

import typer

from eval.audit import contest, contrasts, noise
from lifereward.commands.options import Config, Json, Overrides
from lifereward.commands.process import command
from lifereward.terminal.audit import print_audit
from lifereward.terminal.tables import show
from reward.rewards import load_reward
from runtime.config.settings import RoleSettings
from runtime.engines.checks import check_roles
from runtime.engines.pool import running
from runtime.progress import progress
from sim.environment import Environment
from sim.settings import WITHOUT_SCENES, EnvironmentSettings, RefereeSettings
from sim.worlds import casts
from sim.worlds.casts import Cast, Pool
from training.limits import MOST_YEARS
from training.run.personas import fit
from training.run.preflight import preflight
from training.run.worlds import forked
from training.settings import Settings, load_settings

_FORKED_RESIDENTS = 4


def audit(
    overrides: Overrides = None,
    config: Config = "decade",
    years: Annotated[
        int, typer.Option(min=1, max=MOST_YEARS, metavar="N", help="How long a life lasts.")
    ] = 2,
    as_json: Json = False,
) -> None:
    """Score fixed strategies in a world, and test a model referee, before training on them."""
    with command():
        findings = _audit(load_settings(config, overrides or []), years)
    show(findings, as_json, print_audit)


def _audit(settings: Settings, years: int) -> dict[str, Any]:
    world, referee = settings.world, settings.referee.role(settings.policy)
    pool = casts.whole_world(world)
    if referee:
        check_roles([role for role in (settings.policy, referee) if role])
        (pool,) = fit({"train": [pool]}, settings)["train"]
    else:  # no model plays
        settings = settings.model_copy(update={"policy": RoleSettings(engine="random")})
    preflight(settings, [pool])
    weekly = world.model_copy(update={"clock": "week"} | WITHOUT_SCENES)
    # Strategies have no words, so they play no scenes, and the rules judge them.
    without_model = RefereeSettings() if referee else settings.referee
    environment = Environment.of(EnvironmentSettings(weekly, referee=without_model))
    findings: dict[str, Any] = {
        "world": world.name,
        "agents": world.agents,
        "years": years,
        "reward": settings.reward.name,
        "judged_by": without_model.kind,
    }
    cast = _cast(settings, pool, world.agents)
    with progress("Strategies", contest.LIVES) as advance:
        strategies = contest.Contest(environment, cast, years, settings.reward, advance)
        findings |= asyncio.run(strategies.run())
    if referee:
        environment = Environment.of(replace(settings.environment, world=weekly))
        findings["referee"] = asyncio.run(_audit_referee(settings, environment, pool))
    return findings


async def _audit_referee(
    settings: Settings, environment: Environment, pool: Pool
) -> dict[str, Any]:
    async with running(settings.policy, settings.referee.role(settings.policy)) as roles:
        environment = environment.with_models(*roles)
        with progress("Contrasts", len(contrasts.situations())) as advance:
            findings = await contrasts.rank_contrasts(environment, advance)
        if findings["from_probabilities"]:  # then its grades have no noise
            return findings
        few = _cast(settings, pool, _FORKED_RESIDENTS)
        (fork,) = forked(few, settings.fork.window, settings.fork).forks
        with progress("Margin and noise", 2 * len(fork) - 1) as advance:
            reward = load_reward(settings.reward)
            margins = await noise.margin_and_noise(environment, few, fork, reward, advance)
    return findings | margins


def _cast(settings: Settings, pool: Pool, most: int) -> Cast:
    (cast,) = casts.draw([pool], 1, min(most, settings.world.agents), "audit", settings.seed)
    return cast
