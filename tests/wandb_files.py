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


def logged_rows(run: Path) -> Iterator[dict[str, Any]]:
    """Of all the offline attempts in a run folder."""
    from wandb.proto import wandb_internal_pb2

    for path in sorted(run.glob("wandb/offline-run-*/run-*.wandb")):
        for data in _records(path.read_bytes()):
            if items := wandb_internal_pb2.Record.FromString(data).history.item:
                yield {i.key or ".".join(i.nested_key): json.loads(i.value_json) for i in items}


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
