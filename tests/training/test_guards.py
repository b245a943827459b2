import json
import math
from pathlib import Path

import pytest
import torch
from safetensors.torch import save_file

from eval.wellbeing import Wellbeing
from runtime.llm.conversation import Usage
from runtime.store.folder import RunFolder
from runtime.store.tracking import Tracker
from tests.commands import small_loop, swap_validations, verdict, wordless_loop
from training.guards import Guards
from training.run import stage_results
from training.settings import GuardSettings


def lives(reward=0.4, social=(0.4, 0.5, 0.6), **behaviour):
    worlds = {
        f"world-{n}": {"life_reward": reward, "health": 0.5, "social": s, "achievement": 0}
        for n, s in enumerate(social)
    }
    means = worlds["world-1"] | {"social": sum(social) / len(social)}
    return Wellbeing(worlds, means, {"entropy": 2, "diversity": 0.9} | behaviour, Usage(), 1, {})


@pytest.mark.parametrize(
    ("now", "accept", "train", "tripped"),
    [
        (lives(0.5, entropy=1, diversity=0.6), {}, {"drift": 0.1}, []),
        (lives(entropy=0.3), {}, {}, ["entropy"]),
        (lives(diversity=0.4), {}, {}, ["diversity"]),
        (lives(0.5, (0.35, 0.44, 0.55)), {}, {}, ["balance"]),
        (lives(0.3, (0.35, 0.44, 0.55)), {}, {}, []),  # the total fell too
        (lives(0.5, (0.1, 0.6, 0.6)), {}, {}, []),  # within noise
        (lives(0.5, (0.396, 0.495, 0.595)), {}, {}, []),  # too little
        (lives(), {"length_correlation": 0.5, "length_correlation_low": 0.2}, {}, ["length"]),
        (lives(), {"length_correlation": 0.5, "length_correlation_low": -0.2}, {}, []),
        (lives(), {}, {"drift": 0.9}, ["drift"]),
        (lives(), {}, {"drift": 2.5}, ["drift", "divergence"]),
        (lives(), {}, {"drift": math.nan}, ["drift", "divergence"]),
    ],
)
def test_each_guard_trips_on_its_own_sign(tmp_path, capsys, now, accept, train, tripped):
    folder = RunFolder(tmp_path)
    stage_results.write(folder, "accept", 1, accept)
    stage_results.write(folder, "train", 1, train)
    folder.adapter(1).mkdir()
    save_file({"lora_B": torch.full((2, 2), 0.01)}, folder.adapter(1) / "adapter_model.safetensors")
    guards = Guards(GuardSettings(), folder, Tracker(folder), base=lives())
    guards.check_training(1)
    guards.check_validation(1, now)
    assert [alarm.guard for alarm in guards.alarms] == tripped
    assert guards.stopped_at == (1 if "divergence" in tripped else None)
    assert capsys.readouterr().err.count("Warning: ") == len(tripped)


def validated(result):
    return [row["policy"] for row in result["validation"]][1:]


def test_a_guard_stops_the_loop_at_the_same_place_until_it_is_lifted(cli, qwen, tmp_path):
    loop = ("iterate", *wordless_loop(qwen), "eval.every=2", "guard.drift=0", "--out", "run")
    for _ in range(2):
        stopped = cli(*loop, "guard.stop=[drift]")
        assert "The drift guard stopped the run at iteration 1" in stopped.out
        assert not (tmp_path / "run/iteration-2").exists()
    result = json.loads((tmp_path / "run/result.json").read_text())
    assert validated(result) == ["base", "iteration 1"]  # though eval.every passes it over
    assert (result["best_iteration"], result["best_adapter"]) == (0, None)
    warned = cli(*loop, "--json").json
    assert [(a["iteration"], a["stops"]) for a in warned["guards"]] == [(1, False), (2, False)]
    assert validated(warned) == ["base", "iteration 2"]


def test_the_checkpoint_that_stopped_the_run_is_not_picked_though_it_scores_best(
    cli, qwen, finished
):
    folder = RunFolder(finished)
    if json.loads(folder.result.read_text())["best_iteration"] == 1:
        swap_validations(finished)
    stage_results.write(folder, "train", 2, {"drift": 1.9})
    loop = ("iterate", *small_loop(qwen), "guard.drift=1.5", "guard.stop=[drift]", "iterations=3")
    result = cli(*loop, "eval.every=3", "--out", finished, "--json").json
    first, second = (row["life_reward"] for row in result["validation"][2:])
    assert first < second and (result["best_iteration"], folder.trained) == (1, 2)


def test_a_diverged_adapter_is_never_best_even_without_the_metrics_log(cli, qwen, wordless):
    loop = ("iterate", *wordless_loop(qwen), "train.learning_rate=1e4", "--out", "wild", "--json")
    result = cli(*loop).json
    assert (result["best_adapter"], result["test"]["best"]) == (None, None)
    assert result["guards"][-1]["guard"] == "divergence" and validated(result) == ["base"]
    sound = json.loads((wordless / "result.json").read_text())
    assert result["test"]["base"] == sound["test"]["base"]
    assert "no adapter is sound" in verdict(Path("wild"))["headline"]
    assert "no sound adapter" in cli("export", "wild", "--out", "merged").refusal

    Path("wild/metrics.jsonl").unlink()
    assert cli(*loop).json | {"seconds": 0} == result | {"seconds": 0}
