"""Telling when free text only repeats."""

import re
from collections.abc import Iterable
from difflib import SequenceMatcher

_NEARLY_THE_SAME = 0.85


def _words(text: str) -> list[str]:
    # Scripts written without spaces are compared character by character.
    return re.findall(r"[\u3040-\u9fff]|[^\W\u3040-\u9fff]+", text.casefold())


def echoes(text: str, source: str) -> bool:
    """Whether `text` has hardly a word that `source` hasn't."""
    words = _words(text)
    return len(set(words) - set(_words(source))) <= len(words) // 5


def repeats(text: str, earlier: Iterable[str]) -> bool:
    """Whether `text` goes round in circles, or is nearly one of `earlier`."""
    words = _words(text)
    triples = list(zip(words, words[1:], words[2:], strict=False))
    if len(set(triples)) < 0.6 * len(triples):
        return True
    vocabulary = set(words)
    related = (other for other in map(_words, earlier) if not words or vocabulary & set(other))
    matches = (SequenceMatcher(None, words, other, autojunk=False) for other in related)
    return any(match.ratio() >= _NEARLY_THE_SAME for match in matches)
