"""The shape of a new adapter."""

from typing import Any

from peft import LoraConfig

from training.settings import TrainSettings


def adapter_config(model_config: Any, settings: TrainSettings) -> Any:
    left_out = []
    if hasattr(model_config, "vision_config"):
        left_out.append("vision|visual|audio|multi_modal")  # they see no text
    depth = model_config.get_text_config().num_hidden_layers
    # The backward pass ends at the lowest layer that has an adapter.
    if lower := range(depth - (settings.layers or depth)):
        left_out.append(rf"\b(layers|h|blocks)\.({'|'.join(map(str, lower))})\.")
    return LoraConfig(
        r=settings.rank,
        lora_alpha=2 * settings.rank,
        target_modules="all-linear",
        exclude_modules=f".*({'|'.join(left_out)}).*" if left_out else None,
        task_type="CAUSAL_LM",
    )
