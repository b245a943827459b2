"""Setting the process up for a command, and ending it with one message."""

import os
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout

from runtime.errors import Stop
from runtime.launcher import launched_by_accelerate, without_launcher
from runtime.progress import say


def _leave_the_launcher() -> None:
    """The loop is one process. It must have run this before torch is imported."""
    if int(os.environ.get("WORLD_SIZE", "1")) > 1:
        if os.environ.get("RANK", "0") != "0":
            sys.exit(0)
        say(
            f"The loop runs in one process, so the other {int(os.environ['WORLD_SIZE']) - 1} end "
            "now. For rollouts on N GPUs, set 'policy.vllm.args=[--tensor-parallel-size, N]'."
        )
        for name in os.environ.keys() - without_launcher(os.environ).keys():
            del os.environ[name]
        os.environ.pop("OMP_NUM_THREADS", None)
    elif launched_by_accelerate() and os.environ.get("OMP_NUM_THREADS") == "1":
        del os.environ["OMP_NUM_THREADS"]  # the launcher's default, which would idle the cores


@contextmanager
def command() -> Iterator[None]:
    """Keeps standard output clear for the result."""
    _leave_the_launcher()
    interrupt = signal.signal(signal.SIGINT, signal.default_int_handler)
    terminate = signal.signal(signal.SIGTERM, lambda *_: signal.raise_signal(signal.SIGINT))
    try:
        with redirect_stdout(sys.stderr):
            yield
    except Stop as stop:
        say(f"Error: {stop}")
        sys.exit(stop.exit_code)
    except OSError as error:
        say(f"Error: {error}. Finished work is kept, and the same command resumes.")
        sys.exit(1)
    except KeyboardInterrupt:
        say("Stopped. Finished work is kept, and the same command resumes.")
        sys.exit(130)
    finally:
        signal.signal(signal.SIGINT, interrupt)
        signal.signal(signal.SIGTERM, terminate)
