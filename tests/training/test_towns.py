import asyncio
import json

import pytest

from lifereward.town.runs import RecordedTown, new_town, town_clock
from runtime.engines.random_engine import RandomEngine
from runtime.errors import BadInput
from runtime.llm.roles import Role
from tests.commands import contents, rows
from tests.towns import hamlet_file

PARTY = ("--config", "party", "wandb.mode=disabled", "--json", "--out", "run")


@pytest.fixture
def run(cli, tmp_path):
    world = tmp_path / "mine.yaml"
    world.write_text(json.dumps(hamlet_file()))
    report = cli(
        "simulate", *PARTY, "policy.engine=random", f"world.name={world}", "world.agents=4"
    )
    return tmp_path / "run", report.json


def test_simulate_reports_and_stores_the_outcome(cli, run):
    folder, report = run
    stored = json.loads((folder / "iteration-1" / "outcome.json").read_text())
    assert report["outcome"] == stored and stored["days"] == 2
    assert stored["facts"]["the supper"]["holders"] == ["Ann"]
    assert cli("score", folder, "--json").json["life_reward"] == report["life_reward"]


def test_a_run_is_replayed_and_opened_and_stays_as_it_is(run, tmp_path):
    folder, _ = run
    before, recorded = contents(folder), RecordedTown.read(folder)
    chance = Role(RandomEngine(), recorded.settings.policy)
    clock, frames = town_clock(recorded.settings, chance), list(recorded.frames())
    assert asyncio.run(new_town(recorded.settings, chance).step()) == frames[0]
    (tmp_path / "mine.yaml").unlink()
    town = RecordedTown.read(folder).open(clock, after=1)
    tuesday = [frame for frame in frames if frame["day"] == 2]
    assert [asyncio.run(town.step()) for _ in tuesday] == tuesday
    assert recorded.open(clock).resident("Ann")["facts"] == ["the supper"]
    assert contents(folder) == before
    with pytest.raises(BadInput, match="days 1 to 2"):
        recorded.open(clock, after=3)


def test_town_days_are_accepted_and_trained_on(cli, qwen, tmp_path):
    world = hamlet_file(facts=[], residents=[])
    person = world["personas"][3]
    world["personas"] = [person | {"name": f"P{n}", "about": f"You are {n}."} for n in range(8)]
    hours = {"wakes": "08:00", "sleeps": "09:00"}
    world["town"]["residents"] = [{"name": f"P{n}"} | hours for n in range(8)]
    (tmp_path / "mine.yaml").write_text(json.dumps(world))
    result = cli(
        *("iterate", *PARTY, "world.name=mine.yaml", "world.agents=2", "world.weeks=1"),
        *(f"policy.model={qwen}", "policy.engine=transformers", "mind.relevance=lexical"),
        *("iterations=1", "fork.branches=3", "accept.margin=0", "town.action=60", "town.step=30"),
        *("world.validation=[]", "world.test=[]"),
        *("eval.validation_worlds=2", "eval.test_worlds=0", "eval.weeks=1", "world.talk_turns=2"),
    ).json
    assert result["best_adapter"] and rows(tmp_path / "run" / "iteration-1" / "samples.jsonl")
    assert next(RecordedTown.read(tmp_path / "run").frames())["time"] == "08:30"
