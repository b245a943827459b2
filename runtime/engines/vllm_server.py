"""A `vllm serve` child process that we start, watch and stop."""

import contextlib
import ctypes
import os
import re
import secrets
import shutil
import signal
import socket
import subprocess
import sys
from collections.abc import Callable, Mapping
from pathlib import Path

from runtime import hardware
from runtime.errors import BadInput, Stop
from runtime.launcher import without_launcher
from runtime.settings import RoleSettings

_RANKS = (1, 8, 16, 32, 64, 128, 256, 320, 512)  # all that --max-lora-rank takes
_PR_SET_PDEATHSIG = 1


def find_executable() -> str | None:
    named = os.environ.get("LIFEREWARD_VLLM")
    beside_python = shutil.which("vllm", path=Path(sys.executable).parent)
    return shutil.which(named) if named else beside_python or shutil.which("vllm")


def require_executable(section: str) -> str:
    if executable := find_executable():
        return executable
    if named := os.environ.get("LIFEREWARD_VLLM"):
        raise BadInput(f"LIFEREWARD_VLLM: '{named}' is not an executable.")
    raise BadInput(
        f"{section}.engine: vLLM isn't installed. Install it (pip install 'vllm==0.32.*'), set "
        f"LIFEREWARD_VLLM to a vllm executable, or name a running server as {section}.vllm.url."
    )


def rank_limit(rank: int) -> int:
    if rank > _RANKS[-1]:
        raise BadInput(f"train.rank: vLLM serves LoRA ranks up to {_RANKS[-1]}, not {rank}.")
    return next(limit for limit in _RANKS if limit >= rank)


def child_environment(parent: Mapping[str, str], api_key: str) -> dict[str, str]:
    kept = without_launcher(parent)
    defaults = {"VLLM_NO_USAGE_STATS": "1", "DO_NOT_TRACK": "1", "VLLM_HOST_IP": "127.0.0.1"}
    return defaults | kept | {"VLLM_ALLOW_RUNTIME_LORA_UPDATING": "1", "VLLM_API_KEY": api_key}


def _end_with_parent() -> Callable[[], None] | None:
    """On Linux the kernel ends the child even if we are killed outright."""
    if sys.platform != "linux":
        return None
    prctl = ctypes.CDLL(None).prctl
    return lambda: prctl(_PR_SET_PDEATHSIG, signal.SIGTERM)


class VllmServer:
    def __init__(self, role: RoleSettings, lora_rank: int | None, log: Path) -> None:
        with socket.socket() as free:
            free.bind(("127.0.0.1", 0))
            port = free.getsockname()[1]
        self.url = f"http://127.0.0.1:{port}"
        self.api_key = secrets.token_urlsafe()  # loopback is shared with the machine's other users
        self.log = log
        command = [
            *(require_executable(role.section), "serve", role.model),
            *("--host", "127.0.0.1", "--port", str(port)),
            *("--dtype", hardware.dtype_name(role.dtype), "--max-model-len", str(role.context)),
            *("--generation-config", "vllm"),
            *("--enable-prefix-caching", "--enable-prompt-tokens-details"),
        ]
        if lora_rank:
            command += ["--enable-lora", "--max-lora-rank", str(rank_limit(lora_rank))]
        log.parent.mkdir(parents=True, exist_ok=True)
        with log.open("ab") as output:
            self._log_start = output.tell()
            self._process = subprocess.Popen(
                [*command, *role.vllm.args],
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=subprocess.STDOUT,
                env=child_environment(os.environ, self.api_key),
                start_new_session=True,
                preexec_fn=_end_with_parent(),
            )

    def check_alive(self) -> None:
        if self._process.poll() is not None:
            said = self.log.read_bytes()[self._log_start :].decode(errors="replace")
            cause = re.search(r"\b(\w+Error|error): .*", said)
            raise Stop(
                f"vLLM ended with status {self._process.returncode}"
                f"{f' ({cause[0].strip():.300})' if cause else ''}. Its log is {self.log}."
            )

    def stop(self) -> None:
        """Ends the server and its workers, which hold the GPU memory."""
        self._process.terminate()
        with contextlib.suppress(subprocess.TimeoutExpired):
            self._process.wait(30)
        with contextlib.suppress(ProcessLookupError):
            os.killpg(self._process.pid, signal.SIGKILL)
        self._process.wait()
