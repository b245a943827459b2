"""Typed requests that keep even a small model to the point, in a conversation about one thing."""

import random
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from runtime.llm.conversation import Conversation
from runtime.llm.requests import Begun, Choice, OutputFormat, Phrase, Request
from runtime.llm.roles import Role
from runtime.seeds import Key, derive, shuffled
from sim.authoring.drafts import one_line

_ATTEMPTS = 4
_RUNS_ON = re.compile(r" (?:and|or|for|with|that|which|who|where|from|in|at|to|on|by|so|is|it|-) ")
_TEMPLATES = Environment(
    loader=FileSystemLoader(Path(__file__).with_name("prompts")),
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


@dataclass(frozen=True)
class Title(Phrase):
    """A phrase that is cut at its first joining word.

    A small model runs on, as in "chaplain and advisor to the", and only what came first is kept.
    """

    def value(self, reply: str) -> str:
        return _RUNS_ON.split(super().value(reply))[0]


class Interview:
    """The conversation in which a model writes one entry of a world. `keys` seed it."""

    def __init__(self, role: Role, description: str, *keys: Key) -> None:
        opening = _TEMPLATES.get_template("opening.jinja").render(description=description)
        self._role = role
        self._conversation = Conversation(opening)
        self._keys = keys

    async def _ask(
        self, kind: str, output_format: OutputFormat[str], attempt: int, **values: Any
    ) -> tuple[Conversation, str]:
        """Returns the conversation with one more turn, and the reply's value. It keeps neither."""
        seed = derive(*self._keys, kind, len(self._conversation.turns), attempt)
        text = _TEMPLATES.get_template("asks.jinja").render(values, kind=kind).strip()
        fallback = output_format.random(random.Random(seed))
        request = Request(kind, text, output_format, fallback, judged=False)
        return await self._role.ask(self._conversation, request, seed)

    async def choose(self, kind: str, options: Sequence[str], **values: Any) -> str:
        """Asks for one of the options. If no valid reply comes, a random one will do."""
        options = tuple(shuffled(options, *self._keys, kind, len(self._conversation.turns)))
        self._conversation, choice = await self._ask(
            kind, Choice(options), attempt=0, options=options, **values
        )
        return choice

    async def write(
        self, kind: str, form: Begun, taken: set[str] | None = None, **values: Any
    ) -> str:
        """Asks for a text, with a few attempts. Returns "" if no whole and new one comes.

        A text is new if it isn't in `taken`, ignoring case and any article. It is then added.
        """
        repeated: list[str] = []
        for attempt in range(_ATTEMPTS):
            conversation, text = await self._ask(
                kind, form, attempt, start=form.start, repeated=repeated, **values
            )
            text = one_line(text)
            turn = conversation.turns[-1]
            if turn.fallback or turn.cut_off or not re.search(r"\w", text):
                continue
            if taken is not None:
                key = re.sub("^(an?|the|some) ", "", text.casefold())
                if key in taken:
                    if text not in repeated:
                        repeated.append(text)
                    continue
                taken.add(key)
            self._conversation = conversation
            return text
        return ""
