"""Estimates a run's GPU memory and GPU-hours, by arithmetic from its tokens and its model."""

from collections.abc import Mapping
from typing import Any

from lifereward.commands.estimate.mock_models import Cost
from runtime.models.cards import GIB
from runtime.models.sizes import ModelSize
from training.settings import Settings
from training.trainer.memory import TrainingMemory

# An H100's rated figures, and the shares of them that we assume are reached.
CARD = "H100"
_FLOPS = 0.4 * 989e12
_BYTES_A_SECOND = 0.6 * 3.35e12
_CASES_AT_ONCE = 64  # of a benchmark, or of replayed answers


def gpu_estimate(settings: Settings, stages: Mapping[str, Cost], trains: bool) -> dict[str, Any]:
    """Every role counts as the policy's model. Time in which the card waits for a CPU doesn't."""
    policy, size = settings.policy, ModelSize.of(settings.policy)
    memory = {"serve": size.serving_bytes(policy.context, policy.vllm.tensor_parallel)}
    if trains:
        memory["train"] = TrainingMemory.of(policy, settings.train).total
    hours = {
        stage: _seconds(cost, size, settings, _at_once(settings, stage)) / 3600
        for stage, cost in stages.items()
    }
    return {
        "card": CARD,
        "memory_gib": {use: round(needed / GIB, 1) for use, needed in memory.items()},
        "hours": {stage: round(spent, 3) for stage, spent in hours.items()},
        "total_hours": round(sum(hours.values()), 3),
    }


def _at_once(settings: Settings, stage: str) -> int:
    """Returns how many requests of a stage share each step of decoding."""
    branches = settings.fork.branches if settings.accept.forks else 1
    worlds = {
        "rollout": settings.fork.worlds * branches,
        "validation": settings.eval.validation_worlds,
        "floor": settings.eval.validation_worlds,
        "test": settings.eval.test_worlds,
    }
    return worlds[stage] * settings.world.agents if stage in worlds else _CASES_AT_ONCE


def _seconds(cost: Cost, size: ModelSize, settings: Settings, at_once: int) -> float:
    """Prompts and training are bound by arithmetic, and decoding by reading memory."""
    passes = 3 if settings.train.gradient_checkpointing else 2  # the base needs no gradient
    flops = 2 * size.active * (cost.computed + cost.scored + passes * cost.trained)
    context = cost.prompt / (cost.calls or 1)
    read_for_a_token = size.weight_bytes / at_once + context * size.kv_values * size.value_bytes
    return flops / _FLOPS + cost.generated * read_for_a_token / _BYTES_A_SECOND
