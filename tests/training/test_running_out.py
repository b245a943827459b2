"""Running out of tokens, or of memory."""

import json

import pytest
import torch

from tests.commands import contents, wordless_loop
from training.trainer.trainer import Trainer


def computed(run):
    return json.loads((run / "tokens.json").read_text())["computed"]


def test_a_budget_stops_between_weeks_and_a_larger_one_goes_on(cli, qwen, tmp_path):
    command = ["simulate", *wordless_loop(qwen), "world.weeks=3", "--json"]
    stopped = cli(*command, "budget.tokens=1")
    assert stopped.code == 1 and "budget.tokens=1 is spent" in stopped.err
    (run,) = (tmp_path / "runs").iterdir()
    assert (run / "report.html").exists()
    first = contents(run / "iteration-1/rollout")
    assert sorted(first) == [
        "identity.json",
        "world-1/cast.json",
        "world-1/fork-001-branch-0-week-001.jsonl",
    ]

    again = cli(*command, f"budget.tokens={computed(run)}")
    assert again.code == 1 and "Engine" not in again.err

    tokens = cli(*command, "budget.tokens=1000000").json["tokens"]
    assert contents(run / "iteration-1/rollout").items() > first.items()
    assert computed(run) == tokens["prompt"] - tokens["cached"] + tokens["generated"]


def test_a_budget_holds_for_benchmarks_too(cli, qwen, tmp_path):
    command = ["eval", "--bench=foresight", "--limit=4", f"policy.model={qwen}", "--out", "run"]
    command += ["wandb.mode=disabled", "bench.context=1024", "policy.context=1024"]
    command += ["policy.kv_tokens=1024"]
    assert "is spent" in cli(*command, "budget.tokens=1").err
    assert len(list(tmp_path.glob("run/benchmarks/*/*/played/*"))) in (1, 2, 3)
    assert cli(*command).code == 0
    assert len(list(tmp_path.glob("run/benchmarks/*/*/played/*"))) == 4


@pytest.mark.parametrize(("tokens", "samples"), [(1280, 1), (3000, 3), (10**6, 4)])
def test_a_lack_of_memory_shows_before_any_rollout(
    cli, qwen, tmp_path, monkeypatch, tokens, samples
):
    tried = []

    def too_large(_, examples):
        tried.append([len(example["input_ids"]) for example in examples])
        raise torch.OutOfMemoryError

    monkeypatch.setattr(Trainer, "_loss", too_large)
    sizes = ["train.trial=true", "train.batch_size=4", f"train.batch_tokens={tokens}"]
    assert (
        "train.batch_tokens" in cli("iterate", *wordless_loop(qwen), *sizes, "--out", "run").refusal
    )
    assert tried == [[1280] * samples]
    assert not [path for path in (tmp_path / "run").iterdir() if path.is_dir()]
