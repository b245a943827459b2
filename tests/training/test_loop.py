"""The loop and its stages, through the command line, on a tiny model."""

import json
import shutil

import datasets
import pytest

from configs.paths import WORLDS
from runtime.engines.checks import EngineHost
from runtime.engines.local.engine import TransformersEngine
from sim import record
from tests import tiny
from tests.commands import contents, rows, small_loop, verdict
from training.trainer import trainer as lora


@pytest.fixture
def iterate(cli, qwen):
    return lambda *arguments: cli("iterate", *small_loop(qwen), *arguments)


def adapters(run):
    return {name: sha for name, sha in contents(run).items() if name.endswith(".safetensors")}


def metric(run, stage, iteration, name):
    wanted = (stage, iteration, name)
    found = (
        r
        for r in rows(run / "metrics.jsonl")
        if (r["stage"], r["iteration"], r["metric"]) == wanted
    )
    (row,) = found
    return row["value"]


def test_the_best_checkpoint_is_picked_by_validation_and_alone_meets_the_test(finished):
    result = json.loads((finished / "result.json").read_text())
    best = max((1, 2), key=lambda n: metric(finished, "validation", n, "life_reward"))
    assert result["best_adapter"].endswith(f"iteration-{best}/adapter")
    tested = {path.name for path in (finished / "test").iterdir()}
    assert tested == {"random", "checkpoint-0", f"checkpoint-{best}"}
    base, chosen = (metric(finished, "test", n, "life_reward") for n in (0, best))
    low, high = result["test"]["interval"]
    assert result["test"]["gain"] == pytest.approx(chosen / base - 1) == (low + high) / 2


def test_checkpoints_meet_the_same_worlds_and_splits_share_nobody(finished):
    def openings(pattern):
        weeks = map(record.read_week, finished.glob(f"{pattern}/*/*.jsonl"))
        return {name: life.thread.opening for week in weeks for name, life in week.lives.items()}

    assert openings("validation/checkpoint-0") == openings("validation/checkpoint-2")
    splits = [openings(p).keys() for p in ("iteration-*/rollout", "validation/*", "test/*")]
    assert all(splits) and len(set().union(*splits)) == sum(map(len, splits))


def test_the_samples_are_recorded_ids_and_datasets_loads_them(finished, tmp_path):
    def load(pattern):
        files = [str(path) for path in finished.glob(pattern)]
        return datasets.load_dataset("json", data_files=files, cache_dir=tmp_path, split="train")

    rollout = str(finished / "iteration-1/rollout")
    lives = datasets.load_dataset(rollout, cache_dir=tmp_path, split="train")
    samples = load("iteration-1/samples.jsonl")
    accepted = sum(load("iteration-1/decisions.jsonl")["accepted"])
    assert accepted and [*samples["weight"]] == [1] * accepted + [-1] * accepted
    for sample in samples:
        keys = ("world", "branch", "week", "resident")
        (life,) = (life for life in lives if all(life[key] == sample[key] for key in keys))
        ids = [i for turn in life["thread"]["turns"] for span in turn["spans"] for i in span["ids"]]
        assert sample["input_ids"] == ids[: len(sample["input_ids"])]


def test_a_finished_run_only_prints_its_table_again(iterate, finished):
    before = contents(finished)
    outcome = iterate("--out", finished)
    assert outcome.code == 0 and "Engine" not in outcome.err
    assert "random engine" in outcome.out and f"Best adapter: {finished}" in outcome.out
    assert contents(finished) | {"result.json": 0} == before | {"result.json": 0}


@pytest.mark.parametrize(
    ("place", "name", "calls"), [(TransformersEngine, "complete", 90), (lora, "fit", 1)]
)
def test_a_stopped_run_resumes_to_the_same_adapters(
    iterate, finished, tmp_path, monkeypatch, place, name, calls
):
    real, made = getattr(place, name), []

    def failing(*arguments):
        made.append(1)
        if len(made) > calls:
            raise OSError("No space left on device")
        return real(*arguments)

    with monkeypatch.context() as patch:
        patch.setattr(place, name, failing)
        stopped = iterate()
    assert stopped.code == 1 and "same command resumes" in stopped.err
    assert iterate().code == 0
    (run,) = (tmp_path / "runs").iterdir()
    assert adapters(run) == adapters(finished)
    assert len(rows(run / "metrics.jsonl")) == len(rows(finished / "metrics.jsonl"))


@pytest.mark.parametrize(("init", "start"), [("continue", "iteration-1"), ("base", None)])
def test_rollouts_use_the_latest_adapter_and_training_starts_as_set(
    iterate, monkeypatch, init, start
):
    served, started = [], []
    role, fit = EngineHost.role, lora.fit
    monkeypatch.setattr(EngineHost, "role", lambda self, a: served.append(a) or role(self, a))
    monkeypatch.setattr(lora, "fit", lambda *a: started.append(a[3]) or fit(*a))
    assert iterate(f"train.init={init}").code == 0
    first, second = "iteration-1", "iteration-2"
    assert [a and a.parent.name for a in served[:6]] == [None, None, first, first, second, None]
    assert [a and a.parent.name for a in started] == [None, start]


def test_a_run_can_be_extended_but_not_changed(iterate, finished):
    before = contents(finished)
    assert "seed was 0 and is now 1" in iterate("seed=1", "--out", finished).refusal
    assert "accept.rule" in iterate("accept.rule=random", "--out", finished).refusal
    assert contents(finished) == before
    assert len(iterate("iterations=3", "--out", finished, "--json").json["validation"]) == 5
    assert adapters(finished).items() > {k: v for k, v in before.items() if "safet" in k}.items()


def test_the_test_can_be_put_off(iterate, cli, finished, tmp_path):
    untested = iterate("eval.test_worlds=0", "--out", "later")
    assert "The test worlds weren't used" in untested.out and "Test:" not in untested.out
    assert not (tmp_path / "later/test").exists()
    assert "No verdict: the test worlds" in verdict(tmp_path / "later")["headline"]
    result = json.loads((finished / "result.json").read_text())
    assert iterate("--out", "later", "--json").json["test"] == result["test"]
    assert "eval.test_worlds was 2" in iterate("eval.test_worlds=0", "--out", "later").refusal


def test_a_run_can_start_from_an_adapter(iterate, qwen, tmp_path):
    start = tiny.adapter(qwen, tmp_path / "start", 1, rank=4)
    best = iterate("iterations=1", f"policy.adapter={start}", "--json").json["best_adapter"]
    assert tiny.load(qwen, best).peft_config["default"].r == 4


def test_nothing_accepted_keeps_the_rollout_and_the_mend_works(iterate, tmp_path):
    run = tmp_path / "run"
    message = iterate("accept.margin=0.9", "iterations=1", "--out", run).refusal
    assert "accepted nothing" in message and f"--out {run} accept.margin=0" in message
    rollout = contents(run / "iteration-1/rollout")
    mended = iterate("accept.margin=0.9", "iterations=1", "--out", run, "accept.margin=0")
    assert mended.code == 0 and "Rollout 1" not in mended.err
    assert contents(run / "iteration-1/rollout") == rollout


def test_the_stages_alone_give_what_the_loop_gives(cli, qwen, finished, tmp_path):
    run = tmp_path / "by-hand"
    assert cli("simulate", "--fork", *small_loop(qwen), "--out", run).code == 0
    assert "lifereward score" in cli("train", run).refusal
    assert cli("score", run, "--json").json["accepted"] == metric(finished, "accept", 1, "accepted")
    assert cli("train", run, "--json").json["adapter"] == str(run / "iteration-1/adapter")
    assert adapters(run / "iteration-1") == adapters(finished / "iteration-1")


def test_score_and_train_leave_a_trained_run_as_it_is(cli, finished, tmp_path):
    before = contents(finished)
    assert cli("score", finished, "accept.margin=0.9", "--json").json["accepted"] == 0
    assert cli("score", finished, "accept.rule=random", "--out", "other").code == 0
    assert rows(tmp_path / "other/samples.jsonl")
    assert "train.rank was 32" in cli("train", finished, "train.rank=2").refusal
    assert "fixed by the run" in cli("train", finished, "seed=2").refusal
    assert "isn't an empty folder" in cli("train", finished, "--out", "other").refusal
    assert cli("train", finished, "--iteration=1", "train.rank=2", "--out", "small").code == 0
    assert json.loads((tmp_path / "small/adapter_config.json").read_text())["r"] == 2
    assert contents(finished) == before


def test_a_world_file_can_move_but_not_change(cli, tmp_path):
    def simulate(world):
        arguments = ("policy.engine=random", "wandb.mode=disabled", f"world.name={world}")
        return cli("simulate", *arguments, "--out", "run")

    world = shutil.copy(WORLDS / "harbour.yaml", tmp_path / "mine.yaml")
    assert simulate("harbour").code == simulate(world).code == 0
    world.write_text(world.read_text().replace("wage: 55", "wage: 99"))
    assert "content of the worlds has changed" in simulate(world).refusal
    world.unlink()
    assert 0 < cli("score", "run", "--json").json["life_reward"] < 1


def test_a_deleted_adapter_does_not_pass_its_results_on(iterate, finished):
    shutil.rmtree(finished / "iteration-1/adapter")
    message = iterate("--out", finished).refusal
    assert "iteration-2, " in message and "validation/checkpoint-1" in message
    assert "checkpoint-0" not in message


def test_samples_of_another_rule_are_not_trained_on(cli, qwen):
    simulate = ("simulate", "--fork", *small_loop(qwen), "--out", "run")
    assert cli(*simulate).code == cli("score", "run").code == 0
    assert cli(*simulate, "accept.rule=random").code == 0
    assert "no samples" in cli("train", "run").refusal


def test_resuming_on_another_engine_is_said(iterate, finished):
    manifest = finished / "run.json"
    manifest.write_text(manifest.read_text().replace('"transformers (', '"vllm ('))
    assert "Warning: this run began on vllm" in iterate("--out", finished).err
