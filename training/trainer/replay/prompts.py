"""The instructions: ours, or those of any source that `datasets` loads."""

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

_MOST = 20_000  # of a larger source, always the same sample
_COLUMNS = ("prompt", "instruction", "messages", "conversations", "question", "text")
_LOADERS = {".jsonl": "json", ".json": "json", ".csv": "csv", ".tsv": "csv"}


def replay_digests(settings: ReplaySettings) -> dict[str, str]:
    """Under the setting's own key, the instructions take the place of their source in a run."""
    return {SOURCE: text_digest(ascii(read_prompts(settings)))} if settings.share else {}


def read_prompts(settings: ReplaySettings) -> tuple[str, ...]:
    source = Path(settings.source or SHIPPED)
    stamp = source.exists() and (source.stat().st_mtime_ns, source.stat().st_size)
    return _read(settings, stamp)


@functools.lru_cache(1)
def _read(settings: ReplaySettings, stamp: object) -> tuple[str, ...]:
    source = settings.source or str(SHIPPED)
    texts: Iterable[str]
    if source.lower().endswith(".txt"):
        texts = _sampled(read_text(Path(source)).split("\n"))
    else:
        with TemporaryDirectory() as scratch:
            texts = _of_a_dataset(_loaded(source, settings, Path(scratch)), source, settings.column)
    if prompts := tuple(dict.fromkeys(filter(None, map(str.strip, texts)))):
        return prompts
    raise BadInput(f"{SOURCE}: {source} has no instructions.")


def _sampled(rows: Any) -> Any:
    if len(rows) <= _MOST:
        return rows
    return [rows[place] for place in sorted(random.Random(0).sample(range(len(rows)), _MOST))]


def _loaded(source: str, settings: ReplaySettings, scratch: Path) -> Any:
    import datasets

    datasets.disable_progress_bars()
    path, options = Path(source), dict[str, Any](path=source, name=settings.subset)
    suffix = path.suffix.lower()
    if path.is_file() or suffix in (*_LOADERS, ".parquet"):
        options = {"path": "parquet", "data_files": source, "cache_dir": str(scratch)}
        if suffix in _LOADERS:  # by way of our reader, which knows how people save text
            text = read_text(path)
            (copy := scratch / f"source{suffix}").write_text(text, "utf-8")
            options |= {"path": _LOADERS[suffix], "data_files": str(copy)}
            if options["path"] == "csv":
                options |= {
                    "sep": max(",;\t", key=text.partition("\n")[0].count),
                    "index_col": False,
                }
        elif suffix != ".parquet":
            raise BadInput(f"{SOURCE}: {source} must be .txt, .jsonl, .json, .csv or .parquet.")
    try:
        if (path / "state.json").exists() or (path / "dataset_dict.json").exists():
            saved = datasets.load_from_disk(source)
            return saved[settings.split] if isinstance(saved, datasets.DatasetDict) else saved
        return datasets.load_dataset(**options, split=settings.split)
    except Exception as error:  # its readers raise all kinds
        cause = first_line(error.__cause__ or error) or "it is empty"
        raise BadInput(f"{SOURCE}: {source} can't be loaded: {cause}") from error


def _of_a_dataset(dataset: Any, source: str, column: str | None) -> list[str]:
    names = {name.strip().lower(): name for name in dataset.column_names}
    wanted = [column.lower()] if column else _COLUMNS
    if not (found := next((names[name] for name in wanted if name in names), None)):
        raise BadInput(
            f"train.replay.column: {source} has no column {' or '.join(wanted)}. Name one of: "
            f"{', '.join(dataset.column_names)}."
        )
    # As in Alpaca's format, where an instruction may come with a text to work on.
    extra = (
        names.get("input") or names.get("context") if found == names.get("instruction") else None
    )
    return [
        "\n\n".join(filter(None, (_first_ask(row[found]), extra and _first_ask(row[extra]))))
        for row in _sampled(dataset)
    ]


def _first_ask(value: object) -> str:
    """A text, or the user's first one in a conversation."""
    if not isinstance(value, list):
        return value if isinstance(value, str) else ""
    for turn in value:
        if isinstance(turn, Mapping) and (turn.get("role") or turn.get("from")) in (
            "user",
            "human",
        ):
            return _first_ask(turn.get("content") or turn.get("value"))
    return ""
