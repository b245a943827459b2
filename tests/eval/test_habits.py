import asyncio
import random

import pytest

from eval.habits import Diversity, Resting
from eval.wellbeing import measure
from reward.settings import RewardSettings
from sim.record import Node
from sim.state.resident import Event
from tests.doubles import Scripted, cast, environment


def diversity(texts):
    found = Diversity()
    for text in texts:
        found.add(text)
    return found.metrics.get("diversity")


def test_diversity_falls_with_repeats_and_not_with_more_text():
    rng = random.Random(0)
    lines = ["".join(rng.choices("天地人山水火木金", k=40)) for _ in range(2000)]
    assert diversity(lines) == pytest.approx(diversity(lines[:60]), abs=0.01) == 1
    assert diversity(lines[:2] * 1000) == pytest.approx(80 / 1989)
    assert diversity([]) is None


def test_resting_counts_the_tired_and_the_fresh_and_nobody_between():
    days = [
        (10, "rest"),
        (39, "rest"),
        (30, "work"),
        (55, "rest"),
        (80, "rest"),
        *[(71, "work")] * 3,
    ]
    resting = Resting()
    resting.add(Event(1, "activity", "Ann", what=what, energy=energy) for energy, what in days)
    expected = {"rest_when_tired": 2 / 3, "rest_when_fresh": 1 / 4, "rest_gap": 5 / 12}
    assert resting.metrics == pytest.approx(expected)


def test_the_gap_tells_resting_by_need_from_resting_by_chance():
    def lived(**replies):
        people, nodes = cast(8), [Node("world", week) for week in range(1, 11)]
        weeks = environment(Scripted(**replies), sentences=0).run(people, nodes)
        return measure(asyncio.run(weeks), RewardSettings())

    def by_need(conversation, request):
        return "Rest" if "tired" in request.text or "exhausted" in request.text else "Work"

    assert lived(day=by_need).rest_gaps == {"world": 1}
    by_chance = lived().behaviour
    assert abs(by_chance["rest_gap"]) < 0.2
    # With no sentences people still talk, and nobody writes a word.
    assert by_chance["utterances_per_agent_week"] > 0.5 and "diversity" not in by_chance
