"""Runs inside vLLM's CPU build, as a worker extension.

Once LoRA is on, that build takes a Triton kernel for a mixture's experts, and has no Triton. Our
adapters leave the experts alone, so this keeps them on their ordinary kernel.
"""

from vllm.model_executor.layers.fused_moe.config import FusedMoEConfig

FusedMoEConfig.is_lora_enabled = property(lambda self: False, lambda self, value: None)


class Extension:
    pass
