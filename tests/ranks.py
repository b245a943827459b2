"""Launches of several ranks on loopback."""

import os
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


class Launcher(subprocess.Popen):
    """Writes to files, since a pipe that nobody reads fills up."""

    def __init__(self, command, cwd, machine, machines):
        self._out, self._err = cwd / f"machine-{machine}.out", cwd / f"machine-{machine}.err"
        env = dict(os.environ)
        if machines > 1:  # each has a GPU of its own, if there are any
            visible = env.get("CUDA_VISIBLE_DEVICES", ",".join(map(str, range(machines))))
            env["CUDA_VISIBLE_DEVICES"] = "".join(visible.split(",")[machine : machine + 1])
        with self._out.open("w") as out, self._err.open("w") as err:
            super().__init__(command, cwd=cwd, env=env, stdout=out, stderr=err)

    @property
    def out(self):
        return self._out.read_text()

    @property
    def said(self):
        return self._err.read_text()


@contextmanager
def launched(cwd, *command, ranks=2, machines=1, config="multi-gpu"):
    """A launcher for each machine. Whatever is left of them at the end is killed."""
    launch = [
        *(sys.executable, "-m", "accelerate.commands.launch"),
        *("--config_file", ROOT / f"configs/accelerate/{config}.yaml"),
        *(f"--num_processes={ranks}", f"--num_machines={machines}"),
        *("--main_process_ip=127.0.0.1", f"--main_process_port={free_port()}"),
    ]
    launchers = [
        Launcher([*launch, f"--machine_rank={machine}", *command], cwd, machine, machines)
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
