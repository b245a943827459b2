"""One resident's memories, which only grow, and when each was last recalled."""

import copy
import math
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field, replace
from typing import Literal, Self, get_args

import numpy as np
from numpy.typing import NDArray

from runtime.models.encoders import Encoder, Floats, Vectors

Kind = Literal["observation", "plan", "reflection"]
KINDS: tuple[Kind, ...] = get_args(Kind)

DECAY = 0.995  # of recency, in a game hour
_PAGE = 1024


@dataclass(frozen=True, slots=True)
class Memory:
    kind: Kind
    text: str  # in the first person
    created: float  # in game hours
    importance: int  # from 1, routine, to 10, life-changing
    about: tuple[str, ...] = ()  # the other residents in it
    source: str = ""  # from whom it was heard
    facts: tuple[str, ...] = ()  # the names of the scenario's facts that it carries
    evidence: tuple[int, ...] = ()  # of a reflection: the ids of earlier memories
    id: int = -1  # its place in the stream, which gives it


@dataclass(frozen=True)
class Access:
    hour: float
    ids: tuple[int, ...]


@dataclass(frozen=True)
class Growth:
    """What one week or day did to a stream. It is all that the record holds."""

    added: tuple[Memory, ...] = ()
    accessed: tuple[Access, ...] = ()
    unreflected: int = 0  # at the end


@dataclass
class _Page:
    """A run of memories. Once full it is shared by all forks, and so are its vectors."""

    memories: list[Memory] = field(default_factory=list)
    kinds: NDArray[np.int8] = field(default_factory=lambda: np.zeros(_PAGE, np.int8))
    importance: NDArray[np.int8] = field(default_factory=lambda: np.zeros(_PAGE, np.int8))
    vectors: dict[Encoder, Vectors] = field(default_factory=dict)  # of the first so many

    async def catch_up(self, encoder: Encoder) -> None:
        known = self.vectors.get(encoder)
        new = await encoder.encode([memory.text for memory in self.memories[len(known or ()) :]])
        self.vectors[encoder] = known.joined(new) if known else new


class Stream:
    """It is changed in place, so each branch takes a `fork`. `stream[id]` is a memory."""

    def __init__(self) -> None:
        self.unreflected = 0  # the importance of what was observed since the last reflection
        self._pages = [_Page()]  # the last is never full
        self._last_access = [np.zeros(_PAGE)]  # by page; all but the last are copied to be changed
        self._forked_at = 0
        self._accessed: list[Access] = []

    def __len__(self) -> int:
        return _PAGE * (len(self._pages) - 1) + len(self._pages[-1].memories)

    def __getitem__(self, id: int) -> Memory:
        page, place = divmod(range(len(self))[id], _PAGE)
        return self._pages[page].memories[place]

    def __iter__(self) -> Iterator[Memory]:
        return (memory for page in self._pages for memory in page.memories)

    def last_access(self, id: int) -> float:
        page, place = divmod(range(len(self))[id], _PAGE)
        return float(self._last_access[page][place])

    def fork(self) -> Self:
        """Neither sees what is then done to the other. Only the last page is copied."""
        fork, last = copy.copy(self), self._pages[-1]
        own = _Page([*last.memories], last.kinds.copy(), last.importance.copy(), {**last.vectors})
        fork._pages = [*self._pages[:-1], own]
        fork._last_access = [*self._last_access[:-1], self._last_access[-1].copy()]
        fork._forked_at, fork._accessed = len(self), []
        return fork

    @property
    def growth(self) -> Growth:
        """Since this stream was forked off."""
        added = tuple(self[id] for id in range(self._forked_at, len(self)))
        return Growth(added, tuple(self._accessed), self.unreflected)

    def replay(self, growth: Growth) -> None:
        """Raises ValueError if `growth` isn't of a stream like this one."""
        for memory in growth.added:
            if memory.id != len(self):
                raise ValueError(f"memory {memory.id} comes where {len(self)} is due")
            self.add(memory)
        for access in growth.accessed:
            self._touch(access)
        self.unreflected = growth.unreflected

    def add(self, memory: Memory) -> Memory:
        """Returns it with its id."""
        id, page = len(self), self._pages[-1]
        if not 1 <= memory.importance <= 10:
            raise ValueError(f"memory {id} has an importance outside 1 to 10")
        if not all(0 <= cited < id for cited in memory.evidence):
            raise ValueError(f"memory {id} cites one that isn't before it")
        memory, place = memory if memory.id == id else replace(memory, id=id), id % _PAGE
        page.memories.append(memory)
        page.kinds[place], page.importance[place] = KINDS.index(memory.kind), memory.importance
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
        """The best first, by recency + importance + relevance, each scaled to [0, 1] over the
        candidates. Of equals, the later comes first.

        The candidates are the `first` so many memories, or all, but none of a `hidden` kind.
        With `touch`, those returned were last accessed `now`.
        """
        if not (count and len(self)) or first == 0:
            return []
        wanted = await encoder.encode([query])
        size = len(self) if first is None else min(first, len(self))
        pages = self._pages[: math.ceil(size / _PAGE)]
        for number, page in enumerate(pages):
            while len(page.vectors.get(encoder, ())) < min(_PAGE, size - number * _PAGE):
                await page.catch_up(encoder)
        relevance = np.concatenate([page.vectors[encoder].cosines(wanted) for page in pages])[:size]
        importance = np.concatenate([page.importance for page in pages])[:size]
        accessed = np.concatenate(self._last_access)[:size]
        ids = None
        if hidden:
            shown = np.array([kind not in hidden for kind in KINDS])
            (ids,) = shown.take(np.concatenate([page.kinds for page in pages])[:size]).nonzero()
            if not len(ids):
                return []
            relevance, importance, accessed = relevance[ids], importance[ids], accessed[ids]
        # Scaling cancels both the hours since the latest access and the 1 that expm1 takes off,
        # so that float32 is precise enough.
        accessed -= accessed.max()
        recency = np.expm1(np.multiply(accessed, -math.log(DECAY), dtype=np.float32))
        scores = _scaled(recency) + _scaled(importance) + _scaled(relevance)
        places = _highest(scores, count)
        best = tuple((places if ids is None else ids[places]).tolist())
        if touch:
            self._touch(Access(now, best))
        return [self[id] for id in best]

    def _touch(self, access: Access) -> None:
        if not all(0 <= id < len(self) for id in access.ids):
            raise ValueError("a memory is recalled that isn't there")
        for page in {id // _PAGE for id in access.ids}:
            self._last_access[page] = self._last_access[page].copy()
        for id in access.ids:
            self._last_access[id // _PAGE][id % _PAGE] = access.hour
        self._accessed.append(access)


def _scaled(values: Floats | NDArray[np.int8]) -> Floats:
    scaled = values.astype(np.float32)
    scaled -= scaled.min()
    scaled /= scaled.max() or 1
    return scaled


def _highest(scores: Floats, count: int) -> NDArray[np.intp]:
    cut = max(0, len(scores) - count)
    (good,) = (scores >= np.partition(scores, cut)[cut]).nonzero()
    rising: NDArray[np.intp] = good[scores[good].argsort(kind="stable")]
    return rising[::-1][:count]
