"""Digests of all that a model's results rest on: its config, tokenizer, template and tensors.

They are taken from the files, and not from what transformers makes of them, so that they outlast
an upgrade of the library.
"""

import functools
import hashlib
import json
from pathlib import Path
from typing import Any

from runtime.config.settings import RoleSettings
from runtime.models.files import stored_tensors
from runtime.store.files import json_digest, read_text, text_digest

# Keys that say where or by what a file was saved, or that we override.
_IDLE_IN_CONFIG = {
    "_name_or_path",
    "_commit_hash",
    "transformers_version",
    "use_cache",
    "dtype",
    "torch_dtype",
}
_IDLE_IN_TOKENIZER = {
    "name_or_path",
    "is_local",
    "local_files_only",
    "tokenizer_file",
    "special_tokens_map_file",
    "transformers_version",
    "model_max_length",
    "padding_side",
    "truncation_side",
    "clean_up_tokenization_spaces",
    "chat_template",  # it has a digest of its own
}
_TOKENIZER_SETTINGS = ("tokenizer_config.json", "special_tokens_map.json", "added_tokens.json")

# Reading all the weights could take minutes, so the tensors share this many blocks.
_BLOCKS = 16384
_BLOCK_BYTES = 4096
_FEWEST_BLOCKS = 3


def snapshot_digests(role: RoleSettings) -> dict[str, str]:
    """Returns the digests of a role's model. They don't depend on where the model lies."""
    if not role.has_tokenizer:
        return {}
    # These import transformers, which the other engines do without.
    from runtime.models.loading import load_tokenizer
    from runtime.models.sources import loading, stamp

    tokenizer = load_tokenizer(role.model, role.section)
    with loading(role.model, role.section):
        digests = _file_digests(role.model, tokenizer, stamp(role.model))
    return digests | {"template": _template_digest(role, tokenizer)}


@functools.cache
def _file_digests(model: str, tokenizer: Any, _stamp: object) -> dict[str, str]:
    from runtime.models.sources import hub_commit, model_file, model_folder

    folder = model_folder(model)
    # vLLM ends a reply at these tokens too. Nothing else is read of that file.
    ends = _read_json(model_file(model, "generation_config.json")).get("eos_token_id")
    config = _without(_read_json(folder / "config.json"), _IDLE_IN_CONFIG)
    # A Hub model's weights may never come to this machine, and its commit settles them.
    commit = hub_commit(model)
    return {
        "config": json_digest([config, ends]),
        "tokenizer": _tokenizer_digest(folder, tokenizer),
        "tensors": commit[:16] if commit else _tensors_digest(folder),
    }


def _template_digest(role: RoleSettings, tokenizer: Any) -> str:
    template = read_text(role.chat_template) if role.chat_template else tokenizer.chat_template
    if isinstance(template, dict):
        template = template.get("default")
    return text_digest((template or "").removesuffix("\n"))  # as Jinja drops it


def _tokenizer_digest(folder: Path, tokenizer: Any) -> str:
    parts: dict[str, Any] = {
        name: _without(_read_json(folder / name), _IDLE_IN_TOKENIZER)
        for name in _TOKENIZER_SETTINGS
    }
    # Where there is a tokenizer.json, the older files beside it aren't read.
    whole = (folder / "tokenizer.json").is_file()
    for name in ["tokenizer.json"] if whole else tokenizer.vocab_files_names.values():
        file = folder / name
        if file.suffix == ".json":
            parts[name] = _read_json(file)
        elif file.is_file():
            parts[name] = hashlib.sha256(file.read_bytes()).hexdigest()
    return json_digest({name: part for name, part in parts.items() if part})


def _tensors_digest(folder: Path) -> str:
    """Hashes each tensor's name, type and shape, and blocks from its start to its end."""
    tensors = stored_tensors(folder)
    digest = hashlib.sha256()
    for name, tensor in sorted(tensors.items()):
        digest.update(json.dumps([name, tensor.dtype, tensor.shape]).encode())
        blocks = max(_FEWEST_BLOCKS, _BLOCKS // len(tensors))
        last = max(tensor.start, tensor.end - _BLOCK_BYTES)
        step = max(_BLOCK_BYTES, (last - tensor.start) // blocks)
        with tensor.file.open("rb", buffering=0) as file:
            for start in [*range(tensor.start, last, step), last]:
                file.seek(start)
                digest.update(file.read(min(_BLOCK_BYTES, tensor.end - start)))
    return digest.hexdigest()[:16]


def _read_json(file: Path | None) -> Any:
    return json.loads(file.read_bytes()) if file and file.is_file() else {}


def _without(settings: dict[str, Any], keys: set[str]) -> dict[str, Any]:
    """Leaves the keys out at every depth, since a multimodal model's config holds others."""
    return {
        key: _without(value, keys) if isinstance(value, dict) else value
        for key, value in settings.items()
        if key not in keys
    }
