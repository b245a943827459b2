"""Whatever an adapter holds, it acts as in plain peft, and leaves the base as it was."""

import math

import pytest
import torch
from peft import LoraConfig, get_peft_model
from transformers import AutoModelForCausalLM, Qwen2Config

from runtime.engines.local.adapters import Adapters
from tests import tiny

IDS = list(range(10, 30))
STEPS = {"huge": 1e15, "infinite": math.inf, "undefined": math.nan, "sound": 0.1}
KINDS = {
    "plain": {},
    "biases": {"bias": "all"},
    "saved modules": {"modules_to_save": ["norm"]},
    "tied embeddings": {"target_modules": ["embed_tokens", "q_proj"]},
    "trained tokens": {"trainable_token_indices": [11, 12]},
    "dora": {"use_dora": True},
    "olora": {"init_lora_weights": "olora"},
}

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


@pytest.fixture(scope="module")
def base(tmp_path_factory):
    """It has biases, and its output layer is tied to its embeddings."""
    sizes = {"hidden_size": 16, "intermediate_size": 16, "num_hidden_layers": 1, "vocab_size": 64}
    config = Qwen2Config(
        num_attention_heads=2, num_key_value_heads=2, tie_word_embeddings=True, **sizes
    )
    folder = tmp_path_factory.mktemp("base")
    torch.manual_seed(0)
    AutoModelForCausalLM.from_config(config).save_pretrained(folder)
    return folder


def trained(base, folder, step, **config):
    torch.manual_seed(1)
    config = LoraConfig(**{"r": 2, "target_modules": "all-linear"} | config)
    model = get_peft_model(tiny.load(base), config)
    for weight in model.parameters():
        if weight.requires_grad:
            weight.data += step * torch.randn_like(weight)
    model.save_pretrained(folder)
    return folder


@pytest.mark.parametrize("kind", KINDS)
def test_the_base_is_exact_after_any_adapter(base, tmp_path, kind):
    model = tiny.load(base)
    weights = {weight: weight.clone() for weight in model.parameters()}
    before = tiny.logprobs(model, IDS)
    adapters = Adapters(model, "base")
    for name, step in STEPS.items():
        adapters.load(name, trained(base, tmp_path / name, step, **KINDS[kind]))
    sound = tiny.logprobs(tiny.load(base, tmp_path / "sound"), IDS)
    assert sound != pytest.approx(before, abs=1e-3)
    for merging in (False, True):
        adapters.set_merging(merging)
        for name in STEPS:
            adapters.activate(name)
        assert tiny.logprobs(model, IDS) == pytest.approx(sound, abs=1e-4)
        adapters.activate(None)
        assert tiny.logprobs(model, IDS) == before
    adapters.activate("infinite")
    adapters.unload("infinite")
    assert tiny.logprobs(model, IDS) == before
    assert all(weight.equal(was) for weight, was in weights.items())
