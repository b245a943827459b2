"""Where the sentences of a text end, in any script."""

import re

STOPS = ".!?\u3002\uff01\uff1f"  # those that a grammar knows; the last three are their CJK forms
TITLES = ("Mr", "Mrs", "Ms", "Dr", "Prof", "St")

_CLOSING = "[\"'*)\u201d\u2019\u300d\u300f\uff09]*"
_FULL_STOP = "".join(rf"(?<!\b{short})" for short in (*TITLES, "[A-HJ-Z]")) + r"(?<!\.)\."
_END = re.compile(
    rf"(?:{_FULL_STOP}|[!?\u061f\u0964]){_CLOSING}(?=\s)"
    rf"|[.!?\u061f\u0964\u2026]{_CLOSING}\Z"
    rf"|[\u3002\uff01\uff1f]+{_CLOSING}"
)


def sentence_ends(text: str) -> list[int]:
    """Each after its closing marks. A title, an initial or an ellipsis ends only the last."""
    return [end.end() for end in _END.finditer(text)]


def first_sentence(text: str) -> str:
    return text[: min(sentence_ends(text), default=len(text))]


def has_ended(text: str) -> bool:
    return len(text) in sentence_ends(text)
