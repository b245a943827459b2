"""Putting a LoRA adapter on a model, to be trained."""

from pathlib import Path
from typing import Any

from peft import LoraConfig, get_peft_model

from runtime.models.loading import attach_adapter
from training.settings import TrainSettings
from training.trainer.whitening import freeze_inputs


def with_adapter(model: Any, start: Path | None, settings: TrainSettings) -> Any:
    """Returns the model with the adapter in the folder `start`, or else with a new one."""
    if start:
        model = attach_adapter(model, start, model.name_or_path, is_trainable=True)
    else:
        model = get_peft_model(model, _new_adapter_config(model.config, settings))
    if settings.whiten:
        freeze_inputs(model)
    return model


def _new_adapter_config(model_config: Any, settings: TrainSettings) -> Any:
    left_out = []
    if hasattr(model_config, "vision_config"):
        left_out.append("vision|visual|audio|multi_modal")  # they see no text
    if settings.modules == "attention":
        left_out.append(r"\b(mlp|feed_forward|ffn|block_sparse_moe|fc1|fc2)\b")
    # The backward pass ends at the lowest layer that has an adapter, so leaving some out is fast.
    depth = model_config.get_text_config().num_hidden_layers
    lower_layers = [str(layer) for layer in range(depth - (settings.layers or depth))]
    if lower_layers:
        left_out.append(rf"\b(layers|h|blocks)\.({'|'.join(lower_layers)})\.")
    return LoraConfig(
        r=settings.rank,
        lora_alpha=2 * settings.rank,
        target_modules="all-linear",
        exclude_modules=f".*({'|'.join(left_out)}).*" if left_out else None,
        task_type="CAUSAL_LM",
    )
