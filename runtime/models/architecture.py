"""A checkpoint's own architecture, whose layers have the names that a server knows them by."""

import atexit
import copy
import functools
import json
import shutil
from pathlib import Path
from tempfile import mkdtemp
from typing import Any

import torch
import transformers
from safetensors.torch import load_file, save_file

from runtime.models.adapters import ADAPTER_CONFIG, ADAPTER_WEIGHTS, adapter_config, adapter_name
from runtime.models.files import read_header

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


def named_for(config: Any, adapter: Path) -> Path:
    """Returns the adapter's folder, or a temporary copy that has the model's names for its layers.

    `AutoModelForCausalLM` loads only the text part of some multimodal models. An adapter that was
    trained on that has shorter names, which vLLM ignores without a word.
    """
    names = read_header(adapter / ADAPTER_WEIGHTS)
    if not (is_multimodal(config) and any(n.startswith(f"{_TEXT_ONLY}layers.") for n in names)):
        return adapter
    return _renamed(adapter, decoder_path(skeleton_of(config)), adapter_name(adapter))


@functools.cache
def _renamed(adapter: Path, decoder: str, _content: str) -> Path:
    folder = Path(mkdtemp(prefix="lifereward-adapter-"))
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    weights = {
        name.replace(_TEXT_ONLY, f"{_PEFT}{decoder}.", 1): tensor
        for name, tensor in load_file(adapter / ADAPTER_WEIGHTS).items()
    }
    save_file(weights, folder / ADAPTER_WEIGHTS)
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
    return folder
