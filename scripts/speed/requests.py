"""How busy one process keeps a server: 100 residents in 4 branches, against a mock of vLLM."""

import asyncio
import gc
import json
import os
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path

from lifereward.commands.process import GC_THRESHOLD
from runtime.engines.pool import EnginePool
from scripts.speed.commands import BASELINE, first_release
from scripts.speed.mocking import counts_of, mock_server
from scripts.speed.rows import Row, Setup, Target
from sim.environment import Environment
from sim.record import Week
from sim.rollout import Rollout
from sim.worlds import casts
from training.run.worlds import forked
from training.settings import Settings, load_settings

_BRANCHES = 4
_OWN_MEASURE = f"""
import gc, json, pathlib, sys
from scripts.speed.requests import Setup, measure

gc.set_threshold({GC_THRESHOLD})
scratch = pathlib.Path(sys.argv[2])
scratch.mkdir()
print(json.dumps([row.counts for row in measure(Setup(sys.argv[1], False, scratch))]))
"""


def measure(setup: Setup) -> Iterator[Row]:
    agents, slow, fast = (3, 0.02, 0.001) if setup.quick else (100, 2, 0.1)
    gc.set_threshold(GC_THRESHOLD)  # as in a command, of either release
    was_busy, was_fast = _at_first_release(setup)
    counts = _week(setup, agents, slow)
    yield Row(
        f"{agents} residents in {_BRANCHES} branches against a mock server, mean latency {slow} s",
        "requests in flight",
        Target("at least", 128),
        counts["in_flight"],
        was_busy.get("in_flight"),
        against=BASELINE,
        note="a week of `quickstart`: {requests:,} requests in {seconds:.0f} s".format_map(counts),
        counts=counts,
    )
    counts = _week(setup, agents, fast)
    yield Row(
        f"The same at a mean of {fast} s",
        "requests/CPU s",
        Target("at least", 1000),
        counts["requests"] / counts["cpu_seconds"],
        was_fast["requests"] / was_fast["cpu_seconds"] if was_fast else None,
        against=BASELINE,
        note=f"{counts['requests'] / counts['seconds']:,.0f} a second by the clock, with prompts "
        f"of {counts['prompt_tokens']:,.0f} tokens",
        counts=counts,
    )


def _at_first_release(setup: Setup) -> list[dict[str, float]]:
    """Returns the counts of this line's two rows, as the first release's own benchmark has them."""
    code = None if setup.quick else first_release(setup.scratch)
    if code is None:
        return [{}, {}]
    command = [sys.executable, "-c", _OWN_MEASURE, setup.model, str(setup.scratch / "first")]
    environment = os.environ | {"PYTHONPATH": str(code)}
    done = subprocess.run(command, cwd=code, env=environment, capture_output=True, check=True)
    return list(json.loads(done.stdout))


def _week(setup: Setup, agents: int, latency: float) -> dict[str, float]:
    """Rolls one forked week out against a mock server, and returns the counts of both sides."""
    with mock_server(setup, latency) as url:
        given = [
            f"policy.model={setup.model}",
            "policy.engine=vllm",
            f"policy.vllm.url={url}",
            "policy.kv_tokens=1000000000",  # a mock has no cache to run out of
            f"world.agents={agents}",
            f"fork.branches={_BRANCHES}",
        ]
        settings = load_settings("quickstart", given)
        return asyncio.run(_roll_out(settings, setup.scratch / str(latency), url))


async def _roll_out(settings: Settings, folder: Path, url: str) -> dict[str, float]:
    world, policy = settings.world, settings.policy
    (cast,) = casts.draw([casts.whole_world(world)], 1, world.agents, "train", settings.seed, 1)
    pool = EnginePool(folder / "vllm.log")
    weeks: list[Week] = []
    try:
        roles = await pool.serve_society(policy, settings.referee.role(policy))
        environment = Environment.of(settings.environment).with_models(*roles)
        started = time.process_time()
        await Rollout(environment, folder, on_week=weeks.append).run(
            [forked(cast, 1, settings.fork)]
        )
        cpu_seconds = time.process_time() - started
    finally:
        await pool.close()
    counts = counts_of(url)
    agent_weeks = fallbacks = 0
    for week in weeks:
        for trajectory in week.lives.values():
            agent_weeks += 1
            fallbacks += sum(turn.fallback for turn in trajectory.thread.turns)
    counts.update(cpu_seconds=cpu_seconds, agent_weeks=agent_weeks, fallbacks=fallbacks)
    return counts
