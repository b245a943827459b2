"""Typed asks for a model that no grammar binds: what it is told, and how its reply is read.

Reading forgives the manner of a reply, and never picks between two things that it could mean.
"""

import json
import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from runtime.llm.options import DECORATION, amount, chosen, mentions, option, spelt, unpriced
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
from runtime.llm.sentences import STOPS, TITLES, sentence_ends
from runtime.seeds import shuffled

_ANSWER = "answer"
_TAG = r"(?:think|thinking|thought|reasoning)>"
_NUMBER = "(?: number)?"  # as in "loan number: 402"


@dataclass(frozen=True)
class Arguments(Fields):
    """Fields that a reply may also write as a call of this tool, and of no other."""

    tool: str


def _parts(form: OutputFormat[object]) -> dict[str, OutputFormat[object]]:
    return dict(form.fields) if isinstance(form, Fields) else {_ANSWER: form}


def json_schema(form: OutputFormat[object]) -> dict[str, Any]:
    """Only types and enums, which every server with structured outputs takes."""
    properties = {
        name: {"type": "string"} | ({"enum": list(p.options)} if isinstance(p, Choice) else {})
        for name, p in _parts(form).items()
    }
    return {
        "type": "object",
        "properties": properties,
        "required": list(properties),
        "additionalProperties": False,
    }


def instruction(form: OutputFormat[object], as_json: bool, luck: str) -> str:
    """`luck` orders the options, since a model favours the first."""

    def wanted(part: OutputFormat[object]) -> str:
        match part:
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
                return f'"{start} ...", completed with {wanted(rest)}'
        raise TypeError(f"{part} can't be put in words")

    parts = _parts(form)
    if len(parts) == 1 and not as_json:
        return f"Reply with nothing but {wanted(*parts.values())}"
    shape = "a JSON object with these keys" if as_json else "these lines, filled in"
    lines = (f"{name}: <{wanted(part)}>" for name, part in parts.items())
    return "\n".join([f"Reply with nothing but {shape}:", *lines])


def without_reasoning(content: str) -> tuple[str, str]:
    """The reasoning and the rest. A template may have written the opening tag itself."""
    *closed, rest = re.split(f"</{_TAG}", content, flags=re.IGNORECASE)
    rest, *unclosed = re.split(f"<{_TAG}", rest, flags=re.IGNORECASE)
    reasoning = re.sub(f"<{_TAG}", "", "\n".join(closed + unclosed), flags=re.IGNORECASE)
    return reasoning.strip(), rest.strip()


def read(form: OutputFormat[object], said: str, finished: bool) -> str:
    """The reply as a grammar would have had it written, or empty if it isn't clear."""
    if isinstance(form, Line):  # anything fits it, so the wrapping has to come off first
        words = next(iter(_from_json(said, [_ANSWER])), said)
        return " ".join(re.sub(r"[\x00-\x1f<>]", " ", words).split())[: form.length]
    if isinstance(form, Arguments):
        said = re.sub(rf"(?s)\A`*{re.escape(form.tool)}\((.*)\)`*\Z", r"\1", said)
    if finished and re.fullmatch(form.regex, said):
        return said
    parts = _parts(form)
    if "{" in said and not any("{" in text for text in _options(parts.values())):
        texts = _from_json(said, list(parts))
        finished = True  # or the object wouldn't have closed
    elif isinstance(form, Fields) and len(parts) > 1:
        texts = _by_field(form, said, finished)
    else:
        ((name, part),) = parts.items()
        gap = r"[*_]*[:=]| #?(?=\d)" if isinstance(part, Number) else "[*_]*[:=]"
        texts = [re.sub(rf"(?i)\A[*_]*{re.escape(name)}{_NUMBER}(?:{gap})", "", said)]
    if not texts:
        return ""
    reply = ", ".join(_part(p, t, finished) for p, t in zip(parts.values(), texts, strict=True))
    return reply if re.fullmatch(form.regex, reply) else ""


def heard(request: Request[object], said: str, finished: bool) -> str:
    """As `read`. An unconstrained reply that isn't clear stays as it was said, for the record."""
    return read(request.output_format, said, finished) or ("" if request.constrained else said)


def _part(form: OutputFormat[object], said: str, finished: bool) -> str:
    match form:
        case Number(options):
            return amount(options, said, finished)
        case Choice(options):
            return option(options, said, finished)
        case Text():
            return _sentences(form, *_spoken(said, finished))
        case Phrase():
            words, finished = _spoken(said, finished)
            return '"' + words.replace("\u2019", "'").strip(DECORATION) + '"' if finished else ""
        case Begun(start, rest):
            words, finished = _spoken(said, finished)
            begun = re.search(rf"(?i)\b{re.escape(start)} ", words.replace("\u2019", "'"))
            return f'"{start} {_part(rest, words[begun.end() :], finished)[1:]}' if begun else ""
    return said


def _options(parts: Iterable[OutputFormat[object]]) -> list[str]:
    return [text for part in parts if isinstance(part, Choice) for text in part.options]


def _from_json(said: str, names: list[str]) -> list[str]:
    try:
        pairs = json.loads(said[said.index("{") : said.rindex("}") + 1], object_pairs_hook=tuple)
    except (ValueError, RecursionError):
        return []
    found = [[v for key, v in pairs if key.casefold() == name.casefold()] for name in names]
    if all(len(values) == 1 and isinstance(values[0], str | int) for values in found):
        return [str(value) for (value,) in found]
    return []


def _by_field(form: Fields, said: str, finished: bool) -> list[str]:
    """The part of the reply that answers each field: by its label, its options, or its place."""
    if not finished:
        said = said.rpartition("\n")[0]  # the last line may end in mid-option
    names = "|".join(map(re.escape, form.fields))
    _, *pieces = re.split(rf"\b({names}){_NUMBER}[*_\"' ]*[:=]", said, flags=re.IGNORECASE)
    labels = [label.casefold() for label in pieces[::2]]
    if sorted(labels) == sorted(name.casefold() for name in form.fields):
        lines = (piece.strip(DECORATION + ",;").partition("\n")[0] for piece in pieces[1::2])
        labelled = dict(zip(labels, lines, strict=True))
        return [labelled[name.casefold()] + "\n" for name in form.fields]
    if finished and (beside := _beside_names(form, said)):
        return beside
    if all(isinstance(field, Number) for field in form.fields.values()):
        said = unpriced(said)
    named = mentions(_options(form.fields.values()), said)
    if not finished or len(named) != len(form.fields) or not chosen(said, named, finished):
        return []
    fitting = [[m[0] for m in named if spelt(f.options, m[0])] for f in form.fields.values()]
    if all(len(found) == 1 for found in fitting) and len({f[0] for f in fitting}) == len(fitting):
        return [found[0] for found in fitting]
    # Fields that share options are told apart by their order, unless the reply has its own.
    return [] if mentions(form.fields, said) else [mention[0] for mention in named]


def _beside_names(form: Fields, said: str) -> list[str]:
    """As in "give 10, get 15" or "loan 402, 2 days", if the reply holds nothing else."""
    pieces = re.split(r",? and |[,;\n]", said.strip(DECORATION))
    values = []
    for name in filter(str.isalpha, form.fields):
        pattern = rf"(?i)(?:I )?{name}{_NUMBER}:? #?(\S+)|(\S+) {name}"
        matches = (re.fullmatch(pattern, piece.strip()) for piece in pieces)
        if len(found := [match[1] or match[2] for match in matches if match]) == 1:
            values += found
    return values if len(values) == len(pieces) == len(form.fields) else []


def _spoken(said: str, finished: bool) -> tuple[str, bool]:
    """The words without a lead-in or what follows their closing quote, and whether they ended."""
    said = re.sub("[\u201c\u201d]", '"', said).strip()
    said = re.sub(r'\A[^\n"]*:[*_]*(\s*\n\s*|\s*(?="))', "", said)
    if said.lstrip("*_").startswith('"'):
        _, *pieces = said.split('"')
        taken = 1
        while pieces[taken - 1].endswith(",") and taken + 2 <= len(pieces):  # "Yes," I say, "go."
            taken += 2
        said, finished = " ".join(pieces[:taken:2]), finished or len(pieces) > taken
    said = re.sub(r"<[^<>]*>|[<>*]", "", said).replace('"', "'")
    return " ".join(re.sub(r"[\x00-\x1f]", " ", said).split()), finished


def _sentences(form: Text, words: str, finished: bool) -> str:
    """As many whole sentences as the form has room for."""
    words = re.sub(rf"\b({'|'.join(TITLES)})\.(?= )", r"\1", words)
    words = re.sub(r"\.{2,}(?= ?\w)", "\u2026", words)
    if finished and not re.search(f"[{STOPS}][')\u2019]*$", words):
        words = words.rstrip(",;:") + "."
    kept, start = "", 0
    for end in sentence_ends(words):
        # The grammar allows a sentence one stop, at its very end.
        sentence = re.sub(f"([{STOPS}])[{STOPS}]*([')\u2019]*)$", r"\2\1", words[start:end])
        if sentence[-1] not in STOPS:  # a stop that the grammar takes for a letter
            continue
        if not kept and len(sentence) > form.length + 1:
            return f'"{sentence[: form.length]}."'  # as a grammar would, and so flagged as cut off
        if not re.fullmatch(form.regex, f'"{kept}{sentence}"'):
            break
        kept, start = kept + sentence, end
    return f'"{kept}"'
