"""Each family on a real vLLM, when LIFEREWARD_VLLM names its executable. A start takes a minute."""

import os
from pathlib import Path

import numpy as np
import pytest
import torch

from runtime.config.settings import RoleSettings
from runtime.engines.pool import EnginePool
from runtime.llm.conversation import Conversation
from runtime.llm.requests import Choice, Request, Text
from runtime.models.adapters import adapter_name
from sim.tree import read_rollout
from tests import families, tiny
from tests.commands import ROOT, rows, small_run

pytestmark = pytest.mark.skipif("LIFEREWARD_VLLM" not in os.environ, reason="needs LIFEREWARD_VLLM")

EAGER = "--enforce-eager"
NEED_BFLOAT16 = ("qwen3.5",)  # on vLLM's CPU build
_ORDINARY_EXPERTS = [
    *("--worker-extension-cls", "experts_on_cpu.Extension"),
    *("--lora-target-modules", "qkv_proj", "o_proj"),
]
ON_A_CPU = {
    "qwen3-moe": _ORDINARY_EXPERTS,
    "gpt-oss": _ORDINARY_EXPERTS,
    "lfm2": ['--compilation-config={"custom_ops": ["none"]}'],  # with its own, the base is off
}
REQUESTS = [
    Request("day", "Work or rest?", Choice(("Work", "Work hard", "Rest")), "Work", judged=True),
    Request("words", "What do you say?", Text(1, 20), '"Hm."', judged=False),
]


@pytest.fixture(autouse=True)
def _small_cpu_server(monkeypatch):
    monkeypatch.setenv("VLLM_CPU_KVCACHE_SPACE", "1")
    monkeypatch.setenv("PYTHONPATH", str(ROOT / "tests/vllm_plugins"))


@pytest.mark.parametrize("name", families.FAMILIES)
def test_a_trained_adapter_has_the_trainers_logprobs(name, built_once, cli, tmp_path):
    model = families.folder_of(name, built_once)
    adapter = Path(cli("iterate", *families.one_iteration(model), "--json").json["best_adapter"])
    dtype = "bfloat16" if name in NEED_BFLOAT16 else "float32"
    args = [EAGER, *([] if torch.cuda.is_available() else ON_A_CPU.get(name, []))]
    settings = RoleSettings(
        model=model, adapter=adapter, engine="vllm", dtype=dtype, vllm={"args": args}
    )
    conversation = Conversation("You are Ann, a baker.")
    with EnginePool(tmp_path / "vllm.log") as pool:
        (role,) = pool.run(pool.serve([settings]))
        for seed, request in enumerate(REQUESTS):
            conversation, _ = pool.run(role.ask(conversation, request, seed))
        ids, engine = conversation.ids, role.client.engine
        served = [pool.run(engine.logprobs(ids, each)) for each in (None, adapter_name(adapter))]
    assert not any(turn.fallback for turn in conversation.turns)

    base, adapted = (np.array(tiny.logprobs(tiny.load(model, a), ids)) for a in (None, adapter))
    effect, gap = abs(adapted - base).mean(), abs(adapted - served[1]).mean()
    print(f"{name}: the adapter's effect is {effect:.2g} nats, and vLLM's gap {gap:.1e}")
    assert abs(base - served[0]).mean() < (1e-3 if dtype == "float32" else 0.03)
    assert gap < (0.01 if dtype == "float32" else 0.1) * effect


@pytest.mark.parametrize("overlap", [False, True])
def test_qwen3_5_goes_through_two_iterations_with_one_start(overlap, built_once, cli):
    model = families.folder_of("qwen3.5", built_once)
    on_vllm = ["policy.engine=vllm", "policy.dtype=bfloat16", f"policy.vllm.args=[{EAGER}]"]
    every_layer = ["train.layers=null", "train.modules=all", "train.rank=8"]
    benchmarks = ["bench.names=[foresight]", "bench.limit=2", f"overlap={overlap}"]
    outcome = cli("iterate", *small_run(model), *on_vllm, *every_layer, *benchmarks, "--json")
    print(outcome.err)
    run = Path(outcome.json["run"])
    assert outcome.err.count("Engine: vllm") == 1 and "Trial adapter" in outcome.err
    slept = (run / "logs/vllm.log").read_text().count("wake up the engine")
    assert slept == (0 if overlap else 3)  # for the trial, and for each training

    (week,) = read_rollout(run / "iteration-2/rollout")
    adapters = {turn.adapter for life in week.lives.values() for turn in life.thread.turns}
    assert adapters == {"" if overlap else adapter_name(run / "iteration-1/adapter")}
    load = [row for row in rows(run / "metrics.jsonl") if row["stage"] == "load/rollout"]
    assert all(row["value"] > 0 for row in load if row["metric"] == "in_flight") and load
