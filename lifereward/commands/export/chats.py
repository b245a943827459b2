"""The accepted samples as chat messages."""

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
from sim.record import read_week
from sim.tree import nodes_of, read_forks
from training.trainer.samples import SAMPLES_VERSION, token_weights

Row = dict[str, Any]

_KEYS = ("world", "week", "branch", "resident", "advantage")


def write_chats(
    folder: RunFolder, iterations: Sequence[int], role: RoleSettings, by_reply: bool, out: Path
) -> int:
    """Returns the number of rows."""
    chat, count = ChatFormat(load_tokenizer(role.model), role), 0
    with out.open("w", encoding="utf-8") as file:
        for iteration in iterations:
            for about, conversation, labelled in _accepted(folder, iteration):
                for row in _rows(_messages(conversation, labelled, chat), by_reply):
                    print(json.dumps(row | about, ensure_ascii=False), file=file)
                    count += 1
    return count


def _rows(messages: list[Row], by_reply: bool) -> Iterator[Row]:
    labelled = [place for place, message in enumerate(messages) if message["weight"]]
    if not by_reply:
        yield {"messages": messages[: labelled[-1] + 1]}
        return
    plain = [{k: v for k, v in message.items() if k != "weight"} for message in messages]
    yield from ({"prompt": plain[:place], "completion": [plain[place]]} for place in labelled)


def _messages(conversation: Conversation, labelled: Sequence[bool], chat: ChatFormat) -> list[Row]:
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
    """From the samples themselves, so that no reward has to be run again."""
    path, rollout = folder.samples(iteration), folder.rollout(iteration)
    nodes = {
        (n.world, n.week, n.branch): n for n in nodes_of(read_forks(rollout)) if not n.lookahead
    }
    weeks: dict[Any, dict[str, list[Row]]] = defaultdict(lambda: defaultdict(list))
    try:
        for row in read_jsonl(path, SAMPLES_VERSION):
            if set(_imitated(row)) != {NO_LABEL}:
                weeks[nodes[row["world"], row["week"], row["branch"]]][row["resident"]].append(row)
        for node, samples in weeks.items():
            lives = read_week(node.path(rollout)).lives
            for name, segments in samples.items():
                if not any(labelled := list(_labelled(lives[name].thread, segments))):
                    raise KeyError(name)
                about = {"iteration": iteration} | {key: segments[0][key] for key in _KEYS}
                yield about, lives[name].thread, labelled
    except KeyError as error:
        raise BadInput(f"{path}: doesn't match the rollout beside it. Restore both.") from error


def _imitated(sample: Row) -> list[int]:
    """Returns a sample's labels, without those of turns that are trained against."""
    weighted = zip(sample["labels"], token_weights(sample), strict=True)
    return [label if weight > 0 else NO_LABEL for label, weight in weighted]


def _labelled(conversation: Conversation, samples: Sequence[Row]) -> Iterator[bool]:
    """For each turn, whether a sample has a label within it."""
    for _, turns in itertools.groupby(conversation.turns, lambda turn: turn.segment):
        pieces = [[token for span in turn.spans for token in span.ids] for turn in turns]
        ids = [token for piece in pieces for token in piece]
        own = (_imitated(s) for s in samples if s["input_ids"] == ids[: len(s["input_ids"])])
        labels = iter(next(own, ()))
        for piece in pieces:
            yield bool(set(itertools.islice(labels, len(piece))) - {NO_LABEL})
