"""Training the tiny models on examples that a test has made up."""

from runtime.config.settings import RoleSettings
from tests import tiny
from training.defaults import FIRST_DEFAULTS
from training.settings import TrainSettings
from training.trainer.trainer import Trainer


def plain(**settings):
    """Ordinary LoRA and cross-entropy, with these settings changed."""
    return TrainSettings(**(FIRST_DEFAULTS["train"] | settings))


def fit(model, examples, out=None, start=None, progress=None, dtype="float32", **settings):
    """Trains the adapter `start` or a new one, and saves it in `out`. Returns each step's loss."""
    policy = RoleSettings(model=model, dtype=dtype, adapter=start)
    trainer, heard = Trainer(policy, plain(**settings)), []
    losses = trainer.fit(examples, 0, heard.append, progress)
    assert heard == losses
    trainer.save(out)
    return losses


def reply_loss(model, examples):
    """By plain transformers, for examples whose last two tokens are the reply."""
    nats = -sum(sum(tiny.logprobs(model, example["input_ids"])[-2:]) for example in examples)
    return nats / (2 * len(examples))
