"""The conversations that a warm start imitates: read from a data set, stored, and tokenized."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from reward.credit import TurnCredit
from runtime.config.settings import RoleSettings
from runtime.errors import BadInput
from runtime.llm.conversation import Conversation, Turn
from runtime.llm.requests import Choice, Fields, Line, OutputFormat, Request
from runtime.store.files import read_jsonl, text_digest, write_jsonl
from training.settings import WarmStartSettings
from training.trainer.chat_rows import KIND, conversation_in
from training.trainer.samples import Example, examples_of
from training.trainer.sources import Source

DEMONSTRATIONS_VERSION = 1
SOURCE = "warm.source"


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
    return [
        conversation_in(row, f"{SOURCE}: {source.name}, row {n + 1}") for n, row in rows.items()
    ]


def write_demonstrations(path: Path, conversations: Iterable[Conversation]) -> None:
    rows = ({"messages": _messages(conversation)} for conversation in conversations)
    write_jsonl(path, ({"version": DEMONSTRATIONS_VERSION} | row for row in rows))


def read_demonstrations(path: Path) -> list[Conversation]:
    return [conversation_in(row, str(path)) for row in read_jsonl(path, DEMONSTRATIONS_VERSION)]


def _messages(conversation: Conversation) -> list[dict[str, Any]]:
    """A reply that isn't to be imitated has the weight 0, as in an export."""
    messages: list[dict[str, Any]] = [{"role": "system", "content": conversation.opening}]
    for turn in conversation.turns:
        reply = {"content": turn.reply, "weight": int(turn.judged), "options": turn.options}
        messages += [{"role": "user", "content": turn.asked}, {"role": "assistant", **reply}]
    return messages


def laid_out(conversations: Iterable[Conversation], policy: RoleSettings) -> Iterator[Conversation]:
    """Yields them with the policy's token ids. Each ends before a turn that doesn't fit."""
    from runtime.llm.chat import ChatFormat  # these bring transformers
    from runtime.llm.layout import Layout
    from runtime.models.loading import load_tokenizer

    layout = Layout(ChatFormat(load_tokenizer(policy.model), policy), policy)
    for conversation in conversations:
        with_ids = Conversation(conversation.opening)
        with suppress(BadInput):
            for turn in conversation.turns:
                tokens = len(layout.chat.dictated(turn.reply))
                request = Request(KIND, turn.asked, _format_of(turn, tokens), "", turn.judged)
                with_ids = with_ids.then(layout.demonstrate(with_ids, request, turn.reply))
        yield with_ids


def tokenized(conversations: Iterable[Conversation], policy: RoleSettings) -> list[Example]:
    """Returns the examples to train on."""
    examples: list[Example] = []
    for conversation in laid_out(conversations, policy):
        credit = {n: TurnCredit() for n, turn in enumerate(conversation.turns) if turn.judged}
        examples += (each | {"weight": 1.0} for each in examples_of(conversation, credit))
    return examples


def _format_of(turn: Turn, tokens: int) -> OutputFormat[object]:
    """A reply that is none of its options is imitated as free text, which needs only its room."""
    choices = Fields({str(place): Choice(each) for place, each in enumerate(turn.options)})
    return choices if turn.options and re.fullmatch(choices.regex, turn.reply) else Line(tokens)
