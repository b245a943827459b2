"""What the engines that take and give token ids share: thinking, the adapter probe."""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from pathlib import Path

from runtime.config.settings import RoleSettings, Sampling
from runtime.errors import BadInput, Stop
from runtime.llm import replies
from runtime.llm.chat import ChatFormat
from runtime.llm.conversation import Conversation, Span, Turn, Usage
from runtime.llm.layout import Layout
from runtime.llm.requests import Request
from runtime.llm.roles import ModelClient, turn_for
from runtime.models.loading import adapter_name, load_tokenizer
from runtime.seeds import derive

_PROBE = ("You live in a small town.", "It is Monday and you are tired. What do you do today?")
_PROBE_REPLY = "rest"
_PROBE_MIN_SHIFT = 1e-4  # nats; an ignored adapter gives exactly the base's values
_LEAD_IN = 32  # tokens that an unconstrained reply may spend before it comes to the point


@dataclass(frozen=True)
class CompletionRequest:
    prompt: list[int]
    regex: str | None
    stop: int
    max_tokens: int
    sampling: Sampling
    seed: int
    adapter: str | None
    guest: bool = False  # from a role on another role's engine
    conversation: int = 0  # the same throughout a thread, and in those that begin alike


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
    async def complete(self, completion: CompletionRequest) -> Completion: ...

    @abstractmethod
    async def logprobs(self, ids: list[int], adapter: str | None) -> list[float]:
        """The log-probability of each token after the first."""

    @abstractmethod
    async def load_adapter(self, name: str, folder: Path) -> None: ...

    async def client(self, role: RoleSettings, adapter: Path | None) -> ModelClient:
        chat = ChatFormat(load_tokenizer(role.model, role.section), role)
        if adapter is None:
            return TokenClient(chat, role, self, None)
        name = adapter_name(adapter)
        if name not in self._adapters:
            await self._take_on(chat, name, adapter)
            self._adapters.add(name)
        return TokenClient(chat, role, self, name)

    async def _take_on(self, chat: ChatFormat, name: str, folder: Path) -> None:
        """An adapter whose layer names don't match loads without complaint, and does nothing."""
        await self.load_adapter(name, folder)
        ids = chat.start(*_PROBE) + chat.dictated(_PROBE_REPLY)
        base, adapted = await self.logprobs(ids, None), await self.logprobs(ids, name)
        if not all(map(math.isfinite, adapted)):
            raise Stop(f"The adapter {folder} has diverged: its outputs aren't finite.")
        if not any(abs(a - b) > _PROBE_MIN_SHIFT for a, b in zip(base, adapted, strict=True)):
            raise Stop(
                f"The adapter {folder} has no effect on {self.settings.model} in this engine: "
                "its log-probabilities equal the base model's. Check that it is trained, and "
                "for this model."
            )


@dataclass(frozen=True)
class TokenClient(Layout):
    engine: TokenEngine
    adapter: str | None

    async def reply(self, conversation: Conversation, request: Request[object], seed: int) -> Turn:
        spare = 0 if request.constrained else _LEAD_IN
        if not request.constrained:
            instruction = replies.instruction(request.output_format, False, request.text)
            request = replace(request, text=f"{request.text}\n\n{instruction}")
        segment, context, asked = self.prompt(conversation, request, spare)
        spans = [Span(tuple(asked))]
        completion = CompletionRequest(
            prompt=context + asked,
            regex=request.output_format.regex if request.constrained else None,
            stop=self.chat.end,
            max_tokens=request.output_format.max_tokens + spare + 1,
            sampling=self.role.sampling,
            seed=seed,
            adapter=self.adapter,
            guest=self.role.section != self.engine.settings.section,
            # A referee's threads all have one opening.
            conversation=hash(
                (
                    conversation.opening,
                    conversation.turns[0].asked if conversation.turns else request.text,
                )
            ),
        )
        reasoning, usage = "", Usage()
        if self.role.thinking:
            reasoning, usage, thought = await self._think(completion)
            spans += thought
            completion = replace(
                completion, prompt=context + [i for span in spans for i in span.ids]
            )
        answer = await self.engine.complete(completion)
        finished = answer.ids[-1:] == (self.chat.end,)
        said = self.chat.decode(answer.ids[:-1] if finished else answer.ids)
        spans.append(Span(answer.ids, trainable=finished, choice=request.choice))
        if request.constrained:
            reply = said if finished else ""
        else:
            reply = replies.heard(request, said.strip(), finished)
            spans += [] if finished else [Span((self.chat.end,))]  # the thread goes on from it
        return replace(
            turn_for(request, reply),
            reasoning=reasoning,
            thought_cut_off=bool(self.role.thinking) and not spans[1].trainable,
            spans=tuple(spans),
            segment=segment,
            surprisal=answer.surprisal,
            usage=usage + answer.usage,
        )

    async def answer(self, prompt: list[int], tokens: int, seed: int) -> Completion:
        """In its own way, with no grammar. It may be unfinished."""
        role = self.role
        completion = CompletionRequest(
            prompt, None, self.chat.end, tokens, role.sampling, seed, self.adapter
        )
        return await self.engine.complete(replace(completion, conversation=seed))

    async def loss(self, text: str, asked: tuple[str, str] | None) -> float:
        if asked:
            thought = self.chat.after_thought(closed=False) if self.role.thinking else []
            given, scored = self.chat.start(*asked) + thought, self.chat.dictated(text)
        else:
            start, *scored = self.chat.plain(text)
            given = [start]
        if (needed := len(given) + len(scored) + 1) > self.role.context:
            raise BadInput(
                f"{self.role.context_key}: {self.role.context} tokens can't hold the text "
                f"'{text:.30}...', which needs {needed}. Shorten it, or raise that."
            )
        return -sum((await self.engine.logprobs(given + scored, self.adapter))[-len(scored) :])

    async def _think(self, completion: CompletionRequest) -> tuple[str, Usage, list[Span]]:
        stop = self.chat.end_think
        assert stop is not None, "ChatFormat refuses thinking without the token"
        seed = derive(completion.seed, "thought")
        thought = await self.engine.complete(
            replace(completion, regex=None, stop=stop, max_tokens=self.role.thinking, seed=seed)
        )
        ids = thought.ids
        if self.chat.end in ids:  # the model tried to end its turn without an answer
            ids = ids[: ids.index(self.chat.end)]
        closed = ids[-1:] == (stop,)
        spans = [Span(ids, trainable=closed), Span(tuple(self.chat.after_thought(closed)))]
        return self.chat.decode(ids[:-1] if closed else ids).strip(), thought.usage, spans
