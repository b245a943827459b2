"""Reads a data set's row as a conversation, in each of the usual layouts."""

from collections.abc import Mapping
from typing import Any, Literal

from pydantic import AliasChoices, BaseModel, Field, ValidationError

from runtime.errors import BadInput
from runtime.llm.conversation import Conversation, Turn
from training.trainer.replay.prompts import OPENING

KIND = "demonstration"
_ROLES = {"human": "user", "gpt": "assistant"}  # ShareGPT's names for them


class _Message(BaseModel):
    role: Literal["system", "user", "assistant", "human", "gpt"] = Field(
        validation_alias=AliasChoices("role", "from")
    )
    content: str = Field(validation_alias=AliasChoices("content", "value"))
    weight: Literal[0, 1] | None = None  # with 0, a reply is there only as context
    options: tuple[tuple[str, ...], ...] | None = None  # of each choice that a reply makes

    @property
    def speaker(self) -> str:
        return _ROLES.get(self.role, self.role)


def conversation_in(row: Mapping[str, Any], where: str) -> Conversation:
    """A turn is `judged` if it is to be imitated. A last message of the user's is left out."""
    try:
        messages = [_Message.model_validate(each) for each in _listed(row, where)]
    except ValidationError as failure:
        error = failure.errors()[0]
        field = f"a message's {error['loc'][0]}" if error["loc"] else "a message"
        raise BadInput(f"{where}: {field}: {error['msg']}, not {error['input']!r:.60}.") from None
    opening = str(row.get("system") or OPENING)
    if messages[0].speaker == "system":
        opening = messages.pop(0).content
    for place, message in enumerate(messages):
        if message.speaker != ("user", "assistant")[place % 2]:
            raise BadInput(
                f"{where}: the user and the assistant must take turns, and don't at "
                f"{message.content!r:.60}."
            )
    turns = [_turn(*pair) for pair in zip(messages[::2], messages[1::2], strict=False)]
    if not turns:
        raise BadInput(f"{where}: has no reply by the assistant to imitate.")
    return Conversation(opening, tuple(turns))


def _turn(asked: _Message, reply: _Message) -> Turn:
    options = reply.options or ()
    imitated = reply.weight != 0
    return Turn(KIND, asked.content, reply.content, imitated, not options, options=options)


def _listed(row: Mapping[str, Any], where: str) -> list[Any]:
    """Returns `messages`, ShareGPT's `conversations`, or a `prompt` with its `completion`."""
    for column in ("messages", "conversations"):
        if row.get(column) and isinstance(row[column], list):
            return list(row[column])
    match row:
        case {"prompt": [*earlier], "completion": [_, *_] as completion}:
            context = [each | {"weight": 0} if isinstance(each, dict) else each for each in earlier]
            return [*context, *completion]
        case {"prompt": prompt, "completion": reply}:
            return [{"role": "user", "content": prompt}, {"role": "assistant", "content": reply}]
    raise BadInput(
        f"{where}: has no list of `messages` or `conversations`, and no `prompt` with a "
        f"`completion`. Its columns are: {', '.join(row)}."
    )
