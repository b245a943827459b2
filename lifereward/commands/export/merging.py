"""Merges a base and its adapter into one plain model."""

import json
import shutil
from pathlib import Path
from typing import Any

import torch
from peft.tuners.lora import LoraLayer
from transformers import GenerationConfig

from runtime.config.settings import RoleSettings
from runtime.errors import BadInput
from runtime.llm.chat import ChatFormat
from runtime.models.exported import TEMPLATE_FILE
from runtime.models.fit import check_adapter, check_weights
from runtime.models.loading import attach_adapter, load_model, load_tokenizer, saving
from runtime.models.sources import loading, model_file
from runtime.store.files import read_text, write_json

# transformers no longer writes these, but llama.cpp's converter or vLLM reads them.
_COPIED = (
    "tokenizer.model",
    "vocab.json",
    "merges.txt",
    "added_tokens.json",
    "special_tokens_map.json",
    "tekken.json",
    "preprocessor_config.json",
    "processor_config.json",
)


def write_merged(role: RoleSettings, adapter: Path, dtype: str, out: Path) -> None:
    """Saves the merged model in `dtype`, with its tokenizer.

    The merge is done on the CPU and in float32, so that the sum is rounded at most once.
    """
    check_weights(role.model, role.section)
    check_adapter(adapter, role.model)
    tokenizer = load_tokenizer(role.model)
    turn_end = ChatFormat(tokenizer, role).end
    adapted = attach_adapter(_in_float32(role), adapter, role.model)
    _untie_if_adapted(adapted.get_base_model())
    merged = adapted.merge_and_unload()
    generation = _stopping_at(turn_end, merged.generation_config)
    # The base's own is written below: transformers refuses to save some that it loads.
    merged.generation_config = GenerationConfig()
    with saving(out):
        merged.to(getattr(torch, dtype)).save_pretrained(out)
    write_json(out / "generation_config.json", generation)
    tokenizer.save_pretrained(out)
    if role.chat_template:
        (out / TEMPLATE_FILE).write_text(read_text(role.chat_template), "utf-8")
    for name in _COPIED:
        with loading(role.model, role.section):
            file = model_file(role.model, name)
        if file and not (out / name).exists():
            shutil.copyfile(file, out / name)


def _in_float32(role: RoleSettings) -> Any:
    """Loads the base. One that is stored quantised gets the weights that it computes with."""
    base = load_model(role.model_copy(update={"dtype": "float32"}), place=False)
    if not getattr(base, "is_quantized", False):
        return base
    base._weight_conversions = None  # or saving would try to undo the unpacking, which it can't
    try:
        return base.dequantize(dtype=torch.float32)
    except NotImplementedError as error:
        raise BadInput(
            f"{role.model} is quantised in a way that no adapter can be merged into. Serve it "
            "with the run's adapter folder instead."
        ) from error


def _untie_if_adapted(model: Any) -> None:
    """Gives the head weights of its own, or an update of it or of the embeddings would hit both."""
    layers = (model.get_input_embeddings(), model.get_output_embeddings())
    if not any(isinstance(layer, LoraLayer) for layer in layers):
        return
    embeddings, head = (getattr(layer, "base_layer", layer) for layer in layers)
    if head.weight is embeddings.weight:
        head.weight = torch.nn.Parameter(head.weight.detach().clone())
        for config in (model.config, model.config.get_text_config()):
            config.tie_word_embeddings = False


def _stopping_at(turn_end: int, config: GenerationConfig) -> dict[str, Any]:
    """Returns the base's settings for generating, with the token that ends our turns as a stop."""
    settings: dict[str, Any] = json.loads(config.to_json_string())
    settings.pop("_from_model_config", None)  # or config.json's stop would be taken instead
    given = settings.get("eos_token_id", [])
    stops = given if isinstance(given, list) else [given]
    if turn_end not in stops:
        settings["eos_token_id"] = [turn_end, *stops]
    return settings
