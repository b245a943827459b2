"""The `vllm serve` child processes that we start, watch and stop."""

import contextlib
import os
import re
import shutil
import socket
import subprocess
import sys
import time
from collections.abc import Mapping, Sequence
from pathlib import Path

from runtime.config.settings import RoleSettings
from runtime.distributed import process_group
from runtime.distributed.launcher import without_launcher
from runtime.engines.vllm.child_process import Tethered
from runtime.engines.vllm.placement import Gpus, visible_gpus
from runtime.errors import BadInput, Stop
from runtime.models import hardware
from runtime.models.sources import revision

_RANKS = (1, 8, 16, 32, 64, 128, 256, 320, 512)  # all that --max-lora-rank takes
_GRACE = 30  # seconds in which a server may end by itself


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
        f"{section}.engine: vLLM isn't installed. Install it (scripts/setup gpu, or pip "
        f"install 'vllm==0.32.*'), set LIFEREWARD_VLLM to a vllm executable, or name a running "
        f"server as {section}.vllm.url."
    )


def rank_limit(rank: int) -> int:
    """Rounds a LoRA rank up to one that `--max-lora-rank` takes."""
    if rank > _RANKS[-1]:
        raise BadInput(f"train.rank: vLLM serves LoRA ranks up to {_RANKS[-1]}, not {rank}.")
    return next(limit for limit in _RANKS if limit >= rank)


def child_environment(parent: Mapping[str, str], api_key: str, gpus: Gpus) -> dict[str, str]:
    kept = without_launcher(parent)
    if len(kept) < len(parent) and kept.get("OMP_NUM_THREADS") == "1":
        del kept["OMP_NUM_THREADS"]  # the launcher's default
    kept.pop("VLLM_PORT", None)  # servers that start together would all pick the same ports
    if gpus:
        kept["CUDA_VISIBLE_DEVICES"] = ",".join(visible_gpus()[gpu] for gpu in gpus)
    defaults = {"VLLM_NO_USAGE_STATS": "1", "DO_NOT_TRACK": "1", "VLLM_HOST_IP": "127.0.0.1"}
    return defaults | kept | {"VLLM_ALLOW_RUNTIME_LORA_UPDATING": "1", "VLLM_API_KEY": api_key}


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


def serve_command(role: RoleSettings, lora_rank: int, port: int) -> list[str]:
    """Returns the `vllm serve` command line for a role. A `lora_rank` of 0 turns LoRA off."""
    command = [require_executable(role.section), "serve", role.model]
    if commit := revision(role.model):
        command += ["--revision", commit, "--tokenizer-revision", commit]
    command += ["--host", "127.0.0.1", "--port", str(port)]
    command += ["--dtype", hardware.dtype_name(role.dtype), "--max-model-len", str(role.context)]
    command += ["--generation-config", "vllm", "--logprobs-mode", "processed_logprobs"]
    command += ["--enable-prefix-caching", "--enable-prompt-tokens-details"]
    if hardware.device().type == "cpu":
        # That build crashes if it splits the prompt of a seeded request between two steps.
        command += ["--max-num-batched-tokens", str(max(8192, role.context))]
    if lora_rank:
        command += ["--enable-lora", "--max-lora-rank", str(rank_limit(lora_rank))]
    if role.vllm.tensor_parallel > 1:
        command += ["--tensor-parallel-size", str(role.vllm.tensor_parallel)]
    return [*command, *role.vllm.args]


class VllmServer:
    """One `vllm serve` child process. Making it starts the process."""

    def __init__(
        self, role: RoleSettings, lora_rank: int, gpus: Gpus, api_key: str, log: Path
    ) -> None:
        port, self._reserved = _reserve_port()
        self.url = f"http://127.0.0.1:{port}"
        self.log = log
        command = serve_command(role, lora_rank, port)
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
        error = re.search(r"\b(\w+Error|error): .*", said)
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
