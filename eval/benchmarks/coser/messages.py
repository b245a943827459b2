"""A scene's messages, and how much of each the others may see."""

import re
from collections.abc import Iterable

from pydantic import ConfigDict

from runtime.config.schema import Strict

ENVIRONMENT = "Environment"


class Tolerant(Strict):
    """A schema that ignores unknown keys, since the public file has many that no role is shown."""

    model_config = ConfigDict(extra="ignore")


class Message(Tolerant):
    """One line of a scene. A character's private thoughts are in square brackets."""

    character: str
    message: str

    @property
    def heard(self) -> str:
        """The message as the other roles get it: with its speaker's name, and no thoughts."""
        return self._labelled(without_thoughts(self.message))

    @property
    def scored(self) -> str:
        """The message as it is scored. The environment has no thoughts, so its brackets stay."""
        return self._labelled(self.message) if self.character == ENVIRONMENT else self.heard

    def _labelled(self, text: str) -> str:
        """Puts the speaker's name before `text`, unless one of its lines starts with it."""
        label = f"{self.character}:"
        labelled = any(line.startswith(label) for line in text.split("\n"))
        return text if labelled else f"{label} {text}".rstrip()


def without_thoughts(message: str) -> str:
    """Removes the [thoughts] from a message, and any blank lines.

    A thought may span lines or hold brackets. One that never closes runs to the end.
    """
    kept, depth = "", 0
    for piece in re.split(r"([\[\]])", message):
        if piece == "[":
            depth += 1
        elif not depth:
            kept += piece
        elif piece == "]":
            depth -= 1
    lines = [line.strip() for line in kept.split("\n")]
    return "\n".join(line for line in lines if line)


def conversation(messages: Iterable[Message]) -> str:
    """Returns the text that the judge reads, and that BLEU and ROUGE-L compare."""
    return "\n\n".join(message.scored for message in messages)
