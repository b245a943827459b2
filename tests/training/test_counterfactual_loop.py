"""The default method from end to end, on a tiny model."""

import asyncio
import json
import shutil
from statistics import fmean

import pytest

from eval.audit import contrasts
from runtime.llm.requests import Text
from runtime.store.folder import RunFolder
from scripts import replay_bias
from tests.commands import ROOT, compact, rows, small_run, unpacked
from training.run import recorded
from training.trainer.shortcuts import Shortcuts


@pytest.fixture
def run(_by_turn, tmp_path):
    return shutil.copytree(_by_turn, tmp_path / "run")


def metrics(run, stage, iteration):
    return json.loads((run / f"iteration-{iteration}/{stage}.json").read_text())["metrics"]


def turns(folder):
    return [turn for sample in rows(folder / "samples.jsonl") for turn in sample["turns"]]


def test_each_week_is_lived_once_and_its_turns_have_values(run):
    assert len(list(run.glob("iteration-1/rollout/*/*.jsonl"))) == 2
    valued = turns(run / "iteration-1")
    assert len(valued) == metrics(run, "accept", 1)["turns"]
    assert fmean(turn["weight"] ** 2 for turn in valued) == pytest.approx(1)
    for turn in valued:
        given, *others = (alternative["value"] for alternative in turn["alternatives"])
        assert (turn["weight"] > 0) == (given > fmean(others))


def test_training_goes_over_earlier_rounds_too_and_logs_its_distances(run):
    first, second = metrics(run, "train", 1), metrics(run, "train", 2)
    assert second["samples"] == first["samples"] + metrics(run, "accept", 2)["accepted"]
    for trained in (first, second):
        assert trained["sampler_gap"] < 0.01 and trained["kl"] > 0 and trained["entropy"] > 0
        assert 0 <= trained["clip_share"] <= 1


def test_the_engine_spares_the_trainer_the_frozen_layers(cli, qwen, monkeypatch):
    computed, compute = [], Shortcuts._compute_states
    monkeypatch.setattr(Shortcuts, "_compute_states", lambda *a: computed.append(1) or compute(*a))
    assert cli("iterate", *compact(qwen), "eval.test_worlds=0").code == 0
    assert len(computed) == 2  # for the checks as it starts


def test_the_control_deals_the_same_values_out_by_chance(cli, run, tmp_path):
    cli("score", run, "accept.rule=random", "--iteration", 1, "--out", "control")
    pairs = list(zip(turns(run / "iteration-1"), turns(tmp_path / "control"), strict=True))

    def values(turn):
        return [alternative["value"] for alternative in turn["alternatives"]]

    assert all(sorted(values(real)) == sorted(values(dealt)) for real, dealt in pairs)
    assert sum(values(real) != values(dealt) for real, dealt in pairs) > len(pairs) / 2


@pytest.mark.long
def test_other_processes_find_the_same_values_beside_a_users_reward(
    cli, run, monkeypatch, tmp_path
):
    shutil.copy(ROOT / "examples/good_neighbour.py", "reward.py")
    score = ["score", run, "reward.name=reward.py:reward", "--out"]
    assert cli(*score, "alone").code == 0
    monkeypatch.setattr(recorded, "_WORTH_PROCESSES", 0)
    monkeypatch.syspath_prepend(tmp_path)
    assert cli(*score, "shared").code == 0
    assert turns(tmp_path / "alone") == turns(tmp_path / "shared") != turns(run / "iteration-2")


def test_a_reward_that_measures_a_change_gets_the_week_before(cli, run, tmp_path):
    (tmp_path / "rise.py").write_text(
        "def reward(rows):\n"
        "    moods = [(row['resident'], row['state']['mood']) for row in rows]\n"
        "    return {name: mood - dict(moods[::-1])[name] for name, mood in moods}\n"
    )
    assert cli("score", run, "reward.name=rise.py:reward", "--out", "rise").code == 0
    assert {sample["week"] for sample in rows(tmp_path / "rise/samples.jsonl")} == {2}


@pytest.mark.parametrize("objective", ["expected", "grpo", "dpo", "sft"])
def test_every_objective_trains_on_its_samples(cli, run, objective):
    trained = cli("train", run, f"train.objective={objective}", "--out", "other", "--json").json
    assert trained["steps"] > 0 and trained["sampler_kl"] > 0


def test_the_report_has_each_turns_options_and_what_the_last_checkpoint_chooses(run):
    findings, packs = unpacked(run / "report.html")
    assert [(each["iteration"], each["checkpoint"]) for each in findings["turns"]] == [
        (2, 2),
        (1, 2),
    ]
    shown = [turn for week in packs[findings["turns"][1]["pack"]] for turn in week["turns"]]
    valued = [turn for turn in shown if turn["choices"]]
    assert len(valued) == metrics(run, "accept", 1)["turns"]
    for turn in valued:
        for options in turn["choices"]:
            (chosen,) = (each["option"] for each in options if each["chosen"])
            assert chosen in turn["reply"].split(", ")
            assert sum(each["probability"] for each in options) == pytest.approx(1, abs=0.01)
    assert any(len(turn["choices"]) == 2 for turn in valued)


def test_a_control_from_a_later_iteration_never_trains_on_the_real_values(cli, run, tmp_path):
    assert cli("iterate", "--from", f"{run}:2", "accept.rule=random", "--out", "control").code == 0
    control = tmp_path / "control"
    assert metrics(control, "train", 2)["samples"] == metrics(control, "accept", 2)["accepted"]


def test_where_nobody_is_left_to_react_a_real_fork_agrees_with_replay(run):
    leads = asyncio.run(replay_bias.measure(RunFolder(run), 2, turns=99))
    agreeing = [lead for lead in leads if lead.forked == pytest.approx(lead.replayed)]
    assert 0 < len(agreeing) < len(leads) and "day" in {lead.kind for lead in agreeing}
    assert f"| All | {len(leads)} |" in replay_bias.table(leads)


def test_a_model_referee_has_siblings_sampled_and_words_valued(cli, qwen, tmp_path, monkeypatch):
    monkeypatch.setattr(Text, "cut_off", lambda *_: False)  # random weights never stop
    settings = [*small_run(qwen), "referee.kind=model", "accept.replays=16", "iterations=1"]
    command = ["iterate", *settings, "eval.test_worlds=0", "--out", "run"]
    few = contrasts.situations()[:2]
    monkeypatch.setattr(contrasts, "situations", lambda: few)
    monkeypatch.setattr(contrasts, "PASS_MARK", 1.1)
    run = tmp_path / "run"
    assert "fails the audit" in cli(*command).refusal and not (run / "validation").exists()
    assert cli("simulate", "--fork", *settings, "--out", "staged").code == 0
    assert cli("score", "staged").code == 0
    assert "fails the audit" in cli("train", "staged").refusal

    monkeypatch.setattr(contrasts, "PASS_MARK", 0)
    assert cli(*command).code == 0
    assert 0 < metrics(run, "accept", 1)["replays"] <= 16
    assert cli("score", run, "reward.social=3", "--out", "again").code == 0

    (siblings,) = run.glob("iteration-1/rollout/*/*.siblings.json")
    assert any(each["key"][3] in ("deed", "words") for each in rows(siblings)[0]["siblings"])
    siblings.unlink()
    assert "needs siblings" in cli("score", run, "--out", "without").refusal


def test_an_objective_that_needs_values_is_refused_with_a_rule_that_has_none(cli, qwen):
    refusal = cli("iterate", *compact(qwen), "accept.rule=fork", "train.objective=dpo").refusal
    assert "dpo needs the values" in refusal


def test_with_scenes_words_are_valued_against_the_base_as_partner(cli, qwen, tmp_path):
    scenes = ["world.scenes=1", "world.scene_kinds=[keeping a confidence]", "world.days=1"]
    sizes = ["fork.worlds=3", "accept.replays=12", "eval.test_worlds=0", "eval.every=2"]
    assert cli("iterate", *small_run(qwen), *scenes, *sizes, "--out", "run").code == 0
    second = tmp_path / "run/iteration-2"
    lives = [life for path in second.glob("rollout/*/*.jsonl") for life in rows(path)]
    by_partner = [turn for life in lives for each in life["by_partner"] for turn in each["turns"]]
    assert {turn["adapter"] for turn in by_partner} == {""}
    assert all(turn["adapter"] for life in lives for turn in life["thread"]["turns"])
    stored = [each for path in second.glob("rollout/*/*.siblings.json") for each in rows(path)]
    assert {sibling["key"][1] for each in stored for sibling in each["siblings"]} == {
        "scene 1: keeping a confidence"
    }
    valued = {turn["key"][3] for n in (1, 2) for turn in turns(tmp_path / f"run/iteration-{n}")}
    assert valued & {"scene_words", "scene_choice"} and valued & {"plan", "day", "invite"}
    (held_out,) = tmp_path.glob("run/benchmarks/checkpoint-2/validation-worlds-*.json")
    assert "the partner" in json.loads(held_out.read_text())["conditions"]
