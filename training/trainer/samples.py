"""The training set: the very token ids that were sampled, with labels on the turns with credit."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Annotated, Any, NotRequired

from pydantic import AfterValidator, TypeAdapter, ValidationError
from typing_extensions import TypedDict

from reward.credit import Credit, TurnCredit
from runtime.errors import BadInput
from runtime.llm.conversation import NO_LABEL, Conversation, Turn, TurnKey
from runtime.store.files import read_jsonl, write_jsonl

SAMPLES_VERSION = 1


def _compiles(regex: str) -> str:
    try:
        return re.compile(regex).pattern
    except re.error as error:
        raise ValueError(error) from error


class Chosen(TypedDict):
    """The tokens of a reply, and the regex that held it."""

    start: int
    stop: int
    regex: Annotated[str, AfterValidator(_compiles)]


class StoredAlternative(TypedDict):
    reply: str
    ids: NotRequired[list[int]]  # added for training, so that scoring needs no tokenizer
    value: float


class StoredTurn(TypedDict):
    """The tokens of a turn from its first label to its last, and the turn's own credit."""

    start: int
    stop: int
    key: TurnKey | None
    weight: float
    alternatives: list[StoredAlternative]


class Example(TypedDict):
    """One row of `samples.jsonl`: a segment of a conversation, up to its last label."""

    input_ids: list[int]
    labels: list[int]
    choices: NotRequired[list[Chosen]]
    words: NotRequired[list[Chosen]]  # as `choices`, for free text
    weight: NotRequired[float]  # in the loss: 1, or below 0 for a rejected week; replay has none
    turns: NotRequired[list[StoredTurn]]
    logprobs: NotRequired[list[float]]  # the sampler's, for each labelled token
    rejected: NotRequired["Example"]  # which an objective may pair with this one; never stored


def count_labels(examples: Iterable[Mapping[str, Any]]) -> int:
    return sum(label != NO_LABEL for example in examples for label in example["labels"])


def examples_of(conversation: Conversation, credit: Mapping[int, TurnCredit]) -> Iterator[Example]:
    """Yields an example for each segment that has a label. `credit` is by the turn's number."""
    for segment in range(conversation.segment + 1):
        turns = [
            (turn, credit.get(number))
            for number, turn in enumerate(conversation.turns)
            if turn.segment == segment
        ]
        example = _example(turns)
        if example["labels"]:
            yield example


def _example(turns: Iterable[tuple[Turn, TurnCredit | None]]) -> Example:
    ids: list[int] = []
    labels: list[int] = []
    logprobs: list[float] = []
    choices: list[Chosen] = []
    words: list[Chosen] = []
    stored_turns: list[StoredTurn] = []
    for turn, credit in turns:
        starts = []
        for span in turn.spans:
            start = len(ids)
            ids += span.ids
            if credit and span.trainable:
                starts.append(start)
                labels += [NO_LABEL] * (start - len(labels)) + list(span.ids)
                logprobs += span.logprobs
                if span.choice:
                    choices.append(Chosen(start=start, stop=len(ids), regex=span.choice))
                if span.words:
                    words.append(Chosen(start=start, stop=len(ids), regex=span.words))
        if credit and starts and (turn.key or credit != TurnCredit()):
            stored_turns.append(_stored(turn, credit, starts[0], len(labels)))
    example = Example(input_ids=ids[: len(labels)], labels=labels, choices=choices)
    if words:
        example["words"] = words
    if stored_turns:
        example["turns"] = stored_turns
    if len(logprobs) == count_labels([example]):
        example["logprobs"] = logprobs
    return example


def _stored(turn: Turn, credit: TurnCredit, start: int, stop: int) -> StoredTurn:
    alternatives = [
        StoredAlternative(reply=reply, value=float(value)) for reply, value in credit.alternatives
    ]
    weight = float(credit.weight)
    return StoredTurn(
        start=start, stop=stop, key=turn.key, weight=weight, alternatives=alternatives
    )


def write_samples(path: Path, credits: Iterable[Credit]) -> None:
    rows = (
        {
            "version": SAMPLES_VERSION,
            "world": credit.node.world,
            "branch": credit.node.branch,
            "week": credit.node.week,
            "resident": credit.candidate.resident,
            "advantage": credit.candidate.advantage,
            "weight": float(credit.weight),
            **example,
        }
        for credit in credits
        for example in examples_of(credit.conversation, credit.turns)
    )
    write_jsonl(path, rows)


def read_examples(path: Path) -> list[Example]:
    damaged = BadInput(f"{path}: not a file of samples. Make it again with `lifereward score`.")
    try:
        examples = TypeAdapter(list[Example]).validate_python(read_jsonl(path, SAMPLES_VERSION))
    except ValidationError as error:
        raise damaged from error
    if not all(map(_is_consistent, examples)):
        raise damaged
    return examples


def _is_consistent(example: Example) -> bool:
    labels = example["labels"]
    for reply in (*example.get("choices", ()), *example.get("words", ())):
        start, stop = reply["start"], reply["stop"]
        if not 0 < start < stop <= len(labels) or NO_LABEL in labels[start:stop]:
            return False
    if "logprobs" in example and len(example["logprobs"]) != count_labels([example]):
        return False
    return len(example["input_ids"]) == len(labels)


def add_alternatives_ids(examples: Iterable[Example], tokenize: Callable[[str], list[int]]) -> None:
    for example in examples:
        for turn in example.get("turns", ()):
            for alternative in turn["alternatives"]:
                alternative["ids"] = tokenize(alternative["reply"])


def token_weights(example: Mapping[str, Any]) -> list[float]:
    """Returns each token's weight in the loss: its trajectory's, times its turn's."""
    weight = example.get("weight", 1.0)
    weights = [weight] * len(example["labels"])
    for turn in example.get("turns", ()):
        for place in range(turn["start"], turn["stop"]):
            weights[place] = weight * turn["weight"]
    return weights
