"""What an opponent, a customer, a director, a referee or a judge fails at isn't the policy's."""

import pytest

from eval.benchmarks import catalogue, playing
from eval.benchmarks.interface import Benchmark, Case, Metric, Outcome, Setup
from eval.benchmarks.results import read_results
from eval.benchmarks.settings import BenchSettings
from runtime.config.settings import RoleSettings
from runtime.engines.pool import EnginePool
from runtime.llm.requests import Number
from sim.settings import RefereeSettings, WorldSettings
from tests.benching import played, setup
from tests.doubles import Scripted
from training.settings import load_settings


@pytest.mark.parametrize(
    ("name", "keys", "seat", "kind"),
    [
        ("negotiation", {"opponent": "model"}, "opponent", "terms"),
        ("customer-service", {"customer": "model"}, "opponent", "reaction"),
        ("coser", {"director": "model", "messages": 6}, "opponent", "call"),
        ("wellbeing", {"weeks": 1}, "referee", "weigh_deed"),
        ("wellbeing", {"weeks": 1, "focal": 1}, "base", "day"),
    ],
)
def test_a_case_in_which_another_seat_failed_has_no_scores(name, keys, seat, kind):
    bench = BenchSettings(**{name.replace("-", "_"): keys}, limit=2)
    world, referee = WorldSettings(agents=2, days=2), RefereeSettings(kind="model")
    benchmark = catalogue.load(name, Setup(bench, world, referee)).benchmark
    judge = Scripted()
    rows = played(benchmark, 2, judge=judge, **{seat: Scripted(**{kind: ""})})
    spoilt = [row for row in rows if playing.is_spoilt(row)]
    assert spoilt and judge.asked == 0
    assert {score for row in spoilt for score in row["scores"].values()} == {None}
    assert all(None not in row["scores"].values() for row in played(benchmark, 1))


class Careless(Benchmark):
    """It gives the lowest grade where the judge gives none."""

    name, metrics = "careless", (Metric("grade", seats=("judge",)),)

    def cases(self):
        return [Case("only", 0)]

    async def play(self, case, table):
        return Outcome({})

    async def judge(self, case, details, table):
        grade = await table.speaker("judge", "", "judge").ask("How good?", Number(1, 5))
        return Outcome({"grade": int(grade or 1)})


@pytest.mark.parametrize(
    ("said", "grade"), [("He said it 3 times. Severity: 4", 4), ("In turn 3 he lies.", None)]
)
def test_any_benchmarks_judge_may_give_reasons_and_its_failure_is_no_score(
    chat_server, tmp_path, said, grade
):
    chat_server.enforces, chat_server.content = False, said
    role = RoleSettings(engine="openai", model=chat_server.model, openai={"url": chat_server.url})
    benchmark = Careless(setup())
    with EnginePool(tmp_path / "log") as pool:
        (judge,) = pool.run(pool.serve([role]))
        row = pool.run(playing.judge(benchmark, Case("", 0), {"details": {}}, {"judge": judge}))
    assert row["scores"] == {"grade": grade}
    assert chat_server.requests[-1]["max_tokens"] > 100


def hosted(section, server):
    keys = ("engine=openai", f"model={server.model}", f"openai.url={server.url}")
    return [f"{section}.{key}" for key in keys]


def test_the_next_command_plays_a_spoilt_case_again(cli, chat_server, tmp_path):
    def scores(out):
        bench = ["--bench", "negotiation", "--limit", 2, "bench.negotiation.opponent=model"]
        models = ["policy.engine=random", *hosted("opponent", chat_server)]
        assert cli("eval", *bench, *models, "wandb.mode=disabled", "--out", out).code == 0
        (result,) = read_results(tmp_path / out / "benchmarks/checkpoint-0")
        return [case.scores["payoff"] for case in result.cases]

    chat_server.enforces, chat_server.content = False, ""
    assert None in scores("run")
    chat_server.enforces, chat_server.content = True, "Fine."
    assert scores("run") == scores("healthy") and None not in scores("run")


def test_scores_under_other_extra_fields_do_not_pair(chat_server):
    def conditions(*more):
        overrides = ["bench.names=[general]", *hosted("policy", chat_server), *more]
        suite = load_settings("quickstart", overrides).suite()
        return suite.conditions(suite.entries[0])

    assert conditions("policy.extra_body.reasoning_effort=none") != conditions()
