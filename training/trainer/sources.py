"""Loads the rows of any source that `datasets` reads: a file, a folder or a set on the Hub."""

import random
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from runtime.config.parsing import parse_json
from runtime.errors import BadInput, first_line
from runtime.store.files import read_text

_JSON = (".jsonl", ".json")


def sampled(rows: Any, most: int) -> dict[int, Any]:
    """Returns at most so many of the rows by their places, in order, and always the same ones."""
    if len(rows) <= most:
        return dict(enumerate(rows))
    return {place: rows[place] for place in sorted(random.Random(0).sample(range(len(rows)), most))}


@dataclass(frozen=True)
class Source:
    """A source of rows, with what its errors have to name."""

    name: str
    subset: str | None
    split: str
    key: str  # the setting that names it
    holds: str  # what its rows are
    file_types: str  # that the setting takes

    def rows(self, most: int) -> dict[int, dict[str, Any]]:
        with TemporaryDirectory() as scratch:
            return sampled(self._load(Path(scratch)), most)

    @property
    def empty(self) -> BadInput:
        return BadInput(f"{self.key}: {self.name} has no {self.holds}.")

    def _load(self, scratch: Path) -> Any:
        import datasets

        datasets.disable_progress_bars()
        path = Path(self.name)
        if path.is_file() or path.suffix.lower() in (*_JSON, ".parquet"):
            options = self._options_for_file(scratch)
        else:
            options = {"path": self.name, "name": self.subset}
        try:
            if (path / "state.json").exists() or (path / "dataset_dict.json").exists():
                saved = datasets.load_from_disk(self.name)
                return saved[self.split] if isinstance(saved, datasets.DatasetDict) else saved
            return datasets.load_dataset(**options, split=self.split)
        except Exception as error:  # its readers raise all kinds
            if path.suffix.lower() == ".jsonl":  # its own message wouldn't name the line
                self._check_each_line(path)
            cause = first_line(error.__cause__ or error) or "it is empty"
            raise BadInput(f"{self.key}: {self.name} can't be loaded: {cause}") from error

    def _check_each_line(self, path: Path) -> None:
        for number, line in enumerate(read_text(path).split("\n"), 1):
            if line.strip():
                parse_json(line, f"{self.key}: {path}, line {number}", name_line=False)

    def _options_for_file(self, scratch: Path) -> dict[str, Any]:
        """Returns the arguments with which `datasets.load_dataset` reads one file."""
        suffix = Path(self.name).suffix.lower()
        if suffix == ".parquet":
            return {"path": "parquet", "data_files": self.name, "cache_dir": str(scratch)}
        if suffix not in _JSON:
            raise BadInput(f"{self.key}: {self.name} must be {self.file_types}.")
        # It loads a copy, so that the size limit and the encoding are those of any user's file.
        text = read_text(Path(self.name))
        if not text.strip():
            raise self.empty
        copy = scratch / f"source{suffix}"
        copy.write_text(text, "utf-8")
        return {"path": "json", "data_files": str(copy), "cache_dir": str(scratch)}
