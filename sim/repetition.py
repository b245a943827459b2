"""Detects free text that only repeats itself or something earlier."""

import re
from collections.abc import Iterable
from difflib import SequenceMatcher
from functools import lru_cache

_NEARLY_THE_SAME = 0.85
# Scripts written without spaces are compared character by character.
_WORD = re.compile(r"[\u3040-\u9fff]|[^\W\u3040-\u9fff]+")


@lru_cache(4096)  # a text is compared with each that follows it
def _words(text: str) -> tuple[str, ...]:
    return tuple(_WORD.findall(text.casefold()))


def echoes(text: str, source: str) -> bool:
    """Returns whether `text` has hardly a word that `source` hasn't."""
    words = _words(text)
    return len(set(words) - set(_words(source))) <= len(words) // 5


def repeats(text: str, earlier: Iterable[str]) -> bool:
    """Returns whether `text` goes round in circles, or is nearly one of `earlier`."""
    words = _words(text)
    trigrams = list(zip(words, words[1:], words[2:], strict=False))
    if len(set(trigrams)) < 0.6 * len(trigrams):
        return True
    vocabulary = set(words)
    for other in earlier:
        other_words = _words(other)
        # The ratio is twice the matches over both lengths, and only shared words can match.
        shared = sum(word in vocabulary for word in other_words)
        if words and 2 * shared / (len(words) + len(other_words)) < _NEARLY_THE_SAME:
            continue  # saves the slow comparison
        matcher = SequenceMatcher(None, words, other_words, autojunk=False)
        if matcher.ratio() >= _NEARLY_THE_SAME:
            return True
    return False
