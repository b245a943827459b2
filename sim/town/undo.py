"""Undoing a step that failed half-way."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from pydantic import BaseModel

from sim.memory.recollection import Faculties
from sim.record import Reading
from sim.state.resident import Event, Resident
from sim.templates import Prompts
from sim.town.atlas import Atlas
from sim.worlds.casts import Cast

_UNCHANGING = (Atlas, BaseModel, Cast, Event, Faculties, Prompts, Reading, Resident)


@contextmanager
def all_or_nothing(root: object) -> Iterator[None]:
    """Restores all simulator state that `root` leads to, if the block fails or is cancelled."""
    saved = _snapshot(root)
    try:
        yield
    except BaseException:
        for container, contents in saved:
            _restore(container, contents)
        raise


def _snapshot(root: object) -> list[tuple[Any, Any]]:
    """Returns each container that `root` leads to, with a shallow copy of it.

    An object of the simulator is saved by its `__dict__`. Conversations, events and memories are
    immutable, so it is enough to copy what holds them.
    """
    saved: dict[int, tuple[Any, Any]] = {}
    to_visit: list[Any] = [root]
    while to_visit:
        item = to_visit.pop()
        if isinstance(item, _UNCHANGING) or id(item) in saved:
            continue
        if isinstance(item, list | dict | set | np.ndarray):
            saved[id(item)] = (item, item.copy())
            if isinstance(item, dict):
                to_visit += item.values()
            elif isinstance(item, list):
                to_visit += item
        elif type(item).__module__.startswith("sim.") and hasattr(item, "__dict__"):
            to_visit.append(vars(item))
    return list(saved.values())


def _restore(container: Any, contents: Any) -> None:
    """Puts the contents back in place, so that all who hold the container see them."""
    if isinstance(container, dict | set):
        container.clear()
        container.update(contents)
    else:
        container[:] = contents
