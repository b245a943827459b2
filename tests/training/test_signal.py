"""The learning signal is there: what `fork` accepts teaches, and what `random` accepts doesn't.

The worlds, rollouts, reward and rules are the real ones. Only the model is a stand-in.
"""

import random
import re
from collections import Counter

import pytest

from eval.wellbeing import measure
from runtime.engines.random_engine import RandomEngine
from runtime.llm.requests import Fields
from runtime.llm.roles import turn_for
from sim import tree
from tests.doubles import roll_out
from training.run.manifest import Manifest
from training.run.recorded import RecordedRollout
from training.run.worlds import Worlds
from training.settings import load_settings
from training.stages.credit import AssignedCredit

SIZES = [
    *("iterations=2", "fork.worlds=24", "world.weeks=1", "world.sentences=0"),
    *("accept.per_persona=99", "eval.test_worlds=24", "eval.weeks=2"),
    *("fork.branches=4", "accept.contrast=1"),
]


class Table(RandomEngine):
    """Takes each option as often as its samples did in the same situation. Untrained, uniform."""

    def __init__(self, credits=()):
        self._counts = Counter(
            (self._situation(turn.kind, turn.asked), option)
            for credit in credits
            for turn in (credit.conversation.turns[number] for number in credit.turns)
            for option in turn.reply.split(", ")
        )

    @staticmethod
    def _situation(kind, text):
        """Like a model, it knows only what the prompt says."""
        return kind, bool(re.search("tired|exhausted|seems sad", text))

    async def reply(self, conversation, request, seed):
        if not isinstance(request.output_format, Fields):
            return await super().reply(conversation, request, seed)
        rng, situation = random.Random(seed), self._situation(request.kind, request.text)
        picks = (
            rng.choices(field.options, [3 + self._counts[situation, o] for o in field.options])[0]
            for field in request.output_format.fields.values()
        )
        return turn_for(request, ", ".join(picks))


def held_out_rewards(folder, seed):
    """Returns each test world's life reward: untrained, by `fork`, and by `random`."""
    overrides = [*SIZES, "policy.engine=random", f"seed={seed}"]
    settings = load_settings("quickstart", overrides)
    worlds = Worlds.load(settings, "training")

    def live(name, trees, policy):
        roll_out(folder / name, trees, policy, **settings.world.model_dump())
        return folder / name

    def trained(rule, rollout):
        ruled = load_settings("quickstart", [*overrides, f"accept.rule={rule}"])
        for iteration in range(1, settings.iterations + 1):
            scored = RecordedRollout(rollout, Manifest("training", ruled, {}))
            policy = Table(AssignedCredit(scored, ruled, iteration).selection.accepted)
            if iteration < settings.iterations:
                trees = worlds.for_iteration(iteration + 1)
                rollout = live(f"{rule}-{iteration + 1}", trees, policy)
        return policy

    first = live("untrained", worlds.for_iteration(1), Table())  # the same under either rule
    policies = {"base": Table(), "fork": trained("fork", first), "random": trained("random", first)}
    tests = (live(f"test-{name}", worlds.held_out("test"), p) for name, p in policies.items())
    return [measure(tree.read_rollout(test), settings.reward) for test in tests]


@pytest.mark.long
def test_fork_teaches_and_random_does_not(tmp_path):
    base, fork, control = held_out_rewards(tmp_path, seed=0)
    assert fork.over(base).verdict() == "better"
    assert control.over(base).verdict() != "better"
    assert fork.over(control).verdict() == "better"
