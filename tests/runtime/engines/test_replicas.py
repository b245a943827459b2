"""Managed servers, with a fake executable: replicas, ranks, and that none outlives the job."""

import asyncio
import contextvars
import os
import signal
import subprocess
import sys
import time
from collections import Counter

import pytest
import torch

from runtime.distributed import process_group
from runtime.engines.pool import EnginePool
from runtime.engines.vllm import server as vllm_server
from runtime.engines.vllm.replicas import StickyRouter
from runtime.errors import Stop
from runtime.llm.conversation import Conversation
from runtime.llm.requests import Choice, Request
from runtime.tasks import together
from tests import fake_vllm
from tests.fake_vllm import ended, read_log
from training.settings import load_settings


@pytest.fixture
def roles(qwen):
    def make(*overrides):
        given = [f"policy.model={qwen}", "policy.engine=vllm", "referee.kind=model", *overrides]
        settings = load_settings("quickstart", given)
        return settings.policy, settings.referee.resolved(settings.policy)

    return make


def logs(log):
    return {path.name: read_log(path) for path in sorted(log.parent.iterdir())}


def replies(lines):
    return [line for line in lines if "seed" in line]


async def converse(role, opening, first="What now?", turns=3):
    conversation = Conversation(opening)
    for text in [first, *["And now?"] * (turns - 1)]:
        conversation, _ = await role.ask(
            conversation, Request("day", text, Choice(("Work",)), "Work", True), 0
        )
    return conversation


def test_conversations_spread_evenly_and_stay_where_they_began(roles, log, adapters):
    wanted = roles("policy.vllm.replicas=3", "referee.context=640", f"policy.adapter={adapters[0]}")
    with EnginePool(log) as pool:
        policy, referee = pool.run(pool.serve(wanted))
        residents = [converse(policy, f"You are number {n}.") for n in [*range(6)] * 2]
        scenes = [converse(referee, "You judge.", f"Scene {n}?") for n in range(6)]
        conversations = pool.run(together(residents + scenes))
    found = logs(log)
    assert list(found) == ["vllm-replica1.log", "vllm-replica2.log", "vllm.log"]
    for lines in found.values():
        assert sorted(Counter(line["model"] for line in replies(lines)).values()) == [6, 12]
        assert sum(line.get("route") == "/v1/load_lora_adapter" for line in lines) == 1
        assert ended(lines[0]["pids"])
    for conversation in conversations:
        begun = list(conversation.turns[0].spans[0].ids)
        asked = [[r["prompt"][: len(begun)] for r in replies(lines)] for lines in found.values()]
        assert sum(begun in prompts for prompts in asked) == 1
    assert policy.share(1, tokens=30720) == policy.under_test(True).share(1, tokens=30720) == 1 / 6
    assert policy.share(conversations=4) == 1 / 24


def test_a_guest_does_not_unbalance_the_residents():
    router = StickyRouter(8, first=0)
    dealt = [
        (router.replica_for(n, guest=False), router.replica_for(-1 - n, guest=True))
        for n in range(100)
    ]
    assert set(Counter(home for home, _ in dealt).values()) == {12, 13}


def test_each_role_has_its_own_gpus_and_context(roles, log, monkeypatch):
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 3)
    launched = {"CUDA_VISIBLE_DEVICES": "4,6,7", "RANK": "0", "OMP_NUM_THREADS": "1"}
    for name, value in launched.items():
        monkeypatch.setenv(name, value)
    own = ("vllm.gpus=[0,2]", "vllm.tensor_parallel=2", "context=2000")
    with EnginePool(log) as pool:
        _, judge = pool.run(pool.serve(roles(*(f"referee.{key}" for key in own))))
        pool.run(converse(judge, "You judge."))
    (policy,), (referee, *asked) = (logs(log)[f"vllm{n}.log"] for n in ("", "-referee"))
    assert (policy["CUDA_VISIBLE_DEVICES"], referee["CUDA_VISIBLE_DEVICES"]) == ("6", "4,7")
    assert "--max-model-len 1280" in " ".join(policy["args"]) and len(asked) == 3
    assert "--max-model-len 2000" in " ".join(referee["args"])
    assert referee["args"][-2:] == ["--tensor-parallel-size", "2"]
    assert policy["RANK"] is policy["OMP_NUM_THREADS"] is None


@pytest.fixture
def as_rank(monkeypatch):
    """Two machines of two ranks, each a task."""
    store, mine = torch.distributed.HashStore(), contextvars.ContextVar("group")
    monkeypatch.setattr(process_group, "current", mine.get)
    return lambda rank: mine.set(process_group.ProcessGroup(store, rank, 4, rank % 2, 2))


def test_the_ranks_of_a_machine_share_its_servers(roles, log, as_rank, adapters):
    settings, _ = roles("policy.vllm.replicas=2")
    done = asyncio.Barrier(4)

    async def work(rank):
        as_rank(rank)
        pool = EnginePool(log)
        try:
            (policy,) = await pool.serve([settings.with_adapter(adapters[0])])
            await together(converse(policy, f"You are {rank}.{n}.", turns=1) for n in range(2))
            await done.wait()
            await pool.serve([settings.with_adapter(adapters[1])])
        finally:
            await pool.close()
        own = read_log(log.with_name("vllm-machine1.log") if rank > 1 else log)
        assert ended(own[0]["pids"][:1], patience=0)
        return policy.share(1, tokens=30720)

    assert asyncio.run(together(map(work, range(4)))) == [0.5] * 4  # a whole cache each
    found = logs(log)
    assert len(found) == 4 and "vllm-machine1-replica1.log" in found
    for lines in found.values():
        assert len(replies(lines)) == 2
        changes = [line["route"] for line in lines if "lora_name" in line]
        assert changes == ["/v1/load_lora_adapter"] * 2 + ["/v1/unload_lora_adapter"]
    probes = [line for lines in found.values() for line in lines if "prompt_logprobs" in line]
    assert len(probes) == 8  # a pair for each adapter on each machine


def test_a_rank_that_fails_waits_for_nobody(roles, log, as_rank):
    first, second = EnginePool(log), EnginePool(log)

    async def on(rank, work):
        as_rank(rank)
        async with asyncio.timeout(60):
            await work

    with asyncio.Runner() as runner, pytest.raises(Stop, match="its own fault"):
        runner.run(together([on(0, first.serve(roles())), on(1, second.serve(roles()))]))
        try:
            raise Stop("its own fault")
        finally:
            runner.run(on(1, second.close()))
            runner.run(on(0, first.close()))


def test_a_server_that_ignores_sigterm_is_killed(roles, log, monkeypatch):
    monkeypatch.setattr(vllm_server, "_GRACE", 0.1)
    with EnginePool(log) as pool:
        pool.run(pool.serve(roles("policy.vllm.args=[--stubborn]")))
    assert ended(read_log(log)[0]["pids"])


_JOB = """
import os, sys, threading, time
from runtime.engines.vllm.child_process import Tethered
held = []
command = [os.environ["LIFEREWARD_VLLM"], "serve", "--stubborn", "--never-ready"]
start = lambda: held.append(Tethered(command, os.environ, open(sys.argv[1], "ab")))
threading.Thread(target=start).start()
time.sleep(300)
"""


@pytest.mark.parametrize("kill", [os.kill, os.killpg])
def test_nothing_outlives_a_job_that_is_killed_outright(kill, tmp_path, monkeypatch):
    fake_vllm.install(tmp_path, monkeypatch)
    (log := tmp_path / "vllm.log").touch()
    with subprocess.Popen([sys.executable, "-c", _JOB, log], start_new_session=True) as job:
        while not read_log(log) and job.poll() is None:
            time.sleep(0.02)
        pids = read_log(log)[0]["pids"]
        survived_the_thread = not any(ended([pid], patience=0) for pid in pids)
        kill(job.pid, signal.SIGKILL)
    assert survived_the_thread and ended(pids)
