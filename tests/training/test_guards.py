import json

import pytest

from eval.wellbeing import Wellbeing
from runtime.llm.conversation import Usage
from runtime.store.folder import RunFolder
from runtime.store.tracking import Tracker
from tests.commands import small_loop
from training.guards import Guards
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
    ],
)
def test_each_guard_trips_on_its_own_sign(tmp_path, capsys, now, accept, train, tripped):
    tracker = Tracker(RunFolder(tmp_path))
    tracker.record("accept", 1, accept)
    tracker.record("train", 1, train)
    guards = Guards(GuardSettings(), tracker, lives())
    guards.after_training(1)
    guards.after_validation(1, now)
    assert [alarm.guard for alarm in guards.alarms] == tripped and not guards.stopped
    assert capsys.readouterr().err.count("Warning: ") == len(tripped)


def test_a_guard_stops_the_loop_at_the_same_place_until_it_is_lifted(cli, qwen, tmp_path):
    loop = ("iterate", *small_loop(qwen), "eval.every=2", "guard.drift=0", "--out", "run")
    for _ in range(2):
        stopped = cli(*loop, "guard.stop=[drift]")
        assert "The drift guard stopped the run at iteration 1" in stopped.out
        assert not (tmp_path / "run/iteration-2").exists()
    assert json.loads((tmp_path / "run/result.json").read_text())["best_iteration"] == 1
    warned = cli(*loop, "--json").json
    assert [(a["iteration"], a["stops"]) for a in warned["guards"]] == [(1, False), (2, False)]
    assert [row["policy"] for row in warned["validation"]][1:] == ["base", "iteration 2"]


def test_the_checkpoint_that_stopped_the_run_is_not_picked(cli, qwen, finished):
    metrics = RunFolder(finished)
    Tracker(metrics).record("train", 2, {"drift": 9})
    loop = ("iterate", *small_loop(qwen), "guard.drift=5", "guard.stop=[drift]", "iterations=3")
    result = cli(*loop, "eval.every=3", "--out", finished, "--json").json
    assert (result["best_iteration"], metrics.trained) == (1, 2)
