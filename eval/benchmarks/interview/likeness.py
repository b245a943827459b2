"""Whether a text names something, or says nearly what another does."""

import functools
import re

_SHARED = 0.6  # of all the words of two texts
_CONTAINED = 0.8  # of the words of the shorter


def names(text: str, words: str) -> bool:
    """As whole words: a pottery is no potter."""
    text, words = text.casefold(), words.casefold()
    return words in text and bool(re.search(rf"(?<!\w){re.escape(words)}(?!\w)", text))


def alike(one: str, other: str) -> bool:
    """Also where one only adds to the other, as models do when they repeat themselves."""
    ours, theirs = _words(one), _words(other)
    both = len(ours & theirs)
    shorter = min(len(ours), len(theirs)) or 1
    return both >= _SHARED * (len(ours) + len(theirs) - both) or both >= _CONTAINED * shorter


@functools.lru_cache(maxsize=8192)
def _words(text: str) -> frozenset[str]:
    return frozenset(re.findall(r"\w+", text.casefold()))
