"""What `scripts/check-gpu` runs: the whole loop on a real model, once for each GPU path."""

import json
import os
import time
from contextlib import suppress
from functools import partial

import psutil
import pytest
import torch
from safetensors.torch import load_file

from runtime.engines.vllm.command import find_executable
from tests import tiny
from tests.commands import PLAIN, ROOT, SMOL, small_run
from tests.ranks import launched

CHECK = os.environ.get("LIFEREWARD_CHECK")
REHEARSAL = CHECK == "rehearsal"
OFFLINE = CHECK == "offline"
QWEN3_SHAPE = {  # of Qwen3-0.6B
    "vocab_size": 151936,
    "hidden_size": 1024,
    "intermediate_size": 3072,
    "num_hidden_layers": 28,
    "num_attention_heads": 16,
    "num_key_value_heads": 8,
    "head_dim": 128,
    "initializer_range": 0.02,
    "tie_word_embeddings": True,
}
# SMOL's three KV heads don't divide by two. Offline, the model is a link in the test's folder.
MODEL = SMOL if REHEARSAL else "./model" if OFFLINE else "Qwen/Qwen3-0.6B"
DEVICE = "cpu" if REHEARSAL else "cuda"
LOOP = [
    *(ROOT / "training/iterate.py", *small_run(MODEL), "policy.dtype=auto", "iterations=1"),
    *("world.sentences=0", "train.trial=true", "--out", "run", "--json"),
    "train.batch_tokens=1280",  # or each test that shares the GPU would take what is free
]
# Only one test waits for vLLM to compile the model.
VLLM = ["policy.engine=vllm", "policy.vllm.args=[--enforce-eager]"]
VLLM += ["train.rank=8"] if REHEARSAL else []  # the CPU build is slow with the default rank
COMPILED = VLLM if REHEARSAL else VLLM[:1]
AS_FITS = "train.batch_tokens=null"
# Enough to keep a GPU at work for some seconds.
LARGER = (
    [] if REHEARSAL else ["world.agents=8", "fork.worlds=4", "world.days=5", "train.layers=null"]
)

pytestmark = pytest.mark.skipif(not CHECK, reason="scripts/check-gpu runs these")
whole_gpu = pytest.mark.whole_gpu
with_vllm = [whole_gpu, pytest.mark.skipif(not find_executable(), reason="needs vLLM")]
needs_two = pytest.mark.skipif(
    not REHEARSAL and torch.cuda.device_count() < 2, reason="needs two GPUs"
)
FORK = ["accept.rule=fork", "accept.margin=0", *PLAIN, "train.gradient_checkpointing=true"]
WORDS = ["world.sentences=1", "world.scenes=1", "warm.source=script", "warm.conversations=4"]
WORDS += ["iterations=2", "accept.replays=8"]

both_ways = pytest.mark.parametrize("way", [FORK, []], ids=["fork", "counterfactual"])
no_rehearsal = pytest.mark.skipif(REHEARSAL, reason="can't run on a CPU")


def needs_vllm(test):
    for mark in with_vllm:
        test = mark(test)
    return test


@pytest.fixture(autouse=True)
def _small_cpu_server(monkeypatch):
    monkeypatch.setenv("VLLM_CPU_KVCACHE_SPACE", "1")


@pytest.fixture(autouse=True)
def _random_model(built_once, tmp_path):
    if OFFLINE:
        model = built_once("qwen3-shape", partial(tiny.qwen, **QWEN3_SHAPE))
        (tmp_path / "model").symlink_to(model)


def offspring(launcher):
    with suppress(psutil.NoSuchProcess):
        return psutil.Process(launcher.pid).children(recursive=True)
    return []


def assert_all_end(processes):
    def runs(process):
        with suppress(psutil.NoSuchProcess):
            return process.is_running() and process.status() != psutil.STATUS_ZOMBIE

    psutil.wait_procs(processes, timeout=20)
    assert not [process for process in processes if runs(process)]


def loop(folder, *arguments, ranks=1, machines=1, config=None):
    """Checks that it trains, and leaves no process behind. Returns what it said."""
    config, seen = config or ("multi-gpu" if ranks > 1 else "one-gpu"), set()
    with launched(folder, *LOOP, *arguments, ranks=ranks, machines=machines, config=config) as jobs:
        while any(job.poll() is None for job in jobs):
            seen.update(process for job in jobs for process in offspring(job))
            time.sleep(0.5)
    assert not any(job.returncode for job in jobs), [job.said for job in jobs]
    assert f"Training on {ranks} x {DEVICE} ({'' if REHEARSAL else 'bfloat16'}" in jobs[0].said
    weights = load_file(folder / "run/iteration-1/adapter/adapter_model.safetensors")
    assert all(weight.isfinite().all() for weight in weights.values())
    assert all(weight.any() for name, weight in weights.items() if "lora_B" in name)
    assert_all_end(seen)
    return jobs[0].said


def resumed(folder, way, ranks, config):
    """Two iterations, with a kill in the midst of the first training."""
    arguments = ["iterations=2", "train.batch_size=1", "train.save_steps=1", "train.epochs=2"]
    arguments += way
    with launched(folder, *LOOP, *arguments, ranks=ranks, config=config) as (job,):
        while not (folder / "run/iteration-1/training.safetensors").exists():
            assert job.poll() is None, job.said
            time.sleep(0.005)
    assert not (folder / "run/iteration-1/adapter").exists()
    return loop(folder, *arguments, ranks=ranks, config=config)


def servers(folder):
    return sorted(path.stem for path in folder.glob("run/logs/vllm*.log"))


@both_ways
def test_transformers_engine_and_training(tmp_path, way):
    said = resumed(tmp_path, way, ranks=1, config="one-gpu")
    assert f"Engine: transformers ({DEVICE}" in said and "Trial step" in said


def test_a_warm_start_scenes_and_benchmarks(tmp_path):
    benchmarks = ["bench.names=[negotiation, general]", "bench.limit=2"]
    replay = ["train.replay.share=0.5", "train.replay.tokens=16"]
    assert "Benchmarks 2" in loop(tmp_path, *WORDS, *benchmarks, *replay)


@pytest.mark.parametrize("engine", [[], pytest.param(VLLM, marks=with_vllm)])
def test_a_referee_grades_from_probabilities(cli, engine):
    referee = [f"policy.model={MODEL}", "referee.kind=model", *engine]
    found = cli("audit", "--config", "quickstart", "--years", 1, *referee, "--json").json
    assert found["referee"]["from_probabilities"]


@pytest.mark.parametrize("objective", ["expected", "grpo", "dpo"])  # the other two have run above
def test_objectives(tmp_path, objective):
    loop(tmp_path, f"train.objective={objective}")
    trained = json.loads((tmp_path / "run/iteration-1/train.json").read_text())["metrics"]
    assert trained["sampler_gap"] < 0.05 and trained["kl"] > 0


def test_qlora(tmp_path):
    assert "a 4-bit base" in loop(tmp_path, "train.qlora=true")


@needs_vllm
def test_vllm_starts_once_and_sleeps_for_training(tmp_path):
    said = loop(tmp_path, *COMPILED, *WORDS, *LARGER, AS_FITS)
    assert said.count("Engine: vllm") == 1 and "Trial adapter" in said
    assert (tmp_path / "run/logs/vllm.log").read_text().count("wake up the engine") == 3


@whole_gpu
def test_speed_with_the_gpu_to_itself(tmp_path):
    assert "Trial adapter" in loop(tmp_path, *LARGER, AS_FITS, "iterations=2")


@needs_two
@needs_vllm
def test_a_rollout_overlaps_training(tmp_path):
    said = loop(tmp_path, *VLLM, "overlap=true", "iterations=2")
    assert REHEARSAL or "on GPU 1" in said
    assert "wake up the engine" not in (tmp_path / "run/logs/vllm.log").read_text()


@needs_vllm
def test_no_vllm_outlives_kill_9(tmp_path):
    with launched(tmp_path, *LOOP, *VLLM, "world.weeks=50", ranks=1, config="one-gpu") as (job,):
        while not any(tmp_path.glob("run/iteration-1/rollout/*/*.jsonl")):
            assert job.poll() is None, job.said
            time.sleep(0.2)
        processes = offspring(job)
        assert any("serve" in process.cmdline() for process in processes)
        (rank,) = psutil.Process(job.pid).children()
        rank.kill()
        assert_all_end(processes)


@needs_two
@needs_vllm
def test_two_ranks_with_a_replica_each(tmp_path):
    replay = ["train.replay.share=0.5", "train.replay.tokens=16"]
    loop(tmp_path, *VLLM, *replay, "policy.vllm.replicas=2", ranks=2)
    assert len(servers(tmp_path)) == 2


@needs_two
def test_two_machines_on_loopback(tmp_path):
    loop(tmp_path, "bench.names=[foresight]", "bench.limit=4", ranks=2, machines=2)


@no_rehearsal
@both_ways
@pytest.mark.parametrize("ranks", [1, pytest.param(2, marks=needs_two)])
def test_fsdp(tmp_path, way, ranks):
    assert "sharded" in resumed(tmp_path, way, ranks, config="fsdp")


@needs_two
@no_rehearsal
def test_tensor_parallel(tmp_path):
    loop(tmp_path, *VLLM, "policy.vllm.tensor_parallel=2", ranks=2)
    assert servers(tmp_path) == ["vllm"]


@needs_two
@no_rehearsal
def test_a_partner_on_its_own_gpu(tmp_path):
    partner = ["world.partner=model", f"partner.model={MODEL}", "partner.vllm.gpus=[1]"]
    loop(tmp_path, *VLLM, *WORDS, *partner, ranks=2)
    assert servers(tmp_path) == ["vllm", "vllm-partner"]
