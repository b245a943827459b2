"""Randomness keyed by what it is for, so that no draw depends on the order of other draws."""

import hashlib
from collections.abc import Iterable
from typing import TypeVar

T = TypeVar("T")
Key = str | int


def derive(*keys: Key) -> int:
    """Returns these keys' seed. It is below 2**53, to fit JSON and every engine's integers."""
    return _seed(repr(keys))


def uniform(*keys: Key) -> float:
    """Returns a number in [0, 1) that depends only on these keys."""
    return derive(*keys) / 2**53


def shuffled(items: Iterable[T], *keys: Key) -> list[T]:
    """Returns the items in the order of `derive(*keys, str(item))`, whatever their own order."""
    start = "(" + "".join([f"{key!r}, " for key in keys])  # the same for all, so written once
    end = ")" if keys else ",)"
    return sorted(items, key=lambda item: _seed(f"{start}{str(item)!r}{end}"))


def _seed(text: str) -> int:
    return int.from_bytes(hashlib.blake2b(text.encode(), digest_size=8).digest()) >> 11
