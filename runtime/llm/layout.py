"""Where a turn's tokens go: at the end of the thread's segment, or in a new one."""

from dataclasses import dataclass, replace
from functools import cached_property

from runtime.config.settings import RoleSettings
from runtime.llm.chat import ChatFormat
from runtime.llm.conversation import Conversation, Span, Turn
from runtime.llm.requests import Request
from runtime.llm.roles import LEFT_OUT, no_room, turn_for


@dataclass(frozen=True)
class Layout:
    chat: ChatFormat
    role: RoleSettings

    def dictate(self, conversation: Conversation, request: Request[object], reply: str) -> Turn:
        segment, _, asked = self.prompt(conversation, request)
        span = Span((*asked, *self._without_thought(reply)))
        return replace(turn_for(request, reply), spans=(span,), segment=segment)

    def _without_thought(self, reply: str) -> list[int]:
        closing = self.chat.after_thought(closed=False) if self.role.thinking else []
        return closing + self.chat.dictated(reply)

    @cached_property
    def _reserved(self) -> int:
        """The tokens that any reply may need beside its own."""
        return len(self._without_thought("")) + self.role.thinking

    def prompt(
        self, conversation: Conversation, request: Request[object], spare: int = 0
    ) -> tuple[int, list[int], list[int]]:
        """The turn's segment, the context that it keeps, and the tokens that it adds."""
        room = self.role.context - self._reserved - request.output_format.max_tokens - spare
        if not conversation.turns:
            segment, asked = 0, self.chat.start(conversation.opening, request.text)
        else:
            context, asked = conversation.ids, self.chat.follow(request.text)
            if len(context) + len(asked) <= room:
                return conversation.segment, context, asked
            segment, asked = (
                conversation.segment + 1,
                self._new_segment(conversation, request, room),
            )
        if len(asked) > room:
            raise no_room(self.role, request, self.role.context + len(asked) - room)
        return segment, [], asked

    def _new_segment(
        self, conversation: Conversation, request: Request[object], room: int
    ) -> list[int]:
        """The opening again, a notice, and the latest turns without their reasoning."""
        opening = conversation.opening + LEFT_OUT
        asked = self.chat.start(opening, request.text)
        half_full = (len(asked) + room) // 2
        for kept in range(1, len(conversation.turns) + 1):
            turns = conversation.turns[-kept:]
            ids = self.chat.start(opening, turns[0].asked)
            for turn, text in zip(
                turns, [*(t.asked for t in turns[1:]), request.text], strict=True
            ):
                ids += self._without_thought(turn.reply) + self.chat.follow(text)
            if len(ids) > (room if kept == 1 else half_full):
                break
            asked = ids
        return asked
