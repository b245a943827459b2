"""A model's files, and what their headers say. Nothing here imports torch or transformers."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from safetensors import SafetensorError, safe_open

from runtime.errors import BadInput, first_line

UNSHARDED = "model.safetensors"
SHARD_INDEX = "model.safetensors.index.json"
EXPORT_FILE = "lifereward.json"
BESIDE_WEIGHTS = (
    # The model's:
    "config.json",
    "generation_config.json",
    "*processor_config.json",
    "*quant*config.json",
    EXPORT_FILE,
    # The tokenizer's:
    "tokenizer.json",
    "tokenizer_config.json",
    "special_tokens_map.json",
    "added_tokens.json",
    "vocab.json",
    "vocab.txt",
    "merges.txt",
    "*.model",
    "tekken.json",
    "chat_template.*",
    # A sentence encoder's:
    "modules.json",
    "config_sentence_transformers.json",
    "sentence_*_config.json",
)
# A tokenizer needs all the files of one of these.
_VOCABULARIES = (
    ("tokenizer.json",),
    ("vocab.json", "merges.txt"),
    ("vocab.txt",),
    ("*.model",),
    ("tekken.json",),
)
_LFS_POINTER = b"version https://git-lfs."


@dataclass(frozen=True)
class StoredTensor:
    """A tensor's type and shape, and where its bytes lie."""

    dtype: str
    shape: tuple[int, ...]
    file: Path
    start: int
    end: int


def refuse_pointers(files: Iterable[Path]) -> None:
    """Refuses the stand-ins that `git clone` leaves without git-lfs."""
    for file in filter(Path.is_file, files):
        with file.open("rb") as opened:
            if opened.read(len(_LFS_POINTER)) == _LFS_POINTER:
                raise BadInput(
                    f"{file} is a git-lfs pointer, and not the file itself. Run `git lfs pull` "
                    "in its folder, or download it again."
                )


def loaded_files(folder: Path) -> list[Path]:
    """Returns the files in a model's folder that loading it may read."""
    patterns = (*BESIDE_WEIGHTS, SHARD_INDEX, "model*.safetensors")
    return sorted({file for pattern in patterns for file in folder.glob(pattern)})


def refuse_without_vocabulary(folder: Path, key: str, model: str) -> None:
    """Refuses a folder from which transformers would make an empty tokenizer, without a word."""
    if not any(all(any(folder.glob(name)) for name in names) for names in _VOCABULARIES):
        raise BadInput(
            f"{key}: {model} lacks its tokenizer's vocabulary, such as tokenizer.json. Copy or "
            "download it again."
        )


def read_header(file: Path) -> dict[str, StoredTensor]:
    """Returns a safetensors file's tensors by name. Refuses a file that is damaged or cut short."""
    try:
        safe_open(file, "numpy")
    except (OSError, SafetensorError) as error:
        refuse_pointers([file])
        raise BadInput(
            f"{file} is damaged or cut short ({first_line(error)}). Restore the file."
        ) from error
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
    """Returns the files that a folder's weights are loaded from, also those that it lacks."""
    if (folder / UNSHARDED).is_file():
        return [folder / UNSHARDED]
    index = folder / SHARD_INDEX
    if not index.is_file():  # vLLM takes files of any name
        return sorted(folder.glob("*.safetensors"))
    try:
        shards = set(json.loads(index.read_bytes())["weight_map"].values())
        return [folder / shard for shard in sorted(shards)]
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise BadInput(f"{index} is damaged: it lists no shards. Restore the file.") from error


def stored_tensors(folder: Path) -> dict[str, StoredTensor]:
    """Returns all the tensors of a model's folder, however they are sharded."""
    tensors: dict[str, StoredTensor] = {}
    for file in weight_files(folder):
        if not file.is_file():
            raise BadInput(f"{folder} lacks the shard {file.name}. Copy or download it again.")
        tensors |= read_header(file)
    return tensors
