"""Setting the process up for a command, and ending it with one message."""

import gc
import os
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from typing import NoReturn

from lifereward.report.leaving import leave_reports
from runtime.distributed.launcher import launched_by_accelerate
from runtime.distributed.rendezvous import joined
from runtime.errors import Stop
from runtime.progress import say
from training.run.job import unreported
from training.stages.workers import follow

GC_THRESHOLD = 20_000  # at Python's 700, collecting takes a tenth of a large world's time


def _share_the_cores() -> None:
    """Divides the machine's cores among its ranks. It must run before torch is imported.

    The launcher's default of one thread for each rank would leave most cores idle.
    """
    if not (launched_by_accelerate() and os.environ.get("OMP_NUM_THREADS") == "1"):
        return
    del os.environ["OMP_NUM_THREADS"]
    ranks = int(os.environ.get("LOCAL_WORLD_SIZE", "1"))
    if ranks > 1:
        os.environ["OMP_NUM_THREADS"] = str(max(1, _cores() // ranks))


def _cores() -> int:
    if sys.platform == "linux":
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def _end(message: str, exit_code: int) -> NoReturn:
    """Exits the process. Only one rank of each machine prints the message."""
    if os.environ.get("LOCAL_RANK", "0") == "0":
        say(message)
    sys.exit(exit_code)


@contextmanager
def _reports_if_stopped() -> Iterator[None]:
    """Leaves a stopped job's report, before its message. A finished job's follows its result."""
    unreported.clear()
    try:
        yield
    except BaseException:
        leave_reports()
        raise


@contextmanager
def command() -> Iterator[None]:
    """Runs a command's work, and turns an expected failure into one message and an exit code.

    Standard output is redirected, to keep it clear for the result. Of several ranks, only the
    leader runs the block. The others work on its stages, and then exit.
    """
    _share_the_cores()
    thresholds = gc.get_threshold()
    gc.set_threshold(GC_THRESHOLD)
    interrupt = signal.signal(signal.SIGINT, signal.default_int_handler)
    terminate = signal.signal(signal.SIGTERM, lambda *_: signal.raise_signal(signal.SIGINT))
    try:
        with redirect_stdout(sys.stderr), joined() as process_group:
            if process_group.is_leader:
                with _reports_if_stopped():
                    yield
                return

            follow(process_group)
        sys.exit(0)
    except Stop as stop:
        _end(f"Error: {stop}", stop.exit_code)
    except OSError as error:
        _end(f"Error: {error}. Finished work is kept, and the same command resumes.", 1)
    except KeyboardInterrupt:
        _end("Stopped. Finished work is kept, and the same command resumes.", 130)
    finally:
        signal.signal(signal.SIGINT, interrupt)
        signal.signal(signal.SIGTERM, terminate)
        gc.set_threshold(*thresholds)
