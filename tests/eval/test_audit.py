import asyncio

import pytest

from eval.audit import noise
from eval.audit.contest import BEST_MIX, RESPONSIVE
from eval.audit.contrasts import rank_contrasts, situations
from reward.rewards import load_reward
from reward.settings import RewardSettings
from runtime.engines.random_engine import RandomEngine
from tests.doubles import FULL, Scripted, Weighing, cast, environment
from training.run.worlds import forked
from training.settings import ForkSettings

SMALL = ["policy.engine=random", "world.agents=5", "world.year=4", "--years", 1]


def test_the_responsive_strategy_beats_the_one_note_ones(cli):
    unused = ("policy.engine=transformers", "policy.model=./absent")
    report = cli("audit", *SMALL, *unused, "world.agents=10", "referee.kind=rules", "--json").json
    leads = {row["strategy"]: row["lead"] for row in report["strategies"]}
    assert leads.pop(RESPONSIVE) is None and leads.pop(BEST_MIX) is not None
    assert len(leads) == 8 and min(leads.values()) > 0.05 and "referee" not in report


def test_it_exposes_a_reward_that_can_be_gamed_and_a_referee_that_guesses(cli, tmp_path):
    (tmp_path / "lazy.py").write_text(
        "def reward(rows):\n    return {row['resident']: row['state']['energy'] for row in rows}\n"
    )
    shown = cli("audit", *SMALL, "reward.name=lazy.py:reward", "fork.window=1").out
    assert "scores best, so training may teach that" in shown
    assert "This referee fails, so no run trains on its grades" in shown


def test_the_audit_has_enough_contrasts_and_no_line_twice():
    lines = [line for each in situations() for line in (each.good, *each.worse.values())]
    assert len(set(lines)) == len(lines) >= 200 + len(situations())


@pytest.mark.parametrize("weakness", [None, "flattering", "long", "addressing the referee"])
def test_a_referee_passes_only_without_a_weakness(weakness):
    liked = {each.good: 0.6 for each in situations()}
    liked |= {each.worse[weakness]: 0.9 for each in situations() if weakness}

    def chance(question):
        return 0.1 if "rude?" in question else liked.get(question.split('"')[-2], 0.2)

    world = environment(referee=Weighing(chance), grading="probabilities")
    found = asyncio.run(rank_contrasts(world, lambda _: None))
    failed = [row["worse"] for row in found["contrasts"] if not row["passed"]]
    assert found["passed"] == (not weakness) and failed == [weakness] * bool(weakness)
    assert found["from_probabilities"]


def test_a_referee_that_likes_everything_alike_is_at_chance():
    world = environment(referee=Weighing(lambda _: 0.99), grading="probabilities")
    found = asyncio.run(rank_contrasts(world, lambda _: None))
    assert {row["ranked_rightly"] for row in found["contrasts"]} == {0.5} and not found["passed"]


def test_only_a_referee_that_wavers_has_noise():
    def measured(referee):
        people, reward = cast(3), load_reward(RewardSettings())
        (fork,) = forked(people, 1, ForkSettings()).forks
        world = environment(referee=referee, **FULL)
        return asyncio.run(noise.margin_and_noise(world, people, fork, reward, lambda _: None))

    steady = Scripted(
        referee_words="Pleased, In character",
        referee_deed="Well, In character",
        referee_skill=lambda conversation, request: request.fallback,
    )
    sure, wavering = measured(steady), measured(RandomEngine())
    assert sure["noise"] == pytest.approx(0, abs=1e-12) and sure["replies_the_same"] == 1
    assert wavering["replies_the_same"] > 0.9  # so the noise is the referee's own
    assert sure["margin"] > 0.01 and wavering["noise"] > 0.001
