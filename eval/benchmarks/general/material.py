"""Reads texts, instructions and questions from a file of JSON lines."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import ConfigDict, Field, StringConstraints, model_validator

from runtime.config.parsing import parse_json
from runtime.config.schema import Strict, validate
from runtime.errors import BadInput
from runtime.store.files import read_text

SHIPPED = Path(__file__).with_name("material.jsonl")

_FORMAT_HINT = (
    'Give one JSON object a line, with "text", or "instruction" and "reply", or "question", '
    '"answer" and "wrong".'
)

_Words = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
_Option = Annotated[_Words, StringConstraints(max_length=200)]


class Passage(Strict):
    """Ordinary text, to measure the loss on."""

    text: _Words


class Instruction(Strict):
    """An instruction, with a reference reply to measure the loss on."""

    instruction: _Words
    reply: _Words


class Question(Strict):
    """A multiple-choice question."""

    model_config = ConfigDict(coerce_numbers_to_str=True)

    question: _Words
    answer: _Option
    wrong: tuple[_Option, ...] = Field(min_length=1)

    @model_validator(mode="after")
    def _check_options(self) -> Self:
        options = [option.casefold() for option in (self.answer, *self.wrong)]
        if len(set(options)) < len(options) or re.search(r"[\x00-\x1f]", "".join(options)):
            raise ValueError("'answer' and each of 'wrong' must differ, and be one line each.")
        return self


# A line that has one of these keys is read by that schema.
_SCHEMAS: dict[str, type[Strict]] = {
    "text": Passage,
    "instruction": Instruction,
    "question": Question,
}


@dataclass(frozen=True)
class Material:
    """All the entries of a file, by their kind."""

    passages: list[Passage] = field(default_factory=list)
    instructions: list[Instruction] = field(default_factory=list)
    questions: list[Question] = field(default_factory=list)


def read_material(path: Path) -> Material:
    """Reads a file of material. A line gives every kind of entry that it has the keys for.

    Other keys are ignored, since a data set may have more columns.
    """
    material = Material()
    lists: dict[type[Strict], list[Any]] = {
        Passage: material.passages,
        Instruction: material.instructions,
        Question: material.questions,
    }
    for number, line in enumerate(read_text(path).split("\n"), 1):
        if line.strip():
            for entry in _entries(line, f"{path}, line {number}"):
                lists[type(entry)].append(entry)
    if not any(lists.values()):
        raise BadInput(f"bench.general.file: {path} is empty. {_FORMAT_HINT}")
    return material


def _entries(line: str, source: str) -> list[Strict]:
    try:
        row = parse_json(line, source, name_line=False)
    except BadInput as error:
        raise BadInput(f"{error} {_FORMAT_HINT}") from error
    columns = row.items() if isinstance(row, dict) else ()
    given = {key.strip().lower(): value for key, value in columns if value is not None}
    entries = []
    for key, schema in _SCHEMAS.items():
        if key in given:
            values = {name: given[name] for name in schema.model_fields if name in given}
            entries.append(validate(schema, values, lambda _: source))
    if not entries:
        raise BadInput(f"{source}: has nothing to score. {_FORMAT_HINT}")
    return entries
