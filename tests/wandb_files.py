"""What an offline W&B run has on disk. A killed job's last rows may never have got there."""

import json
import struct
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

# LevelDB's log format, for which wandb has no reader in Python.
_PREAMBLE, _BLOCK, _HEADER = 7, 32768, struct.Struct("<IHB")
_WHOLE, _LAST = 1, 4


def records(run: Path, kind: str) -> list[Any]:
    """Those of one kind, such as `run` or `artifact`, of all the offline jobs in a run folder."""
    from wandb.proto.wandb_internal_pb2 import Record

    logs = sorted(run.glob("wandb/offline-run-*/run-*.wandb"), key=lambda log: log.stat().st_mtime)
    every = (Record.FromString(data) for log in logs for data in _records(log.read_bytes()))
    return [getattr(record, kind) for record in every if record.HasField(kind)]


def as_dict(items) -> dict[str, Any]:
    return {i.key or ".".join(i.nested_key): json.loads(i.value_json) for i in items}


def logged_rows(run: Path) -> list[dict[str, Any]]:
    return [as_dict(history.item) for history in records(run, "history")]


def logged_tables(run: Path, key: str) -> list[list[dict[str, Any]]]:
    """The rows of each table that was logged under this key."""
    tables = []
    for row in logged_rows(run):
        if path := row.get(f"{key}.path"):
            table = json.loads(next(run.glob(f"wandb/offline-run-*/files/{path}")).read_text())
            tables.append([dict(zip(table["columns"], c, strict=True)) for c in table["data"]])
    return tables


def all_to_upload(run: Path) -> bytes:
    """Everything that `wandb sync` reads."""
    logs = run.glob("wandb/offline-run-*/run-*.wandb")
    files = filter(Path.is_file, run.glob("wandb/offline-run-*/files/**/*"))
    whole = [data for log in logs for data in _records(log.read_bytes())]
    return b"".join([*whole, *map(Path.read_bytes, files)])


def _records(log: bytes) -> Iterator[bytes]:
    """Up to the first that is torn."""
    place, record = _PREAMBLE, b""
    while place + _HEADER.size <= len(log):
        checksum, length, kind = _HEADER.unpack_from(log, place)
        place += _HEADER.size + length
        piece = log[place - length : place]
        if zlib.crc32(bytes([kind]) + piece) != checksum:
            return
        record += piece
        if kind in (_WHOLE, _LAST):
            yield record
            record = b""
        if (left := -place % _BLOCK) < _HEADER.size:
            place += left
