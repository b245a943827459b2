"""The commands as functions. See docs/python.md.

Each runs its command in a process of its own. So it works inside a running event loop, as a
notebook has, and leaves no model in the caller's memory or on its GPU.
"""

import json
import os
import subprocess
import sys
import threading
from collections import deque
from collections.abc import Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Any

from runtime.errors import BadInput, Stop

Overrides = Mapping[str, object] | Sequence[str]
Place = str | os.PathLike[str]


def simulate(
    config: Place = "quickstart",
    overrides: Overrides = (),
    *,
    out: Place | None = None,
    fork: bool = False,
) -> dict[str, Any]:
    """Lets a society live, and records it."""
    return _run("simulate", overrides, *["--fork"] * fork, config=config, out=out)


def score(
    run: Place,
    overrides: Overrides = (),
    *,
    iteration: int | None = None,
    out: Place | None = None,
) -> dict[str, Any]:
    """Scores a run's recorded lives and accepts samples, with no model."""
    return _run(
        "score", overrides, str(Path(run).expanduser().absolute()), iteration=iteration, out=out
    )


def iterate(
    config: Place | None = None,
    overrides: Overrides = (),
    *,
    out: Place | None = None,
    start_from: str | None = None,
) -> dict[str, Any]:
    """Simulates, scores, trains and evaluates, again and again. The same call resumes."""
    return _run("iterate", overrides, config=config, out=out, **{"from": start_from})


def evaluate(
    bench: str | Sequence[str],
    overrides: Overrides = (),
    *,
    checkpoint: Place | None = None,
    limit: int | None = None,
    data: Place | None = None,
    config: Place | None = None,
    out: Place | None = None,
) -> dict[str, Any]:
    """Runs benchmarks on a model, an adapter, an endpoint or a run's checkpoints."""
    names = bench if isinstance(bench, str) else ",".join(bench)
    flags = {"checkpoint": checkpoint, "limit": limit, "data": data, "config": config, "out": out}
    return _run("eval", overrides, bench=names, **flags)


def _typed(overrides: Overrides) -> list[str]:
    if not isinstance(overrides, Mapping):
        return [overrides] if isinstance(overrides, str) else list(overrides)
    return [
        f"{key}={value}"
        if isinstance(value, str | os.PathLike)
        else f"{key}={json.dumps(value, default=str, ensure_ascii=False)}"
        for key, value in overrides.items()
    ]


def _run(name: str, overrides: Overrides, *first: str, **flags: object) -> dict[str, Any]:
    given = [f"--{flag}={value}" for flag, value in flags.items() if value is not None]
    command = [sys.executable, "-P", "-m", "lifereward", name, *first, *given, "--json"]
    # Plug-ins are found where the caller would find them.
    env = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path), "PYTHONIOENCODING": "utf-8"}
    said: deque[str] = deque(maxlen=100)
    with TemporaryFile() as result:
        job = subprocess.Popen(
            [*command, "--", *_typed(overrides)],
            env=env,
            stdin=subprocess.DEVNULL,
            stdout=result,
            stderr=subprocess.PIPE,
            encoding="utf-8",
            errors="replace",
            process_group=0,  # so that it hears an interrupt once, from us
        )
        relay = threading.Thread(target=_relay, args=(job.stderr, sys.stderr, said), daemon=True)
        relay.start()
        try:
            job.wait()
        except BaseException:
            job.terminate()
            job.wait()
            raise
        finally:
            relay.join(5)
        result.seek(0)
        if job.returncode == 0:
            return dict(json.load(result))
    _, error, cause = "\n".join(["", *said]).rpartition("\nError: ")
    message = cause if error else f"`lifereward {name}` ended with status {job.returncode}."
    raise (BadInput if job.returncode == BadInput.exit_code else Stop)(message)


def _relay(lines: IO[str], to: IO[str], said: deque[str]) -> None:
    with lines:
        for line in lines:
            said.append(line.rstrip("\n"))
            print(line, end="", file=to, flush=True)
