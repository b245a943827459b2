import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from reward.life import PARTS, score
from reward.settings import RewardSettings
from runtime.config.schema import flatten, validate
from runtime.errors import BadInput
from tests.doubles import resident
from training.settings import Settings, overridden

RESIDENTS = {"Ann": resident()}
NUMBERS = [
    key for key, value in flatten(Settings().model_dump()).items() if type(value) in (int, float)
]


def test_no_number_but_a_seed_can_be_huge():
    for key in [*NUMBERS, "judge.context", "fork.focal", "budget.tokens"]:
        huge = [f"{key}={10**40}"]
        if key.endswith("seed"):
            assert overridden({}, "", huge).value_of(key) == 10**40
        else:
            with pytest.raises(BadInput, match=key.rpartition(".")[2]):
                overridden({}, "", huge)


@pytest.mark.parametrize(
    "sizes",
    [
        ["world.weeks=100000000"],
        ["world.agents=100000000"],
        ["world.weeks=2000", "fork.worlds=2000"],
        ["fork.lookahead=100000000"],
        ["eval.weeks=2000", "eval.test_worlds=2000"],
    ],
)
@pytest.mark.parametrize("flag", ["--check", "--dry-run"])
def test_a_size_that_would_fill_the_memory_is_refused(cli, sizes, flag):
    refusal = cli("iterate", flag, *sizes).refusal
    assert "at most" in refusal and all(size.partition("=")[0] in refusal for size in sizes)


@given(st.tuples(*[st.floats(0) | st.sampled_from([0, 5e-324, 1e308])] * 3))
def test_any_weights_are_refused_or_give_a_mean_of_the_parts(numbers):
    try:
        weights = validate(RewardSettings, dict(zip(PARTS, numbers, strict=True)), str)
    except BadInput:
        assert not 1e-6 <= sum(numbers) <= 1e6
        return
    largest = max(numbers)
    alike = RewardSettings(**{part: getattr(weights, part) / largest for part in PARTS})
    for name, scored in score(RESIDENTS, weights).items():
        assert math.isclose(scored.life_reward, score(RESIDENTS, alike)[name].life_reward)
