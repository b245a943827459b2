"""Reads the prompts for replay: the shipped ones, or those of any source that `datasets` loads."""

import functools
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from runtime.errors import BadInput
from runtime.sheets.delimited import read_delimited
from runtime.store.files import read_text, text_digest
from training.settings import ReplaySettings
from training.trainer.sources import Source, sampled

SOURCE = "train.replay.source"
OPENING = "You are a helpful assistant."
SHIPPED = Path(__file__).with_name("instructions.txt")

_MAX_ROWS = 20_000  # a larger source is sampled, always in the same way
_COLUMNS = ("prompt", "instruction", "messages", "conversations", "question", "text")
_INPUTS = ("input", "context")
_NO_INPUT = ("", "N/A", "n/a", "NA", "NaN", "nan", "None", "null", "NULL")
_FILE_TYPES = ".txt, .jsonl, .json, .csv, .tsv or .parquet"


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
    name = settings.source or str(SHIPPED)
    source = Source(name, settings.subset, settings.split, SOURCE, "instructions", _FILE_TYPES)
    texts: Iterable[str]
    if name.lower().endswith(".txt"):
        texts = sampled(read_text(Path(name)).split("\n"), _MAX_ROWS).values()
    elif name.lower().endswith((".csv", ".tsv")):
        rows = _read_table(name, settings.column)
        texts = _prompts_in(sampled(rows, _MAX_ROWS).values(), name, settings.column)
    else:
        texts = _prompts_in(source.rows(_MAX_ROWS).values(), name, settings.column)
    prompts = [text.strip() for text in texts if text.strip()]
    if not prompts:
        raise source.empty
    return tuple(dict.fromkeys(prompts))


def _read_table(source: str, column: str | None) -> list[dict[str, str]]:
    """Returns the rows of a CSV or TSV file, each by its headings."""
    wanted = _wanted(column)

    def has_prompts(row: list[str]) -> bool:
        return any(cell.strip().lower() in wanted for cell in row)

    sheet = read_delimited(Path(source), has_prompts)
    for row in sheet.above.values():
        if len(row) > 1 and all(row) and len(row) == len(sheet.header):  # so it is no title
            raise _no_column(source, column, row)
    rows = []
    for number, cells in sheet.rows.items():
        if "".join(cells[len(sheet.header) :]).strip():
            raise BadInput(
                f"{SOURCE}: {source}, row {number}: has more cells than there are headings. Put "
                "its text in quotation marks."
            )
        rows.append(_by_name(zip(sheet.header, cells, strict=False)))
    return rows


def _wanted(column: str | None) -> tuple[str, ...]:
    return (column.lower(),) if column else _COLUMNS


def _by_name(cells: Iterable[tuple[str, Any]]) -> dict[str, Any]:
    """Returns the cells that hold anything, by their columns' names in lower case."""
    filled: dict[str, Any] = {}
    for name, value in cells:
        if value is not None and str(value).strip() not in ("", "[]"):
            filled.setdefault(name.strip().lower(), value)
    return filled


def _prompts_in(dataset: Iterable[Mapping[str, Any]], source: str, column: str | None) -> list[str]:
    """Returns the rows' prompts, from `column` or else from the usual columns.

    A source may join rows of several layouts. So a column that no row read so far fills belongs to
    another layout, while one that stands beside a prompt holds an answer or a label.
    """
    rows = [_by_name(row.items()) for row in dataset]
    prompts: dict[int, str] = {}
    beside_prompts: set[str] = set()
    for name in _wanted(column):
        if name in beside_prompts:
            continue
        for number, row in enumerate(rows):
            if name in row and number not in prompts:
                prompts[number] = _prompt_of(row, name, source)
                beside_prompts.update(row)
    unread = dict.fromkeys(name for row in rows for name in row if name not in beside_prompts)
    if unread and not (column and prompts):  # whoever names a column has chosen their rows
        raise _no_column(source, column, unread)
    return [prompts[number] for number in sorted(prompts)]


def _no_column(source: str, column: str | None, found: Iterable[str]) -> BadInput:
    return BadInput(
        f"train.replay.column: {source} has rows with no {' or '.join(_wanted(column))}. Name or "
        f"rename one of: {', '.join(found)}."
    )


def _prompt_of(row: Mapping[str, Any], name: str, source: str) -> str:
    value = row[name]
    is_conversation = isinstance(value, list) and isinstance(value[0], Mapping)
    if not (isinstance(value, str) or is_conversation):
        raise BadInput(
            f"{SOURCE}: {source}: {name} holds {value!r:.60}, and no text or conversation."
        )
    parts = [_text_of(value)]
    if name == "instruction":  # in Alpaca's format, it may come with a text to work on
        inputs = (_text_of(row.get(other)) for other in _INPUTS)
        parts += [text for text in inputs if text not in _NO_INPUT]
    return "\n\n".join(parts)


def _text_of(value: object) -> str:
    """Returns a cell's text, or the user's first message if the cell holds a conversation."""
    if isinstance(value, str):
        return value
    if not isinstance(value, list):
        return ""
    parts = [part for part in value if isinstance(part, Mapping)]
    for turn in parts:
        role = turn.get("role") or turn.get("from")
        if str(role).lower() in ("user", "human", "prompter"):
            return _text_of(turn.get("content") or turn.get("value"))
    texts = (part.get("text") or part.get("value") for part in parts if part.get("type") == "text")
    return "\n\n".join(map(_text_of, texts))
