"""Which tokens a reply's regex allows at each place."""

from typing import Any

import llguidance.hf
import numpy as np
from llguidance import LLMatcher, LLTokenizer
from numpy.typing import NDArray

from runtime.errors import Stop


def vocabulary_of(tokenizer: Any, size: int, stop: int) -> LLTokenizer:
    """`size` is the model's, which may have more rows than the tokenizer has tokens, or fewer."""
    return llguidance.hf.from_tokenizer(tokenizer, max(size, len(tokenizer)), eos_token=stop)


class Grammar:
    """Follows one reply, token by token."""

    def __init__(self, regex: str, vocabulary: LLTokenizer) -> None:
        self._regex = regex
        self._matcher = LLMatcher(vocabulary, LLMatcher.grammar_from_regex(regex), log_level=0)

    def allowed(self) -> NDArray[np.intp]:
        mask = np.frombuffer(self._matcher.compute_bitmask(), dtype=np.uint8)
        if self._matcher.is_error():
            raise Stop(f"The grammar {self._regex} failed: {self._matcher.get_error()}")
        return np.flatnonzero(np.unpackbits(mask, bitorder="little").view(bool))

    def take(self, token: int) -> None:
        self._matcher.consume_token(token)
