"""A checkpoint's own architecture, whose layers have the names that a server knows them by."""

import atexit
import copy
import functools
import json
import shutil
from collections.abc import Mapping
from pathlib import Path
from tempfile import mkdtemp
from typing import Any, TypeVar

import torch
import transformers
from safetensors.torch import load_file, save

from runtime.models.adapters import ADAPTER_CONFIG, ADAPTER_WEIGHTS, adapter_config, adapter_name
from runtime.models.files import read_header
from runtime.store.files import atomic

T = TypeVar("T")

_PEFT = "base_model.model."  # before each name in an adapter's file
_TEXT_ONLY = f"{_PEFT}model."


def is_multimodal(config: Any) -> bool:
    """Whether the checkpoint holds its language model within a larger one, as Qwen3.5 does."""
    whole = transformers.MODEL_FOR_IMAGE_TEXT_TO_TEXT_MAPPING.get(type(config), None)
    return whole is not None and whole.__name__ in (config.architectures or [whole.__name__])


def is_known(config: Any) -> bool:
    """Whether transformers can generate text with it. vLLM knows some that it can't."""
    return is_multimodal(config) or type(config) in transformers.MODEL_FOR_CAUSAL_LM_MAPPING


def auto_class(config: Any) -> Any:
    if is_multimodal(config):
        return transformers.AutoModelForImageTextToText
    return transformers.AutoModelForCausalLM


def skeleton_of(config: Any) -> Any:
    """Returns a model's layers without any weights."""
    with torch.device("meta"):
        return auto_class(config).from_config(copy.deepcopy(config), trust_remote_code=False)


def decoder_path(model: Any) -> str:
    """Returns the name under which the model holds its stack of text layers."""
    decoder = model.get_decoder()
    return str(next(name for name, module in model.named_modules() if module is decoder))


def with_own_names(config: Any, tensors: Mapping[str, T]) -> dict[str, T]:
    """Returns an adapter's tensors, or its optimiser's, under the model's names for its layers.

    `AutoModelForCausalLM` loads only the text part of some multimodal models. An adapter that was
    trained on that has shorter names, which vLLM ignores without a word.
    """
    if not (is_multimodal(config) and any(n.startswith(f"{_TEXT_ONLY}layers.") for n in tensors)):
        return dict(tensors)
    whole = f"{_PEFT}{decoder_path(skeleton_of(config))}."
    return {name.replace(_TEXT_ONLY, whole, 1): tensor for name, tensor in tensors.items()}


def named_for(config: Any, adapter: Path, copies: Path | None = None) -> Path:
    """Returns the adapter's folder or, if it lacks the model's own names, a copy that has them.

    That is made within `copies`, or else in a temporary folder.
    """
    stored = read_header(adapter / ADAPTER_WEIGHTS)
    if with_own_names(config, stored).keys() == stored.keys():
        return adapter
    renamed = (copies or _temporary_folder()) / adapter_name(adapter)
    if not renamed.exists():
        with atomic(renamed) as scratch:
            _write_renamed(config, adapter, scratch)
    return renamed


@functools.cache
def _temporary_folder() -> Path:
    folder = Path(mkdtemp(prefix="lifereward-adapters-"))
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return folder


def _write_renamed(config: Any, adapter: Path, folder: Path) -> None:
    weights = with_own_names(config, load_file(adapter / ADAPTER_WEIGHTS))
    folder.mkdir()
    (folder / ADAPTER_WEIGHTS).write_bytes(save(weights))
    # In full, since a short name would match the vision tower's layers too.
    layers = {
        name.removeprefix(_PEFT).partition(".lora_")[0] for name in weights if ".lora_" in name
    }
    targets = {
        "target_modules": sorted(layers),
        "layers_to_transform": None,
        "layers_pattern": None,
    }
    (folder / ADAPTER_CONFIG).write_text(json.dumps(adapter_config(adapter) | targets))
