"""One resident's memories, which only grow, and when each was last recalled."""

import copy
import math
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field, replace
from itertools import chain
from typing import Literal, Self, get_args

import numpy as np
from numpy.typing import NDArray

from runtime.models.encoders import Encoder, Floats, Vectors

Kind = Literal["observation", "plan", "reflection"]
KINDS: tuple[Kind, ...] = get_args(Kind)

DECAY = 0.995  # of recency, in a game hour
_PAGE = 1024  # memories


@dataclass(frozen=True, slots=True)
class Memory:
    """One thing that a resident observed, planned or concluded."""

    kind: Kind
    text: str  # in the first person
    created: float  # in game hours
    importance: int  # from 1, routine, to 10, life-changing
    about: tuple[str, ...] = ()  # the other residents in it
    source: str = ""  # from whom it was heard
    facts: tuple[str, ...] = ()  # the names of the scenario's facts that it carries
    evidence: tuple[int, ...] = ()  # of a reflection: the ids of earlier memories
    id: int = -1  # its index in the stream, set by `Stream.add`


@dataclass(frozen=True)
class Access:
    """One retrieval: the memories that it returned, and when."""

    hour: float
    ids: tuple[int, ...]


@dataclass(frozen=True)
class Growth:
    """What one week or day did to a stream. The record stores only this, not the stream."""

    added: tuple[Memory, ...] = ()
    accessed: tuple[Access, ...] = ()
    unreflected: int = 0  # the stream's, at the end


@dataclass
class _Page:
    """A run of memories. Once full it is shared by all forks, and so are its vectors."""

    memories: list[Memory] = field(default_factory=list)
    kinds: NDArray[np.int8] = field(default_factory=lambda: np.zeros(_PAGE, np.int8))
    importance: NDArray[np.int8] = field(default_factory=lambda: np.zeros(_PAGE, np.int8))
    vectors: dict[Encoder, Vectors] = field(default_factory=dict)  # the latest may be missing

    def copy(self) -> "_Page":
        return _Page(
            self.memories.copy(), self.kinds.copy(), self.importance.copy(), self.vectors.copy()
        )

    async def catch_up(self, encoder: Encoder) -> None:
        """Encodes the memories that have no vector from this encoder yet."""
        known = self.vectors.get(encoder)
        start = len(known) if known else 0
        new = await encoder.encode([memory.text for memory in self.memories[start:]])
        self.vectors[encoder] = known.joined(new) if known else new


class Stream:
    """One resident's memories in order, so that `stream[id]` is a memory.

    It is changed in place, so each branch takes a `fork`.
    """

    def __init__(self) -> None:
        self.unreflected = 0  # the importance of what was observed since the last reflection
        self._pages = [_Page()]  # the last is never full
        # By page. Forks share all but the last, so those are copied before they are changed.
        self._last_access = [np.zeros(_PAGE)]
        self._forked_at = 0
        self._accessed: list[Access] = []

    def __len__(self) -> int:
        return _PAGE * (len(self._pages) - 1) + len(self._pages[-1].memories)

    def __getitem__(self, id: int) -> Memory:
        page, place = self._locate(id)
        return self._pages[page].memories[place]

    def __iter__(self) -> Iterator[Memory]:
        return chain.from_iterable(page.memories for page in self._pages)

    def since(self, first: int) -> list[Memory]:
        """Returns the memories from the id `first` on."""
        page, place = divmod(first, _PAGE)
        memories = self._pages[page].memories[place:]
        for later in self._pages[page + 1 :]:
            memories += later.memories
        return memories

    def _locate(self, id: int) -> tuple[int, int]:
        """Returns a memory's page and its place in that. A negative id counts from the end."""
        index = range(len(self))[id]  # raises IndexError, as a list would
        return divmod(index, _PAGE)

    def last_access(self, id: int) -> float:
        """Returns the hour at which a memory was last retrieved, or else created."""
        page, place = self._locate(id)
        return float(self._last_access[page][place])

    def fork(self) -> Self:
        """Returns an independent copy of the stream. Full pages are shared, so it is cheap."""
        fork = copy.copy(self)
        fork._pages = [*self._pages[:-1], self._pages[-1].copy()]
        fork._last_access = [*self._last_access[:-1], self._last_access[-1].copy()]
        fork._forked_at = len(self)
        fork._accessed = []
        return fork

    @property
    def growth(self) -> Growth:
        """Returns what was added and accessed since this stream was forked off."""
        return Growth(tuple(self.since(self._forked_at)), tuple(self._accessed), self.unreflected)

    def replay(self, growth: Growth) -> None:
        """Applies a recorded `growth`. Raises ValueError if it doesn't continue this stream."""
        for memory in growth.added:
            if memory.id != len(self):
                raise ValueError(f"memory {memory.id} comes where {len(self)} is due")
            self.add(memory)
        for access in growth.accessed:
            self._touch(access)
        self.unreflected = growth.unreflected

    def add(self, memory: Memory) -> Memory:
        """Appends a memory, and returns it with its id."""
        id = len(self)
        if not 1 <= memory.importance <= 10:
            raise ValueError(f"memory {id} has an importance outside 1 to 10")
        if memory.evidence and not all(0 <= cited < id for cited in memory.evidence):
            raise ValueError(f"memory {id} cites one that isn't before it")
        if memory.id != id:
            memory = replace(memory, id=id)
        page = self._pages[-1]
        place = id % _PAGE
        page.memories.append(memory)
        page.kinds[place] = KINDS.index(memory.kind)
        page.importance[place] = memory.importance
        self._last_access[-1][place] = memory.created
        if len(page.memories) == _PAGE:
            self._pages.append(_Page())
            self._last_access.append(np.zeros(_PAGE))
        if memory.kind == "observation":
            self.unreflected += memory.importance
        return memory

    async def retrieve(
        self,
        query: str,
        now: float,
        count: int,
        encoder: Encoder,
        *,
        hidden: Collection[Kind] = (),
        touch: bool = True,
        first: int | None = None,
    ) -> list[Memory]:
        """Returns the `count` memories that score highest for a query, the best first.

        The score is recency + importance + relevance, each scaled to [0, 1] over the candidates.
        Of equals, the later comes first. The candidates are all memories, or only the oldest
        `first`, but none of a `hidden` kind. With `touch`, those returned count as accessed `now`.
        """
        if count == 0 or len(self) == 0 or first == 0:
            return []
        query_vector = await encoder.encode([query])
        size = len(self) if first is None else min(first, len(self))
        pages = self._pages[: math.ceil(size / _PAGE)]
        for number, page in enumerate(pages):
            needed = min(_PAGE, size - number * _PAGE)
            while len(page.vectors.get(encoder, ())) < needed:
                await page.catch_up(encoder)
        cosines = [page.vectors[encoder].cosines(query_vector) for page in pages]
        relevance = np.concatenate(cosines)[:size]
        importance = np.concatenate([page.importance for page in pages])[:size]
        accessed = np.concatenate(self._last_access)[:size]

        if hidden:
            kinds = np.concatenate([page.kinds for page in pages])[:size]
            is_shown = np.array([kind not in hidden for kind in KINDS])
            (ids,) = is_shown.take(kinds).nonzero()
            if len(ids) == 0:
                return []
            scores = _scores(accessed[ids], importance[ids], relevance[ids])
            best = ids[_highest(scores, count)].tolist()
        else:
            best = _highest(_scores(accessed, importance, relevance), count).tolist()
        if touch:
            self._touch(Access(now, tuple(best)))
        return [self[id] for id in best]

    def _touch(self, access: Access) -> None:
        if not all(0 <= id < len(self) for id in access.ids):
            raise ValueError("a memory is recalled that isn't there")
        for page in {id // _PAGE for id in access.ids}:
            self._last_access[page] = self._last_access[page].copy()
        for id in access.ids:
            self._last_access[id // _PAGE][id % _PAGE] = access.hour
        self._accessed.append(access)


def _scores(accessed: Floats, importance: NDArray[np.int8], relevance: Floats) -> Floats:
    """Returns each memory's retrieval score. To save a copy, it overwrites `accessed`."""
    # Scaling cancels both the hours since the latest access and the 1 that expm1 takes off,
    # so that float32 is precise enough.
    accessed -= accessed.max()
    recency = np.expm1(np.multiply(accessed, -math.log(DECAY), dtype=np.float32))
    return _scaled(recency) + _scaled(importance) + _scaled(relevance)


def _scaled(values: Floats | NDArray[np.int8]) -> Floats:
    """Returns the values scaled to [0, 1], or zeros if they are all equal."""
    scaled = values.astype(np.float32)
    scaled -= scaled.min()
    scaled /= scaled.max() or 1
    return scaled


def _highest(scores: Floats, count: int) -> NDArray[np.intp]:
    """Returns the indices of the `count` highest scores, highest first.

    Of equals, the later comes first. Only the top is sorted, since a stream can be long.
    """
    cut = max(0, len(scores) - count)
    threshold = np.partition(scores, cut)[cut]
    (top,) = (scores >= threshold).nonzero()
    rising: NDArray[np.intp] = top[scores[top].argsort(kind="stable")]
    return rising[::-1][:count]
