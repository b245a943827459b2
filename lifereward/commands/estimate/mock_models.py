"""Mock models: they reply at random, and count what a real model would have spent."""

import random
import re
from collections.abc import Iterable, Sequence
from dataclasses import astuple, dataclass, replace

from runtime.config.settings import RoleSettings
from runtime.engines.checks import engine_kind
from runtime.engines.random_engine import RandomEngine
from runtime.llm import replies
from runtime.llm.chat import ChatFormat
from runtime.llm.conversation import Conversation, Span, Turn, Usage
from runtime.llm.layout import Layout
from runtime.llm.requests import Begun, Line, OutputFormat, Request, Text
from runtime.llm.roles import Role, turn_for
from runtime.llm.sentences import STOPS

_VLLM_BLOCK = 16  # tokens; it caches only whole blocks
_BYTES_A_TOKEN = 4  # the rule of thumb for English, where the tokenizer is a server's
_A_LOGPROB = -1.23456  # as long in a file as a real one
_DELIMITERS = 5  # tokens around a message


@dataclass(frozen=True)
class Cost:
    """What some work takes: calls to a model, tokens of each kind, and disk space."""

    calls: float = 0
    prompt: float = 0
    computed: float = 0
    generated: float = 0
    scored: float = 0  # tokens of texts whose loss is taken
    trained: float = 0
    disk: float = 0  # bytes

    def __add__(self, other: "Cost") -> "Cost":
        pairs = zip(astuple(self), astuple(other), strict=True)
        sums = [ours + theirs for ours, theirs in pairs]
        return Cost(*sums)

    def __mul__(self, times: float) -> "Cost":
        products = [amount * times for amount in astuple(self)]
        return Cost(*products)


class MockModels:
    """The mock models of one stage. They share one meter, and a prefix cache that starts empty."""

    def __init__(self, texts: Iterable[str], share: float = 1) -> None:
        """Makes models whose free text is cut from `texts`, and so is in the world's language.

        `share` is the part of a world's residents that is played, and so their part of the cache.
        """
        allowed = re.sub(rf'[\x00-\x1f<>"{STOPS}]', " ", " ".join(texts))
        self._prose = " ".join(allowed.split())
        self._share = share
        self._reset_meter()
        self._clock = 0  # tokens that have entered the cache
        self._last_used: dict[int, int] = {}  # when each prefix was last used, by its hash

    def _reset_meter(self) -> None:
        self._calls = 0
        self._usage = Usage()
        self._scored = 0

    def role(self, settings: RoleSettings) -> Role:
        """Returns a role whose mock model counts as the engine in these settings would."""
        if settings.has_tokenizer:
            return Role(_MockTokenClient(self, settings), settings)
        if settings.engine == "openai":
            return Role(_MockEndpoint(self, settings), settings)
        return Role(_MeteredRandomEngine(self, settings), settings)

    def spent(self) -> Cost:
        """Returns what has been spent since the last call, and resets the meter."""
        usage = self._usage
        cost = Cost(self._calls, usage.prompt, usage.computed, usage.generated, self._scored)
        self._reset_meter()
        return cost

    def charge(self, turn: Turn) -> Turn:
        """Counts a turn on the meter, and returns it."""
        self._calls += 1
        self._usage += turn.usage
        self._clock += turn.usage.computed
        return turn

    def charge_loss(self, tokens: int) -> None:
        self._scored += tokens

    def cached(self, prompt: Sequence[int], role: RoleSettings) -> int:
        """Returns how many tokens of a conversation's first prompt others left in the cache."""
        evicted_until = self._clock - role.kv_tokens * self._share
        prefix = hash(role.model)
        found = 0
        for token in prompt[:-1]:
            prefix = hash((prefix, token))
            if self._last_used.get(prefix, evicted_until) > evicted_until:
                found += 1
            self._last_used[prefix] = self._clock
        return found

    def reply(self, output_format: OutputFormat[object], rng: random.Random) -> str:
        """Returns a valid reply. All options are equally likely, and so are all allowed lengths."""
        match output_format:
            case Text(sentences, length):
                count = rng.randint(1, sentences)
                text = " ".join(f"{self._words(length - 1, rng)}." for _ in range(count))
                return f'"{text}"'
            case Line(length):
                return self._words(length - 1, rng)
            case Begun(start, rest):
                return f'"{start} {self.reply(rest, rng)[1:]}'
        return output_format.random(rng)

    def _words(self, most: int, rng: random.Random) -> str:
        """Returns a random piece of the prose, of up to `most` characters."""
        least = min(2, most)
        start = rng.randrange(len(self._prose) or 1)
        length = rng.randint(least, most)
        wrapped_around = self._prose[start : start + length] + " " + self._prose[:length]
        return wrapped_around[:length].strip().ljust(least or 1, "a")


class _MeteredRandomEngine(RandomEngine):
    """The random engine, with its calls counted."""

    def __init__(self, mocks: MockModels, role: RoleSettings) -> None:
        self._mocks, self._role = mocks, role

    async def reply(self, conversation: Conversation, request: Request[object], seed: int) -> Turn:
        return self._mocks.charge(await super().reply(conversation, request, seed))


class _MockEndpoint(_MeteredRandomEngine):
    """Counts tokens as a chat endpoint would, from the length of the texts.

    Nothing counts as cached, since a server needn't have a cache or report one.
    """

    async def reply(self, conversation: Conversation, request: Request[object], seed: int) -> Turn:
        reply = self._mocks.reply(request.output_format, random.Random(seed))
        instruction = replies.instruction(
            request.output_format, as_json=request.constrained, luck=""
        )
        prompt = _message_tokens(conversation.opening) + _message_tokens(request.text + instruction)
        for turn in conversation.turns:
            prompt += _message_tokens(turn.asked) + _message_tokens(turn.reply)
        keys = "".join(replies.json_schema(request.output_format)["required"])
        generated = self._role.thinking + _message_tokens(keys + reply)
        usage = Usage(prompt=min(prompt, self._role.context - generated), generated=generated)
        return self._mocks.charge(replace(turn_for(request, reply), usage=usage))


def _message_tokens(text: str) -> int:
    return len(text.encode()) // _BYTES_A_TOKEN + _DELIMITERS


class _MockTokenClient(_MeteredRandomEngine):
    """Counts tokens with the model's own tokenizer. Reasoning always takes all of `thinking`."""

    def __init__(self, mocks: MockModels, role: RoleSettings) -> None:
        from runtime.models.loading import load_tokenizer  # imports torch

        super().__init__(mocks, role)
        self._chat = chat = ChatFormat(load_tokenizer(role.model, role.section), role)
        self._layout = Layout(chat, role)
        self._block = _VLLM_BLOCK if engine_kind(role) == "vllm" else 1
        filler = chat.dictated(mocks.reply(Line(2000), random.Random(0)))[:-1]
        self._thought = tuple(filler[place % len(filler)] for place in range(role.thinking))
        self._reasoning = chat.decode(self._thought)
        self._closing = tuple(chat.after_thought(closed=False)) if role.thinking else ()

    async def reply(self, conversation: Conversation, request: Request[object], seed: int) -> Turn:
        if not request.constrained:
            instruction = replies.instruction(request.output_format, as_json=False, luck="")
            request = replace(request, text=f"{request.text}\n\n{instruction}")
        reply = self._mocks.reply(request.output_format, random.Random(seed))
        segment, context, asked = self._layout.prompt(conversation, request)
        reply_ids = tuple(self._chat.dictated(reply))

        prompt, thought = len(context) + len(asked), len(self._thought)
        cached = len(context) - 1 if context else self._mocks.cached(asked, self._role)
        if thought:  # one call for the reasoning, and another for the reply
            usage = self._call_usage(prompt, cached, generated=thought)
            second_prompt = prompt + thought + len(self._closing)
            usage += self._call_usage(second_prompt, prompt + thought - 1, generated=len(reply_ids))
        else:
            usage = self._call_usage(prompt, cached, generated=len(reply_ids))

        prompt_span = Span((*asked, *self._thought, *self._closing))
        logprobs = (_A_LOGPROB,) * len(reply_ids)
        reply_span = Span(reply_ids, trainable=True, choice=request.choice, logprobs=logprobs)
        turn = replace(
            turn_for(request, reply),
            reasoning=self._reasoning,
            spans=(prompt_span, reply_span),
            segment=segment,
            usage=usage,
        )
        return self._mocks.charge(turn)

    def _call_usage(self, prompt: int, cached: int, generated: int) -> Usage:
        """Returns one call's usage, with the cached tokens rounded down to whole blocks."""
        return Usage(prompt, cached - cached % self._block, generated)

    async def loss(self, text: str, asked: tuple[str, str] | None) -> float:
        given = self._chat.start(*asked) if asked else []
        self._mocks.charge_loss(len(given) + len(self._chat.dictated(text)))
        return await super().loss(text, asked)

    async def sample(self, asked: tuple[str, str], tokens: int, seed: int) -> list[int]:
        usage = self._call_usage(len(self._chat.start(*asked)), cached=0, generated=tokens)
        self._mocks.charge(Turn("sample", asked[1], "", judged=False, free_text=True, usage=usage))
        return [self._chat.end] * tokens

    async def logprobs(self, asked: tuple[str, str], reply: Sequence[int]) -> list[float]:
        self._mocks.charge_loss(len(self._chat.start(*asked)) + len(reply))
        return [_A_LOGPROB] * len(reply)
