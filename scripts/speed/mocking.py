"""Starts the mock of vLLM, in a process of its own."""

import json
import shlex
import socket
import subprocess
import sys
import urllib.request
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from runtime.models.loading import load_tokenizer
from scripts.speed.rows import Setup


def _command(setup: Setup, latency: float) -> list[str]:
    tokenizer = str(setup.scratch / "tokenizer.json")
    load_tokenizer(setup.model).backend_tokenizer.save(tokenizer)
    script = str(Path(__file__).with_name("mock.py"))
    return [sys.executable, "-P", script, f"--tokenizer={tokenizer}", f"--latency={latency}"]


@contextmanager
def mock_server(setup: Setup, latency: float, kv_tokens: int = 0) -> Iterator[str]:
    """Yields its URL."""
    with socket.create_server(("127.0.0.1", 0)) as listening:
        url, shared = f"http://127.0.0.1:{listening.getsockname()[1]}", listening.fileno()
        arguments = ["serve", setup.model, f"--socket={shared}", f"--kv-tokens={kv_tokens}"]
        server = subprocess.Popen([*_command(setup, latency), *arguments], pass_fds=[shared])
    try:
        yield url
    finally:
        server.kill()
        server.wait()


def counts_of(url: str) -> dict[str, float]:
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with direct.open(f"{url}/counts") as answer:
        return dict(json.load(answer))


def mock_executable(setup: Setup, starts: Path) -> Path:
    """Returns a stand-in for `vllm`, which adds a line to the file `starts` whenever it is run."""
    script = setup.scratch / "vllm"
    command = shlex.join(_command(setup, latency=0.001))
    script.write_text(f'#!/bin/sh\necho >>{shlex.quote(str(starts))}\nexec {command} "$@"\n')
    script.chmod(0o755)
    return script
