"""Typed requests to a model without constrained decoding: its instruction, and reading its reply.

Reading is lenient about a reply's style, but never picks between two things that it could mean.
"""

import json
import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from runtime.llm.free_text import spoken_words, whole_sentences
from runtime.llm.grades import read_grade
from runtime.llm.options import (
    DECORATION,
    chosen_number,
    chosen_option,
    matching_options,
    mentions,
    only_chooses,
    without_currency,
)
from runtime.llm.requests import (
    Begun,
    Choice,
    Fields,
    Line,
    Number,
    OutputFormat,
    Phrase,
    Request,
    Text,
)
from runtime.seeds import shuffled

_ANSWER = "answer"  # the name of the only field of a format that has no `Fields`
_REASONING_TAG = r"(?:think|thinking|thought|reasoning)>"  # without its < or </
_NUMBER = "(?: number)?"  # as in "loan number: 402"
_OBJECT_START = re.compile(r"""\{\s*(?:["'}]|\w+\s*:|\Z)""")  # unlike the brace in "Bram {v2}"


@dataclass(frozen=True)
class Arguments(Fields):
    """Fields that a reply may also write as a call of this tool, and of no other."""

    tool: str


def _fields_of(output_format: OutputFormat[object]) -> dict[str, OutputFormat[object]]:
    """Returns the format of each field of a reply, by name."""
    if isinstance(output_format, Fields):
        return dict(output_format.fields)
    return {_ANSWER: output_format}


def json_schema(output_format: OutputFormat[object]) -> dict[str, Any]:
    """Returns the JSON schema of a reply.

    It has only types and enums, which every server with structured outputs takes.
    """
    properties: dict[str, dict[str, Any]] = {}
    for name, field in _fields_of(output_format).items():
        properties[name] = {"type": "string"}
        if isinstance(field, Choice):
            properties[name]["enum"] = list(field.options)
    return {
        "type": "object",
        "properties": properties,
        "required": list(properties),
        "additionalProperties": False,
    }


def instruction(output_format: OutputFormat[object], as_json: bool, luck: str) -> str:
    """Returns the words that tell a model what shape its reply must have.

    `luck` seeds the order of the options, since a model favours the first.
    """
    fields = _fields_of(output_format)
    if len(fields) == 1 and not as_json:
        (field,) = fields.values()
        return f"Reply with nothing but {_describe(field, luck)}"
    shape = "a JSON object with these keys" if as_json else "these lines, filled in"
    lines = [f"Reply with nothing but {shape}:"]
    for name, field in fields.items():
        lines.append(f"{name}: <{_describe(field, luck)}>")
    return "\n".join(lines)


def _describe(field: OutputFormat[object], luck: str) -> str:
    match field:
        case Number(options):
            return f"a whole number from {options[0]} to {options[-1]}"
        case Line(length):
            return f"one line of under {length} characters"
        case Choice(options):
            return "one of: " + " | ".join(shuffled(options, luck))
        case Text(sentences, length):
            many = "one sentence" if sentences == 1 else f"at most {sentences} sentences, each"
            return f"{many} of under {length} characters"
        case Phrase(length):
            return f"a few words, of under {length} letters in all"
        case Begun(start, rest):
            return f'"{start} ...", completed with {_describe(rest, luck)}'
    raise TypeError(f"{field} can't be put in words")


def without_reasoning(content: str) -> tuple[str, str]:
    """Splits a model's output into its reasoning and the rest.

    The opening tag may be missing, since a chat template may have written it itself.
    """
    opening_tag = re.compile(f"<{_REASONING_TAG}", re.IGNORECASE)
    closing_tag = re.compile(f"</{_REASONING_TAG}", re.IGNORECASE)
    *closed_blocks, rest = closing_tag.split(content)
    rest, *unclosed_blocks = opening_tag.split(rest)
    reasoning = opening_tag.sub("", "\n".join(closed_blocks + unclosed_blocks))
    return reasoning.strip(), rest.strip()


def read(output_format: OutputFormat[object], said: str, finished: bool) -> str:
    """Returns the reply as constrained decoding would have written it, or "" if it isn't clear.

    `finished` is whether the model ended the reply itself, rather than being cut off.
    """
    if isinstance(output_format, Line):
        return _read_line(output_format, said)
    if isinstance(output_format, Arguments):
        said = _without_call(output_format.tool, said)
    if finished and re.fullmatch(output_format.regex, said):
        return said

    fields = _fields_of(output_format)
    texts = _from_json(said, list(fields))
    options = _all_options(fields.values())
    if texts:
        finished = True  # or the object wouldn't have closed
    elif _OBJECT_START.search(said) and not any(map(_OBJECT_START.search, options)):
        return ""  # an object, but not the one that was asked for
    elif isinstance(output_format, Fields) and len(fields) > 1:
        texts = _split_by_field(output_format, said, finished)
    else:
        texts = [_without_label(name, field, said) for name, field in fields.items()]
    if not texts:
        return ""

    values = [
        _read_field(field, text, finished)
        for field, text in zip(fields.values(), texts, strict=True)
    ]
    reply = ", ".join(values)
    return reply if re.fullmatch(output_format.regex, reply) else ""


def heard(request: Request[object], said: str, finished: bool) -> str:
    """Returns the reply to a request, as `read` does.

    If the request is unconstrained, a reply that isn't clear stays as it was said, for the record.
    """
    if request.grades:
        reply = read_grade(request.options[0], said, finished)
    else:
        reply = read(request.output_format, said, finished)
    if reply or request.constrained:
        return reply
    return said


def _read_line(output_format: Line, said: str) -> str:
    # Anything fits a line, so a JSON object around it has to come off first.
    in_json = _from_json(said, [_ANSWER])
    text = in_json[0] if in_json else said
    words = re.sub(r"[\x00-\x1f<>]", " ", text).split()
    return " ".join(words)[: output_format.length]


def _without_call(tool: str, said: str) -> str:
    """Returns the arguments if the reply reads `tool(arguments)`, and otherwise the reply."""
    call = re.fullmatch(rf"`*{re.escape(tool)}\((.*)\)`*", said, re.DOTALL)
    return call[1] if call else said


def _without_label(name: str, field: OutputFormat[object], said: str) -> str:
    """Returns the reply without a leading label such as "**name**:" or "name=" for this field."""
    separator = "[*_]*[:=]"
    if isinstance(field, Number):
        separator += r"| #?(?=\d)"  # as in "loan 402" or "loan #402"
    return re.sub(rf"(?i)\A[*_]*{re.escape(name)}{_NUMBER}(?:{separator})", "", said)


def _read_field(field: OutputFormat[object], said: str, finished: bool) -> str:
    """Returns one field's value as the grammar spells it. The caller checks that it is valid."""
    match field:
        case Number(options):
            return chosen_number(options, said, finished)
        case Choice(options):
            return chosen_option(options, said, finished)
        case Text():
            words, finished = spoken_words(said, finished)
            return whole_sentences(field, words, finished)
        case Phrase():
            words, finished = spoken_words(said, finished)
            phrase = words.replace("\u2019", "'").strip(DECORATION)
            return f'"{phrase}"' if finished else ""
        case Begun(start, rest):
            words, finished = spoken_words(said, finished)
            found = re.search(rf"(?i)\b{re.escape(start)} ", words.replace("\u2019", "'"))
            if not found:
                return ""
            quoted_rest = _read_field(rest, words[found.end() :], finished)
            return f'"{start} {quoted_rest[1:]}'
    return said


def _all_options(fields: Iterable[OutputFormat[object]]) -> list[str]:
    options: list[str] = []
    for field in fields:
        if isinstance(field, Choice):
            options += field.options
    return options


def _from_json(said: str, names: list[str]) -> list[str]:
    """Returns the value of each name in the reply's JSON object.

    Returns [] unless each is there exactly once, in any case, as a string or a whole number.
    """
    start = _OBJECT_START.search(said)
    if not start:
        return []
    try:
        json_text = said[start.start() : said.rindex("}") + 1]
        pairs = json.loads(json_text, object_pairs_hook=tuple)  # a dict would hide a repeated key
    except (ValueError, RecursionError):
        return []
    texts = []
    for name in names:
        values = [value for key, value in pairs if key.casefold() == name.casefold()]
        if len(values) != 1 or not isinstance(values[0], str | int):
            return []
        texts.append(str(values[0]))
    return texts


def _split_by_field(output_format: Fields, said: str, finished: bool) -> list[str]:
    """Returns the part of the reply that answers each field, or [] if that isn't clear."""
    if not finished:
        complete_lines = said.rpartition("\n")[0]  # the last line may end in mid-option
        return _by_labels(output_format, complete_lines)
    return (
        _by_labels(output_format, said)
        or _beside_names(output_format, said)
        or _by_options(output_format, said)
    )


def _by_labels(output_format: Fields, said: str) -> list[str]:
    """Returns the text after each field's label, as in "give: 10", if each has just one label."""
    any_name = "|".join(re.escape(name) for name in output_format.fields)
    pieces = re.split(rf"\b({any_name}){_NUMBER}[*_\"' ]*[:=]", said, flags=re.IGNORECASE)
    labels = [label.casefold() for label in pieces[1::2]]
    names = [name.casefold() for name in output_format.fields]
    if sorted(labels) != sorted(names):
        return []
    lines = {}
    for label, text in zip(labels, pieces[2::2], strict=True):
        first_line = text.strip(DECORATION + ",;").partition("\n")[0]
        lines[label] = first_line + "\n"  # the line break shows that the value wasn't cut off
    return [lines[name] for name in names]


def _beside_names(output_format: Fields, said: str) -> list[str]:
    """Returns the word beside each field's name, as in "give 10, get 15" or "loan 402, 2 days".

    Returns [] if the reply holds anything else.
    """
    pieces = re.split(r",? and |[,;\n]", said.strip(DECORATION))
    if len(pieces) != len(output_format.fields):
        return []
    values = []
    for name in output_format.fields:
        if not name.isalpha():
            return []
        name_and_value = rf"(?i)(?:I )?{name}{_NUMBER}:? #?(\S+)|(\S+) {name}"
        matches = [re.fullmatch(name_and_value, piece.strip()) for piece in pieces]
        found = [match[1] or match[2] for match in matches if match]
        if len(found) != 1:
            return []
        values.append(found[0])
    return values


def _by_options(output_format: Fields, said: str) -> list[str]:
    """Returns the option that a finished reply names for each field, if it does no more."""
    fields = output_format.fields.values()
    if all(isinstance(field, Number) for field in fields):
        said = without_currency(said)
    named = mentions(_all_options(fields), said)
    if len(named) != len(fields) or not only_chooses(said, named, finished=True):
        return []
    in_order = [mention[0] for mention in named]

    by_field = []
    for field in fields:
        fitting = [text for text in in_order if matching_options(field.options, text)]
        if len(fitting) == 1:
            by_field.append(fitting[0])
    if len(set(by_field)) == len(fields):  # each field has an option of its own
        return by_field
    # Fields that share options are told apart by their order. A reply that names a field may
    # have an order of its own.
    return [] if mentions(output_format.fields, said) else in_order
