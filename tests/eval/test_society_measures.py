import math
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import spearmanr

from eval.society.fortunes import inequality, mobility, spread
from eval.society.network import network
from tests.doubles import resident

SOMEBODY = resident()
AMOUNTS = st.integers(-20, 20)


def moves(before, after):
    return mobility(dict(enumerate(before)), dict(enumerate(after)))


def feeling(**feelings):
    return network({name: replace(SOMEBODY, feelings=own) for name, own in feelings.items()})


def test_spread():
    found = spread({"a": 50, "b": 10, "c": 30, "d": 20, "e": 40})
    assert (found["mean"], found["sd"]) == (30, pytest.approx(math.sqrt(200)))
    assert found["quantiles"] == {"p10": 14, "p25": 20, "p50": 30, "p75": 40, "p90": 46}


@pytest.mark.parametrize(
    ("wealth", "gini", "top_tenth", "in_debt"),
    [
        ([1, 2, 3, 4], 10 / 40, None, 0),
        ([0] * 9 + [7], 0.9, 1, 0),
        ([-100, 100], 0.5, None, 0.5),  # the mean is 0
        ([-30, -10], 20 / 80, None, 1),
        ([-50] * 5 + [10] * 4 + [60], (20 * 60 + 5 * 110 + 4 * 50) / 3500, 0.6, 0.5),
        ([0] * 12 + [20, 30, 50], (12 * 100 + 10 + 30 + 20) / 1500, (50 + 30 / 2) / 100, 0),
        ([8] * 15, 0, 0.1, 0),
        ([0] * 10, None, None, 0),
        ([-5] * 10, 0, None, 1),
    ],
)
def test_inequality(wealth, gini, top_tenth, in_debt):
    expected = {"gini": gini, "top_tenth": top_tenth, "in_debt": in_debt}
    assert inequality(wealth) == pytest.approx(expected)


@settings(derandomize=True, deadline=None, max_examples=50)
@given(st.lists(AMOUNTS, min_size=2).filter(any))
def test_gini_is_the_mean_gap_and_stays_below_one_whatever_the_debts(wealth):
    gaps = sum(abs(a - b) for a in wealth for b in wealth)
    gini = inequality(wealth)["gini"]
    assert gini == pytest.approx(gaps / (2 * len(wealth) * sum(map(abs, wealth))))
    assert 0 <= gini < 1


def test_mobility():
    found = moves([-9, 0, 5, 70, 800], [3, 1, 2, 4, 5])
    assert found["rank_correlation"] == pytest.approx(1 - 6 * (4 + 1 + 1) / (5 * 24))
    assert [row.index(1) for row in found["quintiles"]] == [2, 0, 1, 3, 4]


def test_equals_share_a_quintile():
    quintiles = moves([0] * 6 + [1, 2, 3, 4], range(10))["quintiles"]
    assert quintiles == [[0] * 5, [2, 2, 2, 0, 0], [0] * 5, [0, 0, 0, 2, 0], [0, 0, 0, 0, 2]]


@settings(derandomize=True, deadline=None, max_examples=50)
@given(st.lists(st.tuples(AMOUNTS, AMOUNTS), min_size=5))
def test_mobility_is_spearmans_and_places_everyone(pairs):
    before, after = zip(*pairs, (-30, 30), strict=True)
    found = moves(before, after)
    assert found["rank_correlation"] == pytest.approx(spearmanr(before, after)[0], abs=1e-9)
    assert sum(map(sum, found["quintiles"])) == len(before)


@pytest.mark.parametrize(
    ("before", "after"), [([1, 2], [2, 1]), ([3] * 5, range(5)), (range(5), [3] * 5)]
)
def test_no_mobility_without_a_ranking(before, after):
    assert moves(before, after) == {"rank_correlation": None, "quintiles": None}


def test_two_circles_and_a_bridge():
    found = feeling(
        a={"b": 25, "c": 60.4, "g": 24.9},
        b={"a": 30, "c": 30},
        c={"a": 30, "b": 30, "d": 90},
        d={"e": 30, "f": 30, "c": -5},
        e={"d": 30, "f": 30},
        f={"d": 30, "e": 30},
        g={"a": -5.1},
    )
    edges = found.pop("edges")
    assert (len(edges), edges[:2]) == (13, [("a", "b", 25), ("a", "c", 60)])
    assert found == {
        "density": 13 / 42,
        "cold_density": 1 / 42,
        "reciprocity": 12 / 13,
        "clustering": 6 / 10,
        "modularity": pytest.approx(2 * (6 / 13 - (13 / 26) ** 2)),
        "communities": [["a", "b", "c"], ["d", "e", "f"]],
        "isolated": ["g"],
    }


def test_a_lone_tie_has_no_clustering():
    found = feeling(a={"b": 50}, b={})
    assert (found["reciprocity"], found["clustering"], found["modularity"]) == (0, None, 0)


def test_communities_are_the_same_every_time_and_in_any_order_of_residents():
    # A ring can be cut anywhere, so only the seed decides.
    ring = {f"r{n}": {f"r{(n + 1) % 30}": 50} for n in range(30)}
    assert feeling(**ring) == feeling(**ring) == feeling(**dict(reversed(ring.items())))
