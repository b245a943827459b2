import asyncio
from collections import Counter
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from reward.rewards import load_reward
from reward.settings import AcceptSettings, RewardSettings
from reward.valuing import Valuer
from reward.variations import changes_to_try, other_options, sibling_changes
from runtime.llm.conversation import Conversation, Turn
from runtime.llm.requests import Choice, Request
from sim.environment import Environment, WorldState
from sim.record import Node, Trajectory, Week, digest
from sim.siblings import Change, read_siblings, write_siblings
from sim.stand_in import StandIn
from sim.worlds import casts
from training.settings import load_settings

LIFE = load_reward(RewardSettings())


def lived(config, *overrides):
    """A week that chance has lived, with its environment, cast and start."""
    given = load_settings(config, ["mind.relevance=lexical", "policy.engine=random", *overrides])
    environment = Environment.of(given.environment)
    (cast,) = casts.draw([casts.whole_world(given.world)], 1, given.world.agents, "test")
    before = WorldState.start(cast)
    week, _ = asyncio.run(environment.step(cast, Node(cast.name, 1), before))
    return environment, cast, before, week


@pytest.fixture(scope="module")
def compact():
    return lived("cpu-credit")


@pytest.fixture(scope="module")
def judged():
    return lived("decade", "world.agents=4", "world.days=2")


def every_turn(week):
    return {name: range(len(life.thread.turns)) for name, life in week.lives.items()}


def turn_at(week, change):
    return next(t for t in week.lives[change.resident].thread.turns if t.key == change.key)


def test_options_differ_from_the_reply_in_one_choice_even_if_they_hold_commas():
    options = (("Tea, hot", "Milk"), ("Now", "Later", "Never"))
    turn = Turn("order", "", "Tea, hot, Later", True, False, options=options)
    assert other_options(turn) == ["Milk, Later", "Tea, hot, Now", "Tea, hot, Never"]


@settings(max_examples=30)
@given(replays=st.integers(1, 200), seed=st.integers(0, 9))
def test_the_budget_holds_and_a_turn_gets_all_of_its_options_or_none(compact, replays, seed):
    week = compact[-1]
    changes = changes_to_try(week, every_turn(week), AcceptSettings(replays=replays), False, seed)
    counts = Counter((change.resident, change.key) for change in changes)
    everything = sum(
        len(other_options(t)) for life in week.lives.values() for t in life.thread.turns
    )
    assert min(replays - 7, everything) <= len(changes) <= replays
    for change in changes:
        assert counts[change.resident, change.key] == len(other_options(turn_at(week, change)))


def test_the_budget_goes_first_to_choices_that_the_policy_doubted(compact):
    keys = [turn.key for turn in next(iter(compact[-1].lives.values())).thread.turns[:2]]
    sure, unsure = (
        Turn("day", "", "A", True, False, surprisal=nats, key=key, options=(("A", "B"),))
        for nats, key in zip((0.01, 2), keys, strict=True)
    )
    week = Week(
        Node("w", 1), {"Ann": Trajectory("Ann", None, (), Conversation("", (sure, unsure)))}
    )
    one = AcceptSettings(replays=1)
    picks = Counter(
        changes_to_try(week, every_turn(week), one, False, n)[0].key for n in range(200)
    )
    assert picks[unsure.key] > 5 * picks[sure.key] > 0


def test_a_value_is_the_reward_of_the_week_in_which_that_option_was_taken(compact):
    environment, cast, before, week = compact
    changes = changes_to_try(week, every_turn(week), AcceptSettings(replays=999), False, 0)
    days = [change for change in changes if change.key.kind == "day"]
    valuer = Valuer(environment, LIFE, 0, StandIn())
    values = asyncio.run(valuer.values(cast, before, [week], days))
    for change in days[::5]:
        given, *others = values[change.resident, change.key]
        assert given == (turn_at(week, change).reply, LIFE([week])[change.resident])
        replaying = environment.replaying(week, {(change.resident, change.key): change.reply})
        varied, _ = asyncio.run(replaying.step(cast, week.node, before))
        done = [e.what for e in varied.lives[change.resident].events if e.day == change.key.day]
        assert change.reply.lower() in done
        assert dict(others)[change.reply] == LIFE([varied])[change.resident] != given.value


def test_a_replay_without_memories_gives_the_same_week(judged):
    environment, cast, before, week = judged
    replaying = environment.without_memories().replaying(week)
    assert digest([asyncio.run(replaying.step(cast, week.node, before))[0]]) == digest([week])


def test_the_stand_in_answers_as_often_as_the_policy_did():
    answers = ["Accept"] * 45 + ["Decline"] * 5
    options = ("Decline", "Accept")
    turns = tuple(Turn("answer", "", each, True, False, options=(options,)) for each in answers)
    stand_in = StandIn()
    stand_in.observe(
        Week(Node("w", 1), {"Ann": Trajectory("Ann", None, (), Conversation("", turns))})
    )

    def accepted(kind):
        request = Request(kind, "", Choice(options), "", True)
        return sum(stand_in.reply(request, seed) == "Accept" for seed in range(1000)) / 1000

    assert accepted("answer") == pytest.approx(0.9, abs=0.04)
    assert accepted("never seen") == pytest.approx(0.5, abs=0.05)


def sibling_of(judged, kind, reply=None):
    environment, cast, before, week = judged
    name, turn = next(
        (name, turn)
        for name, life in week.lives.items()
        for turn in life.thread.turns
        if turn.kind == kind and turn.reply != reply
    )
    return asyncio.run(environment.sibling(cast, week, before, Change(name, turn.key, reply, 1)))


def test_other_words_get_a_new_grade_and_no_other_reply_is_sampled(judged):
    sibling = sibling_of(judged, "deed")
    assert sibling.turns == {sibling.resident: [sibling.changed]}
    assert sibling.changed.reply != turn_at(judged[-1], sibling).reply
    assert sibling.changed.reply.strip('"') in sibling.rulings[sibling.resident][0].asked


def test_another_choice_gets_new_words_and_can_be_replayed_from_its_file(judged, tmp_path):
    environment, cast, before, week = judged
    sibling = sibling_of(judged, "day", "Rest")
    choice, words, *_ = sibling.turns[sibling.resident]
    assert (choice.reply, words.kind) == ("Rest", "deed") and "resting" in words.asked

    write_siblings(tmp_path, week, {"replays": 8}, [sibling])
    (stored,) = read_siblings(tmp_path, week, {"replays": 8})
    replaying = environment.replaying(stored.laid_over(week))
    varied, _ = asyncio.run(replaying.step(cast, week.node, before))
    deeds = [(e.what, e.text) for e in varied.lives[sibling.resident].events]
    assert ("rest", words.reply.strip('"')) in deeds
    assert read_siblings(tmp_path, varied, {"replays": 8}) is None  # they were another week's
    assert read_siblings(tmp_path, week, {"replays": 9}) is None


def test_a_sibling_keeps_the_referees_luck(judged):
    """The random engine's grade hangs on its seed alone, whatever it is asked."""
    sibling = sibling_of(judged, "deed")
    grade = sibling.rulings[sibling.resident][0]
    rulings = judged[-1].lives[sibling.resident].rulings
    (recorded,) = (turn for each in rulings for turn in each.turns if turn.key == grade.key)
    assert grade.asked != recorded.asked and grade.reply == recorded.reply


def test_each_turn_gets_as_many_siblings_as_are_asked_for(judged):
    week = judged[-1]
    changes = sibling_changes(week, AcceptSettings(replays=999, siblings=3), seed=0)
    counts = Counter((change.resident, change.key) for change in changes)
    for change in changes:
        turn = turn_at(week, change)
        assert turn.judged and (change.reply is None) == turn.free_text
        most = 3 if turn.free_text else min(3, len(other_options(turn)))
        assert counts[change.resident, change.key] == most


def test_a_sibling_that_the_referee_finds_out_of_character_gets_no_value():
    judged = lived("decade", "world.agents=4", "world.days=2", "referee.grading=sampled")
    environment, cast, before, week = judged
    sibling = sibling_of(judged, "deed")
    grade, *later = sibling.rulings[sibling.resident]

    def alternatives(fit):
        ruling = replace(grade, reply=f"{grade.options[0][0]}, {fit}")
        judged_so = replace(sibling, rulings={sibling.resident: [ruling, *later]})
        valuer = Valuer(environment, LIFE, 0, StandIn())
        values = asyncio.run(valuer.values(cast, before, [week], [judged_so]))
        return len(values[sibling.resident, sibling.key])

    assert [alternatives(fit) for fit in grade.options[1]] == [2, 1]
