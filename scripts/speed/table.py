"""The results as a Markdown table, under the hardware and versions that gave them."""

import os
import platform
import re
from collections.abc import Mapping
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path

from scripts.speed.rows import Row

_PACKAGES = ("torch", "transformers", "trl", "peft")
_COLUMNS = ("What", "Measured", "Baseline", "Ratio", "Target", "Met", "Notes")
_MET = {True: "yes", False: "**no**", None: "not run"}


def machine() -> dict[str, str]:
    """Returns the hardware and the versions that the figures were measured with."""
    processor = platform.processor() or platform.machine()
    with suppress(OSError):
        named = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
        processor = named[1] if named else processor
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    return {
        "processor": processor,
        "cores": str(cores),
        "memory": f"{memory / 2**30:.0f} GiB",
        "python": platform.python_version(),
        **{package: version(package) for package in _PACKAGES},
    }


def head(facts: Mapping[str, str]) -> str:
    """Returns the facts on one line, and below them the table's headings."""
    said = ", ".join(f"{name}: {value}" for name, value in facts.items())
    return f"{said}\n\n{_cells(*_COLUMNS)}\n{'|---' * len(_COLUMNS)}|"


def line(row: Row) -> str:
    """Returns a row as a line of the table."""
    target = row.target
    wanted = f"{target.bound} {_figure(target.value, '' if target.of_ratio else row.unit)}"
    baseline = [row.against, _figure(row.baseline, row.unit)]
    return _cells(
        row.what,
        _figure(row.measured, row.unit),
        ": ".join(part for part in baseline if part),
        _figure(row.ratio, ""),
        f"ratio {wanted}" if target.of_ratio else wanted,
        _MET[row.met],
        row.note,
    )


def failure(name: str, cause: str) -> str:
    """Returns the table's line for a benchmark line that failed."""
    return _cells(f"`{name}`", "", "", "", "", "**failed**", cause)


def _figure(value: float | None, unit: str) -> str:
    if value is None:
        return ""
    number = f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"
    return f"{number} {unit}".strip()


def _cells(*cells: str) -> str:
    cleaned = [" ".join(cell.replace("|", "/").split()) for cell in cells]
    return f"| {' | '.join(cleaned)} |"
