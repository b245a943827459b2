"""What the headers of safetensors files say, read without loading any weights."""

import json
from dataclasses import dataclass
from pathlib import Path

from safetensors import SafetensorError, safe_open

from runtime.errors import BadInput, first_line

UNSHARDED = "model.safetensors"
SHARD_INDEX = "model.safetensors.index.json"


@dataclass(frozen=True)
class StoredTensor:
    """A tensor's type and shape, and where its bytes lie."""

    dtype: str
    shape: tuple[int, ...]
    file: Path
    start: int
    end: int


def read_header(file: Path) -> dict[str, StoredTensor]:
    """Returns a file's tensors by their names. Refuses a file that is damaged or cut short."""
    try:
        safe_open(file, "numpy")
    except (OSError, SafetensorError) as error:
        raise BadInput(f"{file} is damaged: {first_line(error)}") from error
    with file.open("rb") as opened:
        header = json.loads(opened.read(int.from_bytes(opened.read(8), "little")))
        data = opened.tell()
    header.pop("__metadata__", None)
    tensors = {}
    for name, entry in header.items():
        start, end = (data + offset for offset in entry["data_offsets"])
        tensors[name] = StoredTensor(entry["dtype"], tuple(entry["shape"]), file, start, end)
    return tensors


def weight_files(folder: Path) -> list[Path]:
    """Returns the files that transformers would load a folder's weights from."""
    index = folder / SHARD_INDEX
    if (folder / UNSHARDED).is_file() or not index.is_file():
        return [folder / UNSHARDED]
    try:
        shards = set(json.loads(index.read_bytes())["weight_map"].values())
        return [folder / shard for shard in sorted(shards)]
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise BadInput(f"{index} is damaged: it doesn't list the shards.") from error


def stored_tensors(folder: Path) -> dict[str, StoredTensor]:
    """Returns all the tensors of a model's folder, however they are sharded."""
    tensors: dict[str, StoredTensor] = {}
    for file in weight_files(folder):
        tensors |= read_header(file)
    return tensors
