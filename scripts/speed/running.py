"""Runs each line in a new process, so that none inherits another's memory, threads or caches."""

import importlib
import multiprocessing
import os
from collections.abc import Iterator
from contextlib import suppress
from multiprocessing.connection import Connection
from pathlib import Path
from tempfile import TemporaryDirectory

from runtime.errors import Stop
from scripts.speed.rows import Row, Setup

LINES = (
    "tokens",
    "rollout",
    "training",
    "simulator",
    "requests",
    "servers",
    "retrieval",
    "startup",
)


def run(line: str, model: str, quick: bool) -> Iterator[Row | str]:
    """Yields the line's rows as they arrive. If it fails, the last item is the reason."""
    context = multiprocessing.get_context("spawn")
    receiver, sender = context.Pipe(duplex=False)
    with TemporaryDirectory(prefix="lifereward-bench-") as scratch, receiver:
        setup = Setup(model, quick, Path(scratch))
        process = context.Process(target=_measure, args=(line, setup, sender))
        process.start()
        sender.close()
        try:
            with suppress(EOFError):
                while True:
                    yield receiver.recv()
        finally:
            process.join()
    if process.exitcode:
        yield f"it ended with status {process.exitcode}."


def _measure(line: str, setup: Setup, sender: Connection) -> None:
    os.dup2(2, 1)  # standard output is the table's
    try:
        for row in importlib.import_module(f"scripts.speed.{line}").measure(setup):
            sender.send(row)
    except Stop as stop:
        sender.send(str(stop))
