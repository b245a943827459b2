import asyncio
import json

import pytest

from runtime.engines.random_engine import RandomEngine
from runtime.errors import BadInput, Stop
from sim.town.frames import replay
from sim.town.live import Town
from tests.doubles import Scripted
from tests.towns import (
    NAMES,
    STEP,
    SUPPER,
    clock,
    crowded,
    hamlet,
    live_days,
    name_of,
    options,
    timetabled,
    town_environment,
)

BUSY = {"mind": {"reflection": True, "threshold": 15, "insights": 1, "importance": "model"}}
WHEEL = "the mill:loft:wheel"


class Flaky(RandomEngine):
    """Fails at these requests, counted from the first."""

    def __init__(self, failing):
        self.failing, self.asked = failing, 0

    async def reply(self, conversation, request, seed):
        self.asked += 1
        if self.asked in self.failing:
            raise Stop("the server is down")
        return await super().reply(conversation, request, seed)


def steps(town, count):
    async def stepping():
        frames = []
        while len(frames) < count:
            try:
                frames.append(await town.step())
            except Stop:
                continue
        return frames

    return asyncio.run(stepping())


def everyone(town):
    return [town.resident(name) for name in NAMES]


def texts(town, name):
    return [memory["text"] for memory in town.resident(name)["memories"]]


def test_a_replay_shows_what_was_seen_live(tmp_path):
    town = Town(clock(**BUSY), crowded())
    replayed = list(
        replay(town.atlas, live_days(tmp_path, town_environment(**BUSY), crowded()), STEP)
    )
    assert steps(town, len(replayed)) == replayed
    assert any(frame["utterances"] for frame in replayed) and replayed[-1]["day"] == 2
    shown = [replayed, everyone(town)]
    assert json.loads(json.dumps(shown)) == shown


def test_a_step_that_failed_can_be_tried_again():
    client = Flaky(range(5, 10_000, 83))
    sound, flaky = Town(clock(**BUSY), crowded()), Town(clock(client, **BUSY), crowded())
    assert steps(flaky, 18) == steps(sound, 18)
    assert everyone(flaky) == everyone(sound) and client.asked > 200


def test_an_interview_leaves_no_trace_and_can_hide_memories():
    asked, undisturbed = Town(clock(), hamlet()), Town(clock(), hamlet())
    steps(asked, 3), steps(undisturbed, 3)
    full = asyncio.run(asked.interview("Ann", "Is there a supper?"))
    plans = asyncio.run(asked.interview("Ann", "Is there a supper?", hidden=["observation"]))
    assert full.text and SUPPER in full.conversation.transcript
    assert {m.kind for m in plans.recalled} == {"plan"}
    assert SUPPER not in plans.conversation.transcript
    assert steps(asked, 14) == steps(undisturbed, 14) and everyone(asked) == everyone(undisturbed)


def test_a_visitor_is_answered_and_remembered():
    town = Town(clock(Scripted(town_visit='"Welcome."')), hamlet())
    assert asyncio.run(town.visit("Dot", "Zed", "I sell {{ clocks }}.")) == "Welcome."
    assert texts(town, "Dot") == [
        'Zed said to me: "I sell {{ clocks }}."',
        'I said to Zed: "Welcome."',
    ]
    assert [said["speaker"] for said in town.frame["utterances"]] == ["Zed", "Dot"]
    assert not steps(town, 1)[0]["utterances"]


def test_the_inner_voice_is_remembered_and_can_change_plans():
    def where(conversation, hour):
        return "the inn" if "I need a drink" in conversation.transcript else None

    client = timetabled(where, town_react=lambda _, request: options(request)[1])
    town = Town(clock(client), hamlet())
    steps(town, 2)
    asyncio.run(town.whisper("Dot", "I need a drink."))
    residents = steps(town, 1)[0]["residents"]
    assert [name for name in NAMES if residents[name]["place"].startswith("the inn")] == ["Dot"]
    assert "I need a drink." in texts(town, "Dot")
    assert [item["start"] for item in town.resident("Dot")["plan"]["items"]][:2] == [
        "07:00",
        "08:00",
    ]


def test_a_changed_object_is_noticed_only_by_who_sees_it():
    client = timetabled(
        lambda conversation, hour: "the mill" if name_of(conversation) == "Cy" else None
    )
    town = Town(clock(client), hamlet())
    asyncio.run(town.change(WHEEL, "on fire"))
    assert steps(town, 1)[0]["objects"][WHEEL] == "on fire"
    assert WHEEL not in town.resident("Cy")["seen"]
    steps(town, 1)
    assert [n for n in NAMES if "The wheel at the mill was on fire." in texts(town, n)] == ["Cy"]


@pytest.mark.parametrize(
    ("meddle", "named"),
    [
        (lambda town: town.whisper("Eve", "Hello."), "'Eve' is none of Ann"),
        (lambda town: town.whisper("Ann", " \n"), "thought: must have"),
        (lambda town: town.visit("Ann", "Ben", "Hello."), "Ben lives here"),
        (lambda town: town.change("the moon", "full"), WHEEL),
        (lambda town: town.interview("Ann", "Why?", hidden=["dreams"]), "dreams is none"),
        (lambda town: town.interview("Ann", "Why?", hidden="plan"), "hidden: must be a list"),
        (lambda town: town.interview("Ann", "Why?", hidden=None), "hidden: must be a list"),
        (lambda town: town.change(WHEEL, True), "state: must be a str"),
        (lambda town: town.change([WHEEL], "still"), "object: there is no"),
        (lambda town: town.whisper("Ann", None), "thought: must be a str"),
        (lambda town: town.whisper(["Ann"], "Hello."), "is none of Ann"),
        (lambda town: town.visit("Ann", "Inner voice", "Hello."), "is what whispers"),
    ],
)
def test_bad_interventions_are_refused(meddle, named):
    with pytest.raises(BadInput, match=named):
        asyncio.run(meddle(Town(clock(), hamlet())))
