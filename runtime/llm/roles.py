"""A model in a role, such as the policy or the referee. It always answers with a valid value."""

import math
from collections import deque
from collections.abc import Sequence
from pathlib import Path
from typing import Protocol, TypeVar, runtime_checkable

from runtime.config.settings import RoleSettings
from runtime.errors import BadInput, Stop
from runtime.frozen import replace
from runtime.llm.conversation import Conversation, Turn, Usage
from runtime.llm.requests import Request, is_valid
from runtime.seeds import derive

V = TypeVar("V")

LEFT_OUT = "\n\n(Earlier turns are left out here for lack of room.)"
_NOTHING = Usage()
_FEW_FAILURES = 10  # too few to tell a rate by
_LATEST = 200  # the requests that the budget is held to, so that a good start hides no burst


class ModelClient(Protocol):
    """An engine with one role's chat template, sampling settings and adapter."""

    async def reply(self, conversation: Conversation, request: Request[object], seed: int) -> Turn:
        """Samples one reply. It is empty if the model didn't finish."""

    def dictate(self, conversation: Conversation, request: Request[object], reply: str) -> Turn:
        """Returns a turn with the given reply, laid out as if the model had written it."""

    async def loss(self, text: str, asked: tuple[str, str] | None) -> float | None:
        """Returns the loss of `text` in nats, or None if the engine can't score text.

        With `asked`, a system prompt and a message, `text` is scored as the reply to them.
        """


@runtime_checkable
class TokenScorer(Protocol):
    """A client that samples and scores token ids. `asked` is a system prompt and a message."""

    async def sample(self, asked: tuple[str, str], tokens: int, seed: int) -> Sequence[int]:
        """Returns up to so many ids of a reply, from the model's own distribution.

        That is at temperature 1, with no grammar, top-k or top-p.
        """

    async def logprobs(self, asked: tuple[str, str], reply: Sequence[int]) -> list[float]:
        """Returns the log-probability of each id of a reply."""


def turn_for(request: Request[object], reply: str) -> Turn:
    """Returns the turn that answers `request` with `reply`. It has no tokens yet."""
    return Turn(
        request.kind,
        request.text,
        reply,
        request.judged,
        free_text=request.output_format.count is None,
        key=request.key,
        options=request.options,
    )


def no_room(role: RoleSettings, request: Request[object], needed: int) -> BadInput:
    """Returns the error for a request that doesn't fit the role's context."""
    if role.context_key in ("policy.context", "referee.context"):
        advice = (
            "Shorten the persona or world.sentences, or raise it (with --out RUN, a run that has "
            "begun goes on)."
        )
    else:
        advice = "Raise it, if the model takes more."
    return BadInput(
        f"{role.context_key}: {role.context} tokens can't hold a conversation's opening, the "
        f"'{request.kind}' request and its reply, which need {needed}. {advice}"
    )


def over_budget(failed: int, asked: int, budget: float) -> bool:
    """Returns whether too many requests failed. A few count only if they are most of them."""
    return failed > budget * asked and (failed > _FEW_FAILURES or failed > asked / 2)


class Role:
    """Retries invalid replies, falls back on a neutral one, and stops if too many fail."""

    def __init__(
        self,
        client: ModelClient,
        settings: RoleSettings,
        guest_context: int = 0,
        caches: float = 1,
        adapter_name: str = "",
    ) -> None:
        """`guest_context` is the KV room that another role on this engine needs for each of ours.

        `caches` is how many KV caches this process may fill: the replicas, divided by the ranks
        that use them.
        """
        self.client = client
        self._settings = settings
        self._guest_context = guest_context
        self._caches = caches
        self._model_name = "random" if settings.engine == "random" else Path(settings.model).name
        self._adapter_name = adapter_name
        self._failed: deque[bool] = deque(maxlen=_LATEST)  # for each of the latest requests
        self._constrained = True

    def under_test(self, constrained: bool) -> "Role":
        """Returns this role for a benchmark, where failures are scored and never stop the run."""
        retries = self._settings.retries if constrained else 0
        settings = self._settings.model_copy(update={"failure_budget": 1, "retries": retries})
        role = Role(self.client, settings, self._guest_context, self._caches, self._adapter_name)
        role._constrained = constrained
        return role

    def share(self, conversations: int, tokens: int | None = None) -> float:
        """Returns the part of the engine's room that so many conversations take, for `Admission`.

        `tokens` is their total size. By default each counts as a full context.
        """
        role = self._settings
        if role.engine == "openai":  # we can't know its cache, so we just keep it busy
            return 1 / math.ceil(2 * role.openai.concurrency / conversations)
        if tokens is None:
            tokens = conversations * (role.context + self._guest_context)
        return tokens / (role.kv_tokens * self._caches)

    async def ask(
        self, conversation: Conversation, request: Request[V], seed: int
    ) -> tuple[Conversation, V]:
        """Returns the conversation with one more turn, and the value of its reply."""
        turn = await self.turn(conversation, request, seed)
        return conversation.then(turn), request.value(turn)

    async def turn(self, conversation: Conversation, request: Request[object], seed: int) -> Turn:
        """Returns the next turn. If no attempt is valid, it is flagged as a fallback."""
        if not self._constrained:
            request = replace(request, constrained=False)
        output_format = request.output_format
        spent = _NOTHING
        for attempt in range(self._settings.retries + 1):
            turn = await self.client.reply(conversation, request, derive(seed, attempt))
            spent += turn.usage
            if is_valid(output_format, turn.reply):
                self._failed.append(False)
                return replace(
                    turn,
                    cut_off=output_format.cut_off(turn.reply),
                    usage=spent,
                    policy=self._model_name,
                    adapter=self._adapter_name,
                )
        self._count_failure(request.kind)
        if request.constrained or not turn.reply:
            turn = self.client.dictate(conversation, request, request.fallback)
        return replace(
            turn, fallback=True, usage=spent, policy=self._model_name, adapter=self._adapter_name
        )

    async def loss(self, text: str, asked: tuple[str, str] | None = None) -> float | None:
        return await self.client.loss(text, asked)

    def _count_failure(self, kind: str) -> None:
        self._failed.append(True)
        role, failed, asked = self._settings, sum(self._failed), len(self._failed)
        if failed <= _FEW_FAILURES or not over_budget(failed, asked, role.failure_budget):
            return
        if role.engine == "openai":
            advice = f"Use a stronger model, or raise {role.section}.thinking if it reasons first."
        else:
            advice = "Check the chat template, and that the server enforces structured outputs."
        raise Stop(
            f"{role.model} gave no valid reply to {failed} of its latest {asked} "
            f"requests (the last was '{kind}'), which is over {role.section}.failure_budget="
            f"{role.failure_budget}. {advice}"
        )
