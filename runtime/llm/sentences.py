"""Finds where the sentences of a text end, in any script."""

import re

STOPS = ".!?\u3002\uff01\uff1f"  # those that a grammar knows; the last three are their CJK forms
TITLES = ("Mr", "Mrs", "Ms", "Dr", "Prof", "St")

_CLOSING = "[\"'*)\u201d\u2019\u300d\u300f\uff09]*"  # quotation marks and brackets after a stop
_ABBREVIATIONS = (*TITLES, "[A-HJ-Z]")  # a capital is an initial, except for the word "I"
_NOT_ABBREVIATED = "".join(rf"(?<!\b{abbreviation})" for abbreviation in _ABBREVIATIONS)
_FULL_STOP = _NOT_ABBREVIATED + r"(?<!\.)\."  # and not the end of an ellipsis
_END = re.compile(
    # A stop before a space. U+061F is the Arabic question mark, and U+0964 the Devanagari stop.
    rf"(?:{_FULL_STOP}|[!?\u061f\u0964]){_CLOSING}(?=\s)"
    # Any stop, or an ellipsis, at the end of the text.
    rf"|[.!?\u061f\u0964\u2026]{_CLOSING}\Z"
    # CJK stops, which no space follows.
    rf"|[\u3002\uff01\uff1f]+{_CLOSING}"
)


def sentence_ends(text: str) -> list[int]:
    """Returns the index at which each sentence ends, after its closing marks.

    A title, an initial or an ellipsis ends a sentence only at the end of the text.
    """
    return [end.end() for end in _END.finditer(text)]


def first_sentence(text: str) -> str:
    """Returns the first sentence, or the whole text if no sentence ends in it."""
    end = min(sentence_ends(text), default=len(text))
    return text[:end]


def has_ended(text: str) -> bool:
    """Returns whether the text stops at the end of a sentence."""
    return len(text) in sentence_ends(text)
