from dataclasses import replace
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from reward.accept import assign_credit, winners
from reward.candidates import Candidate, score_fork, score_years
from reward.rewards import load_reward
from reward.settings import AcceptSettings, RewardSettings
from runtime.llm.conversation import Conversation, Turn
from sim.record import Node, Trajectory, Week
from sim.state.resident import Event
from tests.doubles import resident

BASE = resident()
LIFE = load_reward(RewardSettings())
NAMES = ["Ann", *(f"resident {number}" for number in range(12))]
scores = st.lists(st.lists(st.floats(0, 1), min_size=4, max_size=4), min_size=1, max_size=12)


def group(values, name="Ann", fork=1):
    mean = sum(values) / len(values)
    return [
        Candidate(name, (Node("world", fork, fork, branch),), value, value - mean)
        for branch, value in enumerate(values)
    ]


def groups(table):
    return [group(values, f"resident {number}") for number, values in enumerate(table)]


def turn(reply, free_text=False, asked="Well?", **flags):
    return Turn("kind", asked, reply, judged=not free_text, free_text=free_text, **flags)


def week_of(node):
    turns = (turn(f"{node.week} {node.branch}"),)
    return Week(
        node, {name: Trajectory(name, BASE, (), Conversation(name, turns)) for name in NAMES}
    )


def accept(groups, week, settings, seed):
    rule = settings.rule if "rule" in settings.model_fields_set else "fork"
    settings = settings.model_copy(update={"rule": rule, "control_of": "fork"})
    return assign_credit(SimpleNamespace(groups=groups, week=week), settings, seed)


def test_a_resident_is_compared_only_with_itself():
    rich, poor = group([0.90, 0.901, 0.90, 0.90], "Rich"), group([0.1, 0.1, 0.2, 0.1], "Poor")
    assert winners([rich, poor], margin=0.005) == [poor[2]]


@pytest.mark.parametrize("values", [[0.5] * 4, [0.9, 0.9, 0.1, 0.1]])
def test_ties_accept_nothing(values):
    assert winners([group(values)], margin=0) == []


@given(scores, st.floats(0, 0.3))
def test_fork_accepts_just_the_best_futures_beyond_the_margin(table, margin):
    accepted = accept(groups(table), week_of, AcceptSettings(margin=margin), 0).accepted
    taken = {credit.candidate.resident: credit.candidate.score for credit in accepted}
    for name, values in zip(NAMES[1:], table, strict=False):
        *_, second, best = sorted(values)
        lead = best - sum(values) / 4 - margin
        if name in taken:
            assert taken[name] == best and lead > -1e-12
        else:
            assert min(lead, best - second) < 1e-6


@given(scores, st.integers())
def test_random_accepts_as_many_and_never_looks_at_which_is_best(table, seed):
    def taken(rule, table):
        selection = accept(groups(table), week_of, AcceptSettings(rule=rule, margin=0), seed)
        return [credit.candidate.key for credit in selection.accepted]

    assert len(taken("random", table)) == len(taken("fork", table))
    assert taken("random", table) == taken("random", [values[::-1] for values in table])


def test_one_persona_is_capped_and_keeps_its_best():
    many = [group([0, 0, fork / 10], fork=fork) for fork in range(1, 6)]
    selection = accept(many, week_of, AcceptSettings(per_persona=2), 0)
    assert [credit.node.fork for credit in selection.accepted] == [5, 4]
    assert selection.dropped == {"persona_cap": 3}


def test_duplicates_are_dropped_and_counted():
    twice = [group([0, 1], fork=1), group([0, 1], fork=2)]
    selection = accept(twice, lambda _: week_of(Node("w", 1)), AcceptSettings(), 0)
    assert len(selection.accepted) == 1 and selection.dropped == {"duplicate": 1}


@pytest.mark.parametrize(("labels", "talk"), [("judged", False), ("all", True)])
@pytest.mark.parametrize(("kind", "to"), [("say", "Ann"), ("say", "Cy"), ("message", "Ann")])
def test_faulty_replies_lose_their_labels_and_are_counted(labels, talk, kind, to):
    heard = "How are you today, my friend?"
    turns = (
        turn("Work"),
        turn("Rest", fallback=True),
        turn("The ferry is late.", True),
        turn("And on and", True, cut_off=True),
        turn("The ferry is late!", True),
        turn(heard, True, asked=f"Bob says: {heard}"),
        turn("Praise", out_of_character=True),
    )
    life = Trajectory(
        "Ann", BASE, (Event(1, kind, "Bob", to, text=heard),), Conversation("Ann", turns)
    )
    week = Week(Node("world", 1), {"Ann": life})
    selection = accept([group([0, 1])], lambda _: week, AcceptSettings(labels=labels), 0)
    assert list(selection.accepted[0].turns) == ([0, 2] if talk else [0])
    assert selection.dropped == {
        "fallback": 1,
        "cut_off": 1,
        "repetition": 2,
        "out_of_character": 1,
    }


def weeks(branch, *healths, met=()):
    """Of Ann and Bob. Weeks after the first are look-ahead."""
    return [
        Week(
            Node("world", number, 1, branch, lookahead=number > 1, focal=("Ann",)),
            {
                name: Trajectory(name, replace(BASE, health=health), met, Conversation(""))
                for name, health in zip(("Ann", "Bob"), pair, strict=True)
            },
        )
        for number, pair in enumerate(healths, 1)
    ]


def test_look_ahead_is_scored_but_not_trained_on():
    branches = [weeks(0, (90, 50), (10, 50)), weeks(1, (40, 50), (80, 50))]
    (best,) = winners(score_fork(branches, LIFE, others=0), margin=0)
    assert [(node.branch, node.week) for node in best.nodes] == [(1, 1)]


@pytest.mark.parametrize("whom", [{"other": "Bob"}, {"company": ("Bob",)}])
def test_a_share_for_others_makes_harming_them_costly(whom):
    met = (Event(1, "outing", "Ann", **whom),)
    selfish, kind = weeks(0, (60, 10), met=met), weeks(1, (55, 60), met=met)
    for others, branch in ((0, 0), (0.3, 1)):
        (best,) = winners(score_fork([selfish, kind], LIFE, others), margin=0)
        assert best.nodes[0].branch == branch


def lived_years(table):
    """Years of two weeks, in which resident N scores the Nth value of that year's row."""
    lived = [[week_of(Node("world", 2 * year + n)) for n in (1, 2)] for year in range(len(table))]

    def reward(weeks):
        return dict(zip(NAMES[1:], table[weeks[0].node.week // 2], strict=False))

    return score_years(lived, reward, others=0)


@given(st.integers(2, 12), st.integers(1, 4), st.randoms())
def test_advantage_accepts_every_week_of_each_years_top_quarter(residents, count, rng):
    scored = lived_years([[rng.random() for _ in range(residents)] for _ in range(count)])
    reads = []
    settings = AcceptSettings(rule="advantage", margin=9, contrast=1)  # it ignores both
    selection = accept(scored, lambda node: reads.append(node) or week_of(node), settings, 0)
    assert len(reads) == len(set(reads)) and not selection.rejected
    for year in scored:
        for node in year[0].nodes:
            taken = [credit.candidate for credit in selection.accepted if credit.node == node]
            assert len(taken) == max(1, residents // 4)
            left = (candidate.advantage for candidate in year if candidate not in taken)
            assert min(candidate.advantage for candidate in taken) >= max(left)


def test_advantage_prefers_a_rise_to_a_steady_high_and_is_screened_too():
    scored = lived_years([[0.9, 0.1], [0.9, 0.5]])
    selection = accept(scored, week_of, AcceptSettings(rule="advantage", per_persona=1), 0)
    taken = {(credit.node.week, credit.candidate.resident) for credit in selection.accepted}
    assert taken == {(1, "resident 0"), (3, "resident 1")}
    assert selection.dropped == {"persona_cap": 2}


@given(scores)
def test_contrast_rejects_the_worst_future_of_each_resident_who_has_one_accepted(table):
    selection = accept(groups(table), week_of, AcceptSettings(contrast=0.5), 0)
    rejected = {credit.candidate.resident: credit.candidate.score for credit in selection.rejected}
    accepted = [credit.candidate.resident for credit in selection.accepted]
    assert rejected == {name: min(table[int(name.split()[1])]) for name in accepted}
    assert all(credit.weight == -0.5 for credit in selection.rejected)
    assert not accept(groups(table), week_of, AcceptSettings(), 0).rejected


@given(scores, st.integers())
def test_the_control_rejects_as_many_and_as_blindly(table, seed):
    def taken(table):
        settings = AcceptSettings(rule="random", margin=0, contrast=1)
        selection = accept(groups(table), week_of, settings, seed)
        return [
            {s.candidate.key for s in side} for side in (selection.accepted, selection.rejected)
        ]

    accepted, rejected = taken(table)
    assert len(accepted) == len(rejected) and not accepted & rejected
    assert [accepted, rejected] == taken([values[::-1] for values in table])
