"""Stops code that came with a model, such as its chat template, if it runs on and on."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any


@contextmanager
def time_limit(seconds: float) -> Iterator[None]:
    """Raises TimeoutError at the block's first line of Python after so long.

    Unlike a signal, this works in any thread. It slows the block down severalfold.
    """
    deadline = time.monotonic() + seconds

    def trace(*_: object) -> Any:
        if time.monotonic() > deadline:
            raise TimeoutError(f"it was still running after {seconds:g} seconds")
        return trace

    tracer = sys.gettrace()
    sys.settrace(trace)
    try:
        yield
    finally:
        sys.settrace(tracer)
