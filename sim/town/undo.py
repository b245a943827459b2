"""Undoing a step that failed half-way."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from pydantic import BaseModel

from sim.memory.recollection import Faculties
from sim.state.resident import Event, Resident
from sim.templates import Prompts
from sim.town.atlas import Atlas
from sim.worlds.casts import Cast

_UNCHANGING = (Atlas, BaseModel, Cast, Event, Faculties, Prompts, Resident)


@contextmanager
def all_or_nothing(root: object) -> Iterator[None]:
    """If the block fails or is cancelled, all of the society that `root` leads to is put back.

    Threads, events and memories are immutable, so only their containers are copied.
    """
    saved: dict[int, tuple[Any, Any]] = {}
    left: list[Any] = [root]
    while left:
        item = left.pop()
        if isinstance(item, _UNCHANGING) or id(item) in saved:
            continue
        if isinstance(item, list | dict | set | np.ndarray):
            saved[id(item)] = item, item.copy()
            if isinstance(item, list | dict):
                left += item.values() if isinstance(item, dict) else item
        elif type(item).__module__.startswith("sim.") and hasattr(item, "__dict__"):
            left.append(vars(item))
    try:
        yield
    except BaseException:
        for item, was in saved.values():
            if isinstance(item, dict | set):
                item.clear()
                item.update(was)
            else:
                item[:] = was
        raise
