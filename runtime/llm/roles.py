"""A model in a role: it answers typed asks with valid values, whatever its engine does."""

import asyncio
import math
import re
from dataclasses import replace
from typing import Protocol, TypeVar

from runtime.config.settings import RoleSettings
from runtime.errors import BadInput, Stop
from runtime.llm.conversation import Conversation, Turn, Usage
from runtime.llm.requests import Request
from runtime.seeds import derive

V = TypeVar("V")

LEFT_OUT = "\n\n(Earlier turns are left out here for lack of room.)"
_FAILURES_ALWAYS_ALLOWED = 10  # so that one early failure isn't a rate of 100%


class ModelClient(Protocol):
    """An engine with one role's template, sampling and adapter."""

    async def reply(self, conversation: Conversation, request: Request[object], seed: int) -> Turn:
        """One attempt. Its reply is empty if the model didn't finish."""

    def dictate(self, conversation: Conversation, request: Request[object], reply: str) -> Turn:
        """The turn in which `reply` is put in the model's mouth."""

    async def loss(self, text: str, asked: tuple[str, str] | None) -> float | None:
        """In nats, of plain text or of the reply to an opening and an ask. None if unknowable."""


def turn_for(request: Request[object], reply: str) -> Turn:
    return Turn(
        request.kind,
        request.text,
        reply,
        request.judged,
        free_text=request.output_format.count is None,
    )


def no_room(role: RoleSettings, request: Request[object], needed: int) -> BadInput:
    mend = (
        "Shorten the persona or world.sentences, or raise it (with --out RUN, a run that has "
        "begun goes on)."
        if role.context_key in ("policy.context", "referee.context")
        else "Raise it, if the model takes more."
    )
    return BadInput(
        f"{role.context_key}: {role.context} tokens can't hold a thread's opening, the "
        f"'{request.kind}' ask and its reply, which need {needed}. {mend}"
    )


class Role:
    def __init__(
        self, client: ModelClient, settings: RoleSettings, guest_context: int = 0, caches: float = 1
    ) -> None:
        """`guest_context` is the KV room kept beside each thread for a role on the same engine.

        `caches` is how many KV budgets fall to this process: replicas over the ranks that use them.
        """
        self._caches = caches
        self._guest_context = guest_context
        self._client = client
        self._settings = settings
        self._asked = 0
        self._failed = 0
        self._constrained = True

    def examined(self, constrained: bool) -> "Role":
        """The role under test. Its failures are a result, so no number of them stops the run."""
        retries = self._settings.retries if constrained else 0
        settings = self._settings.model_copy(update={"failure_budget": 1, "retries": retries})
        role = Role(self._client, settings, self._guest_context, self._caches)
        role._constrained = constrained
        return role

    @property
    def client(self) -> ModelClient:
        return self._client

    @property
    def kv_tokens(self) -> int:
        """The KV tokens that this process may count on."""
        return max(1, int(self._settings.kv_tokens * self._caches))

    def share(self, tokens: int) -> float:
        """Of this process's room on the engine. An endpoint is just kept busy."""
        role = self._settings
        return 0.5 / role.openai.concurrency if role.engine == "openai" else tokens / self.kv_tokens

    def admission(self, conversations: int) -> asyncio.Semaphore:
        """Admits groups of this many threads while they fit the KV budget.

        Threads advance in step, so with too many at once an LRU cache evicts each one just
        before it is needed.
        """
        role = self._settings
        if role.engine == "openai":  # its cache is not ours to know, so just keep it busy
            return asyncio.Semaphore(math.ceil(2 * role.openai.concurrency / conversations))
        groups = self.kv_tokens // (conversations * (role.context + self._guest_context))
        return asyncio.Semaphore(max(1, groups))

    async def ask(
        self, conversation: Conversation, request: Request[V], seed: int
    ) -> tuple[Conversation, V]:
        turn = await self.turn(conversation, request, seed)
        return conversation.then(turn), request.output_format.value(
            request.fallback if turn.fallback else turn.reply
        )

    async def turn(self, conversation: Conversation, request: Request[object], seed: int) -> Turn:
        if not self._constrained:
            request = replace(request, constrained=False)
        self._asked += 1
        spent = Usage()
        for attempt in range(self._settings.retries + 1):
            turn = await self._client.reply(conversation, request, derive(seed, attempt))
            spent += turn.usage
            if re.fullmatch(request.output_format.regex, turn.reply):
                return replace(turn, cut_off=request.output_format.cut_off(turn.reply), usage=spent)
        self._count_failure(request.kind)
        if request.constrained or not turn.reply:
            turn = self._client.dictate(conversation, request, request.fallback)
        return replace(turn, fallback=True, usage=spent)

    async def loss(self, text: str, asked: tuple[str, str] | None = None) -> float | None:
        return await self._client.loss(text, asked)

    def _count_failure(self, kind: str) -> None:
        self._failed += 1
        role = self._settings
        if self._failed > max(_FAILURES_ALWAYS_ALLOWED, role.failure_budget * self._asked):
            mend = (
                f"Use a stronger model, or raise {role.section}.thinking if it reasons first."
                if role.engine == "openai"
                else "Check the chat template, and that the server enforces structured outputs."
            )
            raise Stop(
                f"{role.model} gave no valid reply to {self._failed} of {self._asked} "
                f"asks (the last was '{kind}'), which is over {role.section}.failure_budget="
                f"{role.failure_budget}. {mend}"
            )
