from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from reward.life import achievement, score, social
from reward.settings import RewardSettings
from sim.state.rules import set_goal
from tests.doubles import resident

BASE = resident()
levels = st.floats(0, 100)


def people(**feelings):
    return {name: replace(BASE, feelings=felt) for name, felt in feelings.items()}


@given(
    levels, levels, levels, st.integers(-(10**6), 10**6), st.floats(-100, 100), st.integers(0, 5)
)
def test_reward_is_the_floored_geometric_mean_of_parts_in_range(a, b, c, money, feeling, rank):
    me = replace(BASE, health=a, energy=b, mood=c, money=money, rank=rank, standing=a)
    found = score(people(you={"me": feeling}) | {"me": me}, RewardSettings())["me"]
    parts = (found.health, found.social, found.achievement)
    assert all(0 <= part <= 1 for part in parts)
    health, connection, achieved = (max(0.05, part) for part in parts)
    assert found.life_reward == pytest.approx((health * connection * achieved) ** (1 / 3))


def test_a_reward_worked_out_by_hand():
    idle = {"skills": {}, "rank": 0, "standing": 0, "goals_reached": 0, "money": 0, "lent": 0}
    me = set_goal(replace(BASE, health=80, energy=30, mood=10, **idle), "savings", "", "")
    found = score(people(you={"me": 25}) | {"me": me}, RewardSettings())["me"]
    # A feeling of 25 has half the full depth. Unreturned it counts half, and 1 - 1 / 1.25 is 0.2.
    assert (found.health, found.social, found.achievement) == pytest.approx((0.5, 0.2, 0))
    assert found.life_reward == pytest.approx(0.171, abs=5e-4)  # the cube root of .5 * .2 * .05


def test_weights_are_exponents():
    found = score(people(me={}), RewardSettings(health=3, social=0, achievement=1))["me"]
    assert found.life_reward == pytest.approx(0.6**0.75 * found.achievement**0.25)


def test_the_scale_is_absolute():
    alone = score(people(me={}), RewardSettings())["me"]
    assert (
        score(people(me={}) | {"you": replace(BASE, money=9999)}, RewardSettings())["me"] == alone
    )


def test_connection_is_what_others_feel_and_mutual_ties_count_more():
    assert social(people(me={"you": 100}, you={}))["me"] == 0
    one_sided = social(people(me={}, you={"me": 40}))["me"]
    assert 0 < one_sided < social(people(me={"you": 40}, you={"me": 40}))["me"]


def test_returns_diminish():
    liked = [social(people(me={}, you={"me": feeling}))["me"] for feeling in (20, 40, 60)]
    saved = [achievement(replace(BASE, money=money)) for money in (1000, 2000, 3000)]
    for low, middle, high in (liked, saved):
        assert middle - low > high - middle > 0


@given(st.floats(-100, 100), st.floats(-100, 100), st.floats(0, 50))
def test_being_liked_more_never_costs(mine, theirs, more):
    def connection(feeling):
        return social(people(me={"you": mine}, you={"me": feeling}, ally={"me": 50}))["me"]

    assert connection(theirs + more) >= connection(theirs)
