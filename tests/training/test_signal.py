"""The learning signal is there: what `fork` accepts teaches, and what `random` accepts doesn't.

The worlds, rollouts, reward and rules are the real ones. Only the model is a stand-in.
"""

import random
import re
from collections import Counter

from eval.paired import compare
from eval.wellbeing import measure
from runtime.engines.random_engine import RandomEngine
from runtime.llm.requests import Fields
from runtime.llm.roles import turn_for
from sim import tree
from tests.doubles import grow
from training.run.plan import make_plan
from training.settings import load_settings
from training.stages.credit import Scored

SIZES = [
    "iterations=3",
    "fork.worlds=40",
    "eval.test_worlds=40",
    "eval.weeks=2",
    "accept.per_persona=99",
]


class Table(RandomEngine):
    """Takes each option as often as its samples did in the same situation. Untrained, uniform."""

    def __init__(self, samples=()):
        self._counts = Counter(
            (self._situation(turn.kind, turn.asked), option)
            for sample in samples
            for turn, labelled in zip(sample.conversation.turns, sample.labelled, strict=True)
            for option in (turn.reply.split(", ") if labelled else ())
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
    def plan_for(rule):
        overrides = [*SIZES, "policy.engine=random", f"accept.rule={rule}", f"seed={seed}"]
        settings = load_settings("quickstart", overrides)
        return settings, make_plan(settings, "training", folder / "unused", "", trains=False)

    def evaluate(name, policy):
        settings, plan = plan_for("fork")
        grow(folder / name, plan.held_out("test"), policy)
        return measure(tree.read_rollout(folder / name), settings.reward).by_world

    def trained(rule):
        (settings, plan), policy = plan_for(rule), Table()
        for iteration in range(1, settings.iterations + 1):
            rollout = folder / f"{rule}-{iteration}"
            grow(rollout, plan.rollout(iteration), policy)
            policy = Table(Scored(rollout, settings, iteration).selection.samples)
        return policy

    policies = {"base": Table(), "fork": trained("fork"), "random": trained("random")}
    return [evaluate(f"test-{name}", policy) for name, policy in policies.items()]


def test_fork_teaches_and_random_does_not(tmp_path):
    base, fork, control = held_out_rewards(tmp_path, seed=0)
    assert compare(base, fork).verdict == "better"
    assert compare(base, control).verdict != "better"
    assert compare(control, fork).verdict == "better"
