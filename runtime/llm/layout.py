"""Decides where a turn's tokens go: after the conversation's latest segment, or in a new one."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from runtime.config.settings import RoleSettings
from runtime.llm.chat import ChatFormat
from runtime.llm.conversation import Conversation, Span, Turn
from runtime.llm.requests import Request
from runtime.llm.roles import LEFT_OUT, no_room, turn_for


@dataclass(frozen=True)
class Layout:
    """Builds the prompts of a conversation so that they fit the role's context.

    A segment is a run of turns that share one context. When it is full, the next one starts.
    """

    chat: ChatFormat
    role: RoleSettings

    def dictate(self, conversation: Conversation, request: Request[object], reply: str) -> Turn:
        """Returns the turn for a reply that is given instead of sampled. It isn't trainable."""
        segment, _, new_ids = self.prompt(conversation, request)
        span = Span((*new_ids, *self._without_thought(reply)))
        return replace(turn_for(request, reply), spans=(span,), segment=segment)

    def demonstrate(self, conversation: Conversation, request: Request[object], reply: str) -> Turn:
        """Returns the turn for a given reply that is to be imitated."""
        turn = self.dictate(conversation, request, reply)
        ids, reply_ids = turn.spans[0].ids, tuple(self.chat.dictated(reply))
        choice = self.chat.grammar(request.choice)
        spans = (Span(ids[: -len(reply_ids)]), Span(reply_ids, True, choice))
        return replace(turn, spans=spans)

    def _without_thought(self, reply: str) -> list[int]:
        """Returns the ids of a reply, after an empty reasoning block if thinking is on."""
        closing = self.chat.after_thought(closed=False) if self.role.thinking else []
        return closing + self.chat.dictated(reply)

    @cached_property
    def _reserved(self) -> int:
        """Returns how many tokens any reply may need beside its own."""
        return len(self._without_thought("")) + self.role.thinking

    def prompt(
        self, conversation: Conversation, request: Request[object], spare: int = 0
    ) -> tuple[int, list[int], list[int]]:
        """Returns the turn's segment, the ids of the context that it keeps, and the ids it adds.

        Room is left for the reply, and for `spare` tokens more.
        """
        room = self.role.context - self._reserved - request.output_format.max_tokens - spare
        if not conversation.turns:
            segment = 0
            new_ids = self.chat.start(conversation.opening, request.text)
        else:
            context = conversation.ids
            new_ids = self.chat.follow(request.text)
            if len(context) + len(new_ids) <= room:
                return conversation.segment, context, new_ids
            segment = conversation.segment + 1
            new_ids = self._new_segment(conversation, request, room)
        if len(new_ids) > room:
            raise no_room(self.role, request, self.role.context + len(new_ids) - room)
        return segment, [], new_ids

    def _new_segment(
        self, conversation: Conversation, request: Request[object], room: int
    ) -> list[int]:
        """Returns a new segment's prompt: the opening, a notice, the latest turns, the request.

        The last turn is kept if it fits at all, and earlier ones up to half of the free room.
        """
        opening = conversation.opening + LEFT_OUT
        prompt = self.chat.start(opening, request.text)
        half_full = (len(prompt) + room) // 2
        for kept in range(1, len(conversation.turns) + 1):
            longer = self._encode_turns(opening, conversation.turns[-kept:], request.text)
            limit = room if kept == 1 else half_full
            if len(longer) > limit:
                break
            prompt = longer
        return prompt

    def _encode_turns(self, opening: str, turns: Sequence[Turn], message: str) -> list[int]:
        """Returns the ids of the opening, these turns without their reasoning, and a message."""
        messages = [turn.asked for turn in turns] + [message]
        ids = self.chat.start(opening, messages[0])
        for turn, next_message in zip(turns, messages[1:], strict=True):
            ids += self._without_thought(turn.reply) + self.chat.follow(next_message)
        return ids
