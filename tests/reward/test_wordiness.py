import random

import pytest

from reward.candidates import Candidate
from reward.wordiness import Wordiness
from runtime.llm.conversation import Conversation, Turn
from sim.record import Node, Trajectory, Week
from tests.doubles import resident

ANN = resident()


def measured(forks):
    """Each fork has, for each branch, the lengths of its texts and its advantage."""
    wordiness, groups = Wordiness(), []
    for number, branches in enumerate(forks):
        groups.append([])
        for branch, (lengths, advantage) in enumerate(branches):
            node = Node("world", number, number, branch)
            turns = tuple(Turn("words", "?", "a" * length, True, True) for length in lengths)
            wordiness.add(Week(node, {"Ann": Trajectory("Ann", ANN, (), Conversation("", turns))}))
            groups[-1].append(Candidate("Ann", (node,), advantage, advantage))
    return wordiness.metrics(groups)


def test_lengths_are_compared_within_a_fork_and_not_between_forks():
    found = measured([[([10], -1), ([20], 1)], [([500], -1), ([510], 1)]] * 5)
    assert found["length_correlation"] == pytest.approx(1) and found["length_correlation_low"] > 0.9


def test_writing_more_often_is_not_writing_at_more_length():
    assert measured([[([30], -1), ([30, 30, 30], 1)]] * 5) == {}


def test_by_chance_the_lower_end_is_above_zero_one_time_in_forty():
    rng = random.Random(0)

    def fork():
        return [([rng.randrange(1, 99)], rng.gauss()) for _ in range(4)]

    lows = [measured([fork() for _ in range(6)])["length_correlation_low"] for _ in range(800)]
    assert 0.01 < sum(low > 0 for low in lows) / len(lows) < 0.045
