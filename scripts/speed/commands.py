"""What one `lifereward` command costs, from the start of its process to the end."""

import os
import subprocess
import sys
import time
from dataclasses import dataclass
from tempfile import TemporaryFile

from runtime.errors import Stop

_RSS_UNIT = 1 if sys.platform == "darwin" else 1024  # bytes


@dataclass(frozen=True)
class Cost:
    """The time and memory that a command took, and what it printed."""

    seconds: float
    megabytes: float  # resident, at the peak
    output: str


def cost_of(*arguments: str, status: int = 0) -> Cost:
    """Runs `lifereward` with these arguments, and measures it. It must exit with `status`."""
    with TemporaryFile("w+") as output, TemporaryFile("w+") as errors:
        started = time.perf_counter()
        command = [sys.executable, "-P", "-m", "lifereward", *arguments]
        process = subprocess.Popen(command, stdout=output, stderr=errors)
        _, ended, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - started
        process.returncode = os.waitstatus_to_exitcode(ended)
        output.seek(0)
        errors.seek(0)
        if process.returncode != status:
            raise Stop(
                f"`lifereward {' '.join(arguments)}` ended with status {process.returncode}: "
                f"{errors.read()[-300:]}"
            )
        return Cost(seconds, usage.ru_maxrss * _RSS_UNIT / 1e6, output.read())
