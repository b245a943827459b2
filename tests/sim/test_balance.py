"""The society is worth learning in: it pays to read one's situation, and no one habit wins."""

import asyncio
import random
import re
from dataclasses import replace
from types import SimpleNamespace

import pytest

from eval.wellbeing import measure
from reward.settings import RewardSettings
from sim.record import Node
from sim.settings import WorldSettings
from sim.state.resident import ACTIVITIES
from sim.worlds import casts
from tests.doubles import Scripted, environment

NO_PROMPTS = SimpleNamespace(render=lambda *_, **__: "")
CASTS = casts.draw(casts.split_worlds(WorldSettings())["train"], 12, 4, "balance")


def as_needed(conversation, request):
    if re.search(r"You are [^.]*(tired|exhausted)", request.text):
        return "Rest"
    if "and sad" in request.text:
        return "Hobby"
    return "Exercise" if "Wednesday" in request.text else "Work"


def live(day, reads=False):
    """Only the days alone differ. Plans, invitations and talk are left to chance.

    Prompts take much of the time, so they are rendered only for one who `reads` them.
    """
    world = environment(Scripted(day=day))
    if not reads:
        world = replace(world, society=replace(world.society, prompts=NO_PROMPTS))

    def weeks(cast):
        return asyncio.run(world.run(cast, [Node(cast.name, week) for week in range(1, 9)]))

    return measure((week for cast in CASTS for week in weeks(cast)), RewardSettings())


@pytest.fixture(scope="module")
def responsive():
    return live(as_needed, reads=True)


@pytest.mark.parametrize("activity", ACTIVITIES)
def test_living_by_need_beats_one_activity_every_day(responsive, activity):
    one_note = live(activity.capitalize())
    assert responsive.over(one_note).verdict() == "better"


def test_living_by_need_beats_the_same_mix_taken_blindly(responsive):
    rng = random.Random(0)
    shares = [responsive.behaviour[f"activity_{activity}"] for activity in ACTIVITIES]
    blind = live(lambda *_: rng.choices(ACTIVITIES, shares)[0].capitalize())
    assert responsive.over(blind).verdict() == "better"
