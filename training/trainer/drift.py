"""Ordinary chat, on which an adapter's drift is measured. It is never trained on."""

from runtime.config.settings import RoleSettings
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


def drift_probes(role: RoleSettings) -> list[Probe]:
    from runtime.llm.chat import ChatFormat
    from runtime.models.loading import load_tokenizer

    chat = ChatFormat(load_tokenizer(role.model), role.model_copy(update={"thinking": 0}))
    return [(chat.start(OPENING, ask), chat.dictated(reply)) for ask, reply in _EXCHANGES.items()]
