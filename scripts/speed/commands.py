"""What one `lifereward` command costs, from the start of its process to the end."""

import os
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryFile

from runtime.errors import Stop

FIRST_RELEASE = "860004c9a4aefb1b447b7e6d6604a6563921cfe2"
BASELINE = f"commit {FIRST_RELEASE[:7]}"

_ROOT = Path(__file__).parents[2]
_RSS_UNIT = 1 if sys.platform == "darwin" else 1024  # bytes


@dataclass(frozen=True)
class Cost:
    """The time and memory that a command took, and what it printed."""

    seconds: float
    megabytes: float  # resident, at the peak
    output: str


def first_release(scratch: Path) -> Path | None:
    """Unpacks the first release's code within `scratch`, and returns its folder.

    Returns None if git can't give that commit, as in a shallow clone.
    """
    folder = scratch / "first-release"
    if not folder.exists():
        command = ["git", "-C", str(_ROOT), "archive", FIRST_RELEASE]
        try:
            archive = subprocess.run(command, capture_output=True, check=True).stdout
        except (OSError, subprocess.CalledProcessError):
            return None
        folder.mkdir()
        subprocess.run(["tar", "-x", "-C", str(folder)], input=archive, check=True)
    return folder


def cost_of(*arguments: str, status: int = 0, code: Path | None = None) -> Cost:
    """Runs `lifereward` with these arguments, and measures it. It must exit with `status`.

    `code` is the checkout to run, by default this one.
    """
    environment = os.environ | {"PYTHONPATH": str(code)} if code else None
    with TemporaryFile("w+") as output, TemporaryFile("w+") as errors:
        started = time.perf_counter()
        command = [sys.executable, "-P", "-m", "lifereward", *arguments]
        process = subprocess.Popen(command, stdout=output, stderr=errors, env=environment)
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
