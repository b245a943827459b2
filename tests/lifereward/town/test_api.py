import asyncio
import json
import shutil

import pytest

from lifereward.town import BadInput, open_town, replay
from lifereward.town.origin import Origin
from lifereward.town.recording import Recording
from lifereward.town.showing import Showing
from runtime.config.settings import RoleSettings
from runtime.store.folder import RunFolder
from sim.tree import read_rollout
from tests import tiny
from tests.commands import contents
from tests.doubles import write_world
from training.run.inputs import role_digests

WHEEL = "the mill:loft:wheel"


def in_town(visit, *arguments, **keywords):
    async def opened():
        async with open_town(*arguments, **keywords) as town:
            return await visit(town)

    return asyncio.run(opened())


def test_interventions_leave_the_traces_that_they_should(hamlet):
    async def visit(town):
        frame, before = await town.step(), town.resident("Ann")
        answer = await town.interview("Ann", "What about the supper?")
        assert town.resident("Ann") == before
        assert any("supper" in memory["text"] for memory in answer["recalled"])
        assert not (await town.interview("Ann", "Well?", hidden=["observation", "plan"]))[
            "recalled"
        ]
        reply = await town.visit("Ann", "Is it far?", visitor="a pedlar")
        await town.whisper("Ann", "I should sing.")
        asked, said, thought = town.resident("Ann")["memories"][len(before["memories"]) :]
        assert (asked["source"], thought["text"]) == ("a pedlar", "I should sing.")
        assert reply and reply in said["text"]
        await town.change(WHEEL, "on fire")
        frame["objects"].clear()  # which is the caller's own
        assert town.frame["objects"][WHEEL] == "on fire"
        data = [town.names, town.map, town.frame, town.resident("Ann"), answer]
        assert json.loads(json.dumps(data)) == data
        with pytest.raises(BadInput, match="Zed"):
            await town.whisper("Zed", "Hello.")

    in_town(visit, overrides=hamlet)


def test_a_town_whose_block_has_ended_can_only_be_read(hamlet):
    async def visit(town):
        return town

    town = in_town(visit, overrides=hamlet)
    assert town.frame["day"] == 1 and town.resident("Ann")["memories"]
    with pytest.raises(BadInput, match="block has ended"):
        asyncio.run(town.step())


@pytest.mark.parametrize(
    "wrong", [{"iteration": "1"}, {"overrides": "seed=3"}, {"overrides": {"seed": 3}}, {"run": 1}]
)
def test_an_argument_of_the_wrong_type_is_named(recorded, wrong):
    with pytest.raises(BadInput, match=f"{next(iter(wrong))}: must be"):
        in_town(None, **{"run": recorded} | wrong)


def test_a_replay_shows_each_resident_as_the_live_town_had_them(hamlet, recorded):
    recording = Recording(Origin.find(run=recorded).recorded)

    async def visit(town):
        for frame in replay(recorded):
            assert await town.step() == frame
            for name in town.names:
                live, past = town.resident(name), recording.resident(name, frame)
                assert past["plan"]["items"] == live["plan"]["items"]
                assert json.loads(json.dumps(past["memories"])) == live["memories"]
                assert past["facts"] == live["facts"]
        return frame["day"]

    assert in_town(visit, overrides=hamlet) == 2


def test_a_run_goes_on_the_morning_after_and_stays_as_it_is(recorded):
    async def visit(town):
        await town.whisper("Ben", "I should rest.")
        return await town.step(), town.resident("Ben")

    before = contents(recorded)
    frame, ben = in_town(visit, run=recorded)
    assert frame["day"] == 3 and {memory["day"] for memory in ben["memories"]} == {1, 2, 3}
    assert contents(recorded) == before


@pytest.mark.parametrize("forks", [(), ("--fork", "accept.rule=fork", "fork.worlds=1")])
def test_residents_of_a_weekly_run_move_into_a_town(cli, tmp_path, forks):
    world = write_world(tmp_path / "world.yaml", [f"Cook {letter}" for letter in "ABCDEFGHIJKL"])
    settings = ("policy.engine=random", f"world.name={world}", "world.agents=2", "world.weeks=2")
    splits = ("world.train=[]", "world.validation=[]", "world.test=[]", "bench.names=[]")
    assert not cli("simulate", *settings, *splits, *forks, "wandb.mode=disabled", "--out", "run")[0]
    trunk = [w for w in read_rollout(RunFolder(tmp_path / "run").rollout(1)) if w.node.on_trunk]

    async def visit(town):
        for name, life in trunk[-1].lives.items():
            resident = town.resident(name)
            lived = [m.text for week in trunk for m in week.lives[name].memory.added]
            assert lived and [m["text"] for m in resident["memories"]] == lived
            assert resident["state"]["money"] == life.state.money
            assert (await town.interview(name, "How was your week?"))["recalled"]
        return await town.step()

    assert in_town(visit, run="run")["day"] == 15
    with pytest.raises(BadInput, match="week by week"):
        replay("run")
    write_world(tmp_path / "world.yaml", [f"Baker {letter}" for letter in "ABCDEFGHIJKL"])
    with pytest.raises(BadInput, match="world has changed"):
        in_town(visit, run="run")


def test_settlers_recall_and_are_shown_no_facts_that_they_never_got(cli, hamlet, recorded):
    weekly = ("--config", "party", *hamlet, "world.clock=week", "world.weeks=1", "mind.recall=0")
    assert not cli("simulate", *weekly, "wandb.mode=disabled", "--out", "run")[0]
    origin = Origin.find(run="run")
    assert origin.settings.mind.recall == Origin.find().settings.mind.recall > 0
    assert Origin.find(None, ["mind.recall=0"], "run").settings.mind.recall == 0
    assert not Showing(origin, live=False).scene()["facts"]
    assert Showing(Origin.find(run=recorded), live=False).scene()["facts"]


@pytest.fixture
def trained(recorded, qwen, tmp_path):
    """The recorded town, as if the tiny model had lived it and been trained on it."""
    folder = RunFolder(shutil.copytree(recorded, tmp_path / "trained"))
    manifest = json.loads(folder.manifest.read_text())
    manifest["settings"]["policy"] |= {"model": qwen, "engine": "auto", "kv_tokens": 4096}
    manifest["digests"] |= role_digests(RoleSettings(model=qwen))
    folder.manifest.write_text(json.dumps(manifest))
    (folder.rollout(1) / "identity.json").unlink()
    tiny.adapter(qwen, folder.adapter(1), seed=0)
    return folder


def test_a_run_keeps_the_adapter_that_lived_it_while_the_model_is_the_same(trained, tmp_path):
    folder = trained
    shutil.copytree(folder.rollout(1), folder.rollout(2))
    (tmp_path / "other.yaml").write_text("version: 1\npolicy: {model: other}")

    def adapter(config, *overrides, **more):
        return Origin.find(config, overrides, folder.root, **more).settings.policy.adapter

    assert adapter(None) == folder.adapter(1)
    assert adapter(tmp_path / "other.yaml") is None
    assert adapter("party", checkpoint=f"{folder.root}:base") is None
    for override in ("policy.model=other", "policy.engine=random", "policy.adapter=null"):
        assert adapter("party", override) is None


def test_a_checkpoint_brings_its_model_and_overrides_have_the_last_word(hamlet, trained, qwen):
    folder = trained

    def policy(which, *overrides):
        checkpoint = f"{folder.root}:{which}"
        return Origin.find(None, [*hamlet[1:], *overrides], checkpoint=checkpoint).settings.policy

    assert (policy(1).model, policy(1).adapter) == (qwen, folder.adapter(1))
    assert policy("base").adapter is None
    assert policy(1).kv_tokens == Origin.find(None, hamlet).settings.policy.kv_tokens
    assert policy(1, "policy.context=1024").context == 1024
    with pytest.raises(BadInput, match="takes one"):
        policy("all")
