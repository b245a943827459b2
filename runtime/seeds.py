"""Randomness keyed by what it is for, so that no draw depends on the order of other draws."""

import hashlib
from collections.abc import Iterable
from typing import TypeVar

T = TypeVar("T")
Key = str | int


def derive(*keys: Key) -> int:
    """Returns these keys' seed. It is below 2**53, to fit JSON and every engine's integers."""
    digest = hashlib.blake2b(repr(keys).encode(), digest_size=8).digest()
    return int.from_bytes(digest) >> 11


def uniform(*keys: Key) -> float:
    """Returns a number in [0, 1) that depends only on these keys."""
    return derive(*keys) / 2**53


def shuffled(items: Iterable[T], *keys: Key) -> list[T]:
    """Returns the items in an order set by the keys and each item's `str`, not by their order."""
    return sorted(items, key=lambda item: derive(*keys, str(item)))
