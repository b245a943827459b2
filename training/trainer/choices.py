"""The tokens that a reply's grammar allowed, and which of a turn's options they begin."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from runtime.llm.conversation import NO_LABEL
from runtime.llm.grammar import Grammar, vocabulary_of
from training.trainer.samples import Chosen, Example, StoredTurn

Tokens = NDArray[np.intp]


@dataclass(frozen=True)
class Decision:
    """A place in a reply whose token decides between some of the turn's alternatives."""

    place: int  # of that token, in the example
    tokens: Tokens
    alternatives: tuple[int, ...]  # by their number in the turn; the reply as given is first
    # For each token and alternative, how much of the token's probability goes to it. A token that
    # begins several, as "S" does "Shop" and "Study", is shared evenly.
    shares: NDArray[np.float32]


class Grammars:
    def __init__(self, tokenizer: Any, size: int) -> None:
        """`size` is the number of the model's logits."""
        self._size = size
        self._vocabulary = cache(lambda stop: vocabulary_of(tokenizer, size, stop))
        self._of_a_choice = lru_cache(2**14)(self._allowed)
        self._decisions = lru_cache(2**14)(self._find_decisions)

    def allowed(self, example: Example, words: bool = False) -> list[Tokens | None]:
        """Returns the allowed tokens at each label of a choice and, with `words`, of free text.

        It is None at the other labels.
        """
        labels = example["labels"]
        by_place: dict[int, Tokens] = {}
        for reply in example.get("choices", ()):
            by_place.update(enumerate(self._of_a_choice(*_parts(reply, labels)), reply["start"]))
        for reply in example.get("words", ()) if words else ():
            by_place.update(enumerate(self._allowed(*_parts(reply, labels)), reply["start"]))
        return [by_place.get(n) for n in range(1, len(labels)) if labels[n] != NO_LABEL]

    def decisions(self, example: Example, turn: StoredTurn) -> Iterator[Decision]:
        """Yields those of a turn whose reply is a choice with alternatives."""
        for choice in example.get("choices", ()):
            if choice["stop"] == turn["stop"] and turn["alternatives"]:
                regex, ids = _parts(choice, example["labels"])
                replies = tuple(alternative["reply"] for alternative in turn["alternatives"])
                for decision in self._decisions(regex, ids, replies):
                    yield replace(decision, place=choice["start"] + decision.place)

    def _allowed(self, regex: str, ids: tuple[int, ...]) -> list[Tokens]:
        grammar = Grammar(regex, self._vocabulary(ids[-1]))
        allowed = []
        for token in ids:
            tokens = grammar.allowed()
            # Another engine may allow a spelling that we don't. That is no choice to learn.
            allowed.append(tokens[tokens < self._size] if token in tokens else np.array([token]))
            grammar.take(token)
        return allowed

    def _find_decisions(
        self, regex: str, ids: tuple[int, ...], replies: tuple[str, ...]
    ) -> list[Decision]:
        """Their places count from the reply's start."""
        vocabulary, end = self._vocabulary(ids[-1]), ids[-1]

        def spelling(token: int) -> bytes:
            return b"\0" if token == end else vocabulary.decode_bytes([token])

        whole = b"".join(map(spelling, ids))
        space = b" " if regex.startswith(" ") else b""  # see `ChatFormat.grammar`
        texts = [space + reply.encode() + spelling(end) for reply in replies]
        if whole not in texts:  # a user's rule may leave the reply that was given without a value
            return []
        given, said, decisions = texts.index(whole), b"", []
        for place, allowed in enumerate(self._of_a_choice(regex, ids)):
            starts = [said + spelling(token) for token in allowed.tolist()]
            begins = np.array([[text.startswith(start) for text in texts] for start in starts])
            if decision := _decision(place, allowed, begins, given):
                decisions.append(decision)
            said += spelling(ids[place])
        return decisions


def _decision(place: int, tokens: Tokens, begins: NDArray[np.bool_], given: int) -> Decision | None:
    """`begins` says, for each token and alternative, whether the one leads towards the other."""
    # What no token here tells from the given reply was ruled out before, or is decided later.
    others = begins.any(0) & (begins != begins[:, [given]]).any(0)
    if not others.any():
        return None
    alternatives = (given, *np.flatnonzero(others).tolist())
    begins = begins[:, alternatives]
    leads_to_any = begins.any(1)
    shares = begins[leads_to_any] / begins[leads_to_any].sum(1, keepdims=True)
    return Decision(place, tokens[leads_to_any], alternatives, shares.astype(np.float32))


def _parts(reply: Chosen, labels: Sequence[int]) -> tuple[str, tuple[int, ...]]:
    return reply["regex"], tuple(labels[reply["start"] : reply["stop"]])
