"""Held-out worlds: more of them, few people in them, and other rewards for them."""

import json
import shutil
from dataclasses import replace
from pathlib import Path

import pytest

from eval.settings import EvalSettings
from eval.yardsticks import load_yardsticks
from reward.settings import RewardSettings
from runtime.errors import BadInput
from runtime.store.folder import RunFolder
from tests.commands import ROOT, rows, trained_weights, verdict, wordless_loop
from tests.doubles import write_world
from training.run.manifest import Manifest
from training.run.plan import make_plan
from training.settings import load_settings

EXAMPLE = f"{ROOT}/examples/good_neighbour.py:reward"
QUIET = ("wandb.mode=disabled", "--json")


def compared(cli, *names):
    found = cli("compare", *names, *QUIET).json["rows"]
    return {
        (row["benchmark"], row["metric"]): row for row in found if row["difference"] is not None
    }


def test_the_same_command_tests_finished_checkpoints_on_more_worlds(cli, qwen, wordless):
    run = shutil.copytree(
        wordless, Path(f"runs/quickstart-{Manifest.read(RunFolder(wordless)).fingerprint}")
    )
    more = cli("iterate", *wordless_loop(qwen), "eval.test_worlds=3", "--json").json
    assert more["run"] == str(run.resolve()) and more["casts"]["test"] == 3
    assert trained_weights(run) == trained_weights(wordless)

    # One estimator gives the figures of `iterate`, `compare`, the report and the curves.
    row = compared(cli, f"{run}:base", f"{run}:best")["test-worlds", "life_reward"]
    shown = verdict(run)["test"]
    logged = {
        r["metric"]: r["value"]
        for r in rows(run / "metrics.jsonl")
        if r["stage"] == "test/gain" and r["iteration"]
    }
    expected = pytest.approx([more["test"]["gain"], *more["test"]["interval"]])
    assert row["cases"] == 3 and [row["gain"], row["gain_low"], row["gain_high"]] == expected
    assert [shown["gain"], shown["low"], shown["high"]] == expected
    assert [logged[f"life_reward{end}"] for end in ("", "_low", "_high")] == expected

    # It still pairs with a run that has fewer, on those that they share.
    fewer = json.loads((wordless / "result.json").read_text())["test"]["gain"]
    for base, best in ((wordless, run), (run, wordless)):
        row = compared(cli, f"{base}:base", f"{best}:best")["test-worlds", "life_reward"]
        assert (row["cases"], row["gain"]) == (2, pytest.approx(fewer))


def test_an_arm_with_other_weights_pairs_by_the_rewards_that_both_have(cli, qwen, wordless):
    arm = ("--from", f"{wordless}:2", "reward.health=3", f"eval.rewards=[{EXAMPLE}]")
    result = cli("iterate", *arm, "accept.rule=random", "--out", "arm", "--json").json
    base = result["test"]["base"]
    ours = json.loads((wordless / "result.json").read_text())["test"]["base"]
    assert base["life_1_1_1"] == pytest.approx(ours["life_reward"]) != base["life_reward"]

    def metrics():
        return {metric for _, metric in compared(cli, "arm:base", f"{wordless}:best")}

    assert metrics() & {*base} == {"life_1_1_1", "health", "social", "achievement"}
    others = f"eval.rewards=[{{health: 6, social: 2, achievement: 2}}, {EXAMPLE}]"
    assert "Engine" not in cli("iterate", *wordless_loop(qwen), others, "--out", wordless).err
    assert metrics() >= {*base} >= {"life_reward", "good_neighbour_reward"}

    # The arm is also a control, and no seed of its parent.
    names = (f"{wordless}:base", f"{wordless}:2", "arm:2")
    leads = cli("compare", *names, *QUIET).json["leads"]
    lead = next(row for row in leads if row["metric"] == "health")
    direct = compared(cli, "arm:2", f"{wordless}:2")[lead["benchmark"], "health"]
    assert lead == direct | {"over": "arm:2"}
    assert "run:2 over arm:2" in cli("compare", *names, "wandb.mode=disabled").out
    refusal = cli("compare", names[0], f"fork={wordless},arm").refusal
    assert "accept.rule" in refusal and "reward.health" in refusal


@pytest.mark.parametrize(("people", "casts"), [("AB", 1), ("ABC", 1), ("ABCDE", 2)])
def test_people_who_run_out_keep_their_company_and_count_once(tmp_path, people, casts):
    world = write_world(tmp_path / "few.yaml", people)
    overrides = ["policy.engine=random", "world.agents=2", f"world.test=[{world}]"]
    settings = load_settings("quickstart", [*overrides, "eval.test_worlds=6"])
    worlds = make_plan(settings, "training", tmp_path / "run", "", trains=False).worlds
    assert len({tree.cast.seed for tree in worlds.held_out("test")}) == 6
    assert len(set(worlds.units("test").values())) == casts
    of_the_first_release = replace(worlds, remixed={"test": 6}).held_out("test")
    assert of_the_first_release == worlds.held_out("test")[: len(of_the_first_release)]
    assert casts <= len(of_the_first_release) < 6


def test_one_cast_gives_no_verdict(cli, qwen, tmp_path):
    world = write_world(tmp_path / "two.yaml", "AB")
    loop = (*wordless_loop(qwen), f"world.test=[{world}]", "iterations=1", "--out", "run")
    outcome = cli("iterate", *loop)
    assert "Test: 2 worlds with 1 independent cast," in outcome.out
    assert "more personas" in outcome.out and "only one cast" in outcome.err
    assert json.loads(Path("run/result.json").read_text())["test"]["interval"] is None
    assert verdict(Path("run"))["test"]["low"] is None


@pytest.mark.parametrize(
    ("trained", "evaluation", "names"),
    [
        ({}, {}, ["life_reward"]),
        ({"name": "agentopia"}, {"rewards": ["life"]}, ["life_reward"]),
        ({"name": EXAMPLE}, {"rewards": [EXAMPLE]}, ["reward", "life_reward"]),
        ({"name": EXAMPLE}, {"select_by": "life"}, ["life_reward", "reward"]),
        ({"health": 2}, {"select_by": {"social": 0}}, ["life_1_0_1", "life_reward", "life_1_1_1"]),
    ],
)
def test_each_reward_is_scored_once_and_the_one_that_picks_is_first(trained, evaluation, names):
    yardsticks = load_yardsticks(RewardSettings(**trained), EvalSettings(**evaluation))
    assert [yardstick.name for yardstick in yardsticks] == names


@pytest.mark.parametrize("divisor", ["1", "(rows[-1]['week'] - rows[0]['week'])"])
def test_a_reward_of_change_needs_lives_as_long_as_its_training(cli, qwen, wordless, divisor):
    Path("slope.py").write_text(
        "def reward(rows):\n"
        "    first = {row['resident']: row['state']['mood'] for row in rows[::-1]}\n"
        f"    return {{r['resident']: (r['state']['mood'] - first[r['resident']]) / {divisor}"
        " for r in rows}"
    )
    loop = ("iterate", *wordless_loop(qwen), "--check")
    own = (*loop, "world.weeks=2", "reward.name=slope.py:reward")
    assert "Add eval.weeks=2" in cli(*own).refusal and cli(*own, "eval.weeks=2").code == 0
    assert cli(*loop, "eval.weeks=2", "--out", wordless).code == 0


def test_a_yardstick_that_cannot_work_is_refused_before_any_work(cli, qwen, tmp_path):
    with pytest.raises(BadInput, match=r"eval\.select_by\.name: agentopia is zero"):
        load_settings("quickstart", ["eval.select_by=agentopia"])
    (tmp_path / "bad.py").write_text("def reward(rows):\n    return rows[99]")
    refusal = cli(
        "iterate", *wordless_loop(qwen), "eval.rewards=[bad.py:reward]", "--check"
    ).refusal
    assert refusal.startswith("eval.rewards: ") and "bad.py" in refusal
