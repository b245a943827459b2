"""The training set: the very token ids of the accepted weeks, with labels on chosen replies."""

import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Annotated, Any, NotRequired

from pydantic import AfterValidator, TypeAdapter, ValidationError
from typing_extensions import TypedDict

from reward.accept import Selection
from runtime.errors import BadInput
from runtime.llm.conversation import NO_LABEL
from runtime.store.files import read_jsonl, write_jsonl

SAMPLES_VERSION = 1


def _compiles(regex: str) -> str:
    try:
        return re.compile(regex).pattern
    except re.error as error:
        raise ValueError(error) from error


class Chosen(TypedDict):
    """Where a reply is one of a few options."""

    start: int
    stop: int
    regex: Annotated[str, AfterValidator(_compiles)]


class Example(TypedDict):
    input_ids: list[int]
    labels: list[int]
    choices: NotRequired[list[Chosen]]
    weight: NotRequired[float]  # in the loss: 1, or below 0 for a rejected week


def labelled(examples: Iterable[Mapping[str, Any]]) -> int:
    """How many tokens have a label."""
    return sum(label != NO_LABEL for example in examples for label in example["labels"])


def write_samples(path: Path, selection: Selection, contrast: float) -> None:
    rows = (
        {
            "version": SAMPLES_VERSION,
            "world": node.world,
            "branch": node.branch,
            "week": node.week,
            "resident": candidate.resident,
            "advantage": candidate.advantage,
            "weight": weight,
            **example,
        }
        for weight, samples in ((1.0, selection.samples), (-contrast, selection.rejected))
        for candidate, node, conversation, labelled in samples
        for example in conversation.examples(labelled)
    )
    write_jsonl(path, rows)


def read_examples(path: Path) -> list[Example]:
    damaged = BadInput(f"{path}: not a file of samples. Make it again with `lifereward score`.")
    try:
        examples = TypeAdapter(list[Example]).validate_python(read_jsonl(path, SAMPLES_VERSION))
    except ValidationError as error:
        raise damaged from error
    if not all(map(_whole, examples)):
        raise damaged
    return examples


def _whole(example: Example) -> bool:
    labels = example["labels"]
    return len(example["input_ids"]) == len(labels) and all(
        0 < c["start"] < c["stop"] <= len(labels) and min(labels[c["start"] : c["stop"]]) >= 0
        for c in example.get("choices", ())
    )
