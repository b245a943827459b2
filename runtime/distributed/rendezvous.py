"""Joining a launch's team, and ending when any of its ranks does."""

import _thread
import importlib
import json
import os
import socket
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from typing import Any

from runtime.distributed.process_group import ProcessGroup, as_current
from runtime.errors import Stop, first_line

_BEAT = 0.5  # seconds
_SILENCE = 30  # after which a rank is taken for dead
_START = 600  # for a rank's first beat, which follows its imports
_GRACE = 10  # to stop in good order
_FAILURE, _REPORTED = "failure", "reported"


@contextmanager
def joined() -> Iterator[ProcessGroup]:
    """Raises on all ranks what stopped any one of them."""
    if int(os.environ.get("WORLD_SIZE", "1")) == 1:
        yield ProcessGroup()
        return
    # Else each call to a store that has gone prints a C++ stack, and buries the one message.
    os.environ.setdefault("TORCH_CPP_LOG_LEVEL", "ERROR")
    distributed: Any = importlib.import_module("torch.distributed")  # slow, so only if needed

    store, rank, size = next(distributed.rendezvous("env://", timeout=timedelta(seconds=_START)))
    attempt = os.environ.get("TORCHELASTIC_RESTART_COUNT", "0")
    store = distributed.PrefixStore(f"lifereward/{attempt}", store)
    local = int(os.environ.get("LOCAL_RANK", rank)), int(os.environ.get("LOCAL_WORLD_SIZE", size))
    group = ProcessGroup(store, rank, size, *local)
    watch = _Watch(store.clone(), group)
    try:
        with as_current(group):
            yield group
            if group.is_leader:
                with group.broadcast():
                    pass
    except BaseException as error:
        if failure := watch.failing(error):
            raise failure from None
        raise
    finally:
        watch.stop()
    if distributed.is_initialized():
        distributed.destroy_process_group()


class _Watch:
    """A launcher ends its own ranks when one dies, but knows nothing of the other machines."""

    def __init__(self, store: Any, group: ProcessGroup) -> None:
        self._store, self._group = store, group
        store.set_timeout(timedelta(seconds=_SILENCE))
        self._failure: Stop | None = None
        self._ending = threading.Event()
        self._thread = threading.Thread(target=self._run, name="watch", daemon=True)
        self._thread.start()

    def stop(self) -> None:
        self._ending.set()
        self._thread.join(_GRACE)

    def failing(self, error: BaseException) -> Stop | None:
        """Tells the others. Returns the cause, if that lay with another rank."""
        self.stop()
        where = f"Rank {self._group.rank} on {socket.gethostname()}"
        if isinstance(error, Stop):
            own = str(error) if self._group.is_leader else f"{where}: {error}"
        elif isinstance(error, KeyboardInterrupt):
            own = _resumable(f"{where} was stopped")
        else:
            own = _resumable(f"{where} failed ({first_line(error)})")
        try:
            # A collective call fails on every rank when one leaves it, so the first word counts.
            first = self._publish(own, getattr(error, "exit_code", 1))
            self._let_the_reporter_finish()
        except RuntimeError:
            return self._failure or (None if isinstance(error, Stop) else _no_leader())
        if self._failure or isinstance(error, KeyboardInterrupt):
            return self._failure
        return None if str(first) == own else first

    def _let_the_reporter_finish(self) -> None:
        """Once a rank exits, its launcher kills the one that has to say why."""
        reported = f"{_REPORTED}/{self._group.machine}"
        if self._group.local_rank == 0:
            self._store.set(reported, "")
            return
        deadline = time.monotonic() + _GRACE
        while not self._store.check([reported]) and time.monotonic() < deadline:
            time.sleep(_BEAT)
        time.sleep(_BEAT)

    def _publish(self, message: str, exit_code: int) -> Stop:
        return _stop(self._store.compare_set(_FAILURE, "", json.dumps([message, exit_code])))

    def _run(self) -> None:
        try:
            failure = self._watch()
        except RuntimeError:
            failure = _no_leader()
        if failure is None or self._ending.is_set():
            return
        self._failure = failure
        _thread.interrupt_main()
        if not self._ending.wait(_GRACE):  # stuck in a collective call, where no signal is heard
            if self._group.local_rank == 0:
                with suppress(OSError):
                    print(f"Error: {failure}", file=sys.stderr, flush=True)
            os._exit(failure.exit_code)

    def _watch(self) -> Stop | None:
        """Each rank watches the next."""
        rank, size = self._group.rank, self._group.size
        watched, beats, silent = (rank + 1) % size, 0, 0
        while not self._ending.is_set():
            self._store.add(f"beat/{rank}", 1)
            if self._store.check([_FAILURE]):
                return _stop(self._store.get(_FAILURE))
            latest = self._store.add(f"beat/{watched}", 0)
            # Counted in our own beats, so that a pause of all ranks is no silence.
            beats, silent = latest, silent + 1 if latest == beats else 0
            if silent * _BEAT > (_SILENCE if beats else _START):
                return self._publish(_resumable(f"Rank {watched} has died, or hangs"), 1)
            self._ending.wait(_BEAT)
        return None


def _resumable(cause: str) -> str:
    return f"{cause}. Finished work is kept, and the same command resumes."


def _no_leader() -> Stop:
    return Stop(_resumable("The launch's first machine has stopped, or can't be reached"))


def _stop(stored: bytes) -> Stop:
    message, exit_code = json.loads(stored)
    stop = Stop(message)
    stop.exit_code = exit_code
    return stop
