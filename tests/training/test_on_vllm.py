"""The loop on a managed server: its trial, its one start, and rollouts that overlap training."""

import asyncio
import shutil

import pytest

from runtime.engines.vllm.middleware.lifereward_auth import RequireKey
from runtime.errors import BadInput, Stop
from runtime.models.adapters import adapter_name
from scripts.speed.mocking import mock_executable
from scripts.speed.rows import Setup
from sim.tree import read_rollout
from tests.commands import compact, rows
from training import loop
from training.settings import load_settings
from training.stages.trial import Scores, check_agreement


@pytest.fixture
def starts(qwen, tmp_path, monkeypatch):
    """Counts the starts of a mock, which replies at random and within the grammar."""
    file = tmp_path / "starts"
    monkeypatch.setenv("LIFEREWARD_VLLM", str(mock_executable(Setup(qwen, True, tmp_path), file)))
    return lambda: file.read_text().count("\n")


def on_vllm(model, *more):
    return [*compact(model), "policy.engine=vllm", "world.weeks=1", "--out", "run", *more]


def samplers(run, iterations):
    adapters = {"": 0} | {adapter_name(p): int(p.parent.name[-1]) for p in run.glob("*/adapter")}
    found = []
    for iteration in range(1, iterations + 1):
        (week,) = read_rollout(run / f"iteration-{iteration}/rollout")
        (name,) = {turn.adapter for life in week.lives.values() for turn in life.thread.turns}
        found.append(adapters[name])
    return found


def test_one_start_serves_the_job_and_its_load_is_logged(cli, qwen, starts, tmp_path):
    benchmarks = ["bench.names=[foresight]", "bench.limit=2"]
    done = cli("iterate", *on_vllm(qwen, "train.trial=false", *benchmarks))
    assert done.code == 0 and starts() == 1, done.err
    assert samplers(tmp_path / "run", 2) == [0, 1]
    logged = {
        (row["stage"], row["metric"]): row["value"]
        for row in rows(tmp_path / "run/metrics.jsonl")
        if row["iteration"] == 2
    }
    assert 0 < logged["load/rollout", "in_flight"] <= 2 and logged["load/bench", "in_flight"]
    shares = [share for (stage, _), share in logged.items() if stage == "load/time"]
    assert len(shares) == 5 and sum(shares) == pytest.approx(1)


def test_a_server_that_computes_otherwise_is_found_before_any_rollout(cli, qwen, starts, tmp_path):
    assert "vllm and the trainer differ" in cli("iterate", *on_vllm(qwen)).refusal
    assert [path.name for path in (tmp_path / "run").iterdir() if path.is_dir()] == ["logs"]


@pytest.mark.parametrize(("served", "agrees"), [(1.1, True), (0.5, False), (float("nan"), False)])
def test_an_adapter_has_to_be_served_whole(served, agrees):
    settings, trained = load_settings("gpu"), Scores([-3, -4], [-2, -5])
    found = Scores([-3.1, -4], [-3.1 + served, -4 - served])
    if agrees:
        assert check_agreement(settings, trained, found) == pytest.approx(0.1)
    else:
        with pytest.raises(BadInput, match="doesn't serve an adapter"):
            check_agreement(settings, trained, found)
        check_agreement(load_settings("gpu", ["train.qlora=true"]), trained, found)


def test_with_overlap_a_rollout_is_lived_during_the_training_before_it(
    cli, qwen, starts, tmp_path, monkeypatch
):
    run, train_stage = tmp_path / "run", loop.train_stage
    scenes = ["world.sentences=1", "world.scenes=1", "accept.replays=8", "train.trial=false"]
    scenes += ["train.replay.share=0.5", "train.replay.tokens=16"]
    arguments = on_vllm(qwen, "overlap=true", "iterations=3", "eval.every=3", *scenes)

    def stop_once_the_next_rollout_is_there(job, iteration):
        if iteration == 1:
            return train_stage(job, iteration)
        while not any(run.glob("iteration-3/rollout/*/*.siblings.json")):
            job.engines.run(asyncio.sleep(0.01))
        raise Stop("the node was lost")

    with monkeypatch.context() as patch:
        patch.setattr(loop, "train_stage", stop_once_the_next_rollout_is_there)
        assert "the node was lost" in cli("iterate", *arguments).err
    assert not (run / "iteration-2/adapter").exists()

    resumed = cli("iterate", *arguments)
    assert resumed.code == 0 and samplers(run, 3) == [0, 0, 1], resumed.err
    assert "overlap was True" in cli("iterate", *arguments, "overlap=false").refusal
    shutil.rmtree(run / "iteration-1/adapter")
    assert "is missing" in cli("iterate", *arguments).refusal


def test_overlap_needs_a_server(cli, qwen):
    assert "policy.engine=vllm" in cli("iterate", *compact(qwen), "overlap=true").refusal


@pytest.mark.parametrize(
    ("path", "key", "passes"),
    [("/sleep", "ours", True), ("/sleep", "x", False), ("/", "", False), ("/health", "", True)],
)
def test_the_servers_development_routes_need_its_key(monkeypatch, path, key, passes):
    monkeypatch.setenv("VLLM_API_KEY", "ours")
    statuses = []

    async def send(message):
        statuses.append(message.get("status"))

    async def app(scope, receive, send):
        await send({"status": 200})

    scope = {
        "type": "http",
        "path": path,
        "headers": [(b"authorization", f"Bearer {key}".encode())],
    }
    asyncio.run(RequireKey(app)(scope, None, send))
    assert statuses[0] == (200 if passes else 401)
