"""Reads the prompts for replay: the shipped ones, or those of any source that `datasets` loads."""

import functools
import random
from collections.abc import Iterable, Mapping
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from runtime.errors import BadInput, first_line
from runtime.store.files import read_text, text_digest
from training.settings import ReplaySettings

SOURCE = "train.replay.source"
OPENING = "You are a helpful assistant."
SHIPPED = Path(__file__).with_name("instructions.txt")

_MAX_ROWS = 20_000  # a larger source is sampled, always in the same way
_COLUMNS = ("prompt", "instruction", "messages", "conversations", "question", "text")
_LOADERS = {".jsonl": "json", ".json": "json", ".csv": "csv", ".tsv": "csv"}


def replay_digests(settings: ReplaySettings) -> dict[str, str]:
    """Returns a digest of the prompts under the source's key, or nothing if replay is off.

    A run is identified by the prompts and not by their source, so the file may move.
    """
    if not settings.share:
        return {}
    return {SOURCE: text_digest(ascii(read_prompts(settings)))}


def read_prompts(settings: ReplaySettings) -> tuple[str, ...]:
    """Returns the source's distinct prompts, in order. They are cached until the file changes."""
    source = Path(settings.source or SHIPPED)
    stamp = None
    if source.exists():
        stat = source.stat()
        stamp = (stat.st_mtime_ns, stat.st_size)
    return _read_cached(settings, stamp)


@functools.lru_cache(1)
def _read_cached(settings: ReplaySettings, stamp: object) -> tuple[str, ...]:
    """Reads the prompts. `stamp` is only a part of the cache's key."""
    source = settings.source or str(SHIPPED)
    texts: Iterable[str]
    if source.lower().endswith(".txt"):
        texts = _sampled(read_text(Path(source)).split("\n"))
    else:
        with TemporaryDirectory() as scratch:
            dataset = _load_dataset(source, settings, Path(scratch))
            texts = _prompts_in(dataset, source, settings.column)
    prompts = [text.strip() for text in texts if text.strip()]
    if not prompts:
        raise BadInput(f"{SOURCE}: {source} has no instructions.")
    return tuple(dict.fromkeys(prompts))


def _sampled(rows: Any) -> Any:
    """Returns at most `_MAX_ROWS` of the rows, in their order."""
    if len(rows) <= _MAX_ROWS:
        return rows
    indices = random.Random(0).sample(range(len(rows)), _MAX_ROWS)
    return [rows[index] for index in sorted(indices)]


def _load_dataset(source: str, settings: ReplaySettings, scratch: Path) -> Any:
    """Loads a file, a data set's folder, or a data set on the Hub."""
    import datasets

    datasets.disable_progress_bars()
    path = Path(source)
    if path.is_file() or path.suffix.lower() in (*_LOADERS, ".parquet"):
        options = _options_for_file(source, scratch)
    else:
        options = {"path": source, "name": settings.subset}
    try:
        if (path / "state.json").exists() or (path / "dataset_dict.json").exists():
            saved = datasets.load_from_disk(source)
            return saved[settings.split] if isinstance(saved, datasets.DatasetDict) else saved
        return datasets.load_dataset(**options, split=settings.split)
    except Exception as error:  # its readers raise all kinds
        cause = first_line(error.__cause__ or error) or "it is empty"
        raise BadInput(f"{SOURCE}: {source} can't be loaded: {cause}") from error


def _options_for_file(source: str, scratch: Path) -> dict[str, Any]:
    """Returns the arguments with which `datasets.load_dataset` reads one file."""
    suffix = Path(source).suffix.lower()
    if suffix == ".parquet":
        return {"path": "parquet", "data_files": source, "cache_dir": str(scratch)}
    if suffix not in _LOADERS:
        raise BadInput(f"{SOURCE}: {source} must be .txt, .jsonl, .json, .csv or .parquet.")
    # It loads a copy, so that the size limit and the encoding are those of any user's file.
    text = read_text(Path(source))
    copy = scratch / f"source{suffix}"
    copy.write_text(text, "utf-8")
    loader = _LOADERS[suffix]
    options: dict[str, Any] = {"path": loader, "data_files": str(copy), "cache_dir": str(scratch)}
    if loader == "csv":
        header = text.partition("\n")[0]
        options["sep"] = max(",;\t", key=header.count)
        options["index_col"] = False
    return options


def _prompts_in(dataset: Any, source: str, column: str | None) -> list[str]:
    """Returns each row's prompt, from `column` or else from the first of the usual columns."""
    names = {name.strip().lower(): name for name in dataset.column_names}
    wanted = [column.lower()] if column else _COLUMNS
    prompt_column = next((names[name] for name in wanted if name in names), None)
    if not prompt_column:
        raise BadInput(
            f"train.replay.column: {source} has no column {' or '.join(wanted)}. Name one of: "
            f"{', '.join(dataset.column_names)}."
        )
    columns = [prompt_column]
    # In Alpaca's format, an instruction may come with a text to work on.
    input_column = names.get("input") or names.get("context")
    if input_column and prompt_column == names.get("instruction"):
        columns.append(input_column)

    prompts = []
    for row in _sampled(dataset):
        parts = [_first_user_message(row[name]) for name in columns]
        prompts.append("\n\n".join(part for part in parts if part))
    return prompts


def _first_user_message(value: object) -> str:
    """Returns a cell's text, or the user's first message if the cell holds a conversation."""
    if isinstance(value, str):
        return value
    if not isinstance(value, list):
        return ""
    for turn in value:
        if not isinstance(turn, Mapping):
            continue
        role = turn.get("role") or turn.get("from")
        if role in ("user", "human"):
            return _first_user_message(turn.get("content") or turn.get("value"))
    return ""
