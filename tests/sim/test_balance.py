"""The society is worth learning in: it pays to read one's situation, and no one habit wins."""

import random
import re

import pytest

from eval.paired import paired_gain
from eval.wellbeing import measure
from reward.settings import RewardSettings
from sim import tree
from sim.settings import WorldSettings
from sim.state.resident import ACTIVITIES
from sim.worlds import casts
from tests.doubles import Scripted, roll_out

CASTS = casts.draw(casts.split_worlds(WorldSettings())["train"], 12, 4, "balance")


def as_needed(conversation, request):
    if re.search(r"You are [^.]*(tired|exhausted)", request.text):
        return "Rest"
    if "and sad" in request.text:
        return "Hobby"
    return "Exercise" if "Wednesday" in request.text else "Work"


@pytest.fixture(scope="module")
def live(tmp_path_factory):
    def run(day):
        """Only the days alone differ. Plans, invitations and talk are left to chance."""
        folder = tmp_path_factory.mktemp("lives")
        roll_out(folder, [tree.Tree.unforked(cast, 8) for cast in CASTS], Scripted(day=day))
        return measure(tree.read_rollout(folder), RewardSettings())

    return run


@pytest.fixture(scope="module")
def responsive(live):
    return live(as_needed)


@pytest.mark.parametrize("activity", ACTIVITIES)
def test_living_by_need_beats_one_activity_every_day(live, responsive, activity):
    one_note = live(activity.capitalize())
    assert paired_gain(one_note.by_world, responsive.by_world).verdict() == "better"


def test_living_by_need_beats_the_same_mix_taken_blindly(live, responsive):
    rng = random.Random(0)
    shares = [responsive.behaviour[f"activity_{activity}"] for activity in ACTIVITIES]
    blind = live(lambda *_: rng.choices(ACTIVITIES, shares)[0].capitalize())
    assert paired_gain(blind.by_world, responsive.by_world).verdict() == "better"
