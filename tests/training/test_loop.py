"""The loop and its stages, through the command line, on a tiny model."""

import json
import shutil
from unittest.mock import Mock

import datasets
import pytest
from safetensors.torch import load_file
from scipy.stats import ttest_rel

from configs.paths import WORLDS
from eval.benchmarks.results import read_results
from runtime.engines.local.engine import TransformersEngine
from runtime.models.adapters import adapter_name
from runtime.store.files import write_jsonl
from runtime.store.folder import RunFolder
from sim import record
from sim.tree import read_rollout
from tests import tiny
from tests.commands import (
    contents,
    rows,
    swap_validations,
    trained_weights,
    verdict,
    wordless_loop,
)
from training.trainer.trainer import Trainer

WORDS = "world.sentences=1"  # as the `finished` run has


@pytest.fixture
def iterate(cli, qwen):
    return lambda *arguments: cli("iterate", *wordless_loop(qwen), *arguments)


def metric(run, stage, iteration, name):
    wanted = (stage, iteration, name)
    found = (
        r
        for r in rows(run / "metrics.jsonl")
        if (r["stage"], r["iteration"], r["metric"]) == wanted
    )
    (row,) = found
    return row["value"]


def test_the_best_checkpoint_is_picked_by_validation_and_alone_meets_the_test(iterate, finished):
    result = json.loads((finished / "result.json").read_text())
    other, best = sorted((1, 2), key=lambda n: metric(finished, "validation", n, "life_reward"))
    assert result["best_adapter"].endswith(f"iteration-{best}/adapter")
    tested = {path.name for path in (finished / "test").iterdir()}
    assert tested == {"random", "checkpoint-0", f"checkpoint-{best}"}

    swap_validations(finished)
    swapped = iterate(WORDS, "--out", finished, "--json").json
    assert (swapped["best_iteration"], swapped["test"]["checkpoints_tested"]) == (other, 2)


def test_the_gain_and_its_interval_come_from_the_test_worlds_in_pairs(finished):
    def by_world(checkpoint):
        results = read_results(RunFolder(finished).benchmarks(checkpoint))
        (worlds,) = (result for result in results if result.benchmark == "test-worlds")
        return [case.scores["life_reward"] for case in worlds.cases]

    result = json.loads((finished / "result.json").read_text())
    best = result["best_iteration"]
    base, chosen = (metric(finished, "test", n, "life_reward") for n in (0, best))
    assert result["test"]["gain"] == pytest.approx(chosen / base - 1)
    ends = ttest_rel(by_world(best), by_world(0)).confidence_interval()
    assert result["test"]["difference_interval"] == pytest.approx([*ends])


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
    outcome = iterate(WORDS, "--out", finished)
    assert outcome.code == 0 and "Engine" not in outcome.err
    assert "random engine" in outcome.out and f"Best adapter: {finished}" in outcome.out
    assert contents(finished) | {"result.json": 0} == before | {"result.json": 0}


@pytest.mark.parametrize(
    ("run", "more", "place", "name", "calls"),
    [
        ("finished", [WORDS], TransformersEngine, "complete", 90),
        ("wordless", [], Trainer, "fit", 1),
    ],
    ids=["in a rollout", "in the second training"],
)
def test_a_stopped_run_resumes_to_the_same_adapters(
    iterate, request, tmp_path, monkeypatch, run, more, place, name, calls
):
    undisturbed, real, made = request.getfixturevalue(run), getattr(place, name), []

    def failing(*arguments):
        made.append(1)
        if len(made) > calls:
            raise OSError("No space left on device")
        return real(*arguments)

    with monkeypatch.context() as patch:
        patch.setattr(place, name, failing)
        stopped = iterate(*more)
    assert stopped.code == 1 and "same command resumes" in stopped.err
    assert iterate(*more).code == 0
    (resumed,) = (tmp_path / "runs").iterdir()
    assert trained_weights(resumed) == trained_weights(undisturbed)
    assert len(rows(resumed / "metrics.jsonl")) == len(rows(undisturbed / "metrics.jsonl"))


def assert_each_stage_was_lived_by_its_checkpoint(run):
    def adapters_in(rollout):
        lives = (life for week in read_rollout(run / rollout) for life in week.lives.values())
        return {turn.adapter for life in lives for turn in life.thread.turns}

    names = ["", *(adapter_name(RunFolder(run).adapter(n)) for n in (1, 2))]
    best = json.loads((run / "result.json").read_text())["best_iteration"]
    expected = {"iteration-1/rollout": 0, "iteration-2/rollout": 1}
    expected |= {f"validation/checkpoint-{n}": n for n in (0, 1, 2)}
    expected |= {f"test/checkpoint-{n}": n for n in (0, best)}
    for rollout, checkpoint in expected.items():
        assert adapters_in(rollout) == {names[checkpoint]}, rollout


def test_rollouts_use_the_latest_adapter_and_training_goes_on_from_it(finished):
    assert_each_stage_was_lived_by_its_checkpoint(finished)
    first, second = (
        load_file(finished / f"iteration-{n}/adapter/adapter_model.safetensors") for n in (1, 2)
    )
    # Whitening freezes each A, and a new adapter would draw its own.
    assert all(first[name].equal(second[name]) == ("lora_A" in name) for name in first)
    moments = load_file(finished / "iteration-2/optimizer.safetensors")
    steps = {int(count) for name, count in moments.items() if name.endswith("/step")}
    assert steps == {sum(metric(finished, "train", n, "steps") for n in (1, 2))}


def test_training_can_start_from_the_base_each_time(iterate, tmp_path, monkeypatch):
    starts, load = [], Trainer.__init__
    monkeypatch.setattr(Trainer, "__init__", lambda *a: starts.append(a[1].adapter) or load(*a))
    assert iterate("train.init=base", "--out", "run").code == 0
    assert starts == [None, None] and not list(tmp_path.glob("run/*/optimizer.safetensors"))
    assert_each_stage_was_lived_by_its_checkpoint(tmp_path / "run")


def test_a_run_can_be_extended_but_not_changed(iterate, wordless):
    before, weights = contents(wordless), trained_weights(wordless)
    assert "seed was 0 and is now 1" in iterate("seed=1", "--out", wordless).refusal
    assert "accept.rule" in iterate("accept.rule=random", "--out", wordless).refusal
    assert contents(wordless) == before
    assert len(iterate("iterations=3", "--out", wordless, "--json").json["validation"]) == 5
    assert trained_weights(wordless).items() > weights.items()


def test_the_test_can_be_put_off(iterate, wordless, tmp_path):
    untested = iterate("eval.test_worlds=0", "--out", "later")
    assert "The test worlds weren't used" in untested.out and "Test:" not in untested.out
    assert not (tmp_path / "later/test").exists()
    assert "No verdict: the test worlds" in verdict(tmp_path / "later")["headline"]
    result = json.loads((wordless / "result.json").read_text())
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


def test_the_stages_alone_give_what_the_loop_gives(cli, qwen, wordless, tmp_path):
    run = tmp_path / "by-hand"
    assert cli("simulate", "--fork", *wordless_loop(qwen), "--out", run).code == 0
    assert "lifereward score" in cli("train", run).refusal
    assert cli("score", run, "--json").json["accepted"] == metric(wordless, "accept", 1, "accepted")
    assert cli("train", run, "--json").json["adapter"] == str(run / "iteration-1/adapter")
    assert trained_weights(run / "iteration-1") == trained_weights(wordless / "iteration-1")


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
        return cli("simulate", *arguments, "--out", "run", "--json")

    world = shutil.copy(WORLDS / "harbour.yaml", tmp_path / "mine.yaml")
    lived = simulate("harbour").json
    assert simulate(world).json == lived
    world.write_text(world.read_text().replace("wage: 55", "wage: 99"))
    assert "content of the worlds has changed" in simulate(world).refusal
    world.unlink()
    assert cli("score", "run", "--json").json["life_reward"] == lived["life_reward"]


def test_a_deleted_adapter_does_not_pass_its_results_on(iterate, finished):
    shutil.rmtree(finished / "iteration-1/adapter")
    message = iterate(WORDS, "--out", finished).refusal
    assert "iteration-2, " in message and "validation/checkpoint-1" in message
    assert "checkpoint-0" not in message


def test_samples_of_another_rule_are_not_trained_on(cli, qwen):
    simulate = ("simulate", "--fork", *wordless_loop(qwen), "--out", "run")
    assert cli(*simulate).code == cli("score", "run").code == 0
    assert cli(*simulate, "accept.rule=random").code == 0
    assert "no samples" in cli("train", "run").refusal


@pytest.mark.parametrize(
    ("change", "steps"), [(None, 1), ("train.learning_rate=1e-3", 4), ("other samples", 4)]
)
def test_a_save_is_resumed_only_by_the_same_training(cli, wordless, monkeypatch, change, steps):
    for later in ("iteration-1/adapter", "iteration-2", "validation", "test", "benchmarks"):
        shutil.rmtree(wordless / later)
    train = ("train", wordless, "train.batch_size=1", "train.save_steps=1")
    with monkeypatch.context() as patch:
        patch.setattr(Trainer, "save", Mock(side_effect=OSError("No space left on device")))
        assert cli(*train).code == 1  # with three of its four steps saved
    if change == "other samples":
        samples = wordless / "iteration-1/samples.jsonl"
        write_jsonl(samples, rows(samples)[::-1])
    elif change:
        train += (change,)

    taken, take_step = [], Trainer._take_step
    monkeypatch.setattr(Trainer, "_take_step", lambda *a: taken.append(1) or take_step(*a))
    assert cli(*train, "--json").json["steps"] == 4 and len(taken) == steps


def test_resuming_on_another_engine_is_said(iterate, finished):
    manifest = finished / "run.json"
    manifest.write_text(manifest.read_text().replace('"transformers (', '"vllm ('))
    assert "Warning: this run began on vllm" in iterate(WORDS, "--out", finished).err
