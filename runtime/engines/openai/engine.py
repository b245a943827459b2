"""The `openai` engine: any chat endpoint of that API. It deals in text, so it can't be trained."""

import re
from dataclasses import dataclass, replace
from typing import Any

from runtime.config.settings import RoleSettings
from runtime.engines.base import Engine
from runtime.engines.openai.dialect import Dialect, negotiate, spoken, wanted_options
from runtime.engines.openai.endpoint import Endpoint, Refused
from runtime.errors import BadInput
from runtime.llm import replies
from runtime.llm.conversation import Conversation, Turn, Usage
from runtime.llm.requests import Request
from runtime.llm.roles import LEFT_OUT, ModelClient, no_room, turn_for
from runtime.progress import say

_BYTES_A_TOKEN = 3  # fewer than in most text, so that a thread is shortened a little early
_DELIMITERS = 10  # tokens around an ask and its reply
_PADDING = 32  # tokens of a lead-in, or of JSON's punctuation
_TOO_LONG = re.compile(
    r"context.{0,10}(length|size|window)|too (long|large|many tokens)"
    r"|maximum.{0,30}(length|tokens)",
    re.IGNORECASE,
)
_FILTERED = re.compile(r"content_filter|content_policy|invalid_prompt")


async def check_endpoint(role: RoleSettings) -> None:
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
            self._dialects[role.section] = dialect
        return ChatClient(self._endpoint, self._dialects[role.section], role)


@dataclass(frozen=True)
class ChatClient:
    """A segment is numbered by the turns that it leaves out."""

    endpoint: Endpoint
    dialect: Dialect
    role: RoleSettings

    def dictate(self, conversation: Conversation, request: Request[object], reply: str) -> Turn:
        return replace(turn_for(request, reply), segment=conversation.segment)

    async def loss(self, text: str, asked: tuple[str, str] | None) -> None:
        """A chat endpoint doesn't score a given text."""

    async def reply(self, conversation: Conversation, request: Request[object], seed: int) -> Turn:
        # A form's bound is in bytes. Free text takes far fewer tokens, and can be cut at a stop.
        words = request.output_format.max_tokens // (1 if request.output_format.count else 2)
        tokens = self.role.thinking + words + _padding(request)
        room = self.role.context - tokens
        dialect, spent, first = self.dialect, Usage(), _first_kept(conversation, request, room)
        if not request.constrained:
            dialect = replace(dialect, structured=False)
        while True:
            body = dialect.body(
                *_messages(conversation, first, request, dialect),
                tokens,
                request.output_format,
                seed,
            )
            try:
                answer = await self.endpoint.chat(body)
            except Refused as refusal:
                if _FILTERED.search(refusal.said):
                    return replace(turn_for(request, ""), usage=spent)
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
            first = (first + len(conversation.turns) + 1) // 2
        reasoning, said, finished = spoken(answer)
        turn = turn_for(request, replies.heard(request, said, finished))
        return replace(turn, reasoning=reasoning, segment=first, usage=spent)


def _padding(request: Request[object]) -> int:
    return _PADDING + sum(map(_estimate, replies.json_schema(request.output_format)["required"]))


def estimated_tokens(text: str) -> int:
    return len(text.encode()) // _BYTES_A_TOKEN


def _estimate(text: str) -> int:
    return estimated_tokens(text) + _DELIMITERS // 2


def _first_kept(conversation: Conversation, request: Request[object], room: int) -> int:
    """A new segment starts half full, so that its start stays in the server's cache a while."""
    format_ = replies.instruction(request.output_format, True, "")
    room -= _estimate(conversation.opening + LEFT_OUT) + _estimate(request.text + format_)
    sizes = [_estimate(turn.asked) + _estimate(turn.reply) for turn in conversation.turns]
    first = conversation.segment
    if sum(sizes[first:]) > room:
        while first < len(sizes) - 1 and sum(sizes[first:]) > room // 2:
            first += 1  # the latest turn stays, unless the server's own count rules it out
    return first


def _messages(
    conversation: Conversation, first: int, request: Request[object], dialect: Dialect
) -> tuple[str, list[str]]:
    earlier = [text for turn in conversation.turns[first:] for text in (turn.asked, turn.reply)]
    format_ = replies.instruction(request.output_format, dialect.structured, request.text)
    return conversation.opening + (LEFT_OUT if first else ""), [
        *earlier,
        f"{request.text}\n\n{format_}",
    ]


def _usage(answer: dict[str, Any]) -> Usage:
    usage = answer.get("usage") or {}
    cached = (usage.get("prompt_tokens_details") or {}).get("cached_tokens")
    counts = (usage.get("prompt_tokens"), cached, usage.get("completion_tokens"))
    return Usage(*(int(count or 0) for count in counts))
