import random

import pytest
from scipy.stats import ttest_rel

from eval.paired import compare


def test_the_interval_is_the_paired_t_interval_as_a_share_of_the_base():
    base, candidate = {"a": 0.2, "b": 0.5, "c": 0.8}, {"c": 0.86, "a": 0.25, "b": 0.54}
    expected = ttest_rel([0.25, 0.54, 0.86], [0.2, 0.5, 0.8]).confidence_interval()
    found = compare(base, candidate)
    assert found.gain == pytest.approx(0.1)
    assert found.interval == pytest.approx((expected.low / 0.5, expected.high / 0.5))
    assert (found.verdict, compare(candidate, base).verdict) == ("better", "worse")


def test_with_three_worlds_and_no_effect_one_verdict_in_twenty_is_wrong():
    rng = random.Random(0)

    def noise():
        return {world: rng.gauss(0.5, 0.03) for world in "abc"}

    right = sum(compare(noise(), noise()).verdict == "within noise" for _ in range(2000))
    assert right / 2000 == pytest.approx(0.95, abs=0.015)


def test_unpaired_scores_are_refused():
    with pytest.raises(ValueError, match="same two or more"):
        compare({"a": 1, "b": 1}, {"a": 1, "c": 1})
