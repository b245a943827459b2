"""Estimates what a warm start will cost."""

from collections.abc import Sequence

from lifereward.commands.estimate.lives import replay_cost
from lifereward.commands.estimate.mock_models import Cost, MockModels
from training.run.worlds import Worlds
from training.stages.warm_start import demonstrate
from training.trainer.demonstrations import read_data_set, tokenized

_TRIED = 16  # conversations, if they have to be played


async def warm_start_cost(worlds: Worlds, texts: Sequence[str]) -> Cost:
    """Returns the cost of a teacher's demonstrations, and of training on any."""
    settings, mocks, scale = worlds.settings, MockModels(texts), 1.0
    if settings.warm.plays_scenes:
        few = settings.warm.model_copy(update={"conversations": _TRIED})
        teacher = mocks.role(settings.teacher_role) if settings.teacher_role else None
        trial = settings.model_copy(update={"warm": few})
        conversations = await demonstrate(trial, worlds.pools["train"], teacher)
        scale = settings.warm.conversations / _TRIED
    else:
        conversations = read_data_set(settings.warm)
    examples = tokenized(conversations, settings.policy)
    train = settings.train_in(1)
    tokens = sum(len(example["input_ids"]) for example in examples)
    return (
        mocks.spent() + Cost(trained=tokens * train.epochs) + replay_cost(examples, train)
    ) * scale
