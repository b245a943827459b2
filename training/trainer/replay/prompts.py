"""Reads the prompts for replay: the shipped ones, or those of any source that `datasets` loads."""

import functools
import random
from collections.abc import Iterable, Mapping
from itertools import zip_longest
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from runtime.errors import BadInput, first_line
from runtime.sheets.delimited import read_delimited
from runtime.store.files import read_text, text_digest
from training.settings import ReplaySettings

SOURCE = "train.replay.source"
OPENING = "You are a helpful assistant."
SHIPPED = Path(__file__).with_name("instructions.txt")

_MAX_ROWS = 20_000  # a larger source is sampled, always in the same way
_COLUMNS = ("prompt", "instruction", "messages", "conversations", "question", "text")
_INPUTS = ("input", "context")
_JSON = (".jsonl", ".json")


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
    elif source.lower().endswith((".csv", ".tsv")):
        rows = _read_table(source, settings.column)
        texts = _prompts_in(_sampled(rows), source, settings.column)
    else:
        with TemporaryDirectory() as scratch:
            dataset = _load_dataset(source, settings, Path(scratch))
            texts = _prompts_in(_sampled(dataset), source, settings.column)
    prompts = [text.strip() for text in texts if text.strip()]
    if not prompts:
        raise _no_instructions(source)
    return tuple(dict.fromkeys(prompts))


def _no_instructions(source: str) -> BadInput:
    return BadInput(f"{SOURCE}: {source} has no instructions.")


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
    if path.is_file() or path.suffix.lower() in (*_JSON, ".parquet"):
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
    if suffix not in _JSON:
        raise BadInput(f"{SOURCE}: {source} must be .txt, .jsonl, .json, .csv, .tsv or .parquet.")
    # It loads a copy, so that the size limit and the encoding are those of any user's file.
    text = read_text(Path(source))
    if not text.strip():
        raise _no_instructions(source)
    copy = scratch / f"source{suffix}"
    copy.write_text(text, "utf-8")
    return {"path": "json", "data_files": str(copy), "cache_dir": str(scratch)}


def _read_table(source: str, column: str | None) -> list[dict[str, str]]:
    """Returns the rows of a CSV or TSV file, each by its headings."""
    known = {*_wanted(column), *_INPUTS}
    sheet = read_delimited(Path(source), lambda row: sum(cell.lower() in known for cell in row))
    for number, cells in sheet.rows.items():
        if any(cells[len(sheet.header) :]):
            raise BadInput(
                f"{SOURCE}: {source}, row {number}: has more cells than there are headings. Put "
                "its text in quotation marks."
            )
    return [
        dict(zip_longest(sheet.header, cells[: len(sheet.header)], fillvalue=""))
        for cells in sheet.rows.values()
    ]


def _wanted(column: str | None) -> tuple[str, ...]:
    return (column.lower(),) if column else _COLUMNS


def _prompts_in(rows: Iterable[Mapping[str, Any]], source: str, column: str | None) -> list[str]:
    """Returns each row's prompt, from `column` or else from the first usual column that it fills.

    A row without one is passed over, unless it has text in a column that no other row has.
    """
    prompts = []
    filled_with_prompt: set[str] = set()
    filled_without: dict[str, None] = {}
    for row in rows:
        cells = {name: text for name, value in row.items() if (text := _text_of(value)).strip()}
        prompt = _prompt_in({name.strip().lower(): text for name, text in cells.items()}, column)
        if prompt:
            prompts.append(prompt)
            filled_with_prompt.update(cells)
        else:
            filled_without.update(dict.fromkeys(cells))
    unread = [name for name in filled_without if name not in filled_with_prompt]
    if unread and not (column and prompts):
        raise BadInput(
            f"train.replay.column: {source} has rows with no {' or '.join(_wanted(column))}. "
            f"{'Rename their column, which is' if prompts else 'Name'} one of: {', '.join(unread)}."
        )
    return prompts


def _prompt_in(cells: Mapping[str, str], column: str | None) -> str:
    name = next((name for name in _wanted(column) if name in cells), None)
    if name is None:
        return ""
    # In Alpaca's format, an instruction may come with a text to work on.
    inputs = [cells[other] for other in _INPUTS if other in cells and name == "instruction"]
    return "\n\n".join([cells[name], *inputs])


def _text_of(value: object) -> str:
    """Returns a cell's text, or the user's first message if the cell holds a conversation."""
    if isinstance(value, str):
        return value
    if not isinstance(value, list):
        return ""
    parts = [part for part in value if isinstance(part, Mapping)]
    for turn in parts:
        role = turn.get("role") or turn.get("from")
        if str(role).lower() in ("user", "human"):
            return _text_of(turn.get("content") or turn.get("value"))
    return "\n\n".join(part["text"] for part in parts if part.get("type") == "text")
