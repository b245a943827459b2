"""What comparing texts by their words has to know of scripts other than the Latin one."""

import regex

# Chinese, Japanese (with its mark of a long vowel) and Yi, and the scripts whose lines Unicode
# can't break without a dictionary, such as Thai, Lao, Khmer and Burmese.
UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}\u30fc\uff70\p{Yi}\p{Line_Break=Complex_Context}]"
# The punctuation of scripts such as Armenian, Arabic, Devanagari, Tibetan, Ethiopic and Chinese.
_PUNCTUATION = r"(?=\p{Punctuation})[\u0530-\u1cff\u3000-\u30ff\uff00-\uffef]"
_OWN_TOKEN = regex.compile(rf"(?={UNSPACED})\X|{_PUNCTUATION}")


def needs_spaces(text: str) -> bool:
    """Returns whether splitting at spaces and Latin punctuation would miss some of its words."""
    return bool(_OWN_TOKEN.search(text))


def with_spaces(text: str) -> str:
    """Sets apart each character of a script without spaces, and other scripts' punctuation.

    A character keeps its vowel signs and tone marks.
    """
    return str(_OWN_TOKEN.sub(r" \g<0> ", text))
