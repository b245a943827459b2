"""What the engines that take and give token ids share: segments, thinking, the adapter probe."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from pathlib import Path

from runtime.asks import Ask
from runtime.chat import ChatFormat
from runtime.errors import BadInput, Stop
from runtime.models import adapter_name, load_tokenizer
from runtime.roles import Voice, turn_for
from runtime.seeds import derive
from runtime.settings import RoleSettings, Sampling
from runtime.threads import Span, Thread, Turn, Usage

_LEFT_OUT = "\n\n(Earlier turns are left out here for lack of room.)"
_PROBE = ("You live in a small town.", "It is Monday and you are tired. What do you do today?")
_PROBE_REPLY = "rest"
_PROBE_MIN_SHIFT = 1e-4  # nats; an ignored adapter gives exactly the base's values


@dataclass(frozen=True)
class Request:
    prompt: list[int]
    regex: str | None
    stop: int
    max_tokens: int
    sampling: Sampling
    seed: int
    adapter: str | None


@dataclass(frozen=True)
class Completion:
    ids: tuple[int, ...]  # ends with the stop token, unless the model didn't finish
    surprisal: float
    usage: Usage


class TokenEngine(ABC):
    def __init__(self, settings: RoleSettings) -> None:
        self.settings = settings
        self._adapters: set[str] = set()

    @abstractmethod
    async def start(self) -> None: ...

    @abstractmethod
    async def close(self) -> None: ...

    @abstractmethod
    async def complete(self, request: Request) -> Completion: ...

    @abstractmethod
    async def logprobs(self, ids: list[int], adapter: str | None) -> list[float]:
        """The log-probability of each token after the first."""

    @abstractmethod
    async def load_adapter(self, name: str, folder: Path) -> None: ...

    async def voice(self, role: RoleSettings, adapter: Path | None) -> Voice:
        chat = ChatFormat(load_tokenizer(role.model), role)
        if adapter is None:
            return TokenVoice(self, chat, role, None)
        name = adapter_name(adapter)
        if name not in self._adapters:
            await self.load_adapter(name, adapter)
            await self._probe(chat, name, adapter)
            self._adapters.add(name)
        return TokenVoice(self, chat, role, name)

    async def _probe(self, chat: ChatFormat, name: str, folder: Path) -> None:
        """An adapter whose layer names don't match loads without complaint, and does nothing."""
        ids = chat.start(*_PROBE) + chat.dictated(_PROBE_REPLY)
        base, adapted = await self.logprobs(ids, None), await self.logprobs(ids, name)
        if not any(abs(a - b) > _PROBE_MIN_SHIFT for a, b in zip(base, adapted, strict=True)):
            raise Stop(
                f"The adapter {folder} has no effect on {self.settings.model} in this engine: "
                "its log-probabilities equal the base model's. Check that it is trained, and "
                "for this model."
            )


@dataclass(frozen=True)
class TokenVoice:
    engine: TokenEngine
    chat: ChatFormat
    role: RoleSettings
    adapter: str | None

    async def reply(self, thread: Thread, ask: Ask[object], seed: int) -> Turn:
        segment, context, asked = self._prompt(thread, ask)
        spans = [Span(tuple(asked))]
        request = Request(
            prompt=context + asked,
            regex=ask.form.regex,
            stop=self.chat.end,
            max_tokens=ask.form.max_tokens + 1,
            sampling=self.role.sampling,
            seed=seed,
            adapter=self.adapter,
        )
        reasoning, usage = "", Usage()
        if self.role.thinking:
            reasoning, usage, thought = await self._think(request)
            spans += thought
            request = replace(request, prompt=context + [i for span in spans for i in span.ids])
        answer = await self.engine.complete(request)
        finished = answer.ids[-1:] == (self.chat.end,)
        return replace(
            turn_for(ask, self.chat.decode(answer.ids[:-1]) if finished else ""),
            reasoning=reasoning,
            spans=(*spans, Span(answer.ids, trainable=finished)),
            segment=segment,
            surprisal=answer.surprisal,
            usage=usage + answer.usage,
        )

    def dictate(self, thread: Thread, ask: Ask[object], reply: str) -> Turn:
        segment, _, asked = self._prompt(thread, ask)
        span = Span((*asked, *self._without_thought(reply)))
        return replace(turn_for(ask, reply), spans=(span,), segment=segment)

    async def _think(self, request: Request) -> tuple[str, Usage, list[Span]]:
        stop = self.chat.end_think
        assert stop is not None, "ChatFormat refuses thinking without the token"
        seed = derive(request.seed, "thought")
        thought = await self.engine.complete(
            replace(request, regex=None, stop=stop, max_tokens=self.role.thinking, seed=seed)
        )
        ids = thought.ids
        if self.chat.end in ids:  # the model tried to end its turn without an answer
            ids = ids[: ids.index(self.chat.end)]
        closed = ids[-1:] == (stop,)
        spans = [Span(ids, trainable=closed), Span(tuple(self.chat.after_thought(closed)))]
        return self.chat.decode(ids[:-1] if closed else ids).strip(), thought.usage, spans

    def _without_thought(self, reply: str) -> list[int]:
        closing = self.chat.after_thought(closed=False) if self.role.thinking else []
        return closing + self.chat.dictated(reply)

    def _prompt(self, thread: Thread, ask: Ask[object]) -> tuple[int, list[int], list[int]]:
        """The turn's segment, the context that it keeps, and the tokens that it adds."""
        room = self.role.context - len(self._without_thought("")) - ask.form.max_tokens
        room -= self.role.thinking
        if not thread.turns:
            segment, asked = 0, self.chat.start(thread.opening, ask.text)
        else:
            context, asked = thread.ids, self.chat.follow(ask.text)
            if len(context) + len(asked) <= room:
                return thread.segment, context, asked
            segment, asked = thread.segment + 1, self._new_segment(thread, ask, room)
        if len(asked) > room:
            needed = self.role.context + len(asked) - room
            raise BadInput(
                f"policy.context: {self.role.context} tokens can't hold a resident's opening, the "
                f"'{ask.kind}' ask and its reply, which need {needed}. Raise it, or shorten the "
                "persona."
            )
        return segment, [], asked

    def _new_segment(self, thread: Thread, ask: Ask[object], room: int) -> list[int]:
        """The opening again, a notice, and the latest turns without their reasoning."""
        opening = thread.opening + _LEFT_OUT
        asked = self.chat.start(opening, ask.text)
        half_full = (len(asked) + room) // 2
        for kept in range(1, len(thread.turns) + 1):
            turns = thread.turns[-kept:]
            ids = self.chat.start(opening, turns[0].asked)
            for turn, text in zip(turns, [*(t.asked for t in turns[1:]), ask.text], strict=True):
                ids += self._without_thought(turn.reply) + self.chat.follow(text)
            if len(ids) > (room if kept == 1 else half_full):
                break
            asked = ids
        return asked
