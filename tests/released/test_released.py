"""What commit 860004c stored opens whole. `write_runs.py` made the archive, with that commit."""

import json
import shutil
import tarfile
from functools import cache
from pathlib import Path

import pytest
from safetensors.torch import load_file, save_file

from sim import templates
from sim.record import read_week
from tests.commands import contents, rows, unpacked

ARCHIVE = Path(__file__).with_name("860004c.tar.xz")
with tarfile.open(ARCHIVE) as _tar:
    INDEX = json.load(_tar.extractfile("index.json"))


@pytest.fixture(scope="module")
def _extracted(tmp_path_factory):
    folder = tmp_path_factory.mktemp("released")
    with tarfile.open(ARCHIVE) as tar:
        tar.extractall(folder, filter="data")
    return folder


@pytest.fixture
def released(_extracted, tmp_path):
    """Puts the release's model and runs in the working folder. Gives a run's folder and command."""
    shutil.copytree(_extracted, tmp_path, dirs_exist_ok=True)
    for manifest in tmp_path.glob("runs/*/run.json"):
        manifest.write_text(manifest.read_text().replace(INDEX["root"], str(tmp_path)))

    def run(name):
        return tmp_path / INDEX["runs"][name]["folder"], [*INDEX["runs"][name]["command"], "--json"]

    return run


@pytest.fixture
def shipped_prompts(tmp_path, monkeypatch):
    """Copies of the shipped templates' folders, to be changed."""
    copies = [
        shutil.copytree(f, tmp_path / f"shipped-{n}") for n, f in enumerate(templates._FOLDERS)
    ]
    monkeypatch.setattr(templates, "_FOLDERS", copies)
    monkeypatch.setattr(templates, "_shipped_prompts", cache(lambda: templates.Prompts(None)))
    return copies


def lived_and_trained(run):
    kept = contents(run).items()
    return {name: digest for name, digest in kept if "-week-" in name or "/adapter/" in name}


def assert_same_figures(ours, theirs):
    """Ours may have more keys. Gains' intervals are now found in another way."""
    if isinstance(theirs, dict):
        for key in theirs.keys() - {"interval", "gain_low", "gain_high"}:
            if theirs[key] not in (None, ""):
                assert_same_figures(ours[key], theirs[key])
    elif isinstance(theirs, list):
        for pair in zip(ours, theirs, strict=True):
            assert_same_figures(*pair)
    else:
        assert ours == pytest.approx(theirs)


@pytest.mark.parametrize("name", INDEX["lives"])
def test_the_same_seeds_give_the_same_lives(cli, name):
    lives = INDEX["lives"][name]
    as_then = ["world.scenes=0", "referee.grading=sampled"]  # the changelog's steps
    if name == "forks":
        as_then += ["fork.worlds=1", "world.sentences=1"]
    assert cli(*lives["command"], *as_then, "--json").json["digest"] == lives["digest"]


def test_a_finished_run_reports_compares_and_exports(cli, released, tmp_path):
    run, _ = released("finished")
    printed = INDEX["runs"]["finished"]["printed"]
    assert cli("report", run).code == 0
    findings, _ = unpacked(run / "report.html")
    assert findings["futures"] and "whole week" not in json.dumps(findings)

    compared = cli("compare", f"{run}:base", f"{run}:best", "wandb.mode=disabled", "--json").json
    means = {
        (row["benchmark"], row["checkpoint"].rpartition(":")[2]): row["mean"]
        for row in compared["rows"]
        if row["metric"] == "life_reward"
    }
    best = str(printed["best_iteration"])
    assert means["test-worlds", best] == pytest.approx(printed["test"]["best"]["life_reward"])
    assert ("wellbeing", best) in means and not compared["unpaired"]

    assert cli("export", run, "--out", "merged", "--json").json["iteration"] == int(best)
    assert load_file(tmp_path / "merged/model.safetensors")
    samples = [row for path in run.glob("*/samples.jsonl") for row in rows(path)]
    exported = cli("export", run, "--as", "messages", "--out", "chats", "--json").json
    assert exported["rows"] == sum(row["weight"] > 0 for row in samples)


def test_a_finished_run_takes_another_iteration_and_redoes_nothing(cli, released):
    run, command = released("finished")
    printed, before = INDEX["runs"]["finished"]["printed"], lived_and_trained(run)
    results = sorted(run.glob("benchmarks/*/wellbeing*"))

    again = cli(*command).json
    for key in ("validation", "test", "best_iteration", "guards", "benchmarks"):
        assert_same_figures(again[key], printed[key])
    assert sorted(run.glob("benchmarks/*/wellbeing*")) == results
    assert len(list(run.glob("benchmarks/checkpoint-0/*-worlds-*"))) == 2

    more = cli(*command, "iterations=3", "guard.drift=0", "guard.entropy=1").json
    assert Path(more["run"]) == run and more["validation"][:4] == again["validation"]
    assert before.items() < lived_and_trained(run).items()
    # It began each iteration with fresh moments, and measured entropy in another way.
    assert not list(run.glob("*/optimizer.safetensors"))
    assert ("entropy", 3) not in [(alarm["guard"], alarm["iteration"]) for alarm in more["guards"]]
    # The release kept each training's drift only in its metrics log.
    assert [alarm["iteration"] for alarm in more["guards"] if alarm["guard"] == "drift"] == [
        1,
        2,
        3,
    ]


@pytest.mark.parametrize("name", ["stopped in a rollout", "stopped in training"])
def test_a_stopped_run_resumes_after_a_template_is_added(
    cli, released, shipped_prompts, monkeypatch, name
):
    from training.trainer.trainer import Trainer

    run, command = released(name)
    before, steps, take_step = lived_and_trained(run), [], Trainer._take_step
    monkeypatch.setattr(Trainer, "_take_step", lambda *args: steps.append(1) or take_step(*args))
    (shipped_prompts[0] / "haggle.jinja").write_text("Name your price.")

    resumed = cli(*command).json

    assert Path(resumed["run"]) == run and before.items() < lived_and_trained(run).items()
    undisturbed = INDEX["runs"][name]["printed"]
    for ours, theirs in zip(resumed["validation"], undisturbed["validation"], strict=True):
        assert ours["life_reward"] == pytest.approx(theirs["life_reward"])
    all_steps = len(json.loads((run / "iteration-2/losses.json").read_text())["losses"])
    assert len(steps) == all_steps - (2 if name == "stopped in training" else 0)


def test_a_run_depends_only_on_the_templates_that_it_uses(cli, released, shipped_prompts):
    (weekly, weekly_command), (town, town_command) = released("finished"), released("town")
    (shipped_prompts[1] / "town_talk.jinja").write_text("You meet {{ other }}.")
    assert Path(cli(*weekly_command, "--check").json["run"]) == weekly
    assert "the prompts" in cli(*town_command, "--out", town).refusal

    (shipped_prompts[0] / "diary.jinja").write_text("Write.")
    templates._shipped_prompts.cache_clear()
    assert "the prompts" in cli(*weekly_command, "--check", "--out", weekly).refusal


@pytest.mark.parametrize("name", ["own prompts", "town"])
def test_a_simulation_is_found_and_read(cli, released, shipped_prompts, name):
    run, command = released(name)
    (shipped_prompts[0] / "haggle.jinja").write_text("Name your price.")
    again = cli(*command).json
    assert again == INDEX["runs"][name]["printed"] | {"run": str(run)}
    week = read_week(next(run.glob("iteration-1/rollout/*/*.jsonl")))
    assert all(life.events and life.thread.turns for life in week.lives.values())


def test_a_control_trains_as_the_run_that_it_starts_from(cli, released):
    run, _ = released("finished")
    control = ["accept.rule=random", "iterations=1", "bench.names=[]", "--json"]
    started = Path(cli("iterate", "--from", f"{run}:1", *control).json["run"])
    assert json.loads((started / "run.json").read_text())["keeps_optimizer"] is False


def test_every_template_counts_for_some_run():
    shipped = {path.stem for folder in templates._FOLDERS for path in folder.glob("*.jinja")}
    lists = [names for name, names in vars(templates).items() if name.startswith("_OF_")]
    assert shipped == {name for names in lists for name in names}


def test_a_held_out_week_of_fallbacks_is_lived_again(cli, released):
    run, command = released("finished")
    week = next(run.glob("test/checkpoint-0/*/*.jsonl"))
    week.write_text(week.read_text().replace('"fallback":false', '"fallback":true'))
    assert cli(*command).code == 0 and '"fallback":true' not in week.read_text()


def test_worlds_that_it_cast_from_the_same_people_again_are_left_out(cli, released):
    run, _ = released("finished")
    for week in run.glob("test/*/world-1/*.jsonl"):
        shutil.copy(week, week.parents[1] / "world-2")
    found = cli("compare", f"{run}:base", f"{run}:best", "wandb.mode=disabled", "--json").json
    tested = [row for row in found["rows"] if row["benchmark"] == "test-worlds"]
    assert {(row["cases"], row["difference_low"]) for row in tested} == {(1, None)}


def test_a_diverged_adapter_is_not_best_and_the_base_that_it_damaged_is_tested_again(cli, released):
    run, command = released("finished")
    file = run / "iteration-2/adapter/adapter_model.safetensors"
    save_file({name: 1e6 * tensor for name, tensor in load_file(file).items()}, file)
    refusal = cli("export", run, "--out", "merged").refusal
    assert "diverged" in refusal
    for name in refusal.rpartition("delete: ")[2].strip(".\n").split(", "):
        (shutil.rmtree if (run / name).is_dir() else Path.unlink)(run / name)
    assert "no best checkpoint" in cli("export", run, "--out", "merged").refusal
    assert cli(*command).json["best_iteration"] == 1


def test_a_guards_stop_outlives_the_metrics_log(cli, released):
    run, command = released("finished")
    (run / "metrics.jsonl").unlink()
    result = cli(*command, "guard.drift=1e-9", "guard.stop=[drift]").json
    assert [(alarm["guard"], alarm["iteration"]) for alarm in result["guards"]] == [("drift", 1)]
