"""Joins a launch's process group, and ends this rank when any other one fails."""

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
from pathlib import Path
from typing import Any

from runtime.distributed.process_group import ProcessGroup, as_current
from runtime.errors import Stop, first_line

# All in seconds.
_BEAT = 0.5  # between two heartbeats
_SILENCE = 30  # without a heartbeat, after which a rank is taken for dead
_START = 600  # allowed for a rank's first heartbeat, which comes after its imports
_GRACE = 10  # allowed for a rank to stop cleanly
# Keys in the launcher's store.
_FAILURE = "failure"
_REPORTED = "reported"
# Names a folder, the roll. `scripts/slurm` requeues a failed job if a file is left in it.
_ROLL = "LIFEREWARD_ROLL"


@contextmanager
def joined() -> Iterator[ProcessGroup]:
    """Yields the launch's process group. If any rank fails, its error is raised on all of them."""
    if int(os.environ.get("WORLD_SIZE", "1")) == 1:
        with _on_the_roll(rank=0):
            yield ProcessGroup()
        return
    # Otherwise each call to a store that has gone prints a C++ stack, and buries the one message.
    os.environ.setdefault("TORCH_CPP_LOG_LEVEL", "ERROR")
    distributed: Any = importlib.import_module("torch.distributed")  # slow, so only if needed

    store, rank, size = next(distributed.rendezvous("env://", timeout=timedelta(seconds=_START)))
    attempt = os.environ.get("TORCHELASTIC_RESTART_COUNT", "0")
    store = distributed.PrefixStore(f"lifereward/{attempt}", store)
    local_rank = int(os.environ.get("LOCAL_RANK", rank))
    local_size = int(os.environ.get("LOCAL_WORLD_SIZE", size))
    group = ProcessGroup(store, rank, size, local_rank, local_size)
    watchdog = _Watchdog(store.clone(), group)
    try:
        with as_current(group), _on_the_roll(rank):
            yield group
            if group.is_leader:
                with group.broadcast():  # an empty message tells the others to finish
                    pass
    except BaseException as error:
        failure = watchdog.report_failure(error)
        if failure:
            raise failure from None
        raise
    finally:
        watchdog.stop()
    if distributed.is_initialized():
        distributed.destroy_process_group()


@contextmanager
def _on_the_roll(rank: int) -> Iterator[None]:
    """Keeps a file in the roll while the block runs, so a rank that vanishes leaves it behind."""
    try:
        _add_to_roll(f"running-{rank}")
        yield
    finally:
        _leave_roll(rank)


def _add_to_roll(name: str) -> None:
    if roll := os.environ.get(_ROLL):
        with suppress(OSError):  # the run can do without being requeued
            Path(roll, name).touch()


def _leave_roll(rank: int) -> None:
    if roll := os.environ.get(_ROLL):
        with suppress(OSError):
            Path(roll, f"running-{rank}").unlink()


class _Watchdog:
    """A thread that sends this rank's heartbeat, and interrupts the rank when another one fails.

    A launcher ends its own ranks when one dies, but knows nothing of the other machines.
    """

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

    def report_failure(self, error: BaseException) -> Stop | None:
        """Tells the other ranks of this one's error. Returns the cause, if that lay elsewhere."""
        self.stop()
        message = self._describe(error)
        try:
            # A collective call fails on every rank when one leaves it, so the first report counts.
            first = self._publish(message, getattr(error, "exit_code", 1))
            self._let_the_reporter_finish()
        except RuntimeError:  # the store has gone
            if self._failure:
                return self._failure
            return None if isinstance(error, Stop) else _no_leader()
        if self._failure or isinstance(error, KeyboardInterrupt):
            return self._failure
        return None if str(first) == message else first

    def _describe(self, error: BaseException) -> str:
        where = f"Rank {self._group.rank} on {socket.gethostname()}"
        if isinstance(error, Stop):
            return str(error) if self._group.is_leader else f"{where}: {error}"
        if isinstance(error, KeyboardInterrupt):
            return _resumable(f"{where} was stopped")
        return _resumable(f"{where} failed ({first_line(error)})")

    def _let_the_reporter_finish(self) -> None:
        """Waits for this machine's first rank, which is the one that prints the error.

        As soon as another rank exits, the launcher would kill it.
        """
        reported = f"{_REPORTED}/{self._group.machine}"
        if self._group.local_rank == 0:
            self._store.set(reported, "")
            return
        deadline = time.monotonic() + _GRACE
        while not self._store.check([reported]) and time.monotonic() < deadline:
            time.sleep(_BEAT)
        time.sleep(_BEAT)

    def _publish(self, message: str, exit_code: int) -> Stop:
        """Stores this failure, unless one is stored already. Returns the one that is stored."""
        stored = self._store.compare_set(_FAILURE, "", json.dumps([message, exit_code]))
        return _decoded(stored)

    def _run(self) -> None:
        """Waits for a failure, and then interrupts the main thread or, failing that, exits."""
        try:
            failure = self._watch()
        except RuntimeError:
            failure = _no_leader()
        if failure is None or self._ending.is_set():
            return
        self._failure = failure
        _thread.interrupt_main()
        _leave_roll(self._group.rank)  # the main thread may never get to it
        if not self._ending.wait(_GRACE):  # stuck in a collective call, where no signal arrives
            if self._group.local_rank == 0:
                with suppress(OSError):
                    print(f"Error: {failure}", file=sys.stderr, flush=True)
            os._exit(failure.exit_code)

    def _watch(self) -> Stop | None:
        """Sends heartbeats and checks the next rank's. Returns a failure, or None once stopped."""
        rank, size = self._group.rank, self._group.size
        watched = (rank + 1) % size
        beats = 0  # of the watched rank
        silent = 0  # our own beats since its last, so that a pause of all ranks is no silence
        while not self._ending.is_set():
            self._store.add(f"beat/{rank}", 1)
            if self._store.check([_FAILURE]):
                return _decoded(self._store.get(_FAILURE))
            latest = self._store.add(f"beat/{watched}", 0)
            silent = silent + 1 if latest == beats else 0
            beats = latest
            patience = _SILENCE if beats else _START
            if silent * _BEAT > patience:
                _add_to_roll(f"silent-{watched}")  # it may yet wake up, and remove its own file
                return self._publish(_resumable(f"Rank {watched} has died, or hangs"), exit_code=1)
            self._ending.wait(_BEAT)
        return None


def _resumable(cause: str) -> str:
    return f"{cause}. Finished work is kept, and the same command resumes."


def _no_leader() -> Stop:
    return Stop(_resumable("The launch's first machine has stopped, or can't be reached"))


def _decoded(stored: bytes) -> Stop:
    message, exit_code = json.loads(stored)
    stop = Stop(message)
    stop.exit_code = exit_code
    return stop
