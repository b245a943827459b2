"""Messages and progress bars, all on standard error."""

import os
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn

from runtime.distributed import process_group
from runtime.distributed.launcher import launched_by_accelerate

_LOG_EVERY = 15  # seconds between lines where no bar can be drawn


def _console() -> Console:
    # The launcher pipes standard error to its own, so standard output tells if a person watches.
    watched = launched_by_accelerate() and os.isatty(1)
    return Console(stderr=True, force_terminal=watched or None, markup=False, highlight=False)


def say(message: str) -> None:
    """Prints a message to standard error, on the leading rank only."""
    if process_group.current().is_leader:
        print(message, file=sys.stderr, flush=True)


@contextmanager
def progress(title: str, total: float) -> Iterator[Callable[[float], None]]:
    """Shows a progress bar, and yields the function that advances it.

    Where there is no terminal, it prints a line now and then instead.
    """
    console = _console()
    start = logged = time.monotonic()
    done = 0.0
    bar = Progress(
        TextColumn(title, markup=False),
        BarColumn(),
        TaskProgressColumn(),
        TimeRemainingColumn(),
        TextColumn("left"),
        console=console,
        transient=True,
        refresh_per_second=2,
        speed_estimate_period=3600,
        disable=not (console.is_terminal and process_group.current().is_leader),
    )
    task = bar.add_task(title, total=total)

    def advance(amount: float) -> None:
        nonlocal done, logged
        done += amount
        bar.advance(task, amount)
        now = time.monotonic()
        if bar.disable and now - logged >= _LOG_EVERY and 0 < done < 0.99 * total:
            logged = now
            left = timedelta(seconds=round((now - start) * (total - done) / done))
            say(f"{title}: {done / total:.0%}, {left} left")

    with bar:
        yield advance
