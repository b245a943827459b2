"""Stands in for the `vllm` executable. Its log has a JSON line for its start and for each POST.

Like the real one it has workers. These ignore SIGTERM, and with `--stubborn` so does it.
"""

import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

from tests.mock_vllm import MockVllm


def install(folder, monkeypatch, reply=()):
    script = folder / "vllm"
    script.write_text(f'#!/bin/sh\nexec "{sys.executable}" -S -m tests.fake_vllm "$@"\n')
    script.chmod(0o755)
    monkeypatch.setenv("LIFEREWARD_VLLM", str(script))
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parents[1]))
    monkeypatch.setenv("FAKE_VLLM_REPLY", json.dumps(reply))


def read_log(path):
    """Its start, and then its POSTs."""
    return [json.loads(line) for line in path.read_text().split("\n")[:-1]]


def ended(pids, patience=20):
    """An orphan stays a zombie where nothing reaps it."""
    deadline = time.monotonic() + patience
    while any(map(_runs, pids)):
        if time.monotonic() >= deadline:
            return False
        time.sleep(0.05)
    return True


def _runs(pid):
    import psutil  # not for the server, which starts without site-packages

    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def _note(**line):
    os.write(1, json.dumps(line).encode() + b"\n")


def _main(args):
    worker = subprocess.Popen(
        ["/bin/sh", "-c", "trap '' TERM HUP INT; sleep 300 & echo $!; wait"], stdout=subprocess.PIPE
    )
    pids = [os.getpid(), worker.pid, int(worker.stdout.readline())]
    if "--stubborn" in args:
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
    shown = ("CUDA_VISIBLE_DEVICES", "OMP_NUM_THREADS", "RANK")
    _note(args=args, pids=pids, **{name: os.environ.get(name) for name in shown})
    if "--never-ready" not in args:
        port, reply = int(args[args.index("--port") + 1]), json.loads(os.environ["FAKE_VLLM_REPLY"])
        server = MockVllm(args[1], reply, port)
        server.key, server.heeds_adapters = os.environ["VLLM_API_KEY"], True
        server.context = int(args[args.index("--max-model-len") + 1])
        server.damage = int("--wakes-damaged" in args)
        server.on_post = lambda route, body: _note(route=route, **body)
    time.sleep(300)


if __name__ == "__main__":
    _main(sys.argv[1:])
