"""Whether a text names something, or says nearly what another does."""

import functools
import re

# Two texts are alike if the words that they have in common reach either of these shares.
_SHARED = 0.6  # of all the words of the two
_CONTAINED = 0.8  # of the words of the shorter


def names(text: str, words: str) -> bool:
    """Returns whether `text` has `words` as whole words, in any case: a pottery is no potter."""
    text, words = text.casefold(), words.casefold()
    return words in text and bool(re.search(rf"(?<!\w){re.escape(words)}(?!\w)", text))


def alike(one: str, other: str) -> bool:
    """Returns whether two texts have nearly the same words.

    That includes where one only adds to the other, as models do when they repeat themselves.
    """
    ours, theirs = _words(one), _words(other)
    in_both = len(ours & theirs)
    in_either = len(ours) + len(theirs) - in_both
    shorter = min(len(ours), len(theirs)) or 1
    return in_both >= _SHARED * in_either or in_both >= _CONTAINED * shorter


@functools.lru_cache(maxsize=8192)
def _words(text: str) -> frozenset[str]:
    return frozenset(re.findall(r"\w+", text.casefold()))
