"""A child process whose whole group ends with this process, however this one ends."""

import contextlib
import os
import signal
import subprocess
from collections.abc import Mapping, Sequence
from typing import BinaryIO

# A shell script that waits for its input to close, and then kills its process group. The input is
# a pipe that only we hold, and the kernel closes that even after `kill -9`.
_WATCHDOG = "trap '' HUP INT TERM; read -r _; kill -s TERM 0; sleep 2; kill -s KILL 0"


class Tethered:
    """Runs a command in a process group of its own, which a watchdog kills when we exit."""

    def __init__(
        self, command: Sequence[str], environment: Mapping[str, str], output: BinaryIO
    ) -> None:
        # The watchdog comes first and leads the group, so the child is never unwatched. A signal
        # to our own group reaches neither.
        self._watchdog = subprocess.Popen(
            ["/bin/sh", "-c", _WATCHDOG],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            process_group=0,
        )
        try:
            self.process = subprocess.Popen(
                command,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=subprocess.STDOUT,
                env=environment,
                process_group=self._watchdog.pid,
            )
        except BaseException:
            self._kill_group()
            raise

    def kill(self) -> None:
        """Kills the whole process group, and waits for the child to end."""
        self._kill_group()
        self.process.wait()

    def _kill_group(self) -> None:
        # macOS denies a signal to a group that holds only zombies.
        with self._watchdog, contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(self._watchdog.pid, signal.SIGKILL)
