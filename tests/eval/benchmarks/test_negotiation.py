import asyncio
import re
from collections import Counter
from dataclasses import replace
from typing import get_args

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from eval.benchmarks.negotiation.benchmark import Match, Negotiation
from eval.benchmarks.negotiation.games import BLUE, ORIGINALS, RED, variation
from eval.benchmarks.negotiation.negotiators import CHARACTERS
from eval.benchmarks.negotiation.rules import Act, Move, Talks
from eval.benchmarks.negotiation.settings import NegotiationSettings
from tests.benching import means, played, setup
from tests.doubles import Scripted
from tests.eval.benchmarks.negotiating import Expert

KINDS = st.sampled_from(list(ORIGINALS))


def negotiation(constrained=True, seed=0, **own):
    return Negotiation(setup(negotiation=own, constrained=constrained, seed=seed))


def after(kind, *moves):
    """A pair is a proposal, and a word is any other act."""
    talks = Talks(ORIGINALS[kind].game)
    for move in moves:
        assert not talks.over
        talks = talks.then(Move(move) if isinstance(move, str) else Move("propose", move))
    return talks


def payoffs(talks):
    return tuple(ORIGINALS[talks.game.kind].party(side).payoff(talks.deal) for side in (RED, BLUE))


def acts(row):
    return [move["act"] for move in row["details"]["moves"]]


def baselines():
    benchmark = negotiation()
    scores = asyncio.run(benchmark.baselines(benchmark.cases()))
    return {name: means({"scores": case} for case in cases) for name, cases in scores.items()}


@pytest.mark.parametrize(
    ("prices", "expected"),
    [
        ((50, 30, 45, 35, 42, 38, 40), (0, 20)),
        ((50, 45, 48, 46, 47, 46), (6, 14)),
        ((50, 45, 47), (7, 13)),
        ((50, 45, 48), (8, 12)),
    ],
)
def test_the_published_sales_replay_to_their_payoffs(prices, expected):
    talks = after("buy_sell", *((1, price) for price in prices), "accept")
    assert talks.over and payoffs(talks) == expected


def test_the_original_exchange_pays_net_units_and_the_ultimatum_each_share():
    assert payoffs(after("exchange", (10, 3), (8, 11), "accept")) == (3, -3)
    assert payoffs(after("ultimatum", (30, 0), "accept")) == (70, 30)


@pytest.mark.parametrize(("kind", "terms"), [("ultimatum", (30, 0)), ("buy_sell", (1, 50))])
def test_a_rejection_ends_the_game_with_nothing_for_either(kind, terms):
    talks = after(kind, terms, "reject")
    assert talks.over and payoffs(talks) == (0, 0)


def test_the_original_limits():
    assert after("ultimatum", *[(1, 0)] * 7).acts == ("accept", "reject")
    assert after("buy_sell", *[(1, 50)] * 8).acts == ("accept", "reject")
    assert after("exchange", *[(1, 1)] * 6).acts == ("accept", "pass")
    timed_out = after("exchange", *[(1, 2)] * 6, "pass", "pass")
    assert timed_out.over and payoffs(timed_out) == (0, 0)


@pytest.mark.parametrize(
    ("kind", "moves"),
    [
        ("buy_sell", [(1, 101)]),
        ("buy_sell", [(0, 50)]),
        ("ultimatum", [(-1, 0)]),
        ("exchange", [(26, 0)]),
        ("exchange", [(1, 1)] * 7),
        ("exchange", [(1, 1), "reject"]),
        ("exchange", [(1, 1), "pass", "accept"]),
        ("ultimatum", ["accept"]),
    ],
)
def test_a_move_against_the_rules_only_costs_its_turn(kind, moves):
    talks = after(kind, *moves)
    assert talks.moves[-1] == Move("invalid") and not talks.over and talks.offer is None


@settings(max_examples=60, deadline=None, derandomize=True)
@given(KINDS, st.integers(0, 50), st.data())
def test_no_sequence_of_moves_breaks_a_rule(kind, number, data):
    game = variation(kind, number, 0).game
    terms = st.tuples(*(st.integers(-1, most + 1) for most in game.stock))
    moves = st.builds(Move, st.just("propose"), terms) | st.builds(
        Move, st.sampled_from(get_args(Act)), st.none() | terms
    )
    talks = Talks(game)
    while not talks.over:
        talks = talks.then(data.draw(moves))
    assert len(talks.moves) <= game.turns
    for side in (RED, BLUE):
        assert len(talks.proposed(side)) <= game.proposals[side]
        assert set(talks.proposed(side)) <= set(game.deals)
    assert talks.deal is None or talks.deal == talks.proposed(talks.mover)[-1]


@settings(max_examples=100, deadline=None, derandomize=True)
@given(KINDS, st.integers(0, 999), st.integers(0, 1), st.sampled_from([*CHARACTERS, "model"]))
def test_there_is_always_something_to_win(kind, number, side, opponent):
    assert Match(variation(kind, number, 1), side, opponent).attainable() > 0


def test_the_originals_come_first_and_every_beginning_is_balanced():
    cases = negotiation().cases()
    assert len({case.id for case in cases}) == 120
    assert [case.data.variation for case in cases[:6]] == [*ORIGINALS.values()] * 2
    for length in range(5, 121):
        facets = [(m.variation.game.kind, m.side, m.opponent) for m in (c.data for c in cases)]
        for facet, size in zip(zip(*facets[:length], strict=True), (3, 2, 5), strict=True):
            counts = Counter(facet).values()
            assert len(counts) == size and max(counts) - min(counts) <= 1
    assert set(Counter(facets).values()) == {4}
    for unit in {case.unit for case in cases}:
        one, other = (case.data for case in cases if case.unit == unit)
        assert one.variation == other.variation and one.side != other.side


def test_the_seed_changes_only_the_variations():
    cases, others = negotiation().cases(), negotiation(seed=1).cases()
    assert cases[:6] == others[:6] and cases[6:] != others[6:]
    assert negotiation(variations=3).cases() == cases[:18]


def test_every_character_can_be_chosen():
    choices = get_args(NegotiationSettings.model_fields["opponent"].annotation)
    assert set(choices) == {*CHARACTERS, "mix", "model"}
    assert {case.data.opponent for case in negotiation(opponent="proud").cases()} == {"proud"}


def test_an_expert_who_reads_only_the_conversation_scores_near_the_top():
    scores = means(played(negotiation(), 30, policy=Expert()))
    assert scores["payoff"] > 0.95 and scores["deal_rate"] == 1 and scores["win_rate"] > 0.75


def test_chance_scores_near_the_floor_and_breaks_no_rule():
    scores = means(played(negotiation()))
    assert abs(scores["payoff"]) < 0.15 and scores["invalid_moves"] == 0


def test_mindless_policies_lose_to_plain_haggling():
    results = baselines()
    scores = {name: metrics["payoff"] for name, metrics in results.items()}
    assert scores["never deal"] == results["never deal"]["deal_rate"] == 0
    assert max(scores["always accept"], scores["hold out"]) < 0.3
    assert 0.5 < scores["concede steadily"] < 0.75


def test_the_characters_answer_the_same_offers_differently_and_legally():
    def replies(name):
        script = Match(ORIGINALS["ultimatum"], RED, name).script()
        talks = Talks(ORIGINALS["ultimatum"].game)
        for share in (0, 5, 30, 45):
            if not talks.over:
                talks = talks.then(Move("propose", (share, 0)))
                talks = talks.then(script.move(talks))
        return tuple(move.terms[0] if move.terms else move.act for move in talks.moves[1::2])

    assert replies("conceder") == (73, 55, 38, "accept")
    assert replies("hardliner") == (95, 95, 92, "reject")
    assert replies("mirror") == (80, 75, 50, "accept")
    assert replies("proud") == (69, "reject")
    assert replies("bluffer") == (95, 95, "accept")


def test_ties_and_no_deals_are_neither_won_nor_lost():
    def wins(*moves):
        talks = after("ultimatum", *moves)
        matches = (Match(ORIGINALS["ultimatum"], side, "model") for side in (RED, BLUE))
        return [match.scores(talks).get("win_rate") for match in matches]

    assert wins((40, 0), "accept") == [1, 0]
    assert wins((50, 0), "accept") == wins((40, 0), "reject") == [None, None]


def test_the_headline_is_bounded_and_the_raw_payoff_is_not():
    match = Match(ORIGINALS["buy_sell"], RED, "model")
    for price, share in ((50, 0.5), (0, -1), (100, 1)):
        scores = match.scores(after("buy_sell", (1, price), "accept"))
        assert (scores["payoff"], scores["buy_sell_payoff"]) == (share, price - 40)


@pytest.mark.parametrize("kind", ["move", "terms"])
def test_an_unreadable_step_is_an_invalid_move_and_the_game_goes_on(kind):
    policy = Scripted(**{"move": "propose", "terms": "999", kind: "Hmm."})
    for row in played(negotiation(constrained=False), 6, policy=policy):
        assert row["scores"]["invalid_moves"] == 1 and row["scores"]["payoff"] == 0
        assert len(acts(row)) >= 8


def test_a_model_opponent_hears_the_message_and_a_lost_message_keeps_its_move():
    def first_game(message, **own):
        benchmark = negotiation(constrained=False, opponent="model", **own)
        policy = Scripted(move="propose", terms="3, 4", message=message)
        (row,) = played(benchmark, 1, policy=policy, opponent=Scripted(move="accept"))
        assert row["details"]["payoffs"] == {"red": 1, "blue": -1}
        assert row["scores"]["invalid_moves"] == 0
        return next(s for s in row["transcript"] if s["seat"] == "opponent")["turns"][0]["asked"]

    heard = first_game('"Mind the {{ values }}."')
    assert "you give 4 Y and get 3 X" in heard and 'They say: "Mind the {{ values }}."' in heard
    assert "They say" not in first_game("") + first_game('"Hello."', messages=False)


def test_scripts_need_no_second_model_and_are_not_spoken_to():
    assert all(metric.seats == () for metric in negotiation().metrics)
    rows = played(negotiation(), 12)
    kinds = {turn["kind"] for row in rows for s in row["transcript"] for turn in s["turns"]}
    assert kinds == {"move", "terms"}
    assert "They say" in str(rows) and "They say" not in str(
        played(negotiation(messages=False), 12)
    )


def test_private_values_reach_only_their_own_side():
    benchmark = negotiation(opponent="model")
    case = benchmark.cases()[2]
    secret = replace(case.data.variation, values=((37, 1), (83, 1)))
    benchmark.cases = lambda: [replace(case, data=replace(case.data, variation=secret))]
    haggler = Scripted(move=lambda _, request: request.output_format.options[1], terms="50")
    (row,) = played(benchmark, policy=haggler, opponent=haggler)
    assert len(acts(row)) == 9
    seen = {s["speaker"]: set(re.findall("37|83", str(s))) for s in row["transcript"]}
    assert seen == {"red": {"37"}, "blue": {"83"}}


def test_a_case_that_was_stored_without_skill_gets_it_from_its_payoffs():
    benchmark = negotiation()
    rows = played(benchmark, limit=30)
    assert sum("share_won" in row["scores"] for row in rows) > 3
    for case, row in zip(benchmark.cases(), rows, strict=False):
        old = {k: v for k, v in row["scores"].items() if k not in ("share_won", "joint_value")}
        assert benchmark.migrated(case, old, row["details"]) == row["scores"]
