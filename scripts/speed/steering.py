"""Narrowing what a voice may answer. Prompts stay as they are, and the engine does the counting."""

import random
import re
import unicodedata
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import cycle, islice

from runtime.llm.conversation import Thread, Turn
from runtime.llm.requests import Ask, Begun, Choice, Fields, Form, Text
from runtime.llm.roles import Voice
from sim.state.resident import NONE

_SILENT = {  # by the kind of ask, the option that leads away from talk
    "message": "Nobody",
    "invite": "Nobody",
    "answer": "Decline",
    "confirm": "Cancel",
    "attend": NONE.capitalize(),
    "intent": "Leave",
}
_FILLED = 0.8  # of the longest sentence that a form allows

Narrowing = Callable[[Thread, Ask[object], int], Form[object]]


@dataclass(frozen=True)
class Steered:
    voice: Voice
    narrow: Narrowing
    replies: dict[int, str] = field(default_factory=dict)  # those that it gave, by seed

    async def reply(self, thread: Thread, ask: Ask[object], seed: int) -> Turn:
        form = self.narrow(thread, ask, seed)
        turn = await self.voice.reply(thread, replace(ask, form=form), seed)
        self.replies[seed] = turn.reply
        return replace(turn, free_text=ask.form.count is None)

    def dictate(self, thread: Thread, ask: Ask[object], reply: str) -> Turn:
        return self.voice.dictate(thread, ask, reply)

    async def loss(self, text: str, asked: tuple[str, str] | None) -> float | None:
        return await self.voice.loss(text, asked)


def talkative(thread: Thread, ask: Ask[object], seed: int) -> Form[object]:
    """Without the option that avoids company. After one guest, a host may stop inviting."""
    further_guest = ask.kind == "invite" and thread.turns[-1].kind == "invite"
    if ask.kind not in _SILENT or further_guest:
        return ask.form
    assert isinstance(ask.form, Fields)
    ((name, choice),) = ask.form.fields.items()
    return Fields({name: Choice(tuple(o for o in choice.options if o != _SILENT[ask.kind]))})


@dataclass(frozen=True)
class _Given(Choice):
    """One reply, with as much room kept for it as for any other."""

    room: int

    @property
    def max_tokens(self) -> int:
        return max(self.room, super().max_tokens)


def scripted(prose: Sequence[str], known: Mapping[int, str]) -> Narrowing:
    """The reply that is `known` for a seed. Else a talkative choice by chance, or filler."""
    words = re.findall(r"[a-z]+", " ".join(prose).lower())

    def filler(form: Form[object], rng: random.Random) -> str:
        match form:
            case Begun(start, rest):
                return f'"{start} {filler(rest, rng)[1:]}'
            case Text(count, length):
                return (
                    '"' + " ".join(sentence(int(_FILLED * length), rng) for _ in range(count)) + '"'
                )
        return form.random(rng)

    def sentence(length: int, rng: random.Random) -> str:
        start = rng.randrange(len(words))
        text = " ".join(islice(cycle(words), start, start + length))
        return text[:length].rpartition(" ")[0].capitalize() + "."

    def narrow(thread: Thread, ask: Ask[object], seed: int) -> Form[object]:
        # A tokenizer that normalises can write other text, but can't be made to.
        reply = unicodedata.normalize("NFC", known.get(seed, ""))
        if not re.fullmatch(ask.form.regex, reply):
            reply = filler(talkative(thread, ask, seed), random.Random(seed))
        return _Given((reply,), ask.form.max_tokens)

    return narrow
