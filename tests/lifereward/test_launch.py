"""The loop in a process of its own, as users start it."""

import json
import signal
import subprocess
import sys

from runtime.config.settings import RoleSettings
from runtime.llm.chat import ChatFormat
from runtime.models.loading import load_tokenizer
from tests import tiny
from tests.commands import ROOT, SMOL, rows, small_loop


def test_a_real_model_goes_through_the_whole_loop(tmp_path):
    arguments = [*small_loop(SMOL), "iterations=1", "wandb.mode=offline", "--out", "run", "--json"]
    ended = subprocess.run(
        [ROOT / "scripts/run", *arguments], cwd=tmp_path, capture_output=True, text=True
    )
    assert ended.returncode == 0, ended.stderr
    result = json.loads(ended.stdout)
    low, high = result["test"]["interval"]
    assert low <= result["test"]["gain"] <= high
    fallbacks = (r for r in rows(tmp_path / "run/metrics.jsonl") if r["metric"] == "fallback_rate")
    assert {row["value"] for row in fallbacks} == {0}

    # Plain peft loads the adapter, and with it the accepted replies are more likely.
    sample = rows(tmp_path / "run/iteration-1/samples.jsonl")[0]

    def likelihood(adapter):
        scores = tiny.logprobs(tiny.load(SMOL, adapter), sample["input_ids"])
        return sum(s for s, label in zip(scores, sample["labels"][1:], strict=True) if label >= 0)

    assert likelihood(result["best_adapter"]) > likelihood(None)
    assert sample["labels"][-1] == ChatFormat(load_tokenizer(SMOL), RoleSettings()).end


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
    assert said == "Stopped. Finished work is kept, and the same command resumes.\n"
