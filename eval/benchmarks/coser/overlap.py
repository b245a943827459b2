"""BLEU and ROUGE-L between two conversations, by the recipes behind CoSER's stored results."""

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from typing import Any

_SENTENCE_GAP = re.compile(r"(?:(?<=[.!?])|(?<=[.!?][\"'\u201d\u2019)\]]))\s+")
# Newer releases of nltk detach an opening apostrophe from longer words too, which changes BLEU.
_APOSTROPHE = (re.compile(r"(?i)'(?![mtsdn])(\w)\b"), r"' \1")


@cache
def _tokenizer() -> Any:
    from nltk.tokenize import NLTKWordTokenizer

    tokenizer = NLTKWordTokenizer()
    tokenizer.STARTING_QUOTES = [*tokenizer.STARTING_QUOTES[:-1], _APOSTROPHE]
    return tokenizer


def bleu_words(text: str) -> list[str]:
    """Tokenises a text for BLEU.

    The sentences are split here, since nltk's own splitter needs data to be downloaded.
    """
    sentences = _SENTENCE_GAP.split(text.lower())
    return [word for sentence in sentences for word in _tokenizer().tokenize(sentence)]


def bleu(played: str, original: str) -> float:
    from nltk.translate.bleu_score import modified_precision, sentence_bleu

    words = bleu_words(played)
    references = [bleu_words(original)]
    if not modified_precision(references, words, 4).numerator:
        return 0.0  # with no 4-gram in common, nltk would warn and give about 1e-78
    return float(sentence_bleu(references, words))


def rouge_words(text: str) -> list[str]:
    """Tokenises a text for ROUGE-L: at spaces, and after a `?` that no curly quote follows."""
    return re.sub(r"\?(?![\u201d\u2019])", "? ", text).split()


def rouge_l(played: str, original: str) -> float:
    words = rouge_words(played)
    reference = rouge_words(original)
    common = common_length(words, reference)
    if not common:
        return 0.0
    precision = common / len(words)
    recall = common / len(reference)
    return 2 * precision * recall / (precision + recall + 1e-8)


def common_length(one: Sequence[str], other: Sequence[str]) -> int:
    """Returns the length of the longest common subsequence.

    This is the bit-parallel algorithm: a row of the usual table is one integer, with a zero bit
    wherever the row's value steps up.
    """
    positions: dict[str, int] = defaultdict(int)  # for each word, a bit wherever `one` has it
    for position, word in enumerate(one):
        positions[word] |= 1 << position
    all_ones = (1 << len(one)) - 1
    row = all_ones
    for word in other:
        matches = row & positions[word]
        row = ((row + matches) | (row - matches)) & all_ones
    return len(one) - row.bit_count()
