"""The `openai` engine: any chat endpoint of that API. It deals in text, so it can't be trained."""

import re
from dataclasses import dataclass, replace

from runtime.config.settings import RoleSettings
from runtime.engines.base import Engine
from runtime.engines.openai.answers import Answer, first_tokens, spoken, token_count
from runtime.engines.openai.dialect import Dialect, negotiate, wanted_options
from runtime.engines.openai.endpoint import Endpoint, Filtered, Refused
from runtime.errors import BadInput
from runtime.llm import replies
from runtime.llm.conversation import Conversation, Turn, Usage
from runtime.llm.requests import Request
from runtime.llm.roles import LEFT_OUT, ModelClient, no_room, turn_for
from runtime.llm.weighing import weighed
from runtime.progress import say

_BYTES_A_TOKEN = 3  # fewer than in most text, so a conversation is shortened a little early
_DELIMITERS = 10  # tokens around a request and its reply
_PADDING = 32  # tokens of a lead-in, or of JSON's punctuation
_REASONS = 256  # tokens that a judge may write around its grade, where no schema binds it
_TOO_LONG = re.compile(
    r"context.{0,10}(length|size|window)|too (long|large|many tokens)"
    r"|maximum.{0,30}(length|tokens)",
    re.IGNORECASE,
)


async def check_endpoint(role: RoleSettings) -> None:
    """Tries a role's endpoint, so that a wrong address, key or model shows before any work."""
    endpoint = Endpoint(role)
    try:
        await negotiate(endpoint, role)
    finally:
        await endpoint.close()


class OpenAIEngine(Engine):
    """Sends requests to somebody else's server, in the dialect that it turns out to take."""

    def __init__(self, settings: RoleSettings) -> None:
        self._endpoint = Endpoint(settings)
        self._dialects: dict[str, Dialect] = {}  # by role

    async def close(self) -> None:
        await self._endpoint.close()

    async def client(self, role: RoleSettings) -> ModelClient:
        if role.section not in self._dialects:
            dialect = await negotiate(self._endpoint, role)
            refused = [key for key in wanted_options(role) if key not in dialect.options]
            if refused:
                say(f"The {role.section}'s server refuses {', '.join(refused)}: left to it.")
            if not dialect.structured:
                say(f"The {role.section}'s server enforces no format, so it is asked for in words.")
            if role.section == "referee" and not dialect.weighs:
                say("The referee's server gives no probabilities, so its answers are sampled.")
            self._dialects[role.section] = dialect
        return ChatClient(self._endpoint, self._dialects[role.section], role)


@dataclass(frozen=True)
class ChatClient:
    """Answers one role's requests through a chat endpoint.

    When a conversation outgrows the context, its earliest turns are left out. A turn's `segment` is
    the number of turns that were left out for it.
    """

    endpoint: Endpoint
    dialect: Dialect
    role: RoleSettings

    def dictate(self, conversation: Conversation, request: Request[object], reply: str) -> Turn:
        return replace(turn_for(request, reply), segment=conversation.segment)

    async def loss(self, text: str, asked: tuple[str, str] | None) -> None:
        """Returns None, since a chat endpoint doesn't score a given text."""

    async def reply(self, conversation: Conversation, request: Request[object], seed: int) -> Turn:
        """Returns the model's turn. If the prompt is too long, it tries again with fewer turns."""
        tokens = self.role.thinking + _reply_tokens(request)
        if request.grades and not self.dialect.structured:
            tokens += min(_REASONS, self.role.context // 16)
        room = self.role.context - tokens
        first = _first_kept(conversation, request, room)
        dialect = self.dialect if request.constrained else replace(self.dialect, structured=False)
        weighs = request.weighs and dialect.weighs
        if weighs:
            dialect = dialect.for_weighing()
        spent = Usage()
        while True:
            opening, turns = _messages(conversation, first, request, dialect)
            body = dialect.body(opening, turns, tokens, request.output_format, seed)
            try:
                answer = await self.endpoint.chat(body)
            except Filtered:
                return replace(turn_for(request, ""), usage=spent)
            except Refused as refusal:
                if refusal.status == 413 or _TOO_LONG.search(refusal.said):
                    overflow = BadInput(
                        f"{self.role.section}.model: {self.role.model} has no room for a "
                        f"conversation's opening, the '{request.kind}' request and its reply. "
                        f"{refusal}"
                    )
                elif dialect.structured:  # it takes schemas, but perhaps not this one
                    dialect = replace(dialect, structured=False)
                    continue
                else:
                    raise
            else:
                usage = _usage(answer)
                spent += usage
                if usage.prompt <= room:
                    break
                overflow = no_room(self.role, request, usage.prompt + tokens)
            if first == len(conversation.turns):
                raise overflow
            first = (first + len(conversation.turns) + 1) // 2  # leaves out half of what was kept
        reasoning, said, finished = spoken(answer)
        turn = turn_for(request, replies.heard(request, said, finished))
        if weighs:
            turn = weighed(turn, first_tokens(answer))
        return replace(turn, reasoning=reasoning, segment=first, usage=spent)


def _reply_tokens(request: Request[object]) -> int:
    """Returns how many tokens to allow for the reply, with the JSON around it."""
    output_format = request.output_format
    tokens = output_format.max_tokens
    if not output_format.count:
        # That bound is in bytes. Free text takes far fewer tokens, and can be cut at a stop.
        tokens //= 2
    keys = replies.json_schema(output_format)["required"]
    return tokens + _PADDING + sum(_message_tokens(key) for key in keys)


def estimated_tokens(text: str) -> int:
    """Returns a generous guess at a text's length in tokens, made without a tokenizer."""
    return len(text.encode()) // _BYTES_A_TOKEN


def _message_tokens(text: str) -> int:
    return estimated_tokens(text) + _DELIMITERS // 2


def _first_kept(conversation: Conversation, request: Request[object], room: int) -> int:
    """Returns the number of the first turn to send, so that the prompt fits in `room` tokens.

    A new segment starts half full, so that its start stays in the server's cache for a while.
    """
    instruction = replies.instruction(request.output_format, as_json=True, luck="")
    room -= _message_tokens(conversation.opening + LEFT_OUT)
    room -= _message_tokens(request.text + instruction)
    sizes = [
        _message_tokens(turn.asked) + _message_tokens(turn.reply) for turn in conversation.turns
    ]
    first = conversation.segment
    if sum(sizes[first:]) > room:
        while first < len(sizes) - 1 and sum(sizes[first:]) > room // 2:
            first += 1  # the latest turn stays, unless the server's own count rules it out
    return first


def _messages(
    conversation: Conversation, first: int, request: Request[object], dialect: Dialect
) -> tuple[str, list[str]]:
    """Returns the system prompt, and the texts from turn `first` on, with the request last."""
    opening = conversation.opening + LEFT_OUT if first else conversation.opening
    texts = []
    for turn in conversation.turns[first:]:
        texts += [turn.asked, turn.reply]
    instruction = replies.instruction(
        request.output_format, as_json=dialect.structured, luck=request.text
    )
    texts.append(f"{request.text}\n\n{instruction}")
    return opening, texts


def _usage(answer: Answer) -> Usage:
    """Returns the server's own counts of tokens. Any that it leaves out is 0."""
    return Usage(
        prompt=token_count(answer, "prompt_tokens"),
        cached=token_count(answer, "prompt_tokens_details", "cached_tokens"),
        generated=token_count(answer, "completion_tokens"),
    )
