import asyncio
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sim.referees.rules import Deed, Party, Referee, Utterance
from sim.state import rules
from sim.state.resident import Meeting
from sim.state.upkeep import Habits, Upkeep
from tests.doubles import cast, resident

CAST = cast()
REFEREE = Referee(CAST.world)
ANN, BOB = CAST.names[:2]
amounts = st.floats(-1e6, 1e6)
effects = st.builds(
    rules.Effect,
    *[amounts] * 9,
    money=st.integers(-(10**9), 10**9),
    skills=st.dictionaries(st.just("baking"), amounts),
    feelings=st.dictionaries(st.just(BOB), amounts),
)


def party(name=ANN, persona=None, **state):
    who = CAST.personas[name].model_copy(update=persona)
    return Party(who, CAST.jobs[who.job], resident(**state), luck=0.5)


def effect_of(what, who):
    return asyncio.run(REFEREE.activity(who, Deed(what, "", "baking"))).effects[0]


def week_end(state, met=()):
    upkeep = Upkeep(CAST, ANN, 1, 5, state)
    upkeep.end_week(Habits("modest", "work", ["work", "work"], met))
    return upkeep.me


@given(st.lists(effects, max_size=20))
def test_no_verdict_moves_state_out_of_bounds_or_far(proposed):
    state = resident()
    for effect in proposed:
        before, state = state, rules.apply(state, effect)
        levels = [state.health, state.energy, state.mood, state.standing, *state.skills.values()]
        assert all(0 <= level <= 100 for level in levels)
        assert all(-100 <= feeling <= 100 for feeling in state.feelings.values())
        assert abs(state.money - before.money) <= 400 and abs(state.health - before.health) < 8.01


def test_the_best_choice_depends_on_how_you_are():
    fresh, tired = party(energy=90), party(energy=15)
    assert effect_of("work", fresh).money > effect_of("work", tired).money
    assert effect_of("work", fresh).strain == 0 < effect_of("work", tired).strain
    assert effect_of("rest", tired).energy > 5 * effect_of("rest", fresh).energy


def test_the_best_choice_depends_on_who_you_are():
    def dinner(sociability):
        parties = [party(sociability=sociability), party(BOB)]
        verdict = asyncio.run(REFEREE.outing(parties, Meeting((ANN, BOB), "dinner", 1, 1)))
        return verdict.effects[0]

    quick, slow = (party(persona={"aptitude": level}) for level in ("high", "low"))
    assert sum(effect_of("study", quick).skills.values()) > sum(
        effect_of("study", slow).skills.values()
    )
    assert dinner("high").mood > dinner("low").mood and dinner("high").energy > dinner("low").energy


@pytest.mark.parametrize(
    ("intent", "fitting", "unfitting"),
    [
        ("comfort", {"mood": 20}, {"mood": 80}),
        ("joke", {"mood": 80}, {"mood": 20}),
        ("confide", {"feelings": {ANN: 50}}, {"feelings": {}}),
        ("apologise", {"feelings": {ANN: -30}}, {"feelings": {}}),
    ],
)
def test_an_intent_is_judged_against_the_listener(intent, fitting, unfitting):
    def warmth(state):
        verdict = asyncio.run(
            REFEREE.utterance(Utterance(party(), party(BOB, **state), intent, ""))
        )
        return verdict.effects[1].feelings[ANN]

    assert warmth(fitting) > 0 > warmth(unfitting)


def test_exercise_and_overwork_show_in_health_only_later():
    start = resident()
    trained = rules.apply(start, effect_of("exercise", party()))
    strained = rules.apply(start, effect_of("work", party(energy=10)))
    assert trained.health == strained.health == start.health
    assert week_end(trained).health > week_end(start).health > week_end(strained).health


def test_neglected_ties_fade():
    state = resident(feelings={BOB: 50})
    assert week_end(state).feelings[BOB] < week_end(state, met=[BOB]).feelings[BOB]


def test_a_goal_earns_nothing_until_state_moves():
    for state in rules.settle_in(cast(agents=40)).values():
        assert rules.goal_progress(state) == 0
        skills = state.skills | {state.aim.skill: 100}
        better = replace(state, money=state.money + 99, standing=90, health=99, skills=skills)
        assert 0 < rules.goal_progress(better) <= 1


def test_what_cannot_be_afforded_is_not_bought():
    assert effect_of("shop", party(money=44)).money == 0 > effect_of("shop", party(money=45)).money
