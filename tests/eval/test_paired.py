import random

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest, ttest_1samp, ttest_rel

from eval.paired import difference, mean, paired_gain, relative_gain
from tests.eval.coverage import DESIGNS, coverage


def group(*seeds):
    return [{str(unit): [score] for unit, score in enumerate(scores)} for scores in seeds]


def test_a_base_too_uncertain_to_divide_by_scales_the_paired_t_interval():
    base, candidate = {"a": 0.2, "b": 0.5, "c": 0.8}, {"c": 0.86, "a": 0.25, "b": 0.54}
    expected = ttest_rel([0.25, 0.54, 0.86], [0.2, 0.5, 0.8]).confidence_interval()
    found = paired_gain(base, candidate)
    assert found.value == pytest.approx(0.1)
    assert found.interval == pytest.approx((expected.low / 0.5, expected.high / 0.5))
    assert (found.verdict(), paired_gain(candidate, base).verdict()) == ("better", "worse")


def test_with_three_worlds_and_no_effect_one_verdict_in_twenty_is_wrong():
    rng = random.Random(0)

    def noise():
        return {world: rng.gauss(0.5, 0.03) for world in "abc"}

    right = sum(paired_gain(noise(), noise()).verdict() == "within noise" for _ in range(2000))
    assert right / 2000 == pytest.approx(0.95, abs=0.015)


def test_unpaired_scores_are_refused():
    with pytest.raises(ValueError, match="same two or more"):
        paired_gain({"a": 1, "b": 1}, {"a": 1, "c": 1})


@given(st.lists(st.tuples(st.integers(2, 50), st.integers(2, 50)), min_size=2, max_size=9))
def test_with_one_case_a_unit_it_is_the_paired_t_interval(pairs):
    base, candidate = zip(*pairs, strict=True)
    found = difference(group(base), group(candidate))
    if len({b - a for a, b in pairs}) == 1:
        assert found.interval is None
    else:
        assert found.interval == pytest.approx(ttest_rel(candidate, base).confidence_interval())


def test_the_gains_at_the_ends_of_the_interval_are_just_ruled_out():
    base, candidate = [4.0, 5.0, 6.5, 5.5], [5.0, 5.5, 8.5, 6.0]
    found = relative_gain(group(base), group(candidate))
    assert found.value == pytest.approx(25 / 21 - 1)
    for gain in found.interval:
        rest = [c - (1 + gain) * b for b, c in zip(base, candidate, strict=True)]
        assert ttest_1samp(rest, 0).pvalue == pytest.approx(0.05)


@pytest.mark.parametrize("base", [(-3, -4, -5), (0, 0, 0), (-1, 2, 5)])
def test_there_is_no_share_of_a_base_that_may_not_be_positive(base):
    assert relative_gain(group(base), group((2, 3, 5))) is None


def test_a_rate_stays_within_its_bounds_and_is_no_surer_than_wilson():
    low, high = mean(group([1] + [0] * 11)).interval
    wilson = binomtest(1, 12).proportion_ci(method="wilson")
    assert 0 < low <= wilson.low and wilson.high <= high < 0.5


def test_copies_of_a_case_within_its_unit_add_no_certainty():
    once, thrice = ([{u: [x] * n for u, x in zip("abc", (2, 3, 7), strict=True)}] for n in (1, 3))
    assert mean(thrice).interval == pytest.approx(mean(once).interval)


def test_two_units_that_turn_from_no_to_yes_prove_nothing():
    no, yes = ([{unit: [score] * 6 for unit in "ab"}] for score in (0, 1))
    assert difference(no, yes).interval[0] < 0


def test_seeds_that_disagree_widen_the_interval():
    base = [0.3, 0.4, 0.5, 0.6]
    gains = [0.09, 0.11, 0.1, 0.1]

    def trained(*shifts):
        return group(*([b + g + s for b, g in zip(base, gains, strict=True)] for s in shifts))

    alike, apart = (difference(group(base), trained(-s, 0, s)) for s in (0, 0.1))
    assert alike.value == pytest.approx(apart.value)
    assert apart.interval[0] < 0 < alike.interval[0]


@pytest.mark.parametrize("design", DESIGNS)
def test_intervals_cover_the_truth(design):
    shares = [share for share in coverage(design, 300) if share]
    assert len(shares) >= 2 and all(0.91 <= share < 1 for share in shares)
