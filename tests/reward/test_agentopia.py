"""The paper's reward and rule.

`agentopia-reward.jsonl` has made-up inputs, one agent-year a line, with the values that the code of
Agentopia's authors (arXiv 2606.07513, commit da264aa) returns for them.
"""

from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from reward import agentopia
from reward.advantage import advantages, top_quarter
from reward.agentopia import Account
from reward.rewards import load_reward
from reward.settings import RewardSettings
from runtime.llm.conversation import Conversation
from sim.record import Node, Trajectory, Week
from sim.state.resident import Event
from tests.commands import rows
from tests.doubles import resident

KNOWN = rows(Path(__file__).with_name("agentopia-reward.jsonl"))
YEARS = [
    {row["agent"]: row for row in KNOWN if row["year"] == year}
    for year in sorted({row["year"] for row in KNOWN})
]
NEEDS = ("mood", "material", "social", "esteem")
BASE = resident(respect={})


def expected(year, key):
    return pytest.approx({name: row["expected"][key] for name, row in year.items()}, abs=1e-6)


def accounts(year):
    return {
        name: Account(
            *(row[key] for key in ("affection", "respect", "deposit_change", "vitality")),
            [row[need] for need in NEEDS],
        )
        for name, row in year.items()
    }


def recorded(number, year):
    """A known year, as our record would hold it."""

    def life(name, row, week):
        mood, comfort, belonging, esteem = (row[need][week] for need in NEEDS)
        levels = {"mood": mood, "comfort": comfort, "belonging": belonging, "esteem": esteem}
        ties = {"feelings": row["affection"], "respect": row["respect"]} if week == 9 else {}
        state = replace(BASE, energy=row["vitality"][week], **levels, **ties)
        money = {0: row["deposit_change"] - row["mood"][0], 9: row["mood"][0]}.get(week, 0)
        return Trajectory(name, state, (Event(1, "wage", name, money=money),), Conversation(""))

    return [
        Week(Node("world", 10 * number + w + 1), {n: life(n, row, w) for n, row in year.items()})
        for w in range(10)
    ]


@pytest.mark.parametrize("part", ["social", "subjective", "total"])
@pytest.mark.parametrize("year", YEARS)
def test_the_reward_is_the_papers(year, part):
    assert getattr(agentopia, part)(accounts(year)) == expected(year, part)


def test_the_advantage_and_the_selection_are_the_papers():
    totals = [agentopia.total(accounts(year)) for year in YEARS]
    by_name = {name: advantages([year[name] for year in totals]) for name in totals[0]}
    for number, year in enumerate(YEARS):
        advantage = {name: values[number] for name, values in by_name.items()}
        assert advantage == expected(year, "advantage")
        assert set(top_quarter(advantage)) == {n for n in year if year[n]["expected"]["selected"]}


@pytest.mark.parametrize("year", YEARS)
def test_our_record_maps_onto_the_papers_inputs(year):
    reward = load_reward(RewardSettings(name="agentopia"))
    assert reward(recorded(0, year)) == expected(year, "total")


@given(st.lists(st.floats(-3, 3), min_size=1, max_size=12))
def test_the_advantage_has_its_closed_form(rewards):
    for year, (before, value) in enumerate(zip([0, *rewards], advantages(rewards), strict=False)):
        weights = [0.9**ahead for ahead in range(len(rewards) - year)]
        mean = sum(w * r for w, r in zip(weights, rewards[year:], strict=True)) / sum(weights)
        assert value == pytest.approx((mean - before) / (1 + 0.9 * sum(weights)), abs=1e-9)


@pytest.mark.parametrize("count", [2, 7, 13])
@pytest.mark.parametrize("known", [0, 1, 4])
def test_residents_who_are_alike_all_score_zero(count, known):
    def account(number):
        ties = {str((number + step) % count): -step for step in range(1, min(count, known + 1))}
        return Account(ties, ties, 10, [33.3], [[0.1]] * 4)

    scores = agentopia.total({str(number): account(number) for number in range(count)})
    assert list(scores.values()) == pytest.approx([0] * count, abs=1e-9)


def test_a_resident_rates_twenty_and_first_those_met_last():
    feelings = {f"n{number:02}": number for number in range(1, 26)}
    met = (Event(2, "outing", "Ann", "n01", company=("n02",)),)
    lives = {name: Trajectory(name, BASE, (), Conversation("")) for name in feelings}
    lives["Ann"] = Trajectory("Ann", replace(BASE, feelings=feelings), met, Conversation(""))
    account = agentopia.account_of("Ann", [Week(Node("world", 1), lives)])
    assert sorted(account.affection.values()) == [1, 2, *range(8, 26)]
    assert account.respect == dict.fromkeys(account.affection, 0)
