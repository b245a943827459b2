"""The benchmark's lines do the work that they claim. No test looks at a time."""

import json
import subprocess
import sys

import pytest

from scripts.speed import requests, rollout, servers, table, tokens, training
from scripts.speed.mocking import counts_of, mock_server
from scripts.speed.rows import Row, Setup, Target
from scripts.speed.workload import Workload
from tests.commands import ROOT, succeed


@pytest.fixture
def quick(qwen, tmp_path):
    return Setup(qwen, True, tmp_path)


def bench(*arguments):
    command = [sys.executable, "-m", "scripts.speed", "--quick", *arguments]
    return subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=False)


def test_the_full_workload_is_the_stated_one(tmp_path):
    work = Workload.of(Setup("", False, tmp_path), conversations=16)
    assert (len(work.turns), work.length) == (20, 1500)
    assert sum(reply for _, reply in work.turns) == 0.15 * 1500


def test_every_way_to_roll_out_generates_as_much(quick, monkeypatch):
    monkeypatch.setattr(rollout, "find_executable", lambda: None)
    bare, generate, vllm = rollout.measure(quick)
    for row in (bare, generate):
        assert row.counts["generated"] == row.counts["baseline_generated"] == 18
    assert bare.counts["computed"] <= bare.counts["baseline_computed"]
    assert bare.counts["baseline_computed"] < generate.counts["baseline_computed"]
    assert vllm.met is None and "LIFEREWARD_VLLM" in vllm.note


def test_both_ways_to_train_see_the_same_labels(quick):
    row, with_kept_states = training.measure(quick)
    assert with_kept_states.ratio > 0
    assert row.counts["labels"] == row.counts["baseline_labels"] > 0
    assert row.counts["tokens"] < row.counts["baseline_tokens"]


def test_tokens_are_counted_for_both_roles_with_room_and_without(quick):
    cost, *crowded = tokens.measure(quick)
    assert cost.counts["computed"] > cost.counts["policy"] > 0
    assert len(crowded) == 2
    for row in crowded:
        assert row.counts["budget"] < row.counts["needed"]


def test_the_mock_server_answers_a_whole_week_validly(quick):
    busy, fast = requests.measure(quick)
    assert busy.counts["agent_weeks"] == 12 and busy.counts["fallbacks"] == 0
    assert busy.counts["requests"] == fast.counts["requests"] > 5 * 12
    assert 0 < busy.measured <= 12


def test_the_mock_with_a_cache_serves_a_rollout_of_config_gpu(quick):
    with mock_server(quick, 0.001, kv_tokens=10**6) as url:
        given = [f"policy.model={quick.model}", f"policy.vllm.url={url}", "policy.context=4096"]
        given += ["accept.replays=2", "wandb.mode=disabled"]
        succeed(*servers._lives(quick, "ours"), "--config=gpu", *given)
        counts = counts_of(url)
    assert counts["in_flight"] <= counts["most_in_flight"] <= 4
    assert 0.5 < counts["cache_hit_rate"] < 1


def test_a_missed_target_is_marked():
    slow = Row("x", "s", Target("at least", 5, of_ratio=True), 8, 2, "y")
    assert table.line(slow) == "| x | 8 s | y: 2 s | 4 | ratio at least 5 | **no** |  |"


@pytest.mark.usefixtures("lean_processes")
def test_a_failed_line_is_reported_and_the_next_still_runs(tmp_path):
    done = bench("--json", f"--model={tmp_path}", "requests", "retrieval")
    result = json.loads(done.stdout)
    assert done.returncode == 1 and str(tmp_path) in result["failures"]["requests"]
    assert [row["counts"]["memories"] for row in result["rows"]] == [2000, 2000]


def test_an_unknown_line_is_refused():
    done = bench("rolout")
    assert done.returncode == 2 and "no line 'rolout'" in done.stderr
