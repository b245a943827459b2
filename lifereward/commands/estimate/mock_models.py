"""Stand-ins for the models: they reply by chance, and count what a model would have spent."""

import random
import re
from collections.abc import Iterable, Sequence
from dataclasses import astuple, dataclass, replace

from runtime.config.settings import RoleSettings
from runtime.engines.checks import engine_kind
from runtime.engines.random_engine import RandomEngine
from runtime.llm import replies
from runtime.llm.conversation import Conversation, Span, Turn, Usage
from runtime.llm.requests import Begun, Line, OutputFormat, Request, Text
from runtime.llm.roles import Role, turn_for
from runtime.llm.sentences import STOPS

_VLLM_BLOCK = 16  # tokens; it caches only whole blocks
_BYTES_A_TOKEN = 4  # the rule of thumb for English, where the tokenizer is a server's
_A_LOGPROB = -1.23456  # as long in a file as a real one
_DELIMITERS = 5  # tokens around a message


@dataclass(frozen=True)
class Cost:
    calls: float = 0
    prompt: float = 0
    computed: float = 0
    generated: float = 0
    scored: float = 0  # tokens of texts whose loss is taken
    trained: float = 0
    disk: float = 0  # bytes

    def __add__(self, other: "Cost") -> "Cost":
        return Cost(*(a + b for a, b in zip(astuple(self), astuple(other), strict=True)))

    def __mul__(self, times: float) -> "Cost":
        return Cost(*(amount * times for amount in astuple(self)))


class MockModels:
    """The stand-ins of one stage, with one meter and an empty prefix cache."""

    def __init__(self, texts: Iterable[str], share: float = 1) -> None:
        """Free text is cut from `texts`, so it is in the world's language. `share` is the part of
        a world's residents that is played, and so of the cache that is theirs."""
        self._prose = " ".join(re.sub(rf'[\x00-\x1f<>"{STOPS}]', " ", " ".join(texts)).split())
        self._share = share
        self._calls, self._usage, self._scored = 0, Usage(), 0
        self._clock = 0  # tokens that have entered the cache
        self._seen: dict[int, int] = {}  # when each prefix was last used, by its hash

    def role(self, settings: RoleSettings) -> Role:
        if settings.has_tokenizer:
            return Role(_Tokens(self, settings), settings)
        return Role(
            (_Endpoint if settings.engine == "openai" else _Chance)(self, settings), settings
        )

    def spent(self) -> Cost:
        """Since it was last asked."""
        usage = self._usage
        cost = Cost(self._calls, usage.prompt, usage.computed, usage.generated, self._scored)
        self._calls, self._usage, self._scored = 0, Usage(), 0
        return cost

    def charge(self, turn: Turn) -> Turn:
        self._calls += 1
        self._usage += turn.usage
        self._clock += turn.usage.computed
        return turn

    def charge_loss(self, tokens: int) -> None:
        self._scored += tokens

    def cached(self, prompt: Sequence[int], role: RoleSettings) -> int:
        """How much of a thread's first prompt other threads have left in the cache."""
        oldest, prefix, found = self._clock - role.kv_tokens * self._share, hash(role.model), 0
        for token in prompt[:-1]:
            prefix = hash((prefix, token))
            found += self._seen.get(prefix, oldest) > oldest
            self._seen[prefix] = self._clock
        return found

    def reply(self, form: OutputFormat[object], rng: random.Random) -> str:
        """Each option is as likely as any other, and so is each length that the form allows."""
        match form:
            case Text(sentences, length):
                count = rng.randint(1, sentences)
                return (
                    '"' + " ".join(self._words(length - 1, rng) + "." for _ in range(count)) + '"'
                )
            case Line(length):
                return self._words(length - 1, rng)
            case Begun(start, rest):
                return f'"{start} {self.reply(rest, rng)[1:]}'
        return form.random(rng)

    def _words(self, most: int, rng: random.Random) -> str:
        start, length = rng.randrange(len(self._prose) or 1), rng.randint(min(2, most), most)
        words = (self._prose[start : start + length] + " " + self._prose[:length])[:length]
        return words.strip().ljust(min(2, most) or 1, "a")


class _Chance(RandomEngine):
    def __init__(self, mocks: MockModels, role: RoleSettings) -> None:
        self._mocks, self._role = mocks, role

    async def reply(self, conversation: Conversation, request: Request[object], seed: int) -> Turn:
        return self._mocks.charge(await super().reply(conversation, request, seed))


class _Endpoint(_Chance):
    """Nothing counts as cached, since a server needn't have a cache or tell of it."""

    async def reply(self, conversation: Conversation, request: Request[object], seed: int) -> Turn:
        reply = self._mocks.reply(request.output_format, random.Random(seed))
        asked = request.text + replies.instruction(request.output_format, request.constrained, "")
        earlier = (text for turn in conversation.turns for text in (turn.asked, turn.reply))
        prompt = sum(map(_in_a_message, (conversation.opening, *earlier, asked)))
        keys = "".join(replies.json_schema(request.output_format)["required"])
        generated = self._role.thinking + _in_a_message(keys + reply)
        usage = Usage(min(prompt, self._role.context - generated), 0, generated)
        return self._mocks.charge(replace(turn_for(request, reply), usage=usage))


def _in_a_message(text: str) -> int:
    return len(text.encode()) // _BYTES_A_TOKEN + _DELIMITERS


class _Tokens(_Chance):
    """A thought takes all of `thinking`."""

    def __init__(self, mocks: MockModels, role: RoleSettings) -> None:
        from runtime.llm.chat import ChatFormat
        from runtime.llm.layout import Layout
        from runtime.models.loading import load_tokenizer

        super().__init__(mocks, role)
        self._chat = chat = ChatFormat(load_tokenizer(role.model, role.section), role)
        self._layout = Layout(chat, role)
        self._block = _VLLM_BLOCK if engine_kind(role) == "vllm" else 1
        some = chat.dictated(mocks.reply(Line(2000), random.Random(0)))[:-1]
        self._thought = tuple(some[n % len(some)] for n in range(role.thinking))
        self._reasoning = chat.decode(self._thought)
        self._closing = tuple(chat.after_thought(closed=False)) if role.thinking else ()

    async def reply(self, conversation: Conversation, request: Request[object], seed: int) -> Turn:
        if not request.constrained:
            request = replace(
                request,
                text=f"{request.text}\n\n{replies.instruction(request.output_format, False, '')}",
            )
        reply = self._mocks.reply(request.output_format, random.Random(seed))
        segment, context, asked = self._layout.prompt(conversation, request)
        said = tuple(self._chat.dictated(reply))
        prompt, thought = len(context) + len(asked), len(self._thought)
        known = len(context) - 1 if context else self._mocks.cached(asked, self._role)
        usage = self._request(prompt, known, thought or len(said))
        if thought:
            known = prompt + thought - 1
            usage += self._request(prompt + thought + len(self._closing), known, len(said))
        reply_span = Span(said, True, request.choice, logprobs=(_A_LOGPROB,) * len(said))
        spans = (Span((*asked, *self._thought, *self._closing)), reply_span)
        turn = replace(turn_for(request, reply), reasoning=self._reasoning, spans=spans)
        return self._mocks.charge(replace(turn, segment=segment, usage=usage))

    def _request(self, prompt: int, known: int, generated: int) -> Usage:
        return Usage(prompt, known - known % self._block, generated)

    async def loss(self, text: str, asked: tuple[str, str] | None) -> float:
        given = self._chat.start(*asked) if asked else []
        self._mocks.charge_loss(len(given) + len(self._chat.dictated(text)))
        return await super().loss(text, asked)
