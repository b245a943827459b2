"""`lifereward compare`, on stored results whose scores are known."""

import csv
import json
from dataclasses import replace
from pathlib import Path

import pytest
import wandb
from scipy.stats import ttest_rel

from eval.benchmarks.interface import Metric
from eval.benchmarks.results import Result, Scored
from runtime.store.folder import RunFolder
from tests.commands import ROOT
from training.run.manifest import Manifest
from training.settings import Settings

BASE, BETTER = [2.0, 3.0, 4.0, 3.5], [3.0, 3.8, 5.1, 4.6]
QUIET = ("wandb.mode=disabled", "--json")
QUIZ = ("eval", "--bench", f"{ROOT}/tests/eval/benchmarks/quiz.py:Quiz", "policy.engine=random")


def store(name, values, seed=0, judge="wise", **changes):
    folder = RunFolder(Path(name))
    Manifest("evaluation", Settings(seed=seed), {}).write(folder)
    metrics = [Metric("payoff"), Metric("loss", "lower"), Metric("grade", seats=("judge",))]
    cases = [
        Scored(str(n), str(n), dict.fromkeys(("payoff", "loss", "grade"), value))
        for n, value in enumerate(values)
    ]
    result = Result("game", {"bench.seed": 0}, {"judge": {"model": judge}}, metrics, cases, "Ours.")
    replace(result, **changes).write(folder.benchmarks(0))
    return name


def of(outcome, checkpoint):
    return {row["metric"]: row for row in outcome.json["rows"] if row["checkpoint"] == checkpoint}


def test_differences_are_paired_and_verdicts_know_which_way_is_better(cli):
    found = of(cli("compare", store("a", BASE), store("b", BETTER), *QUIET), "b")
    payoff, expected = found["payoff"], ttest_rel(BETTER, BASE).confidence_interval()
    assert (payoff["difference_low"], payoff["difference_high"]) == pytest.approx(expected)
    assert payoff["gain"] == pytest.approx(0.32)
    # The gain's interval begins where a paired test would just reject that gain.
    raised = [(1 + payoff["gain_low"]) * score for score in BASE]
    assert ttest_rel(BETTER, raised, alternative="greater").pvalue == pytest.approx(0.025)
    assert (payoff["verdict"], found["loss"]["verdict"]) == ("better", "worse")
    assert (payoff["judge"], found["grade"]["judge"]) == ("", "wise")


def test_names_stay_text_in_every_format(cli, tmp_path, monkeypatch):
    logged, log = {}, wandb.Run.log
    monkeypatch.setattr(wandb.Run, "log", lambda run, row: logged.update(row) or log(run, row))
    name = "=1+[b]<i>|x;@y"
    outcome = cli("compare", store("a", BASE), store(name, [*BETTER[:3], None]), "--out", "out")
    assert name in outcome.out and "1 missing" in outcome.out and "Ours." in outcome.out
    stored = json.loads((tmp_path / "out/comparison.json").read_text())
    with (tmp_path / "out/comparison.csv").open(newline="") as file:
        sheet = list(csv.DictReader(file))
    assert [float(row["mean"]) for row in sheet] == [row["mean"] for row in stored["rows"]]
    assert sheet[1]["checkpoint"] == "'=1+[b]<i>|x;'@y"
    assert r"| =1+\[b\]\<i\>\|x;@y |" in (tmp_path / "out/comparison.md").read_text()
    assert logged["comparison/table"].get_column("mean") == [row["mean"] for row in stored["rows"]]
    (point,) = json.loads(next(tmp_path.glob("out/wandb/off*/**/*.plotly.json")).read_text())[
        "data"
    ]
    assert point["y"] == ["=1+[b]&lt;i&gt;|x;@y"] and point["error_x"]["array"][0] > 0


def test_another_judge_unpairs_only_what_was_judged(cli):
    outcome = cli("compare", store("a", BASE), store("b", BETTER, judge="rash"), *QUIET)
    assert list(of(outcome, "b")) == ["payoff", "loss"]
    assert outcome.json["unpaired"] == [
        "game's grade: b isn't paired with a: judge.model is rash, not wise."
    ]
    store("b", BETTER)
    again = cli("compare", "a", "b", *QUIET)
    assert (
        list(of(again, "b")) == ["payoff", "loss", "grade"] and "rash" in again.json["unpaired"][0]
    )


@pytest.mark.parametrize(
    ("change", "said"),
    [
        (("--limit", 5), "the number of cases is 5, not 8"),
        (("bench.seed=1",), "bench.seed is 1, not 0"),
        (("policy.sampling.temperature=0",), "policy.sampling.temperature is 0.0, not 1.0"),
        (("bench.constrained=false",), "bench.constrained is False, not True"),
    ],
)
def test_scores_from_other_conditions_are_refused(cli, change, said):
    cli(*QUIZ, *QUIET, "--out", "a")
    cli(*QUIZ, *QUIET, *change, "--out", "b")
    assert said in cli("compare", "a", "b", *QUIET).refusal


def test_another_opponent_unpairs_what_depends_on_it(cli, chat_server):
    server = ("opponent.engine=openai", f"opponent.openai.url={chat_server.url}")
    cli(*QUIZ, *QUIET, "--out", "a")
    cli(*QUIZ, *QUIET, *server, "opponent.model=wise-1", "--out", "b")
    outcome = cli("compare", "a", "b", *QUIET)
    assert "works" in of(outcome, "b") and "echoed" not in of(outcome, "b")
    assert "opponent.model is wise-1, not random engine" in outcome.json["unpaired"][0]


def test_a_group_counts_the_variation_between_its_seeds(cli):
    runs = [store(f"s{n}", [x + shift for x in BETTER], n) for n, shift in enumerate((-1, 0, 1))]
    outcome = cli("compare", store("a", BASE), "s1", f"fork={','.join(runs)}", *QUIET)
    one, group = of(outcome, "s1")["payoff"], of(outcome, "fork")["payoff"]
    assert group["seeds"] == 3 and group["difference"] == pytest.approx(one["difference"])
    assert (one["verdict"], group["verdict"]) == ("better", "within noise")
    assert "must differ in their seed" in cli("compare", "s1", "a,s0").refusal


def test_a_run_is_compared_on_its_own_held_out_worlds_as_the_loop_did(cli, finished):
    outcome = cli("compare", finished, *QUIET)
    result = json.loads((finished / "result.json").read_text())
    best = f"run:{result['best_iteration']}"
    rows = {(r["benchmark"], r["metric"], r["checkpoint"]): r for r in outcome.json["rows"]}
    assert rows["test-worlds", "life_reward", best]["mean"] == pytest.approx(
        result["test"]["best"]["life_reward"]
    )
    assert ("validation-worlds", "health", "run:2") in rows and not outcome.json["unpaired"]


def test_a_case_that_one_side_lacks_is_compared_for_neither(cli):
    easy = [9.0, 8.0, 9.5, 8.5]
    found = of(
        cli("compare", store("a", easy + [1] * 9), store("b", easy + [None] * 9), *QUIET), "b"
    )
    assert (found["grade"]["difference"], found["grade"]["missing"]) == (0, 9)


def test_tables_say_what_tells_them_apart_and_no_result_is_dropped_in_silence(cli):
    for name, values in (("a", BASE), ("b", BETTER)):
        store(name, values)
        store(name, values, conditions={"bench.seed": 1})
    store("b", BETTER, conditions={"bench.seed": 2})
    store("a", BASE, benchmark="other")
    out = cli("compare", "a", "b", "wandb.mode=disabled").out
    assert "wise, bench.seed=0, paired" in out and "wise, bench.seed=1, paired" in out
    assert "b isn't paired with a: bench.seed is 2" in out and "other: only a has" in out


def test_only_our_own_unedited_files_are_replaced(cli):
    given = ["compare", store("a", BASE), store("b", BETTER), "wandb.mode=disabled", "--out", "."]
    notes = Path("comparison.md")
    notes.write_text("Mine.")
    assert "comparison.md would be overwritten" in cli(*given).refusal
    assert notes.read_text() == "Mine." and not Path("comparison.json").exists()
    notes.unlink()
    assert cli(*given).code == cli(*given).code == 0
    Path(".comparison-files.json").unlink()  # as the first release left a folder
    assert cli(*given).code == 0
    notes.write_text(edited := f"{notes.read_text()} My remark.")
    assert "comparison.md would be" in cli(*given).refusal and notes.read_text() == edited


def test_bad_input(cli):
    store("a", BASE)
    assert "only one checkpoint" in cli("compare", "a", "a").refusal
    assert "isn't a run folder" in cli("compare", "a", "nowhere").refusal
    assert "no result for a" in cli("compare", "a", store("b", BASE, benchmark="other")).refusal
    assert "is a run folder" in cli("compare", "a", store("c", BETTER), "--out", "a").refusal
    next(Path("c").glob("benchmarks/*/*.json")).write_text('{"version": 1}')
    assert "not a benchmark's result" in cli("compare", "a", "c").refusal


def test_cases_that_one_side_counts_as_one_are_one_for_both(cli):
    def interval(units_of_a):
        for name, values, units in (("a", BASE, units_of_a), ("b", BETTER, "0022")):
            cases = [Scored(str(n), units[n], {"payoff": x}) for n, x in enumerate(values)]
            store(name, values, cases=cases)
        row = of(cli("compare", "a", "b", *QUIET), "b")["payoff"]
        return row["difference_low"], row["difference_high"]

    assert interval("0123") == interval("0022")
