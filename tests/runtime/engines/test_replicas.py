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
from runtime.models.loading import load_tokenizer
from runtime.tasks import together
from tests import fake_vllm, tiny
from tests.fake_vllm import ended, read_log
from training.settings import load_settings


@pytest.fixture
def pool(qwen, tmp_path, monkeypatch):
    fake_vllm.install(tmp_path, monkeypatch, load_tokenizer(qwen).encode("Work<|im_end|>"))

    def make(*overrides):
        given = [f"policy.model={qwen}", "policy.engine=vllm", "referee.kind=model", *overrides]
        settings = load_settings("quickstart", given)
        referee = settings.referee.resolved(settings.policy)
        return EnginePool(settings.policy, referee, 8, tmp_path / "logs" / "vllm.log")

    return make


def logs(folder):
    return {path.name: read_log(path) for path in sorted((folder / "logs").iterdir())}


def replies(log):
    return [line for line in log if "seed" in line]


async def converse(role, opening, first="What now?", turns=3):
    conversation = Conversation(opening)
    for text in [first, *["And now?"] * (turns - 1)]:
        conversation, _ = await role.ask(
            conversation, Request("day", text, Choice(("Work",)), "Work", True), 0
        )
    return conversation


def test_threads_spread_evenly_and_stay_where_they_began(pool, qwen, tmp_path):
    async def run():
        roles = pool("policy.vllm.replicas=3", "referee.context=640")
        try:
            policy = await roles.policy(tiny.adapter(qwen, tmp_path / "adapter", 1))
            referee = await roles.referee()
            residents = [converse(policy, f"You are number {n}.") for n in [*range(6)] * 2]
            scenes = [converse(referee, "You judge.", f"Scene {n}?") for n in range(6)]
            return policy, await together(residents + scenes)
        finally:
            await roles.stop()

    policy, conversations = asyncio.run(run())
    found = logs(tmp_path)
    assert list(found) == ["vllm-replica1.log", "vllm-replica2.log", "vllm.log"]
    for log in found.values():
        assert sorted(Counter(line["model"] for line in replies(log)).values()) == [6, 12]
        assert sum(line.get("route") == "/v1/load_lora_adapter" for line in log) == 1
        assert ended(log[0]["pids"])
    for conversation in conversations:
        begun = list(conversation.turns[0].spans[0].ids)
        asked = [[r["prompt"][: len(begun)] for r in replies(log)] for log in found.values()]
        assert sum(begun in prompts for prompts in asked) == 1
    assert policy.share(30720) == policy.under_test(True).share(30720) == 1 / 3
    assert policy.admission(conversations=4)._value == 12


def test_a_guest_does_not_unbalance_the_residents():
    homes = StickyRouter(8, first=0)
    dealt = [(homes.of(n, guest=False), homes.of(-1 - n, guest=True)) for n in range(100)]
    assert set(Counter(home for home, _ in dealt).values()) == {12, 13}


def test_each_role_has_its_own_gpus_and_context(pool, tmp_path, monkeypatch):
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 3)
    for name, value in {
        "CUDA_VISIBLE_DEVICES": "4,6,7",
        "RANK": "0",
        "OMP_NUM_THREADS": "1",
    }.items():
        monkeypatch.setenv(name, value)

    async def run():
        own = ("vllm.gpus=[0,2]", "vllm.tensor_parallel=2", "context=2000")
        roles = pool(*(f"referee.{key}" for key in own))
        try:
            await roles.policy(None)
            await converse(await roles.referee(), "You judge.")
        finally:
            await roles.stop()

    asyncio.run(run())
    (policy,), (referee, *asked) = (logs(tmp_path)[f"vllm{n}.log"] for n in ("", "-referee"))
    assert (policy["CUDA_VISIBLE_DEVICES"], referee["CUDA_VISIBLE_DEVICES"]) == ("6", "4,7")
    assert "--max-model-len 1280" in " ".join(policy["args"]) and len(asked) == 3
    assert "--max-model-len 2000" in " ".join(referee["args"])
    assert referee["args"][-2:] == ["--tensor-parallel-size", "2"]
    assert policy["RANK"] is policy["OMP_NUM_THREADS"] is None


@pytest.fixture
def as_rank(monkeypatch):
    """Two machines of two ranks, each a task."""
    store, mine = torch.distributed.HashStore(), contextvars.ContextVar("team")
    monkeypatch.setattr(process_group, "current", mine.get)
    return lambda rank: mine.set(process_group.ProcessGroup(store, rank, 4, rank % 2, 2))


def test_the_ranks_of_a_machine_share_its_servers(pool, as_rank, qwen, tmp_path):
    adapter, done = tiny.adapter(qwen, tmp_path / "adapter", 1), asyncio.Barrier(4)

    async def work(rank):
        as_rank(rank)
        roles = pool("policy.vllm.replicas=2")
        try:
            policy = await roles.policy(adapter)
            await together(converse(policy, f"You are {rank}.{n}.", turns=1) for n in range(2))
            await done.wait()
        finally:
            await roles.stop()
        own = read_log(tmp_path / "logs" / ("vllm-machine1.log" if rank > 1 else "vllm.log"))
        assert ended(own[0]["pids"][:1], patience=0)
        return policy.kv_tokens

    assert asyncio.run(together(map(work, range(4)))) == [30720] * 4
    found = logs(tmp_path)
    assert len(found) == 4 and "vllm-machine1-replica1.log" in found
    assert [len(replies(log)) for log in found.values()] == [2] * 4
    posts = [line for log in found.values() for line in log[1:]]
    assert sum("lora_name" in line for line in posts) == 4
    assert sum("prompt_logprobs" in line for line in posts) == 4  # a pair on each machine


def test_a_rank_that_fails_waits_for_nobody(pool, as_rank):
    first, second = pool(), pool()

    async def on(rank, work):
        as_rank(rank)
        async with asyncio.timeout(60):
            await work

    with asyncio.Runner() as runner, pytest.raises(Stop, match="its own fault"):
        runner.run(together([on(0, first.policy(None)), on(1, second.policy(None))]))
        try:
            raise Stop("its own fault")
        finally:
            runner.run(on(1, second.stop()))
            runner.run(on(0, first.stop()))


def test_a_server_that_ignores_sigterm_is_killed(pool, tmp_path, monkeypatch):
    monkeypatch.setattr(vllm_server, "_GRACE", 0.1)

    async def run():
        roles = pool("policy.vllm.args=[--stubborn]")
        await roles.policy(None)
        await roles.stop()

    asyncio.run(run())
    assert ended(logs(tmp_path)["vllm.log"][0]["pids"])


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
