"""`environment.jsonl`: the software and hardware that a run's attempts had."""

import functools
import json
import os
import platform
import subprocess
import sys
from contextlib import suppress
from importlib import metadata
from pathlib import Path
from typing import Any

from runtime.distributed import process_group
from runtime.store.files import read_jsonl, write_jsonl
from runtime.store.folder import RunFolder

ENVIRONMENT_VERSION = 1


def record_environment(folder: RunFolder) -> None:
    """Adds a row, if anything differs from the attempt before."""
    path = folder.environment
    rows = read_jsonl(path, ENVIRONMENT_VERSION) if path.exists() else []
    now = _environment()
    if not rows or rows[-1] != now:
        write_jsonl(path, [*rows, now])


def _environment() -> dict[str, Any]:
    return {
        "version": ENVIRONMENT_VERSION,
        "commit": commit(),
        "python": platform.python_version(),
        "system": platform.platform(),
        "processor": _processor(),
        "cores": os.cpu_count(),
        "memory_gib": round(os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES") / 2**30),
        "gpus": _gpus(),
        "ranks": process_group.current().size,
        "packages": _packages(),
    }


@functools.cache
def commit() -> str | None:
    """Returns the commit that this code is from, with `-dirty` if its files have been edited."""
    root = Path(__file__).parents[2]
    with suppress(OSError, subprocess.CalledProcessError, metadata.PackageNotFoundError):
        if (root / ".git").exists():
            describe = ["git", "describe", "--always", "--dirty", "--abbrev=40", "--exclude=*"]
            return subprocess.check_output(
                describe, cwd=root, text=True, stderr=subprocess.DEVNULL
            ).strip()
        source = metadata.distribution("lifereward").read_text("direct_url.json")  # pip's record
        found: str | None = json.loads(source or "{}").get("vcs_info", {}).get("commit_id")
        return found
    return None


@functools.cache  # they take a while to read, and a process keeps the versions that it imported
def _packages() -> dict[str, str]:
    # Reversed, so that of two copies the one that is imported counts.
    installed = reversed([package.metadata for package in metadata.distributions()])
    packages = {package["Name"].lower(): package["Version"] for package in installed if package}
    return dict(sorted(packages.items()))


def _processor() -> str:
    with suppress(OSError):
        for line in Path("/proc/cpuinfo").read_text().splitlines():
            if line.startswith("model name"):
                return line.partition(":")[2].strip()
    return platform.machine()


def _gpus() -> list[str]:
    """Names the GPUs. A run that hasn't imported torch uses none."""
    torch = sys.modules.get("torch")
    if torch is None:
        return []
    return [torch.cuda.get_device_name(gpu) for gpu in range(torch.cuda.device_count())]
