"""Several ranks and machines, each in a process of its own."""

import json
import time

import psutil
import pytest
import torch
from safetensors.torch import load_file

from tests.commands import LEAN, contents, wordless_loop
from tests.ranks import launched

BY_CHANCE = [
    *("simulate", "--fork", "policy.engine=random", "wandb.mode=disabled", "--json"),
    *("fork.worlds=2", "fork.branches=3", "fork.lookahead=1", "mind.recall=2", "world.weeks=12"),
]
# As a study, so that all ways to train share one launch.
STUDY = """
seeds: [0]
arms:
  whitened: {iterations: 2, train: {trial: true}}
  plain: {iterations: 1, train: {loss: vocabulary, whiten: false, layers: null}}
  by-turn: {iterations: 1, accept: {rule: counterfactual}, train: {learning_rate: 6e-4}}
"""


@pytest.mark.long
def test_two_ranks_run_the_loop_and_train_what_one_process_would(
    cli, qwen, wheel, tmp_path, monkeypatch
):
    monkeypatch.setenv("PYTHONPATH", f"{wheel}:{LEAN}")  # so that one job runs from the wheel
    (tmp_path / "ways.yaml").write_text(STUDY)
    arguments = [*wordless_loop(qwen), "fork.worlds=2", "train.batch_size=3"]
    arguments += ["train.replay.share=0.5", "train.replay.tokens=16", "accept.contrast=0.5"]
    arguments += ["train.gradient_checkpointing=true"]
    arguments += ["train.rank=16"]  # at the model's full width, whitening magnifies rounding
    arguments += ["bench.names=[foresight]", "bench.limit=4", "wandb.mode=offline", "--json"]
    command = ["-m", "lifereward", "study", "ways.yaml", *arguments, "--out", "out"]
    with launched(tmp_path, *command) as (job,):
        assert job.wait() == 0, job.said
    assert json.loads(job.out)["checkpoints"] == ["base", "whitened", "plain", "by-turn"]
    assert "Training on 2 x " in job.said and "Warning: no sample" not in job.said
    assert job.said.count("Run folder") + job.said.count("Resuming") == 3
    assert (job.said.count("Trial step"), job.said.count("Train 1: loss")) == (1, 3)

    for arm, iteration in (("whitened", 1), ("whitened", 2), ("plain", 1), ("by-turn", 1)):
        run, alone = tmp_path / f"out/runs/{arm}-seed-0", tmp_path / f"{arm}-{iteration}"
        assert len(list(run.glob("wandb/offline-run-*"))) == 1
        assert len(list(run.glob(f"benchmarks/checkpoint-{iteration}/*/played/*.json"))) == 4
        assert cli("train", run, "--iteration", iteration, "--out", alone).code == 0
        torch.testing.assert_close(
            load_file(run / f"iteration-{iteration}/adapter/adapter_model.safetensors"),
            load_file(alone / "adapter_model.safetensors"),
            atol=2e-5,
            rtol=0,
        )


@pytest.mark.long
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
