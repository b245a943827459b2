"""The conversations that a warm start imitates: read from a data set, stored, and tokenized."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from reward.credit import TurnCredit
from runtime.errors import BadInput
from runtime.llm.conversation import Conversation, Turn
from runtime.llm.requests import Choice, Fields, Line, OutputFormat, Request
from runtime.store.files import read_jsonl, text_digest, write_jsonl
from training.settings import WarmStartSettings
from training.trainer.replay.prompts import OPENING
from training.trainer.samples import Example, examples_of
from training.trainer.sources import Source

if TYPE_CHECKING:  # it brings transformers
    from runtime.llm.layout import Layout

DEMONSTRATIONS_VERSION = 1
SOURCE = "warm.source"
_KIND = "demonstration"
_ROLES = {"human": "user", "gpt": "assistant"}  # ShareGPT's names for them

Row = Mapping[str, Any]


def warm_start_digests(settings: WarmStartSettings) -> dict[str, str]:
    """Returns what a run knows its source by. A data set counts by its content, so it may move."""
    if settings.source is None:
        return {}
    if settings.plays_scenes:
        return {SOURCE: settings.source}
    return {SOURCE: text_digest(ascii(read_data_set(settings)))}


def read_data_set(settings: WarmStartSettings) -> list[Conversation]:
    """Returns up to `warm.conversations` of the source's conversations."""
    assert settings.source, "only a warm start has a source"
    file_types = ".jsonl, .json or .parquet"
    source = Source(
        settings.source, settings.subset, settings.split, SOURCE, "conversations", file_types
    )
    rows = source.rows(settings.conversations)
    if not rows:
        raise source.empty
    return [_conversation(row, f"{SOURCE}: {source.name}") for row in rows]


def write_demonstrations(path: Path, conversations: Iterable[Conversation]) -> None:
    rows = ({"messages": _messages(conversation)} for conversation in conversations)
    write_jsonl(path, ({"version": DEMONSTRATIONS_VERSION} | row for row in rows))


def read_demonstrations(path: Path) -> list[Conversation]:
    return [_conversation(row, str(path)) for row in read_jsonl(path, DEMONSTRATIONS_VERSION)]


def _messages(conversation: Conversation) -> list[dict[str, Any]]:
    """A reply that isn't to be imitated has the weight 0, as in an export."""
    messages: list[dict[str, Any]] = [{"role": "system", "content": conversation.opening}]
    for turn in conversation.turns:
        reply = {"content": turn.reply, "weight": int(turn.judged), "options": turn.options}
        messages += [{"role": "user", "content": turn.asked}, {"role": "assistant", **reply}]
    return messages


def _conversation(row: Row, where: str) -> Conversation:
    """Reads `messages`, ShareGPT's `conversations`, or a `prompt` with its `completion`."""
    messages = [_message(each, where) for each in _listed(row, where)]
    opening = messages.pop(0)["content"] if messages[0]["role"] == "system" else OPENING
    turns = []
    for asked, reply in zip(messages[::2], messages[1::2], strict=False):
        if (asked["role"], reply["role"]) != ("user", "assistant"):
            raise BadInput(
                f"{where}: the user and the assistant must take turns, and don't at "
                f"{asked['content']!r:.60}."
            )
        options = tuple(map(tuple, reply.get("options") or ()))
        imitated = reply.get("weight") != 0
        turn = Turn(_KIND, asked["content"], reply["content"], imitated, free_text=not options)
        turns.append(replace(turn, options=options))
    if not turns:
        raise BadInput(f"{where}: a conversation has no reply by the assistant to imitate.")
    return Conversation(opening, tuple(turns))


def _listed(row: Row, where: str) -> Sequence[object]:
    """Returns a row's messages, in whichever form it has them."""
    for column in ("messages", "conversations"):
        if row.get(column) and isinstance(row[column], list):
            return list(row[column])
    match row:
        case {"prompt": str(prompt), "completion": str(reply)}:
            return [{"role": "user", "content": prompt}, {"role": "assistant", "content": reply}]
        case {"prompt": [*earlier], "completion": [_, *_] as completion}:
            context = [each | {"weight": 0} if isinstance(each, dict) else each for each in earlier]
            return [*context, *completion]
    raise BadInput(
        f"{where}: a row has no list of `messages` or `conversations`, and no `prompt` with a "
        f"`completion`. Its columns are: {', '.join(row)}."
    )


def _message(message: object, where: str) -> Row:
    match message:
        case {"role": str(role), "content": str(text)} | {"from": str(role), "value": str(text)}:
            assert isinstance(message, dict), "it has matched one"
            return message | {"role": _ROLES.get(role.lower(), role.lower()), "content": text}
    raise BadInput(
        f"{where}: {message!r:.60} is no message, with a `role` and a text as `content`."
    )


def tokenized(conversations: Iterable[Conversation], layout: "Layout") -> Iterator[Example]:
    """Yields the examples to train on. A conversation ends before a turn that doesn't fit."""
    for conversation in conversations:
        laid_out = Conversation(conversation.opening)
        with suppress(BadInput):
            for turn in conversation.turns:
                request = Request(_KIND, turn.asked, _format_of(turn, layout), "", turn.judged)
                laid_out = laid_out.then(layout.demonstrate(laid_out, request, turn.reply))
        credit = {number: TurnCredit() for number, turn in enumerate(laid_out.turns) if turn.judged}
        for example in examples_of(laid_out, credit):
            yield example | {"weight": 1.0}


def _format_of(turn: Turn, layout: "Layout") -> OutputFormat[object]:
    if turn.options:
        return Fields({str(place): Choice(each) for place, each in enumerate(turn.options)})
    return Line(len(layout.chat.dictated(turn.reply)))  # only its room in tokens is read
