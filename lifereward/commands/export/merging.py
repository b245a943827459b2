"""Merges a base and its adapter into one plain model."""

from pathlib import Path

import torch

from runtime.config.settings import RoleSettings
from runtime.models.exported import TEMPLATE_FILE
from runtime.models.fit import check_adapter, check_weights
from runtime.models.loading import attach_adapter, load_model, load_tokenizer, saving
from runtime.store.files import read_text


def write_merged(role: RoleSettings, adapter: Path, dtype: str, out: Path) -> None:
    """Saves the merged model in `dtype`, with its tokenizer.

    The merge is done on the CPU and in float32, so that the sum is rounded at most once.
    """
    check_weights(role.model, role.section)
    check_adapter(adapter, role.model)
    base = load_model(role.model_copy(update={"dtype": "float32"}), place=False)
    merged = attach_adapter(base, adapter, role.model).merge_and_unload()
    with saving(out):
        merged.to(getattr(torch, dtype)).save_pretrained(out)
    load_tokenizer(role.model).save_pretrained(out)
    if role.chat_template:
        (out / TEMPLATE_FILE).write_text(read_text(role.chat_template), "utf-8")
