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
    """The sentences are split here, since nltk's own splitter needs data to be downloaded."""
    sentences = _SENTENCE_GAP.split(text.lower())
    return [word for sentence in sentences for word in _tokenizer().tokenize(sentence)]


def bleu(played: str, original: str) -> float:
    from nltk.translate.bleu_score import modified_precision, sentence_bleu

    words, references = bleu_words(played), [bleu_words(original)]
    if not modified_precision(references, words, 4).numerator:
        return 0.0  # nltk would warn, and give some 1e-78
    return float(sentence_bleu(references, words))


def rouge_words(text: str) -> list[str]:
    return re.sub(r"\?(?![\u201d\u2019])", "? ", text).split()


def rouge_l(played: str, original: str) -> float:
    words, reference = rouge_words(played), rouge_words(original)
    if not (common := common_length(words, reference)):
        return 0.0
    precision, recall = common / len(words), common / len(reference)
    return 2 * precision * recall / (precision + recall + 1e-8)


def common_length(one: Sequence[str], other: Sequence[str]) -> int:
    """Of the longest common subsequence.

    A row of the usual table is one integer, with a zero bit wherever the row's value steps up.
    """
    places: dict[str, int] = defaultdict(int)
    for place, word in enumerate(one):
        places[word] |= 1 << place
    row = ones = (1 << len(one)) - 1
    for word in other:
        matches = row & places[word]
        row = ((row + matches) | (row - matches)) & ones
    return len(one) - row.bit_count()
