"""The loop in a process of its own, as users start it."""

import json
import signal
import subprocess
import sys

import pytest

from runtime.config.settings import RoleSettings
from runtime.llm.chat import ChatFormat
from runtime.models.loading import load_tokenizer
from sim.tree import read_rollout
from tests import tiny
from tests.commands import ROOT, SMOL, rows, small_loop, wordless_loop
from tests.doubles import write_world


@pytest.fixture
def one_day(tmp_path):
    """Weeks of a day, in a world with short prompts."""
    return [f"world.name={write_world(tmp_path / 'world.yaml', 'ABCDEFGH')}", "world.days=1"]


@pytest.mark.long
@pytest.mark.usefixtures("lean_processes")
def test_a_real_model_goes_through_the_whole_loop(one_day, tmp_path, monkeypatch):
    monkeypatch.setenv("MKL_NUM_THREADS", "1")  # a launched job would take the other tests' cores
    arguments = [*wordless_loop(SMOL), *one_day, "iterations=1", "accept.contrast=0"]
    arguments += ["policy.dtype=auto", "wandb.mode=offline", "--out", "run", "--json"]
    launch = [sys.executable, "-m", "accelerate.commands.launch", "--num_processes=1"]
    command = [*launch, ROOT / "training/iterate.py", *arguments]
    ended = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert ended.returncode == 0, ended.stderr
    fallbacks = {
        (row["stage"], row["iteration"]): row["value"]
        for row in rows(tmp_path / "run/metrics.jsonl")
        if row["metric"] == "fallback_rate"
    }
    stages = [("validation", 0), ("rollout", 1), ("validation", 1), ("test", 0), ("test", 1)]
    assert fallbacks == dict.fromkeys(stages, 0)

    # Plain peft loads the adapter, and with it the accepted replies are more likely.
    samples = rows(tmp_path / "run/iteration-1/samples.jsonl")
    model = tiny.load(SMOL, json.loads(ended.stdout)["best_adapter"])

    def likelihood(sample):
        scores = tiny.logprobs(model, sample["input_ids"])
        return sum(s for s, label in zip(scores, sample["labels"][1:], strict=True) if label >= 0)

    trained = sum(map(likelihood, samples))
    with model.disable_adapter():
        assert trained > sum(map(likelihood, samples))
    assert samples[0]["labels"][-1] == ChatFormat(load_tokenizer(SMOL), RoleSettings()).end


def test_a_real_model_writes_free_text_with_no_fallback(cli, one_day, tmp_path):
    assert cli("simulate", *small_loop(SMOL), *one_day, "--out", "run").code == 0
    (week,) = read_rollout(tmp_path / "run/iteration-1/rollout")
    turns = [turn for life in week.lives.values() for turn in life.thread.turns]
    assert any(turn.free_text for turn in turns) and not any(turn.fallback for turn in turns)


def test_the_run_script_keeps_the_exit_status_of_bad_input(tmp_path):
    ended = subprocess.run([ROOT / "scripts/run", "sed=1"], cwd=tmp_path, capture_output=True)
    assert ended.returncode == 2
    assert ended.stderr == b"Error: command line: sed: unknown key. Did you mean seed?\n"


def test_sigterm_stops_with_a_word_on_resuming(tmp_path):
    arguments = ["policy.engine=random", "wandb.mode=disabled", "world.weeks=9999"]
    command = [sys.executable, "-m", "lifereward", "simulate", *arguments]
    with subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.PIPE, text=True) as job:
        assert job.stderr.readline().startswith("Run folder")
        job.send_signal(signal.SIGTERM)
        said = job.stderr.read()
    assert job.returncode == 130
    *report, last = said.splitlines()  # it has none if it was stopped before its work began
    assert last == "Stopped. Finished work is kept, and the same command resumes."
    assert all(line.startswith("Report: ") for line in report)
