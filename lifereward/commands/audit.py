"""The audit: what a world, a reward and a referee would teach, found out before any training."""

import asyncio
from dataclasses import replace
from typing import Any

from eval.audit import contest, judgement
from reward.rewards import load_reward
from runtime.config.settings import RoleSettings
from runtime.engines.pool import check_roles, running
from runtime.engines.random_engine import RandomEngine
from runtime.llm.roles import Role
from runtime.progress import progress, say
from sim.memory.recollection import Faculties
from sim.templates import Prompts
from sim.week.clock import Society
from sim.worlds import casts
from sim.worlds.casts import Pool
from training.run.personas import fit
from training.run.preflight import preflight
from training.settings import Settings
from training.stages.forks import forked

_FORKED_RESIDENTS = 4


def audit(settings: Settings, years: int) -> dict[str, Any]:
    world, referee = settings.world, settings.referee.role(settings.policy)
    pool, prompts = casts.whole_world(world), Prompts(world.prompts)
    society = Society(world, prompts, Role(RandomEngine(), settings.policy))
    if referee:
        check_roles(settings.policy, referee, None)
        (pool,) = fit({"train": [pool]}, settings)["train"]
    else:  # no model plays
        settings = settings.model_copy(update={"policy": RoleSettings(engine="random")})
    preflight(settings, prompts, [pool])
    (cast,) = casts.draw([pool], 1, world.agents, "audit", settings.seed)
    report: dict[str, Any] = {"world": world.name, "agents": world.agents, "years": years}
    report["reward"] = settings.reward.name
    with progress("Strategies", contest.LIVES) as advance:
        report |= asyncio.run(contest.Contest(society, cast, years, settings.reward, advance).run())
    if referee:
        report["referee"] = asyncio.run(_audit_referee(settings, society, pool))
    return report


async def _audit_referee(settings: Settings, society: Society, pool: Pool) -> dict[str, Any]:
    def cast_of(most: int) -> casts.Cast:
        return casts.draw([pool], 1, min(most, settings.world.agents), "audit", settings.seed)[0]

    async with running(settings.policy, settings.referee.role(settings.policy)) as roles:
        policy, referee = roles
        faculties = Faculties.of(settings.mind, settings.policy)
        society = replace(society, policy=policy, referee=referee, faculties=faculties)
        say("The referee judges the same scenes with different words.")
        words = await judgement.weigh_words(society, cast_of(judgement.SCENES))
        few = cast_of(_FORKED_RESIDENTS)
        (fork,) = forked(few, settings.fork.window, settings.fork).forks
        with progress("Margin and noise", 2 * len(fork) - 1) as advance:
            reward = load_reward(settings.reward)
            margins = await judgement.margin_and_noise(society, few, fork, reward, advance)
    return {"words": words, **margins}
