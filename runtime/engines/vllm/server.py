"""The `vllm serve` child processes that we start, watch and stop."""

import contextlib
import os
import re
import socket
import subprocess
import sys
import time
from collections.abc import Sequence
from pathlib import Path

from runtime.config.settings import RoleSettings
from runtime.distributed import process_group
from runtime.engines.vllm.child_process import Tethered
from runtime.engines.vllm.command import child_environment, serve_command
from runtime.engines.vllm.placement import Gpus
from runtime.errors import Stop

_GRACE = 30  # seconds in which a server may end by itself


def log_files(log: Path, replicas: int) -> list[Path]:
    """Returns a log for each replica. Each has one writer, also where machines share the folder."""
    machine = process_group.current().machine
    stem = f"{log.stem}-machine{machine}" if machine else log.stem
    return [log.with_stem(f"{stem}-replica{n}" if n else stem) for n in range(replicas)]


def _reserve_port() -> tuple[int, socket.socket]:
    """Holds a free port, since vLLM is slow to bind it while its siblings look for free ones."""
    reserved = socket.socket()
    reserved.bind(("127.0.0.1", 0))
    reserved.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    port = reserved.getsockname()[1]
    if sys.platform != "linux":  # only there can a server bind a port that we hold
        reserved.close()
    return port, reserved


class VllmServer:
    """One `vllm serve` child process. Making it starts the process."""

    def __init__(
        self, role: RoleSettings, lora_rank: int, gpus: Gpus, api_key: str, log: Path
    ) -> None:
        port, self._reserved = _reserve_port()
        self.url = f"http://127.0.0.1:{port}"
        self.log = log
        command = serve_command(role, lora_rank, port, gpus)
        environment = child_environment(os.environ, api_key, gpus)
        # vLLM does without its fastest kernels if it can't find the `ninja` installed beside it.
        environment["PATH"] = os.pathsep.join([str(Path(command[0]).parent), *os.get_exec_path()])
        log.parent.mkdir(parents=True, exist_ok=True)
        with log.open("ab") as output:
            self._log_start = output.tell()
            self._child = Tethered(command, environment, output)
        self._process = self._child.process

    def check_alive(self) -> None:
        """Raises `Stop` if the process has ended, with the cause that its log gives."""
        if self._process.poll() is None:
            return
        said = self.log.read_bytes()[self._log_start :].decode(errors="replace")
        said = re.sub(r".*\bWARNING\b.*", "", said)  # some speak of errors that did no harm
        error = re.search(r"\b(?!CalledProcess)(\w+Error|error): .*", said)
        cause = f" ({error[0].strip():.300})" if error else ""
        raise Stop(
            f"vLLM ended with status {self._process.returncode}{cause}. Its log is {self.log}."
        )

    @staticmethod
    def stop(servers: Sequence["VllmServer"]) -> None:
        """Ends them at the same time, with their workers, which hold the GPU memory."""
        deadline = time.monotonic() + _GRACE
        with contextlib.ExitStack() as at_last:
            for server in servers:
                at_last.callback(server._child.kill)
                server._reserved.close()
                server._process.terminate()
            for server in servers:
                with contextlib.suppress(subprocess.TimeoutExpired):
                    server._process.wait(max(0, deadline - time.monotonic()))
