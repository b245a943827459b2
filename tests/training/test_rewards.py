"""Every reward with every rule, through the command line."""

import json
import shutil
import weakref

import pytest

from runtime.errors import BadInput
from runtime.store.folder import RunFolder
from sim import record
from tests.commands import ROOT, contents, rows, wordless_loop
from training.run import recorded
from training.run.examples import example_decisions, transcripts
from training.run.job import open_job
from training.run.manifest import Manifest
from training.stages import credit

SMALL = ("policy.engine=random", "wandb.mode=disabled", "world.days=2", "accept.margin=0")
YEARS = ("world.weeks=5", "world.year=2", "accept.rule=advantage")
EXAMPLE = f"{ROOT}/examples/good_neighbour.py:reward"
PLUGIN = "def reward(rows):\n    return {{row['resident']: {} for row in rows}}\n"


@pytest.fixture
def simulate(cli):
    return lambda *arguments: cli("simulate", *SMALL, *arguments, "--out", "run", "--json")


@pytest.fixture
def run(tmp_path):
    return RunFolder(tmp_path / "run")


def assigned_credit(run):
    manifest = Manifest.read(run)
    rollout = recorded.RecordedRollout(run.rollout(1), manifest)
    return credit.AssignedCredit(rollout, manifest.settings, 1)


def decisions(run):
    return rows(run.iteration(1) / "decisions.jsonl")


@pytest.mark.parametrize("rule", ["fork", "advantage", "random"])
def test_every_reward_works_with_every_rule(cli, simulate, run, rule):
    assert simulate("--fork", f"accept.rule={rule}").code == 0
    scores = set()
    for reward in ("life", "agentopia", EXAMPLE):
        report = cli("score", "run", f"reward.name={reward}", "--json").json
        accepted = sum(row["weeks"] for row in decisions(run) if row["accepted"])
        assert report["reward"] == reward and report["accepted"] == accepted > 0
        scores.add(tuple(row["score"] for row in decisions(run)))
    assert len(scores) == 3


def test_advantage_takes_a_quarter_of_each_world_and_year(cli, simulate, run):
    assert simulate("--fork", *YEARS, "fork.worlds=2", "world.agents=8").code == 0
    assert len(list(run.rollout(1).glob("*/*.jsonl"))) == 2 * 5
    assert cli("score", "run", "--json").json["acceptance_rate"] == 0.25
    taken = [(r["world"], r["week"], r["weeks"]) for r in decisions(run) if r["accepted"]]
    years = [(f"world-{n}", *year) for n in (1, 2) for year in ((1, 2), (3, 2), (5, 1))]
    assert taken == sorted(2 * years)
    examples = example_decisions(run, 1)
    assert [row["accepted"] for row in examples] == [True, False] * 12
    texts = transcripts(run, 1, examples)
    assert all(row["resident"] in text for row, text in zip(examples, texts, strict=True))


def test_accepting_holds_only_the_conversations_of_the_chosen(simulate, run, monkeypatch):
    assert simulate("--fork", *YEARS, "fork.worlds=1", "world.weeks=20", "world.year=10").code == 0
    conversations, held, read_week = [], [], record.read_week

    def watched(path):
        week = read_week(path)
        conversations.extend(weakref.ref(life.thread) for life in week.lives.values())
        held.append(sum(conversation() is not None for conversation in conversations))
        return week

    for module in (record, recorded):
        monkeypatch.setattr(module, "read_week", watched)
    assigned_credit(run)
    assert 20 <= max(held) <= 20 + 2 * 4  # a quarter of 80, and two whole weeks


@pytest.mark.parametrize(("was", "now"), [("fork", "advantage"), ("advantage", "random")])
def test_a_rule_that_doesnt_fit_the_rollout_is_refused(cli, simulate, run, was, now):
    assert simulate("--fork", f"accept.rule={was}").code == 0
    before = contents(run.root)
    assert f"{now} doesn't fit" in cli("score", "run", f"accept.rule={now}").refusal
    assert f"{now} doesn't fit" in simulate("--fork", f"accept.rule={now}").refusal
    assert contents(run.root) == before


def test_a_plain_simulation_reports_the_chosen_reward(cli, simulate):
    lived = simulate("world.weeks=3").json
    report = cli("score", "run", "reward.name=agentopia", "--json").json
    assert report["life_reward"] == lived["life_reward"] and "accepted" not in report
    assert report["score"] == pytest.approx(0) and len(set(report["scores"].values())) == 4
    assert cli("score", "run", "accept.rule=advantage", "--json").json["accepted"] == 3


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("lief", "is none of life, agentopia"),
        ("mine.py", "file.py:function"),
        ("gone.py:reward", "gone.py: can't be read"),
        ("mine.py:reward", "KeyError at line 2"),
    ],
)
def test_a_faulty_plugin_is_refused_before_any_work(simulate, run, tmp_path, name, cause):
    (tmp_path / "mine.py").write_text(PLUGIN.format("row['helth']"))
    assert cause in simulate("--fork", f"reward.name={name}").refusal
    assert not run.root.exists()


def test_an_untrained_run_takes_a_changed_or_another_plugin(cli, simulate, run, tmp_path):
    def scored(*arguments):
        score = cli("score", "run", *arguments, "--json").json["score"]
        return score, json.loads(run.manifest.read_text())["digests"].get("reward.name")

    (tmp_path / "mine.py").write_text(PLUGIN.format(1))
    assert simulate("--fork", "reward.name=mine.py:reward").code == 0
    started, first = Manifest.read(run), scored()
    (tmp_path / "mine.py").write_text(PLUGIN.format(2))
    with open_job(started, run) as job, pytest.raises(BadInput, match="edited during the run"):
        credit.credit_stage(job, 1)
    second = scored()
    assert (first[0], second[0]) == (1, 2) and None is not first[1] != second[1]
    (tmp_path / "mine.py").unlink()
    assert scored("reward.name=life")[1] is None


def test_the_loop_trains_by_advantage_on_a_plugin_that_then_cant_change(cli, qwen, run, tmp_path):
    def iterate(file):
        settings = (*wordless_loop(qwen), "iterations=1", "world.days=1", "accept.rule=advantage")
        return cli("iterate", *settings, f"reward.name={file}:reward", "--out", "run", "--json")

    (tmp_path / "mine.py").write_text(PLUGIN.format("-100 - row['state']['energy']"))
    result = iterate("mine.py").json
    assert run.trained == 1 and all(row["score"] <= -100 for row in decisions(run))
    assert 0 < result["test"]["best"]["life_reward"] < 1
    shutil.move(tmp_path / "mine.py", tmp_path / "moved.py")
    assert iterate("moved.py").json["test"] == result["test"]
    (tmp_path / "moved.py").write_text(PLUGIN.format(0))
    assert "the content of reward.name has changed" in iterate("moved.py").refusal
