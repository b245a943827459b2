"""Randomness keyed by what it is for, so that no draw depends on the order of other draws."""

import hashlib
from collections.abc import Iterable
from typing import TypeVar

T = TypeVar("T")
Key = str | int


def derive(*keys: Key) -> int:
    """A seed below 2**53, which survives JSON and every engine's integer type."""
    digest = hashlib.blake2b(repr(keys).encode(), digest_size=8).digest()
    return int.from_bytes(digest) >> 11


def uniform(*keys: Key) -> float:
    return derive(*keys) / 2**53


def shuffled(items: Iterable[T], *keys: Key) -> list[T]:
    """An order that depends on each item's `str`, and not on the order they came in."""
    return sorted(items, key=lambda item: derive(*keys, str(item)))
