"""Typed asks that keep even a small model to the point, in a thread about one thing."""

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
    """A small model runs on, as in "chaplain and advisor to the". What came first is kept."""

    def value(self, reply: str) -> str:
        return _RUNS_ON.split(super().value(reply))[0]


class Interview:
    """One entry's thread."""

    def __init__(self, role: Role, description: str, *keys: Key) -> None:
        opening = _TEMPLATES.get_template("opening.jinja").render(description=description)
        self._role, self._thread, self._keys = role, Conversation(opening), keys

    async def _ask(
        self, kind: str, form: OutputFormat[str], attempt: int, **values: Any
    ) -> tuple[Conversation, str]:
        seed = derive(*self._keys, kind, len(self._thread.turns), attempt)
        text = _TEMPLATES.get_template("asks.jinja").render(values, kind=kind).strip()
        request = Request(kind, text, form, form.random(random.Random(seed)), judged=False)
        return await self._role.ask(self._thread, request, seed)

    async def choose(self, kind: str, options: Sequence[str], **values: Any) -> str:
        """A fallback is a choice by luck, which will do."""
        options = tuple(shuffled(options, *self._keys, kind, len(self._thread.turns)))
        self._thread, choice = await self._ask(kind, Choice(options), 0, options=options, **values)
        return choice

    async def write(
        self, kind: str, form: Begun, taken: set[str] | None = None, **values: Any
    ) -> str:
        """Empty if no whole, new reply comes. One that does is added to `taken`."""
        repeated: list[str] = []
        for attempt in range(_ATTEMPTS):
            hints = {"start": form.start, "repeated": repeated}
            conversation, text = await self._ask(kind, form, attempt, **hints, **values)
            text, turn = one_line(text), conversation.turns[-1]
            if turn.fallback or turn.cut_off or not re.search(r"\w", text):
                continue
            if taken is not None:
                if (key := re.sub("^(an?|the|some) ", "", text.casefold())) in taken:
                    repeated = list(dict.fromkeys([*repeated, text]))
                    continue
                taken.add(key)
            self._thread = conversation
            return text
        return ""
