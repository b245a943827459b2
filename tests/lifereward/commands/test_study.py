import json
import os
import re
import shutil
import tarfile
from xml.etree import ElementTree

import pytest
import wandb

from lifereward.commands.study import running
from lifereward.commands.study.design import Design
from lifereward.commands.study.findings import read_finding
from lifereward.commands.study.plot import gains_svg
from lifereward.commands.study.summary import Summary
from runtime.errors import BadInput
from runtime.store.folder import RunFolder
from runtime.store.tracking import Tracker
from tests.commands import ROOT, contents, succeed, wordless_loop

PUBLISHED = ROOT / "docs/credit-study"
STUDY = """
seeds: [0, 1]
arms:
  fork:
  control: {accept.rule: random, train: {rank: 4}}
"""


def sizes(model):
    """Large steps, so that the arms come to live differently."""
    return [*wordless_loop(model), "iterations=1", "eval.test_worlds=4", "train.learning_rate=0.05"]


@pytest.fixture(autouse=True)
def _no_plot(monkeypatch):
    """It is slow to draw. The test of the comparison puts it back."""
    monkeypatch.setattr(running, "gains_svg", lambda _: "")
    monkeypatch.setattr(running, "curves_svg", lambda *_: "")


@pytest.fixture(scope="module")
def _studied(qwen, built_once):
    """The folder has the study's file, its output, and how it started each W&B run."""

    def run_study(folder):
        started, init = [], wandb.init
        (folder / "mine.yaml").write_text(STUDY)
        given = [*sizes(qwen), "wandb.mode=offline", "--out", folder / "out"]
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(running, "gains_svg", lambda _: "")
            patch.setattr(wandb, "init", lambda **how: started.append(how) or init(**how))
            succeed("study", folder / "mine.yaml", *given)
        groups = [[how["group"], how["job_type"]] for how in started]
        (folder / "started.json").write_text(json.dumps(groups))

    return built_once("study", run_study)


@pytest.fixture
def study(_studied, cli, qwen, tmp_path):
    shutil.copytree(_studied, tmp_path, dirs_exist_ok=True, ignore=shutil.ignore_patterns("wandb"))
    given = [*sizes(qwen), "--out", "out"]
    return lambda *more: cli("study", "mine.yaml", *given, *more)


def test_the_runs_are_one_group_in_wandb(_studied):
    assert json.loads((_studied / "started.json").read_text()) == [
        ["mine", kind] for kind in ("fork", "control", "fork", "control", "comparison")
    ]


def test_a_curve_has_each_validated_checkpoints_gain_against_its_rollouts_tokens(_studied):
    finding = read_finding(_studied / "out/results/fork-seed-0.json")
    (point,) = finding.curve
    logged = Tracker(RunFolder(_studied / "out/runs/fork-seed-0")).metrics("rollout", 1)
    assert (point.agent_weeks, point.tokens) == (finding.agent_weeks, logged["tokens_computed"])
    assert point.gain == finding.result["validation"][-1]["gain"]
    assert ">control</text>" in (_studied / "out/curves.svg").read_text("utf-8")


def test_each_run_has_its_report(_studied):
    assert len(list(_studied.glob("out/runs/*-seed-*/report.html"))) == 4


def test_the_comparison_is_that_of_compare_on_the_groups(study, cli, tmp_path, monkeypatch):
    monkeypatch.setattr(running, "gains_svg", gains_svg)
    found = study("--json").json
    fork, control = (
        f"{arm}=out/runs/{arm}-seed-0,out/runs/{arm}-seed-1" for arm in found["checkpoints"][1:]
    )

    def gains(rows, name):
        (row,) = (
            r
            for r in rows
            if (r["benchmark"], r["metric"], r["checkpoint"])
            == ("test-worlds", "life_reward", name)
        )
        return [row[key] for key in ("seeds", "mean", "gain", "gain_low", "gain_high")]

    by_hand = cli("compare", "out/runs/fork-seed-0:base", fork, control, "--json").json["rows"]
    assert gains(found["rows"], "control") == gains(by_hand, "control") != gains(by_hand, "fork")
    leads = [row for row in found["leads"] if row["over"] == "control"]
    assert gains(leads, "fork") == gains(
        cli("compare", control, fork, "--json").json["rows"], "fork"
    )
    assert {row["over"] for row in found["leads"]} == {"control", "random engine"}
    assert "The test worlds have been used on 4 adapters." in found["remarks"]
    picture = ElementTree.parse(tmp_path / "out/study.svg")
    assert f"{gains(by_hand, 'fork')[2]:+z.1%}" in picture.getroot().itertext()


def test_a_run_with_the_base_copied_is_the_run_that_iterate_makes(study, cli, qwen, tmp_path):
    alone = cli("iterate", *sizes(qwen), "seed=1", "--out", "alone", "--json").json
    shared = json.loads((tmp_path / "out/results/fork-seed-1.json").read_text())["result"]
    assert (shared["validation"], shared["test"]) == (alone["validation"], alone["test"])
    weeks = [*tmp_path.glob("out/runs/*/test/checkpoint-0/world-1/*.jsonl")]
    assert len(weeks) == 4 and len({week.stat().st_mtime for week in weeks}) == 1  # copies
    run = json.loads((tmp_path / "out/runs/control-seed-1/run.json").read_text())["settings"]
    assert (run["seed"], run["accept"]["rule"], run["train"]["rank"]) == (1, "random", 4)


def test_the_small_results_are_enough_and_only_a_missing_one_is_run(study, qwen, tmp_path):
    whole, results = study().out, contents(tmp_path / "out/results")
    shutil.rmtree(tmp_path / "out/runs")
    again = study()
    assert again.code == 0 and again.out == whole and "Engine" not in again.err
    shared = (tmp_path / "out/results/fork-seed-0.json").read_text()
    assert os.path.commonpath([qwen, tmp_path]) not in shared
    assert "another train.epochs" in study("train.epochs=2").refusal
    assert contents(tmp_path / "out/results") == results

    (tmp_path / "out/results/control-seed-0.json").unlink()
    resumed = study()
    assert resumed.out == whole and resumed.err.count("Train 1: loss") == 1


def test_a_run_that_joins_a_study_of_the_first_release_trains_as_its_runs_did(study, tmp_path):
    shutil.rmtree(tmp_path / "out/runs")
    for path in tmp_path.glob("out/results/*.json"):
        finding = json.loads(path.read_text())
        assert finding.pop("keeps_optimizer")
        path.write_text(json.dumps(finding))
    (tmp_path / "mine.yaml").write_text("seeds: [2]\narms: {fork: }")  # none of the stored runs
    assert study().code == 0
    assert not json.loads((tmp_path / "out/results/fork-seed-2.json").read_text())[
        "keeps_optimizer"
    ]
    assert not [*tmp_path.glob("out/runs/*/*/optimizer.safetensors")]


@pytest.mark.parametrize(("shift", "bases"), [(1e-6, 1), (0.01, 2)])
def test_a_base_that_only_rounded_otherwise_is_the_same_base(study, tmp_path, shift, bases):
    shutil.rmtree(tmp_path / "out/runs")
    path = tmp_path / "out/results/fork-seed-1.json"
    finding = json.loads(path.read_text())
    (worlds,) = (result for result in finding["base"] if result["benchmark"] == "test-worlds")
    worlds["cases"][0]["scores"]["health"] += shift
    path.write_text(json.dumps(finding))
    rows = study("--json").json["rows"]
    assert {row["seeds"] for row in rows if row["checkpoint"] == "base"} == {bases}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("arms: {a: , b: {train.rnak: 2}}", "arms.b: train.rnak: unknown key"),
        ("arms: {a: , b: {world.name: nowhere}}", "b-seed-0: world.name"),
        ("arms: {../a: }", "can't name a folder"),
        ("arms: {a: , A: }", "taken"),
        ("arms: {base: }", "taken"),
        ("arms: {a: {seed: 1}}", "`seeds`"),
        ("seeds: [1, 1]\narms: {a: }", "Name each once"),
        ("config: nothing\narms: {a: }", "config: 'nothing'"),
        ("seeds: [1]", "arms: is missing"),
    ],
)
def test_a_fault_in_any_arm_is_found_before_the_first_runs(cli, qwen, tmp_path, text, cause):
    (tmp_path / "bad.yaml").write_text(text)
    assert cause in cli("study", "bad.yaml", *wordless_loop(qwen)).refusal
    assert not (tmp_path / "runs").exists()


def test_tries_on_validation_with_an_arm_that_fails_and_one_with_its_own_base(cli, qwen, tmp_path):
    given = [a for a in wordless_loop(qwen) if "margin" not in a and "fork.worlds" not in a]
    given += ["iterations=1", "eval.test_worlds=0", "--json"]
    hot = "{accept.margin: 0, policy.sampling.temperature: 2, fork.worlds: 2}"
    arms = f"a: {{accept.margin: 0, fork.worlds: 1}}, hot: {hot}"
    (tmp_path / "try.yaml").write_text(f"seeds: [0]\narms: {{none: {{accept.margin: 9}}, {arms}}}")
    stopped = cli("study", "try.yaml", *given)
    assert stopped.code == 1 and "accepted by none-seed-0 in iteration 1" in stopped.err
    (tmp_path / "try.yaml").write_text(f"seeds: [0]\narms: {{{arms}}}")
    done = cli("study", "try.yaml", *given)
    assert done.json["checkpoints"] == ["base", "a", "base of hot", "hot"]
    assert {row["benchmark"] for row in done.json["rows"]} == {"validation-worlds"}
    remarks = " ".join(done.json["remarks"])
    assert "agent-weeks to train on: a 6, hot 12" in remarks and "used on 0 adapters" in remarks
    assert "Engine" not in done.err and "temperature is" in remarks
    assert not [*tmp_path.glob("runs/study-try/runs/*/test")]


def test_it_writes_into_no_folder_of_another_kind(study, wordless):
    assert "isn't a study's folder" in study("--out", wordless).refusal


@pytest.mark.parametrize(
    "theirs",
    [
        ["study.md", "results/table.csv"],
        ["study.json", "results/mine-seed-1.json"],
        ["study.md", "runs/mine-seed-1/log.txt"],
        ["runs/first/log.txt"],
    ],
)
def test_a_folder_of_the_users_is_left_as_it_is(cli, tmp_path, theirs):
    for name in theirs:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text('{"version": 1}')
    before = contents(tmp_path)
    assert "isn't a study's folder" in cli("study", "cpu-study", "--out", ".").refusal
    assert contents(tmp_path) == before


@pytest.mark.parametrize("name", ["study.md", "study.json", "study.csv", "study.svg"])
def test_the_published_results_are_a_study_but_the_users_file_beside_them_stays(tmp_path, name):
    folder = running._Folder(shutil.copytree(PUBLISHED / "results", tmp_path / "results").parent)
    shutil.copy(PUBLISHED / "study.svg", tmp_path)
    design = Design("cpu-credit", [], [])
    folder.check_usable(design)
    (tmp_path / name).write_text("Mine.")
    with pytest.raises(BadInput, match=f"{name} would be overwritten"):
        folder.check_usable(design)


def test_the_runs_of_the_credit_study_computed_about_as_many_tokens():
    findings = map(read_finding, PUBLISHED.glob("results/*.json"))
    tokens = [finding.curve[-1].tokens for finding in findings]
    assert tokens == pytest.approx([sum(tokens) / len(tokens)] * len(tokens), rel=0.2)


def test_the_arms_of_cpu_study_live_equally_many_weeks():
    def weeks(settings):
        branches = settings.fork.branches if settings.accept.forks else 1
        return settings.iterations * settings.fork.worlds * settings.world.weeks * branches

    assert len({weeks(run.settings) for run in Design.read("cpu-study", []).runs}) == 1


def summary_of(study, folder):
    design = Design.read(study, [])
    return Summary.of(
        design, [read_finding(folder / f"results/{run.name}.json") for run in design.runs]
    )


def gains_in(summary):
    """Returns each arm with its gain in life reward, and that gain's interval."""
    table = summary.markdown().partition("| life_reward | base |")[2].partition("| health |")[0]
    return re.findall(r"\| (\w+) \(3 seeds\) .* \| (\S+%) \| (.+%) \|", table)


def test_the_published_table_is_what_the_published_results_give():
    page = (ROOT / "docs/study.md").read_text("utf-8")
    published = re.findall(
        r"^\| `(\w+)` \| [\d,]+ \| (\S+%) \| (\S+ to \S+) \|", page, re.MULTILINE
    )
    assert sorted(gains_in(summary_of("cpu-credit", PUBLISHED))) == sorted(published)
    assert len(published) == 4


def test_the_first_releases_study_gives_the_figures_that_it_gave(tmp_path):
    with tarfile.open(ROOT / "tests/released/cpu-study.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    gains = {arm: gain for arm, gain, _ in gains_in(summary_of("cpu-study", tmp_path))}
    assert gains == {"fork": "+13.6%", "advantage": "+3.3%", "random": "-5.9%"}


def test_the_base_never_stands_in_for_a_run_with_no_sound_adapter():
    design = Design.read("cpu-credit", [])
    findings = [read_finding(path) for path in sorted(PUBLISHED.glob("results/fork-*"))]
    findings[0].result["best_iteration"] = 0
    summary = Summary.of(design, findings)
    assert {row["seeds"] for row in summary.combined.rows() if row["checkpoint"] == "fork"} == {2}
    assert "fork, seed 1 has no sound adapter" in Summary.of(design, findings[:1]).markdown()
