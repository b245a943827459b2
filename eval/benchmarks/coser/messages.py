"""A scene's messages, and how much of each the others may see."""

import re
from collections.abc import Iterable

from pydantic import ConfigDict

from runtime.config.schema import Strict

ENVIRONMENT = "Environment"


class Tolerant(Strict):
    """The public file has many keys that no role is shown."""

    model_config = ConfigDict(extra="ignore")


class Message(Tolerant):
    character: str
    message: str

    @property
    def heard(self) -> str:
        """As the other roles get it."""
        return self._labelled(without_thoughts(self.message))

    @property
    def scored(self) -> str:
        """The environment has no thoughts, so its brackets stay."""
        return self._labelled(self.message) if self.character == ENVIRONMENT else self.heard

    def _labelled(self, text: str) -> str:
        label = f"{self.character}:"
        labelled = any(line.startswith(label) for line in text.split("\n"))
        return text if labelled else f"{label} {text}".rstrip()


def without_thoughts(message: str) -> str:
    """A thought may span lines or hold brackets. One that never closes runs to the end."""
    kept, depth = "", 0
    for piece in re.split(r"([\[\]])", message):
        if piece == "[":
            depth += 1
        elif not depth:
            kept += piece
        elif piece == "]":
            depth -= 1
    return "\n".join(filter(None, (line.strip() for line in kept.split("\n"))))


def conversation(messages: Iterable[Message]) -> str:
    """The text that the judge reads, and that BLEU and ROUGE-L compare."""
    return "\n\n".join(message.scored for message in messages)
