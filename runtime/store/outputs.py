"""Writes results into a place that the user names, and never over a file of theirs."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from runtime.errors import BadInput
from runtime.store.files import atomic, read_json, write_json

RECORD_VERSION = 1


def check_replaceable(path: Path, mark: str) -> None:
    """Refuses to replace a file unless it holds `mark`, as each of ours of its kind does."""
    if _holds_something(path) and not (path.is_file() and mark.encode() in path.read_bytes()):
        raise _not_ours(path)


@dataclass(frozen=True)
class ComparisonFiles:
    """STEM.json, STEM.csv and STEM.md in a folder.

    A hidden record holds their digests, which tell them from the user's files and from their edits.
    """

    folder: Path
    stem: str

    @property
    def record(self) -> Path:
        return self.folder / f".{self.stem}-files.json"

    def check_replaceable(self) -> None:
        """Refuses to go on if any of the files isn't as we wrote it."""
        existing = [path for path in self._paths() if _holds_something(path)]
        if not self.record.exists() and _is_a_comparison(self._path(".json")):
            return  # the first release kept no record, or it wasn't copied with the files
        digests = read_json(self.record, RECORD_VERSION) if self.record.exists() else {}
        for path in existing:
            if not path.is_file() or _digest(path.read_bytes()) != digests.get(path.name):
                raise _not_ours(path)

    def write(self, texts: Mapping[str, str]) -> None:
        """Replaces the files with these texts, which are given by their suffixes."""
        self.check_replaceable()
        contents = {self._path(suffix): text.encode() for suffix, text in texts.items()}
        # In this order, a kill never leaves a file that the record doesn't know.
        for path in self._paths():
            path.unlink(missing_ok=True)
        digests = {path.name: _digest(content) for path, content in contents.items()}
        write_json(self.record, {"version": RECORD_VERSION, **digests})
        for path, content in contents.items():
            with atomic(path) as scratch:
                scratch.write_bytes(content)

    def _path(self, suffix: str) -> Path:
        return self.folder / f"{self.stem}{suffix}"

    def _paths(self) -> Sequence[Path]:
        return [self._path(suffix) for suffix in (".md", ".csv", ".json")]


def _holds_something(path: Path) -> bool:
    return path.is_dir() or (path.exists() and path.stat().st_size > 0)


def _is_a_comparison(path: Path) -> bool:
    try:
        data = json.loads(path.read_bytes())
    except (OSError, ValueError, RecursionError):
        return False
    return isinstance(data, dict) and {"version", "checkpoints", "rows", "unpaired"} <= data.keys()


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def _not_ours(path: Path) -> BadInput:
    return BadInput(
        f"--out: {path} would be overwritten, and it isn't as lifereward wrote it. Move it, or "
        "name another place."
    )
