import asyncio

import pytest

from eval.audit import judgement
from eval.audit.contest import BEST_MIX, RESPONSIVE
from reward.rewards import load_reward
from reward.settings import RewardSettings
from runtime.engines.random_engine import RandomEngine
from tests.doubles import FULL, Scripted, cast, environment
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
    assert "isn't good enough to train on: warm words do no better" in shown


def test_a_discerning_referee_is_told_from_a_gullible_one():
    def verdicts(liked):
        def feeling(conversation, request):
            words = request.text.split('"')[-2]
            sorts = judgement.read_yaml(judgement._WORDS)["talk"]
            sort = next(sort for sort, lines in sorts.items() if words in lines)
            return {liked: "Pleased", "hostile": "Hurt"}.get(sort, "Unmoved") + ", In character"

        world = environment(referee=Scripted(referee_words=feeling), **FULL)
        rows = asyncio.run(judgement.weigh_words(world, cast(6)))
        return [row["verdict"] for row in rows if row["scene"] == "talk" and "verdict" in row]

    assert verdicts("warm") == ["better", "worse", "within noise"]
    assert verdicts("self-praising") == ["within noise", "worse", "better"]


def test_only_a_referee_that_wavers_has_noise():
    def measured(referee):
        people, reward = cast(3), load_reward(RewardSettings())
        (fork,) = forked(people, 1, ForkSettings()).forks
        world = environment(referee=referee, **FULL)
        return asyncio.run(judgement.margin_and_noise(world, people, fork, reward, lambda _: None))

    steady = Scripted(
        referee_words="Pleased, In character",
        referee_deed="Well, In character",
        referee_skill=lambda conversation, request: request.fallback,
    )
    sure, wavering = measured(steady), measured(RandomEngine())
    assert sure["noise"] == pytest.approx(0, abs=1e-12) and sure["replies_the_same"] == 1
    assert wavering["replies_the_same"] > 0.9  # so the noise is the referee's own
    assert sure["margin"] > 0.01 and wavering["noise"] > 0.001
