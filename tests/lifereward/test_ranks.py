"""Several ranks and machines, each in a process of its own."""

import json
import time

import psutil
import pytest
import torch
from safetensors.torch import load_file

from tests.commands import PLAIN, ROOT, contents, small_loop
from tests.ranks import launched

BY_CHANCE = [
    *("simulate", "--fork", "policy.engine=random", "wandb.mode=disabled", "--json"),
    *("fork.worlds=2", "fork.branches=3", "fork.lookahead=1", "mind.recall=2", "world.weeks=24"),
]


@pytest.mark.parametrize("way", [PLAIN, []], ids=["plain", "whitened"])
def test_two_ranks_run_the_loop_and_train_what_one_process_would(cli, qwen, tmp_path, way):
    arguments = [*small_loop(qwen), "iterations=1", "fork.worlds=2", "train.batch_size=3"]
    arguments += ["train.replay.share=0.5", "train.replay.tokens=16", "accept.contrast=0.5"]
    arguments += ["train.trial=true", "train.gradient_checkpointing=true", *way]
    arguments += ["train.rank=16"]  # at the model's full width, whitening magnifies rounding
    arguments += ["bench.names=[foresight]", "bench.limit=4", "wandb.mode=offline", "--json"]
    with launched(tmp_path, ROOT / "training/iterate.py", *arguments, "--out", "run") as (job,):
        assert job.wait() == 0, job.said
    said = job.said
    assert "Warning: no sample" not in said
    assert json.loads(job.out)["best_iteration"] == 1
    assert said.count("Run folder") == said.count("Trial step") == said.count("Train 1: loss") == 1
    assert len(list(tmp_path.glob("run/wandb/offline-run-*"))) == 1
    assert len(list(tmp_path.glob("run/benchmarks/checkpoint-1/*/played/*.json"))) == 4

    assert cli("train", "run", "--out", "alone").code == 0
    shared, alone = (
        load_file(tmp_path / folder / "adapter_model.safetensors")
        for folder in ("run/iteration-1/adapter", "alone")
    )
    torch.testing.assert_close(shared, alone, atol=2e-5, rtol=0)


def test_a_dead_rank_ends_the_other_machine_and_fewer_ranks_resume_to_the_same_lives(cli, tmp_path):
    command = ["-m", "lifereward", *BY_CHANCE, "--out", "shared"]
    rollout = tmp_path / "shared/iteration-1/rollout"
    with launched(tmp_path, *command, ranks=4, machines=2) as (first, second):
        while len(list(rollout.glob("*/fork-001-*"))) < 18:  # so every rank has lived some
            assert first.poll() is None, first.said
            time.sleep(0.02)
        ranks = psutil.Process(second.pid).children()
        next(rank for rank in ranks if rank.environ().get("RANK") == "3").kill()
        assert first.wait() and first.said.count("Error: Rank 2 on ") == 1, first.said
    assert not (rollout / "tree.json").exists()

    resumed = cli(*BY_CHANCE, "--out", "shared").json
    assert resumed["digest"] == cli(*BY_CHANCE, "--out", "alone").json["digest"]
    assert contents(rollout) == contents(tmp_path / "alone/iteration-1/rollout")
