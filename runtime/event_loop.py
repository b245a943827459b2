"""An event loop for code that isn't async itself, which can also keep one task going meanwhile."""

import asyncio
import threading
from collections.abc import Coroutine
from concurrent.futures import Future, wait
from typing import Any, Self, TypeVar

T = TypeVar("T")

_POLL = 0.05  # seconds


class EventLoop:
    """It runs in the caller's thread, and only for a background task in a thread of its own."""

    def __init__(self) -> None:
        self._runner = asyncio.Runner()
        self._background: tuple[threading.Thread, Future[None]] | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.cancel()
        self._runner.close()

    def run(self, work: Coroutine[Any, Any, T]) -> T:
        if self._background:
            return _result(asyncio.run_coroutine_threadsafe(work, self._runner.get_loop()))
        return self._runner.run(work)

    def start(self, work: Coroutine[Any, Any, None]) -> None:
        loop = self._runner.get_loop()
        thread = threading.Thread(target=loop.run_forever, name="background", daemon=True)
        self._background = thread, asyncio.run_coroutine_threadsafe(work, loop)
        thread.start()

    def finish(self) -> None:
        """Waits for the background task, and raises its failure."""
        assert self._background, "nothing was started"
        try:
            _result(self._background[1])
        finally:
            self.cancel()

    def cancel(self) -> None:
        """Cancels the background task, if there is one, and takes the loop back."""
        if self._background:
            (thread, task), self._background = self._background, None
            task.cancel()
            loop = self._runner.get_loop()
            loop.call_soon_threadsafe(loop.stop)
            thread.join()


def _result(future: Future[T]) -> T:
    while not future.done():  # its own wait wouldn't let a watchdog's interrupt in
        wait([future], _POLL)
    return future.result()
