"""An adapter's KL divergence to the base, on ordinary chat that is never trained on."""

from collections.abc import Sequence
from typing import Any

import torch

from runtime.config.settings import RoleSettings
from runtime.llm.chat import ChatFormat
from runtime.models.loading import load_tokenizer
from training.trainer.forward import without_adapter
from training.trainer.replay.prompts import OPENING

Probe = tuple[list[int], list[int]]  # the token ids of a prompt, and of its reply

_EXCHANGES = {
    "Why do onions make people cry?": (
        "Cutting an onion releases a gas that turns into a mild acid in the eyes, which then water "
        "to wash it away. Chilling the onion first helps."
    ),
    "How do I read a file line by line in Python?": (
        "Open it in a `with` block and loop over it:\n\nwith open(path) as file:\n"
        "    for line in file:\n        print(line.rstrip())"
    ),
    "Thank my neighbour for watering the plants.": (
        "Thank you so much for looking after the plants while we were away. They have never looked "
        "better, and we would be glad to return the favour."
    ),
}


def probes(role: RoleSettings) -> list[Probe]:
    chat = ChatFormat(load_tokenizer(role.model), role.model_copy(update={"thinking": 0}))
    return [(chat.start(OPENING, ask), chat.dictated(reply)) for ask, reply in _EXCHANGES.items()]


@torch.no_grad()
def kl_to_base(model: Any, probes: Sequence[Probe], device: torch.device) -> float:
    """Returns KL(base || adapted) over the probes' replies, in nats a token."""

    def logprobs(prompt: list[int], reply: list[int]) -> torch.Tensor:
        ids = torch.tensor([prompt + reply[:-1]], device=device)
        logits: torch.Tensor = model(ids, use_cache=False).logits[0, -len(reply) :]
        return logits.float().log_softmax(-1)

    model.eval()
    total = 0.0
    for prompt, reply in probes:
        adapted = logprobs(prompt, reply)
        with without_adapter(model):
            base = logprobs(prompt, reply)
        total += float((base.exp() * (base - adapted)).sum())
    return total / sum(len(reply) for _, reply in probes)
