"""Narrows what a model may answer. Prompts stay as they are, and the engine does the counting."""

import random
import re
import unicodedata
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import cycle, islice

from runtime.llm.conversation import Conversation, Turn
from runtime.llm.requests import Begun, Choice, Fields, OutputFormat, Request, Text
from runtime.llm.roles import ModelClient
from sim.state.resident import NONE

_SILENT = {  # by the kind of request, the option that leads away from talk
    "message": "Nobody",
    "invite": "Nobody",
    "answer": "Decline",
    "confirm": "Cancel",
    "attend": NONE.capitalize(),
    "intent": "Leave",
}
_FILLED = 0.8  # of the longest sentence that an output format allows

Narrowing = Callable[[Conversation, Request[object], int], OutputFormat[object]]


@dataclass(frozen=True)
class Steered:
    """A model client that narrows each request's output format before it passes it on."""

    client: ModelClient
    narrow: Narrowing
    replies: dict[int, str] = field(default_factory=dict)  # those that it gave, by seed

    async def reply(self, conversation: Conversation, request: Request[object], seed: int) -> Turn:
        output_format = self.narrow(conversation, request, seed)
        turn = await self.client.reply(
            conversation, replace(request, output_format=output_format), seed
        )
        self.replies[seed] = turn.reply
        return replace(turn, free_text=request.output_format.count is None)

    def dictate(self, conversation: Conversation, request: Request[object], reply: str) -> Turn:
        return self.client.dictate(conversation, request, reply)

    async def loss(self, text: str, asked: tuple[str, str] | None) -> float | None:
        return await self.client.loss(text, asked)


def talkative(
    conversation: Conversation, request: Request[object], seed: int
) -> OutputFormat[object]:
    """Returns the output format without the option that avoids company.

    After one guest, a host may stop inviting.
    """
    further_guest = request.kind == "invite" and conversation.turns[-1].kind == "invite"
    if request.kind not in _SILENT or further_guest:
        return request.output_format
    assert isinstance(request.output_format, Fields)
    ((name, choice),) = request.output_format.fields.items()
    options = tuple(option for option in choice.options if option != _SILENT[request.kind])
    return Fields({name: Choice(options)})


@dataclass(frozen=True)
class _Given(Choice):
    """An output format that allows just one reply, but keeps the original format's room for it."""

    room: int

    @property
    def max_tokens(self) -> int:
        return max(self.room, super().max_tokens)


def scripted(prose: Sequence[str], known: Mapping[int, str]) -> Narrowing:
    """Returns a narrowing to one reply: the one that is `known` for the request's seed.

    Where none is known, it is a random talkative choice, or filler made from `prose`.
    """
    words = re.findall(r"[a-z]+", " ".join(prose).lower())

    def filler(output_format: OutputFormat[object], rng: random.Random) -> str:
        match output_format:
            case Begun(start, rest):
                return f'"{start} {filler(rest, rng)[1:]}'
            case Text(count, length):
                text = " ".join(sentence(int(_FILLED * length), rng) for _ in range(count))
                return f'"{text}"'
        return output_format.random(rng)

    def sentence(length: int, rng: random.Random) -> str:
        start = rng.randrange(len(words))
        text = " ".join(islice(cycle(words), start, start + length))
        return text[:length].rpartition(" ")[0].capitalize() + "."

    def narrow(
        conversation: Conversation, request: Request[object], seed: int
    ) -> OutputFormat[object]:
        # A model can write text that isn't normalised, but a normalising tokenizer can't force it.
        reply = unicodedata.normalize("NFC", known.get(seed, ""))
        if not re.fullmatch(request.output_format.regex, reply):
            reply = filler(talkative(conversation, request, seed), random.Random(seed))
        return _Given((reply,), request.output_format.max_tokens)

    return narrow
