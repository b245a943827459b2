import math

import pytest

from eval.wellbeing import measure
from reward.settings import RewardSettings
from sim.record import Node, Week
from tests.doubles import Scripted, cast, live_week


def test_behaviour_is_counted_from_the_record():
    def day(conversation, request):
        return "Rest" if "Friday" in request.text else "Work"

    lives = live_week(cast(), Scripted(invite="Nobody", day=day, diary="no quotes"))
    found = measure([Week(Node("a", 1), lives), Week(Node("b", 1), lives)], RewardSettings())
    assert found.worlds["a"] == found.worlds["b"] == pytest.approx(found.means)
    assert (found.metrics["activity_work"], found.metrics["activity_rest"]) == (0.8, 0.2)
    assert (found.agent_weeks, found.metrics["fallback_rate"]) == (8, 1 / 8)


def test_entropy_is_over_the_allowed_options():
    lives = live_week(cast(), Scripted(invite="Nobody", plan="Work, Frugal"))
    entropy = measure([Week(Node("a", 1), lives)], RewardSettings()).metrics["entropy"]
    assert entropy == pytest.approx(5 / 7 * math.log(6))
