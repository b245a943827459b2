"""A model's sizes, from its config alone."""

from dataclasses import dataclass
from typing import Any, Self

from runtime.config.settings import RoleSettings
from runtime.models.architecture import skeleton_of
from runtime.models.cards import GIB
from runtime.models.loading import load_config

_SERVER_OVERHEAD = 3 * GIB  # vLLM's activations, CUDA graphs and adapters


@dataclass(frozen=True)
class ModelSize:
    parameters: int
    embeddings: int  # the parameters of the input and output embeddings
    active: int  # the parameters that each token is multiplied with
    layers: int
    hidden: int
    feed_forward: int  # the width that a token passes through
    vocabulary: int
    kv_values: int  # that each token adds to the KV cache
    value_bytes: int  # of a weight or an activation, on a GPU

    @classmethod
    def of(cls, role: RoleSettings) -> Self:
        config = load_config(role.model, role.section)
        model, text = skeleton_of(config), config.get_text_config()
        head, inputs = model.get_output_embeddings().weight, model.get_input_embeddings().weight
        experts = _setting(text, "num_local_experts", "num_experts") or 1
        chosen = _setting(text, "num_experts_per_tok", "top_k_experts") or 1
        active = head.numel()
        for name, weight in model.get_decoder().named_parameters():
            if "embed" not in name:
                share = chosen / experts if ".experts." in name else 1
                active += round(share * weight.numel())
        width = _setting(text, "moe_intermediate_size", "intermediate_size") or 4 * text.hidden_size
        return cls(
            parameters=sum(weight.numel() for weight in model.parameters()),
            embeddings=sum(weight.numel() for weight in {head, inputs}),
            active=active,
            layers=text.num_hidden_layers,
            hidden=text.hidden_size,
            feed_forward=width * chosen,
            vocabulary=len(head),
            kv_values=_kv_values(model),
            value_bytes=4 if role.dtype == "float32" else 2,
        )

    @property
    def weight_bytes(self) -> int:
        return self.parameters * self.value_bytes

    def serving_bytes(self, tokens: int, gpus: int = 1) -> float:
        """Returns what a server needs on each of its GPUs, with a KV cache of so many tokens."""
        return (
            self.weight_bytes + tokens * self.kv_values * self.value_bytes
        ) / gpus + _SERVER_OVERHEAD


def _setting(config: Any, *names: str) -> int | None:
    """Returns the first that the config has, since families name the same thing differently."""
    return next(filter(None, (getattr(config, name, None) for name in names)), None)


def _kv_values(model: Any) -> int:
    modules = dict(model.get_decoder().named_modules())
    keys = [module.out_features for name, module in modules.items() if name.endswith(".k_proj")]
    if keys:
        return int(2 * sum(keys))
    text = model.config.get_text_config()  # its queries, keys and values come from one matrix
    share = (
        _setting(text, "num_key_value_heads") or text.num_attention_heads
    ) / text.num_attention_heads
    return int(2 * text.num_hidden_layers * text.hidden_size * share)
