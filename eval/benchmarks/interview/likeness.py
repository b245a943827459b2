"""Whether a text names something, or says nearly what another does."""

import functools
import itertools

import regex

from eval.benchmarks.writing_systems import UNSPACED

# Two texts are alike if the words that they have in common reach either of these shares.
_SHARED = 0.6  # of all the words of the two
_CONTAINED = 0.8  # of the words of the shorter
# Unlike in `re`, \w has the vowel signs of Indic scripts, and the vowel points of Arabic.
_SPACED_LETTER = rf"(?:(?!{UNSPACED})\w)"
_WORD = regex.compile(rf"(?P<unspaced>(?:(?={UNSPACED})\w\p{{Mark}}*)+)|{_SPACED_LETTER}+")
_STARTS_A_WORD = rf"(?:(?={UNSPACED})|(?<!{_SPACED_LETTER}))"
# Korean has spaces, but joins its particles to a name.
_ENDS_A_WORD = rf"(?!\p{{Mark}})(?:(?<={UNSPACED})|(?!{_SPACED_LETTER})|(?=\p{{Hangul}}))"


def names(text: str, words: str) -> bool:
    """Returns whether `text` has `words` as whole words, in any case: a pottery is no potter."""
    text, words = text.casefold(), words.casefold()
    if words not in text:
        return False
    return bool(regex.search(_STARTS_A_WORD + regex.escape(words) + _ENDS_A_WORD, text))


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
    """Returns a text's words. In a script without spaces, pairs of characters stand for them."""
    words: list[str] = []
    for word in _WORD.finditer(text.casefold()):
        characters = regex.findall(r"\X", word["unspaced"] or "")
        words += [one + other for one, other in itertools.pairwise(characters)] or [word[0]]
    return frozenset(words)
