"""Where one case is played: who sits at it, and a transcript of all that they were asked."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal, TypeVar

from runtime.llm.conversation import Conversation, Turn
from runtime.llm.requests import OutputFormat, Request
from runtime.llm.roles import Role
from runtime.seeds import derive

V = TypeVar("V")
# Only the policy carries the adapter under test. The base is the same model without it.
Seat = Literal["policy", "base", "opponent", "judge", "referee"]
_SILENCE = "..."


@dataclass
class Speaker:
    """One conversation with the model in a seat. It only grows."""

    seat: Seat
    conversation: Conversation
    _role: Role
    _seed: int

    async def ask(self, text: str, form: OutputFormat[V], kind: str = "ask") -> V | None:
        """None if no valid reply came."""
        request = Request(kind, text, form, _SILENCE, judged=False)
        turn = await self._role.turn(
            self.conversation, request, derive(self._seed, len(self.conversation.turns))
        )
        self.conversation = self.conversation.then(turn)
        return None if turn.fallback else form.value(turn.reply)


class Table:
    def __init__(self, roles: Mapping[Seat, Role], seed: int) -> None:
        self.seed = seed  # the case's own, and the same for every checkpoint
        self._roles = roles
        self._speakers: dict[str, Speaker] = {}

    def speaker(self, name: str, opening: str, seat: Seat = "policy") -> Speaker:
        """A new conversation. Its name is its own within the case, and keys its sampling."""
        if name in self._speakers:
            raise ValueError(f"this case has a speaker named '{name}' already")
        speaker = Speaker(seat, Conversation(opening), self.role(seat), derive(self.seed, name))
        self._speakers[name] = speaker
        return speaker

    def role(self, seat: Seat) -> Role:
        """For losses, and for code that keeps its own threads. Hand those to `keep`."""
        if seat not in self._roles:
            raise ValueError(f"no metric that is scored here has '{seat}' among its seats")
        return self._roles[seat]

    def keep(self, name: str, conversation: Conversation, seat: Seat = "policy") -> None:
        self.speaker(name, conversation.opening, seat).conversation = conversation

    def turns(self, seat: Seat | None = None) -> list[Turn]:
        speakers = (s for s in self._speakers.values() if seat in (None, s.seat))
        return [turn for speaker in speakers for turn in speaker.conversation.turns]

    @property
    def transcript(self) -> list[dict[str, Any]]:
        return [
            {"speaker": name, "seat": speaker.seat, "opening": speaker.conversation.opening}
            | {"turns": [_shown(turn) for turn in speaker.conversation.turns]}
            for name, speaker in self._speakers.items()
            if speaker.conversation.turns
        ]


def _shown(turn: Turn) -> dict[str, Any]:
    fields = ("kind", "asked", "reasoning", "reply", "cut_off")
    return {name: getattr(turn, name) for name in fields} | {"failed": turn.fallback}
