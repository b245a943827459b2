"""The public interface of a town. All that it returns is plain data, and the caller's to keep."""

import json
from collections.abc import AsyncIterator, Collection, Iterator, Sequence
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any

from lifereward.town.origin import Origin
from runtime.errors import BadInput
from sim.memory.stream import Kind
from sim.town import live

VISITOR = "a visitor"


class Town:
    """A running town, from `open_town`. A call that fails or is cancelled leaves it as it was."""

    def __init__(self, town: live.Town) -> None:
        self._town = town
        self._ended = False

    @property
    def names(self) -> list[str]:
        """The residents' names."""
        return list(self._town.cast.names)

    @property
    def map(self) -> dict[str, Any]:
        """The town's streets, water, and buildings with their rooms and objects."""
        return _json_copy(self._town.atlas.drawing())

    @property
    def frame(self) -> dict[str, Any]:
        """The state of the town after the latest step."""
        return _json_copy(self._town.frame)

    async def step(self) -> dict[str, Any]:
        """Runs one step, and returns its frame. After a day's last comes the next day's first."""
        return _json_copy(await self._running.step())

    def resident(self, name: str) -> dict[str, Any]:
        """Returns a resident's plan, memories, ties and state.

        A memory's `id` is its index in `memories`.
        """
        return self._town.resident(name)

    async def interview(
        self, name: str, question: str, *, hidden: Collection[Kind] = ()
    ) -> dict[str, Any]:
        """Asks a resident a question, with the kinds of memory in `hidden` kept from them.

        Returns the answer's `text`, and the memories `recalled` for it. It leaves no trace.
        """
        answer = await self._running.interview(name, question, hidden=hidden)
        memories = self.resident(name)["memories"]
        # A step that failed meanwhile has taken its memories back.
        recalled = [memories[memory.id] for memory in answer.recalled if memory.id < len(memories)]
        return {"text": answer.text, "recalled": recalled}

    async def visit(self, name: str, words: str, *, visitor: str = VISITOR) -> str:
        """Says something to a resident, and returns their reply. They remember both."""
        return await self._running.visit(name, visitor, words)

    async def whisper(self, name: str, thought: str) -> None:
        """Speaks as a resident's inner voice. It becomes a memory, and may change their plans."""
        await self._running.whisper(name, thought)

    async def change(self, path: str, state: str) -> None:
        """Puts an object, as in `the inn:taproom:fire`, in any state. Whoever sees it, knows."""
        await self._running.change(path, state)

    @property
    def _running(self) -> live.Town:
        if self._ended:
            raise BadInput(
                "This town's `async with` block has ended, and its model has stopped. Make the "
                "call inside the block, or enter it on a contextlib.AsyncExitStack."
            )
        return self._town


@asynccontextmanager
async def open_town(
    config: str | Path | None = None,
    overrides: Sequence[str] = (),
    *,
    run: str | Path | None = None,
    iteration: int | None = None,
    checkpoint: str | Path | None = None,
) -> AsyncIterator[Town]:
    """Opens a new town, or the residents of `run` on the morning after it. Nothing is written.

    The arguments are those of `lifereward town`. The model runs until the block ends.
    """
    origin = Origin.find(config, overrides, run, iteration, checkpoint)
    async with origin.opened() as opened:
        town = Town(opened)
        try:
            yield town
        finally:
            town._ended = True


def replay(run: str | Path, *, iteration: int | None = None) -> Iterator[dict[str, Any]]:
    """Returns the frames of a recorded town. It needs no model."""
    recorded = Origin.find(run=run, iteration=iteration).recorded
    if not recorded:
        raise BadInput(f"{run} was lived week by week, so it has no frames. Open it instead.")
    return map(_json_copy, recorded.frames())


def _json_copy(data: dict[str, Any]) -> dict[str, Any]:
    """Returns a deep copy in JSON's types, which the caller may change."""
    copy: dict[str, Any] = json.loads(json.dumps(data))
    return copy
