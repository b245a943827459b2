"""Typed asks for a model that no grammar binds: what it is told, and how its reply is read.

Reading forgives the manner of a reply, and never picks between two things that it could mean.
"""

import json
import re
from collections.abc import Iterable
from typing import Any

from runtime.asks import Choice, Fields, Form, Phrase, Text
from runtime.seeds import shuffled

_ANSWER = "answer"
_TAG = r"(?:think|thinking|thought|reasoning)>"
_DECORATION = " \t\r\n\"'`*_.!()[]\u201c\u201d\u2018\u2019\u3002"
# With one of these, to name an option needn't be to choose it.
_DOUBT = re.compile(
    r"\b(no|not|never|cannot|neither|nor|or|without|instead|rather|except|but|avoid|skip|if"
    r"|sorry|unable|error)\b|n['\u2019]t\b|\?",
    re.IGNORECASE,
)
_STOPS = ".!?\u3002\uff01\uff1f"
_SENTENCE = re.compile(r".+?(?:[.!?]+(?=[')*\u2019]*(?: |$))|[\u3002\uff01\uff1f]+)[')*\u2019]*")


def _parts(form: Form[object]) -> dict[str, Form[object]]:
    return dict(form.fields) if isinstance(form, Fields) else {_ANSWER: form}


def json_schema(form: Form[object]) -> dict[str, Any]:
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


def instruction(form: Form[object], as_json: bool, luck: str) -> str:
    """`luck` orders the options, since a model favours the first."""

    def wanted(part: Form[object]) -> str:
        match part:
            case Choice(options):
                return "one of: " + " | ".join(shuffled(options, luck))
            case Text(sentences, length):
                many = "one sentence" if sentences == 1 else f"at most {sentences} sentences, each"
                return f"{many} of under {length} characters"
            case Phrase(length):
                return f"a few words, of under {length} letters in all"
        return f"a match of {part.regex}"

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


def read(form: Form[object], said: str, finished: bool) -> str:
    """The reply as a grammar would have had it written, or empty if it isn't clear."""
    if finished and re.fullmatch(form.regex, said):
        return said
    parts = _parts(form)
    if "{" in said and not any("{" in option for option in _options(parts.values())):
        texts = _from_json(said, list(parts))
        finished = True  # or the object wouldn't have closed
    elif isinstance(form, Fields) and len(parts) > 1:
        texts = _by_field(form, said, finished)
    else:
        texts = [said]
    if not texts:
        return ""
    reply = ", ".join(_part(p, t, finished) for p, t in zip(parts.values(), texts, strict=True))
    return reply if re.fullmatch(form.regex, reply) else ""


def _part(form: Form[object], said: str, finished: bool) -> str:
    match form:
        case Choice(options):
            return _option(options, said, finished)
        case Text():
            return _sentences(form, *_spoken(said, finished))
        case Phrase():
            words, finished = _spoken(said, finished)
            return '"' + words.replace("\u2019", "'").strip(_DECORATION) + '"' if finished else ""
    return said


def _options(parts: Iterable[Form[object]]) -> list[str]:
    return [option for part in parts if isinstance(part, Choice) for option in part.options]


def _from_json(said: str, names: list[str]) -> list[str]:
    try:
        pairs = json.loads(said[said.index("{") : said.rindex("}") + 1], object_pairs_hook=tuple)
    except (ValueError, RecursionError):
        return []
    found = [[v for key, v in pairs if key.casefold() == name.casefold()] for name in names]
    if all(len(values) == 1 and isinstance(values[0], str | int) for values in found):
        return [str(value) for (value,) in found]
    return []


def _mentions(options: Iterable[str], said: str) -> list[re.Match[str]]:
    """As whole words, the longest first. There is no 2 in -2 or in 2.5."""
    spellings = "|".join(map(re.escape, sorted(options, key=len, reverse=True)))
    pattern = rf"(?<![\w\u2212\u2013-])(?<!\d\.)(?:{spellings})(?!\w|[.'\u2019-]\w)"
    return list(re.finditer(pattern, said, re.IGNORECASE))


def _spelt(options: Iterable[str], said: str) -> list[str]:
    bare = said.strip(_DECORATION).casefold()
    alike = [option for option in options if option.strip(_DECORATION).casefold() == bare]
    return [said] if said in alike else alike


def _doubted(said: str, mentions: list[re.Match[str]]) -> bool:
    doubts = (doubt.start() for doubt in _DOUBT.finditer(said))
    return any(all(not m.start() <= at < m.end() for m in mentions) for at in doubts)


def _option(options: tuple[str, ...], said: str, finished: bool) -> str:
    if finished and len(whole := _spelt(options, said)) == 1:
        return whole[0]
    mentions = _mentions(options, said)
    meant = {option for mention in mentions for option in _spelt(options, mention[0])}
    if len(meant) != 1:
        return ""
    before, after = said[: mentions[0].start()], said[mentions[0].end() :]
    leads = not before.strip(_DECORATION) and re.match(r"[\"'*_\u201d]*[.!,:\n]", after)
    if not leads:
        # As in "a hard choice" and "no idea".
        common = re.fullmatch(r"[^\W\d]", mentions[0][0]) or _DOUBT.fullmatch(mentions[0][0])
        if (common and re.match(r" \w", after)) or not finished or _doubted(said, mentions):
            return ""
    return meant.pop()


def _by_field(form: Fields, said: str, finished: bool) -> list[str]:
    """The part of the reply that answers each field: by its label, its options, or its place."""
    if not finished:
        said = said.rpartition("\n")[0]  # the last line may end in mid-option
    names = "|".join(map(re.escape, form.fields))
    _, *pieces = re.split(rf"\b({names})[*_\"' ]*[:=]", said, flags=re.IGNORECASE)
    labels = [label.casefold() for label in pieces[::2]]
    if sorted(labels) == sorted(name.casefold() for name in form.fields):
        lines = (piece.strip(_DECORATION + ",;").partition("\n")[0] for piece in pieces[1::2])
        labelled = dict(zip(labels, lines, strict=True))
        return [labelled[name.casefold()] + "\n" for name in form.fields]
    mentions = _mentions(_options(form.fields.values()), said)
    if not finished or len(mentions) != len(form.fields) or _doubted(said, mentions):
        return []
    fitting = [[m[0] for m in mentions if _spelt(f.options, m[0])] for f in form.fields.values()]
    if all(len(found) == 1 for found in fitting) and len({f[0] for f in fitting}) == len(fitting):
        return [found[0] for found in fitting]
    # Fields that share options are told apart by their order, unless the reply has its own.
    return [] if _mentions(form.fields, said) else [mention[0] for mention in mentions]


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
    words = re.sub(r"\b(Mrs?|Ms|Dr|St)\.(?= )", r"\1", words)
    words = re.sub(r"\.{2,}(?= ?\w)", "\u2026", words)
    if finished and not re.search(f"[{_STOPS}][')\u2019]*$", words):
        words = words.rstrip(",;:") + "."
    kept = ""
    for match in _SENTENCE.finditer(words):
        # The grammar allows a sentence one stop, at its very end.
        sentence = re.sub(f"([{_STOPS}])[{_STOPS}]*([')\u2019]*)$", r"\2\1", match[0])
        if not kept and len(sentence) > form.length + 1:
            return f'"{sentence[: form.length]}."'  # as a grammar would, and so flagged as cut off
        if not re.fullmatch(form.regex, f'"{kept}{sentence}"'):
            break
        kept += sentence
    return f'"{kept}"'
