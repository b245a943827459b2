import json
import re
import shutil
from pathlib import Path

import pytest
from scipy.stats import ttest_1samp

from lifereward.report import candidates, page
from lifereward.report.privacy import PathHider
from runtime.errors import BadInput
from tests.commands import ROOT, contents, rows, unpacked
from training.stages import rollout

SOCIETY = ["policy.engine=random", "wandb.mode=disabled", "world.agents=4"]


def edit(path, change):
    data = json.loads(path.read_text("utf-8"))
    change(data)
    path.write_text(json.dumps(data))


def test_a_job_leaves_the_report_that_the_command_writes_and_nothing_else_changes(cli, finished):
    before = contents(finished)
    (finished / "report.html").unlink()
    for _ in range(2):
        assert cli("report", finished, "--out", "apart.html").code == 0
    assert not (finished / "report.html").exists()
    assert cli("report", finished, "--json").json["report"] == str(finished / "report.html")
    assert contents(finished) == before


def test_bad_arguments_are_refused(cli, finished, tmp_path):
    assert "isn't a run folder" in cli("report", tmp_path).refusal
    assert "ends in .html" in cli("report", finished, "--out", finished / "run.json").refusal
    (tmp_path / "mine.html").write_text("<p>Mine.")
    assert "would be overwritten" in cli("report", finished, "--out", "mine.html").refusal
    assert "can't be written" in cli("report", finished, "--out", "run/run.json/a.html").refusal


def test_a_report_that_fails_costs_the_job_nothing(cli, monkeypatch, tmp_path):
    monkeypatch.setattr(page, "_STATIC", tmp_path / "missing")
    outcome = cli("simulate", *SOCIETY, "--out", "run", "--json")
    assert outcome.json["agents"] == 4 and "report wasn't written" in outcome.err
    assert not list(tmp_path.glob("run/*report*"))


@pytest.mark.parametrize(
    ("gains", "headline"),
    [((0.1, 0.101), "It learned"), ((0.1, -0.1), "No learning"), ((-0.1, -0.101), "It got worse")],
)
def test_the_verdict_is_the_test_worlds(cli, finished, gains, headline):
    def score(checkpoint, rewards):
        def change(result):
            for case, reward in zip(result["cases"], rewards, strict=True):
                case["scores"]["life_reward"] = reward

        edit(next(finished.glob(f"benchmarks/checkpoint-{checkpoint}/test-worlds-*")), change)

    score(0, (0.5, 0.5))
    best = json.loads((finished / "result.json").read_text())["best_iteration"]
    score(best, [0.5 * (1 + gain) for gain in gains])
    edit(finished / "run.json", lambda run: run["settings"].update(iterations=3))
    cli("report", finished)
    said = unpacked(finished / "report.html")[0]["verdict"]
    assert said["headline"].startswith(headline)
    low, high = ttest_1samp(gains, 0).confidence_interval()
    assert f"from {max(-1, low):+.1%} to {high:+.1%}" in said["summary"]
    assert any("extended to 3" in caveat for caveat in said["caveats"])


def test_futures_are_the_decisions_with_their_own_branches_lives(finished):
    findings, packs = unpacked(finished / "report.html")
    assert [each["iteration"] for each in findings["futures"]] == [2, 1]
    decisions = rows(finished / "iteration-1/decisions.jsonl")
    candidates = packs[findings["futures"][1]["pack"]][0]
    assert [candidate["accepted"] for candidate in candidates] == [True, False, False]
    assert candidates[0]["advantage"] == max(d["advantage"] for d in decisions if d["accepted"])
    assert len({candidate["resident"] for candidate in candidates}) == 1
    for candidate in candidates:
        assert candidate["end"][0] == round(candidate["score"], 3)


def test_futures_mark_just_the_replies_that_have_labels(finished):
    findings, packs = unpacked(finished / "report.html")
    samples = rows(finished / "iteration-1/samples.jsonl")
    accepted, passed_over, against = packs[findings["futures"][1]["pack"]][0]
    assert accepted["weight"] > passed_over["weight"] == 0 > against["weight"]
    assert not passed_over["told"][0]["replies"]
    for future in (accepted, against):
        whose = future["branch"], future["resident"]
        own = [sample for sample in samples if (sample["branch"], sample["resident"]) == whose]
        labelled = [turn["key"][3] for sample in own for turn in sample["turns"]]
        replies = future["told"][0]["replies"]
        assert [reply["kind"] for reply in replies if reply["trained"]] == labelled
        assert [reply["trained"] for reply in replies if reply["kind"] == "diary"] == [False]


def test_with_a_look_ahead_the_parts_are_those_that_were_scored(cli, tmp_path):
    forks = ["world.weeks=1", "fork.window=1", "fork.lookahead=2", "fork.branches=2"]
    settings = [*SOCIETY, *forks, "accept.rule=random", "fork.worlds=1"]
    assert cli("simulate", "--fork", *settings, "--out", "run").code == 0
    assert cli("score", "run").code == 0
    findings, packs = unpacked(tmp_path / "run/report.html")
    (iteration,) = findings["futures"]
    assert iteration["blind"] and not iteration["trained"]
    for future in packs[iteration["pack"]][0]:
        assert future["end"][0] == round(future["score"], 3)
        assert [week["lookahead"] for week in future["told"]] == [False, True, True]


def test_an_accepted_year_stands_beside_the_same_residents_worst_but_not_the_first():
    years = [("Ann", 1, True), ("Bo", 3, True), ("Bo", 2, False), ("Bo", 4, False)]
    years += [("Bo", 1, False), ("Ann", 2, False)]
    ranked = [{"world": "w", "resident": r, "week": w, "accepted": a} for r, w, a in years]
    assert candidates._two_years(ranked) == [ranked[1], ranked[3]]


def test_without_forks_an_accepted_year_stands_beside_a_rejected_one(cli, tmp_path):
    settings = [*SOCIETY, "accept.rule=advantage", "world.weeks=4", "world.year=1"]
    assert (
        cli(
            "simulate", "--fork", "accept.rule=fork", "fork.worlds=1", *settings, "--out", "run"
        ).code
        == 0
    )
    assert cli("score", "run").code == cli("report", "run").code == 0
    findings, packs = unpacked(tmp_path / "run/report.html")
    ((best, worst),) = packs[findings["futures"][0]["pack"]]
    assert (best["accepted"], worst["accepted"]) == (True, False)
    assert 1 not in (best["week"], worst["week"])
    assert [candidate["told"][0]["deeds"]["week"] for candidate in (best, worst)] == [
        best["week"],
        worst["week"],
    ]


def test_a_result_that_pairs_with_nothing_is_shown_alone(cli, finished):
    bench = ["--bench=foresight", "--limit=2", "bench.context=1024"]
    assert cli("eval", *bench, "--checkpoint", f"{finished}:2").code == 0
    blocks = unpacked(finished / "report.html")[0]["blocks"]
    sides = [(b["benchmark"], {r["checkpoint"] for r in b["rows"] if r["seeds"]}) for b in blocks]
    assert sides[1:] == [
        ("validation-worlds", {"base", "iteration 1", "iteration 2"}),
        ("foresight", {"iteration 2"}),
    ]


def test_damaged_files_are_named_and_the_rest_is_shown(cli, finished):
    week = finished / "iteration-2/rollout/world-1/fork-001-branch-0-week-001.jsonl"
    week.write_text(week.read_text("utf-8").partition("\n")[0], "utf-8")
    (finished / "iteration-1/analysis.json").write_text('{"version": 1, "wor')
    edit(finished / "result.json", lambda result: result.pop("test"))
    assert cli("report", finished).code == 0
    findings, _ = unpacked(finished / "report.html")
    named = {text.partition(": ")[0].rpartition("/")[2] for text in findings["unread"]}
    assert named == {week.name, "analysis.json", "result.json"}
    assert findings["verdict"]["headline"] == "No verdict: result.json can't be read."
    assert [society["name"] for society in findings["societies"]] == ["rollout 2, world-1"]
    assert [each["iteration"] for each in findings["futures"]] == [1]


def test_what_can_hold_a_key_is_left_out(cli, finished):
    server = {"url": "http://127.0.0.1:1/sesame/v1", "args": ["--otlp-traces-endpoint", "sesame"]}
    edit(
        finished / "run.json", lambda r: r["settings"]["policy"].update(engine="vllm", vllm=server)
    )
    assert cli("report", finished).code == 0
    data = unpacked(finished / "report.html")
    assert data[0]["settings"]["policy.engine"] == "vllm"
    assert "sesame" not in json.dumps(data) + (finished / "report.html").read_text("utf-8")


def test_no_local_path_is_shown(cli, tmp_path):
    home = tmp_path / "Jo Private"
    home.mkdir()
    for name in ("lighthouse.yaml", "own_method.py"):
        shutil.copy(ROOT / "examples" / name, home)
    own = [f"world.name={home}/lighthouse.yaml", f"referee.kind={home}/own_method.py:Grudging"]
    own += [f"world.test=[{home}/lighthouse.yaml]", f"bench.data={home}/cases"]
    run = home / "run"
    assert cli("simulate", *SOCIETY, *own, "--out", run).code == 0
    (run / "iteration-1/analysis.json").write_text("{")
    assert cli("report", "Jo Private/run").code == 0
    data = unpacked(run / "report.html")
    assert data[0]["settings"]["referee.kind"] == "own_method.py:Grudging"
    assert data[0]["unread"][0].startswith("RUN/iteration-1/analysis.json: damaged")
    everything = json.dumps(data) + (run / "report.html").read_text("utf-8")
    assert "Private" not in everything and tmp_path.name not in everything


def test_a_path_that_no_setting_names_is_shortened_too(tmp_path):
    hide = PathHider(tmp_path, {"policy.model": "org/model"}).hide
    said = {"title": ["judge: /home/jo/models/big, 3/4 by org/model"]}
    assert hide(said) == {"title": ["judge: big, 3/4 by org/model"]}


def test_new_weights_leave_the_figures_of_a_run_that_had_them_from_the_start(cli, tmp_path):
    def figures(run):
        findings, packs = unpacked(tmp_path / run / "report.html")
        for stage in ("rollout", "accept"):
            assert findings["metrics"][stage][0].pop("seconds") > 0
        analysis = rows(tmp_path / run / "iteration-1/analysis.json")
        return findings | {"name": ""}, packs, analysis

    forked = [
        "simulate",
        "--fork",
        "accept.rule=fork",
        "fork.worlds=1",
        *SOCIETY,
        "world.weeks=1",
        "fork.branches=2",
    ]
    for run, weight in (("changed", 1), ("fresh", 3)):
        assert cli(*forked, f"reward.health={weight}", "--out", run).code == 0
        assert cli("score", run, "reward.health=3").code == 0
    assert figures("changed") == figures("fresh")


def test_new_weights_drop_the_scores_that_the_base_had_under_the_old(cli, finished):
    for trained in ("iteration-2", "iteration-1/adapter", "test", "*/checkpoint-[12]"):
        for path in list(finished.glob(trained)):
            shutil.rmtree(path)
    for path in [finished / "result.json", *finished.glob("benchmarks/*/test-worlds*")]:
        path.unlink()
    assert cli("score", finished, "reward.health=3").code == 0
    findings, _ = unpacked(finished / "report.html")
    assert not findings["blocks"]
    assert not [row for row in findings["metrics"]["validation"] if row["iteration"] == 0]


@pytest.mark.parametrize(("stop", "code"), [(KeyboardInterrupt, 130), (BadInput("No."), 2)])
def test_a_stopped_job_leaves_a_report_and_ends_with_its_message(cli, monkeypatch, stop, code):
    def stopping(*_):
        raise stop

    monkeypatch.setattr(rollout, "_roll_out", stopping)
    outcome = cli("simulate", *SOCIETY, "--out", "run")
    *_, report, message = outcome.err.splitlines()
    assert outcome.code == code and message.startswith(("Stopped.", "Error: No."))
    findings, _ = unpacked(Path(report.removeprefix("Report: ")))
    assert findings["verdict"]["headline"].startswith("An unfinished simulation")


def test_a_story_follows_the_trunk_and_not_a_look_ahead(cli, tmp_path):
    forks = ["world.weeks=2", "fork.window=1", "fork.lookahead=1", "fork.branches=2"]
    assert (
        cli(
            "simulate",
            "--fork",
            "accept.rule=fork",
            "fork.worlds=1",
            *SOCIETY,
            *forks,
            "--out",
            "run",
        ).code
        == 0
    )
    findings, packs = unpacked(tmp_path / "run/report.html")
    (world,) = findings["worlds"]
    assert [week["week"] for week in world["weeks"]] == [1, 2] and world["recorded"] == 2
    record = rows(tmp_path / "run/iteration-1/rollout/world-1/fork-002-branch-0-week-002.jsonl")
    lives = packs[world["weeks"][1]["deeds"]]["lives"]
    assert {name: life["money"] for name, life in lives.items()} == {
        line["resident"]: line["state"]["money"] for line in record
    }


def test_words_give_way_before_weeks_and_both_evenly(cli, monkeypatch, tmp_path):
    talkative = ["world.weeks=12", "world.talk_turns=10", "world.sentences=4", "world.messages=2"]
    assert cli("simulate", *SOCIETY, *talkative, "policy.context=8192", "--out", "run").code == 0
    path = tmp_path / "run/report.html"

    def within(share):
        monkeypatch.setattr(page, "ROOM", int(share * whole))
        cli("report", "run")
        assert size() <= share * whole
        weeks = unpacked(path)[0]["worlds"][0]["weeks"]
        return [w["week"] for w in weeks], [w["week"] for w in weeks if w["words"] is not None]

    def size():
        return sum(map(len, re.findall(r'id="pack-\d+">([^<]*)<', path.read_text("utf-8"))))

    whole = size()
    weeks, spoken = within(0.9)
    assert len(weeks) == 12 > len(spoken) > 0
    weeks, _ = within(0.4)
    assert len(weeks) < 12 and {(week - 1) // 4 for week in weeks} == {0, 1, 2}
