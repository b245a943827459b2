"""`lifereward eval`, on a plug-in that has every kind of seat."""

import json
import re
import shutil

import pytest

from runtime.config.settings import RoleSettings
from runtime.engines.checks import identity
from runtime.engines.openai import endpoint
from runtime.engines.tokens import TokenClient
from tests import tiny
from tests.commands import ROOT, SMOL, contents, rows, small_loop
from tests.mock_openai import MockOpenAI

QUIZ = f"{ROOT}/tests/eval/benchmarks/quiz.py"
EVAL = ("eval", "--bench", f"{QUIZ}:Quiz", "--json", "wandb.mode=disabled")
RANDOM = (*EVAL, "policy.engine=random")


def on(server, role="policy"):
    return f"{role}.engine=openai", f"{role}.openai.url={server.url}", f"{role}.model=wise-1"


def scores(outcome, checkpoint=None):
    found = (row for row in outcome.json["rows"] if row["seeds"])
    return {row["metric"]: row for row in found if checkpoint in (None, row["checkpoint"])}


def asked(server, words):
    return sum(words in request["messages"][-1]["content"] for request in server.requests)


def test_each_case_is_saved_with_its_transcript_and_nothing_is_done_twice(
    cli, tmp_path, chat_server
):
    first = cli(*EVAL, *on(chat_server), "--limit", 3, "--out", "run")
    assert scores(first)["works"]["mean"] == 1 and scores(first)["grade"]["judge"] == "wise-1"
    assert "its own judge" in first.err
    case = json.loads(min(tmp_path.glob("run/benchmarks/*/quiz-*/played/*.json")).read_text())
    assert [(t["seat"], t["turns"][0]["reply"]) for t in case["transcript"]] == [
        *(("policy", "Work"), ("opponent", "Work"))
    ]
    before = contents(tmp_path / "run")
    assert cli(*EVAL, *on(chat_server), "--limit", 3, "--out", "run").json == first.json
    assert contents(tmp_path / "run") == before
    assert scores(cli(*EVAL, *on(chat_server), "--out", "run"))["works"]["cases"] == 8
    assert asked(chat_server, "Day ") == 8


def test_another_judge_goes_over_saved_transcripts_with_the_policy_gone(cli, chat_server):
    with MockOpenAI() as policy:
        command = (*EVAL, *on(policy), "--out", "run")
        first = scores(cli(*command, "judge.engine=random"))
    again = scores(cli(*command, *on(chat_server, "judge")))
    assert (first["grade"]["judge"], again["grade"]["judge"]) == ("random engine", "wise-1")
    assert again["grade"]["mean"] == 1 < first["grade"]["mean"]
    assert asked(chat_server, "Grade 'Work'") == 8
    assert {request["temperature"] for request in chat_server.requests[-8:]} == {0}


def test_a_failed_judgement_is_missing_and_is_tried_again(cli, chat_server):
    chat_server.enforces, chat_server.content = False, "Splendid!"
    grade = scores(cli(*RANDOM, *on(chat_server, "judge")))["grade"]
    assert (grade["mean"], grade["cases"], grade["missing"]) == (None, 0, 8)
    chat_server.content = "4"
    assert scores(cli(*RANDOM, *on(chat_server, "judge")))["grade"]["mean"] == 4


def test_an_endpoint_that_dies_gets_one_message_and_finished_cases_are_kept(
    cli, tmp_path, chat_server, monkeypatch
):
    monkeypatch.setattr(endpoint, "_BACK_OFF", lambda _: 0)
    answer = chat_server.answer
    chat_server.answer = lambda *a: (None, {}) if asked(chat_server, "Day 5") else answer(*a)
    command = (*EVAL, *on(chat_server), "policy.openai.concurrency=1", "--out", "run")
    outcome = cli(*command)
    assert (
        outcome.code == 1 and outcome.err.count("Error: ") == 1 and chat_server.url in outcome.err
    )
    kept = len(list(tmp_path.glob("run/benchmarks/*/quiz-*/played/*.json")))
    assert 3 <= kept <= 5
    assert "policy.openai.url" in cli(*command).refusal

    chat_server.answer, chat_server.requests = answer, []
    assert scores(cli(*command))["works"]["cases"] == 8
    assert asked(chat_server, "Day ") == 8 - kept


def test_unconstrained_replies_are_read_leniently_and_failures_are_counted(
    cli, tmp_path, chat_server
):
    command = (*EVAL, "bench.constrained=false", "opponent.engine=random", "judge.engine=random")
    for content, failures in (("I think I will work.", 0), ("Who knows?", 1)):
        chat_server.content = content
        found = scores(cli(*command, *on(chat_server), "--out", failures))
        assert (found["format_failures"]["mean"], found["works"]["mean"]) == (
            failures,
            1 - failures,
        )
    assert asked(chat_server, "Day ") == 16  # no second try
    assert "Who knows?" in next(tmp_path.glob("1/benchmarks/*/*/played/*.json")).read_text()


def test_a_local_model_fails_formats_only_when_it_is_unconstrained(cli, qwen):
    command = (*EVAL, f"policy.model={qwen}", "--limit", 3, "--out", "run")
    assert scores(cli(*command))["format_failures"]["mean"] == 0
    assert scores(cli(*command, "bench.constrained=false"))["format_failures"]["mean"] == 1


def test_only_the_policy_carries_the_adapter_which_names_its_base(cli, qwen, tmp_path, monkeypatch):
    adapter = tiny.adapter(qwen, tmp_path / "adapter", seed=0)
    carried, reply = set(), TokenClient.reply

    def spy(client, *arguments):
        carried.add((client.role.section, bool(client.adapter)))
        return reply(client, *arguments)

    monkeypatch.setattr(TokenClient, "reply", spy)
    outcome = cli(*EVAL, f"policy.adapter={adapter}", "--limit", 2)
    assert carried == {("policy", True), ("opponent", False), ("judge", False)}
    assert outcome.code == 0 and outcome.err.count("Engine: ") == 1


def test_a_hub_model_is_known_by_its_commit():
    assert re.fullmatch("[0-9a-f]{16}", identity(RoleSettings(model=SMOL))["weights"])


def test_a_folder_is_for_one_model(cli, qwen, tmp_path):
    model = shutil.copytree(qwen, tmp_path / "model")
    command = (*EVAL, f"policy.model={model}", "--limit", 1, "--out", "run")
    assert cli(*command).code == 0
    weights = model / "model.safetensors"
    weights.write_bytes(weights.read_bytes()[:-4] + b"\1\2\3\4")
    assert "policy.model has changed in its weights" in cli(*command).refusal


def test_a_later_evaluation_joins_its_checkpoint(cli, qwen, finished):
    adapter = finished / "iteration-1/adapter"
    assert cli(*EVAL, f"policy.adapter={adapter}", "--limit", 2).json["run"] == str(finished)
    stored = (finished / "run.json").read_text()
    outcome = cli(*EVAL, "--checkpoint", finished, "--limit", 2)
    assert outcome.json["checkpoints"] == ["run:base", "run:1", "run:2"]
    assert scores(outcome, "run:2")["works"]["difference"] is not None
    metrics = [row for row in rows(finished / "metrics.jsonl") if row["stage"] == "bench/quiz"]
    assert sorted(row["iteration"] for row in metrics if row["metric"] == "works") == [0, 1, 2]
    assert (finished / "run.json").read_text() == stored

    before = contents(finished)
    assert cli(*EVAL, "--checkpoint", f"{finished}:best", "--limit", 1, "--out", "apart").code == 0
    assert contents(finished) == before
    assert "policy.engine" in cli(*RANDOM, "--checkpoint", finished).refusal
    assert "iterations 0 to 2" in cli(*EVAL, "--checkpoint", f"{finished}:3").refusal

    # The loop finds these cases done, and adding benchmarks to a finished run is no conflict.
    loop = (*small_loop(qwen), f"bench.names=['{QUIZ}:Quiz']", "bench.limit=2", "--out", finished)
    resumed = cli("iterate", *loop, "--json")
    assert "Engine: " not in resumed.err
    assert [r["mean"] for r in resumed.json["benchmarks"]] == [
        r["mean"] for r in outcome.json["rows"]
    ]


def test_the_example_runs(cli):
    bench = f"{ROOT}/examples/keeping_secrets.py:KeepingSecrets"
    outcome = cli("eval", "--bench", bench, "policy.engine=random", "wandb.mode=disabled")
    assert outcome.code == 0 and "keeping-secrets: 12 cases" in outcome.out


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        ((), "--bench: name one or more of"),
        (("--bench", "nothing"), "'nothing' is neither FILE.py:CLASS nor one of"),
        (("--bench", f"{QUIZ}:Qiuz"), "Its classes are: Careless, Confused, Misnamed, Quiz"),
        (("--bench", f"{QUIZ}:Choice"), "must be a subclass"),
        (("--bench", f"{QUIZ}:Careless"), "in case ../day 3, it raised ZeroDivisionError at line"),
        (("--bench", f"{QUIZ}:Quiz,{QUIZ}:Misnamed"), "two have the same name"),
        (("--bench", f"{QUIZ}:Quiz", "seed=3"), "Benchmarks take bench.seed"),
        (("--bench", f"{QUIZ}:Quiz", "--data", "x.json"), "isn't read by quiz"),
        (("--bench", f"{QUIZ}:Quiz", "judge.adapter=x"), "judge.adapter: unknown key"),
        (("--bench", f"{QUIZ}:Quiz", "--checkpoint", "nowhere"), "isn't a run folder"),
    ],
)
def test_bad_input(cli, arguments, said):
    assert said in cli("eval", "policy.engine=random", "wandb.mode=disabled", *arguments).refusal


@pytest.mark.parametrize(
    ("name", "said"),
    [("Misnamed", "'wroks' isn't among the metrics"), ("Confused", "works's better")],
)
def test_a_slip_in_a_metric_is_named(cli, name, said):
    outcome = cli("eval", "--bench", f"{QUIZ}:{name}", *RANDOM[3:])
    assert outcome.code == 2 and said in outcome.err


def test_a_damaged_case_is_named(cli, tmp_path):
    cli(*RANDOM, "--out", "run")
    case = next(tmp_path.glob("run/benchmarks/*/*/played/*.json"))
    case.write_text('{"version": 1}')
    assert case.name in cli(*RANDOM, "--out", "run").refusal
