"""Launches of several ranks on loopback."""

import socket
import subprocess
import sys
from contextlib import contextmanager, suppress

import psutil

from tests.commands import ROOT


def free_port():
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        return free.getsockname()[1]


@contextmanager
def launched(cwd, *command, ranks=2, machines=1):
    """A launcher for each machine. Whatever is left of them at the end is killed."""
    launch = [
        *(sys.executable, "-m", "accelerate.commands.launch"),
        *("--config_file", ROOT / "configs/accelerate/multi-gpu.yaml"),
        *(f"--num_processes={ranks}", f"--num_machines={machines}"),
        *("--main_process_ip=127.0.0.1", f"--main_process_port={free_port()}"),
    ]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    launchers = [
        subprocess.Popen([*launch, f"--machine_rank={machine}", *command], cwd=cwd, **pipes)
        for machine in range(machines)
    ]
    try:
        yield launchers
    finally:
        for launcher in launchers:
            if launcher.poll() is None:
                kill(launcher)


def kill(launcher):
    """As if its machine had lost power."""
    for process in [launcher, *psutil.Process(launcher.pid).children(recursive=True)]:
        with suppress(psutil.NoSuchProcess):
            process.kill()
    launcher.wait()
