"""Putting a LoRA adapter on a model, to be trained."""

import re
from pathlib import Path
from typing import Any

from peft import LoraConfig, get_peft_model
from torch.nn import Linear
from transformers.pytorch_utils import Conv1D

from runtime.models.architecture import decoder_path
from runtime.models.loading import attach_adapter
from training.settings import TrainSettings
from training.trainer.whitening import freeze_inputs

_IN_A_LAYER = re.compile(r"\b(?:layers|h|blocks)\.(\d+)\.")
_FEED_FORWARD = re.compile(r"\b(mlp|feed_forward|ffn|block_sparse_moe|fc1|fc2)\b")
# vLLM refuses or ignores LoRA on a mixture's router and on its experts.
_NOT_SERVED = re.compile(r"\b(experts|router|gate|shared_expert_gate)\b")


def with_adapter(model: Any, start: Path | None, settings: TrainSettings) -> Any:
    """Returns the model with the adapter in the folder `start`, or else with a new one."""
    if start:
        model = attach_adapter(model, start, model.name_or_path, is_trainable=True)
    else:
        model = get_peft_model(model, _new_adapter_config(model, settings))
    if settings.whiten:
        freeze_inputs(model)
    return model


def _new_adapter_config(model: Any, settings: TrainSettings) -> Any:
    return LoraConfig(
        r=settings.rank,
        lora_alpha=2 * settings.rank,
        target_modules=_targets(model, settings),
        task_type="CAUSAL_LM",
    )


def _targets(model: Any, settings: TrainSettings) -> list[str]:
    """Returns the linear layers to adapt, by their full names. All lie in the text layers."""
    # The backward pass ends at the lowest layer that has an adapter, so leaving some out is fast.
    depth = model.config.get_text_config().num_hidden_layers
    lowest = depth - (settings.layers or depth)
    targets = []
    for name, module in model.get_decoder().named_modules(prefix=decoder_path(model)):
        layer = _IN_A_LAYER.search(name)
        if not (layer and int(layer[1]) >= lowest and isinstance(module, Linear | Conv1D)):
            continue
        is_left_out = settings.modules == "attention" and _FEED_FORWARD.search(name)
        if not (is_left_out or _NOT_SERVED.search(name)):
            targets.append(name)
    return targets
