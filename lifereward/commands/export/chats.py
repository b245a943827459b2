"""Writes a run's accepted samples as chat messages."""

import itertools
import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from runtime.config.settings import RoleSettings
from runtime.errors import BadInput
from runtime.llm.chat import ChatFormat
from runtime.llm.conversation import NO_LABEL, Conversation
from runtime.models.loading import load_tokenizer
from runtime.store.files import read_jsonl
from runtime.store.folder import RunFolder
from sim.record import Node, read_week
from sim.tree import nodes_of, read_forks
from training.trainer.samples import SAMPLES_VERSION, token_weights

Row = dict[str, Any]

_METADATA_KEYS = ("world", "week", "branch", "resident", "advantage")


def has_accepted(folder: RunFolder, iteration: int) -> bool:
    """Returns whether an iteration has a sample with anything to imitate."""
    samples = read_jsonl(folder.samples(iteration), SAMPLES_VERSION)
    return any(map(_is_accepted, samples))


def write_chats(
    folder: RunFolder, iterations: Sequence[int], role: RoleSettings, by_reply: bool, out: Path
) -> int:
    """Writes JSON lines to `out`, and returns their number.

    There is one for each accepted week or, with `by_reply`, for each reply that is trained on.
    """
    chat = ChatFormat(load_tokenizer(role.model), role)
    count = 0
    with out.open("w", encoding="utf-8") as file:
        for iteration in iterations:
            for metadata, conversation, labelled in _accepted(folder, iteration):
                for row in _rows(_messages(conversation, labelled, chat), by_reply):
                    print(json.dumps(row | metadata, ensure_ascii=False), file=file)
                    count += 1
    return count


def _rows(messages: list[Row], by_reply: bool) -> Iterator[Row]:
    """Yields the chat up to its last labelled reply, or a prompt and completion for each such."""
    labelled = [place for place, message in enumerate(messages) if message["weight"]]
    if not by_reply:
        yield {"messages": messages[: labelled[-1] + 1]}
        return
    plain = [_without_weight(message) for message in messages]
    for place in labelled:
        yield {"prompt": plain[:place], "completion": [plain[place]]}


def _without_weight(message: Row) -> Row:
    return {key: value for key, value in message.items() if key != "weight"}


def _messages(conversation: Conversation, labelled: Sequence[bool], chat: ChatFormat) -> list[Row]:
    """Returns a conversation as chat messages. Labelled replies have weight 1, and all else 0."""

    def message(role: str, text: str, weight: bool = False) -> Row:
        return {"role": role, "content": chat.inert(text), "weight": int(weight)}

    messages = [message("system", conversation.opening)]
    for turn, weight in zip(conversation.turns, labelled, strict=True):
        messages += [message("user", turn.asked), message("assistant", turn.reply, weight)]
        if turn.reasoning and not turn.thought_cut_off:
            messages[-1]["reasoning_content"] = chat.inert(turn.reasoning)
    if not chat.has_system_role:
        messages[:2] = [message("user", f"{conversation.opening}\n\n{conversation.turns[0].asked}")]
    return messages


def _accepted(folder: RunFolder, iteration: int) -> Iterator[tuple[Row, Conversation, list[bool]]]:
    """Yields each accepted week's metadata and conversation, and which of its turns are labelled.

    It goes by the stored samples, so that no reward has to be run again.
    """
    path, rollout = folder.samples(iteration), folder.rollout(iteration)
    try:
        for node, by_resident in _samples_by_week(path, rollout).items():
            trajectories = read_week(node.path(rollout)).lives
            for name, samples in by_resident.items():
                conversation = trajectories[name].thread
                labelled = list(_labelled(conversation, samples))
                if not any(labelled):
                    raise KeyError(name)
                metadata = {"iteration": iteration}
                for key in _METADATA_KEYS:
                    metadata[key] = samples[0][key]
                yield metadata, conversation, labelled
    except KeyError as error:
        raise BadInput(f"{path}: doesn't match the rollout beside it. Restore both.") from error


def _samples_by_week(path: Path, rollout: Path) -> dict[Node, dict[str, list[Row]]]:
    """Returns the samples that have something to imitate, by their week and resident."""
    nodes = {
        (node.world, node.week, node.branch): node
        for node in nodes_of(read_forks(rollout))
        if not node.lookahead
    }
    weeks: dict[Node, dict[str, list[Row]]] = defaultdict(lambda: defaultdict(list))
    for sample in read_jsonl(path, SAMPLES_VERSION):
        if _is_accepted(sample):
            node = nodes[sample["world"], sample["week"], sample["branch"]]
            weeks[node][sample["resident"]].append(sample)
    return weeks


def _is_accepted(sample: Row) -> bool:
    return set(_imitated(sample)) != {NO_LABEL}


def _imitated(sample: Row) -> list[int]:
    """Returns a sample's labels, without those of turns that are trained against."""
    weighted = zip(sample["labels"], token_weights(sample), strict=True)
    return [label if weight > 0 else NO_LABEL for label, weight in weighted]


def _labelled(conversation: Conversation, samples: Sequence[Row]) -> Iterator[bool]:
    """Yields, for each turn, whether a sample has a label within it."""
    for _, segment in itertools.groupby(conversation.turns, key=lambda turn: turn.segment):
        ids: list[int] = []
        bounds = []
        for turn in segment:
            start = len(ids)
            for span in turn.spans:
                ids += span.ids
            bounds.append((start, len(ids)))
        labels = _labels_of(ids, samples)
        for start, end in bounds:
            yield any(label != NO_LABEL for label in labels[start:end])


def _labels_of(ids: list[int], samples: Sequence[Row]) -> list[int]:
    """Returns the labels of the sample that a segment's ids begin with, if there is one."""
    for sample in samples:
        if sample["input_ids"] == ids[: len(sample["input_ids"])]:
            return _imitated(sample)
    return []
