"""Damaged models and adapters are refused from their headers, and sound ones of any build pass."""

import json
import shutil

import pytest
import torch
import transformers
from safetensors.torch import load_file, save_file

from runtime.config.settings import RoleSettings
from runtime.engines.checks import check_role
from runtime.errors import BadInput
from runtime.models.encoders import load_encoder
from runtime.models.fit import check_adapter, check_weights
from runtime.models.loading import attach_adapter, load_model
from tests import tiny

POINTER = f"version https://git-lfs.github.com/spec/v1\noid sha256:{'0' * 64}\nsize 9\n"
WEIGHTS, ADAPTER = "model.safetensors", "adapter_model.safetensors"
UP = "model.layers.1.mlp.up_proj"


@pytest.fixture
def copy(qwen, tmp_path):
    return shutil.copytree(qwen, tmp_path / "model")


def role(model, **settings):
    return RoleSettings(model=str(model), engine="transformers", **settings)


def rewrite(file, change):
    save_file(change(load_file(file)), file, {"format": "pt"})


def without(part):
    return lambda tensors: {name: value for name, value in tensors.items() if part not in name}


def prefixed(tensors):
    return {f"_orig_mod.{name}": value for name, value in tensors.items()}


def narrowed(tensors):
    return {name: value[:-1] if UP in name else value for name, value in tensors.items()}


@pytest.mark.parametrize(
    ("change", "cause"),
    [(without(UP), f"lack 1 .* {UP}"), (prefixed, "_orig_mod"), (narrowed, r"shape \[63, 32\]")],
)
def test_tensors_that_would_be_random_are_refused_by_the_check_and_the_load(copy, change, cause):
    check_role(role(copy), None)
    rewrite(copy / WEIGHTS, change)
    with pytest.raises(BadInput, match=cause):
        check_role(role(copy), None)
    with pytest.raises(BadInput, match=cause):
        load_model(role(copy))


def test_a_pointer_in_place_of_any_file_is_refused(copy):
    for file in sorted(copy.iterdir()):
        whole = file.read_bytes()
        file.write_text(POINTER)
        with pytest.raises(BadInput, match=f"{file.name} is a git-lfs pointer"):
            check_role(role(copy), None)
        file.write_bytes(whole)


def test_an_unfinished_copy_is_refused(qwen, copy):
    (copy / WEIGHTS).unlink()
    tiny.load(qwen).save_pretrained(copy, max_shard_size="200KB")
    check_role(role(copy), None)
    shard = max(copy.glob("*.safetensors"))
    for damage, cause in [
        ((copy / f"{WEIGHTS}.index.json").unlink, "has neither"),
        (lambda: shard.write_bytes(shard.read_bytes()[:-1]), "cut short"),
        ((copy / "tokenizer.json").unlink, "vocabulary"),
    ]:
        damage()
        with pytest.raises(BadInput, match=cause):
            check_role(role(copy), None)


def test_a_missing_shard_is_named(qwen, tmp_path):
    tiny.load(qwen).save_pretrained(tmp_path, max_shard_size="200KB")
    (shard := max(tmp_path.glob("*.safetensors"))).unlink()
    with pytest.raises(BadInput, match=f"lacks the shard {shard.name}"):
        check_weights(str(tmp_path), "judge")


TEXT = {"vocab_size": 64, "hidden_size": 16, "intermediate_size": 16, "num_hidden_layers": 1}
TEXT |= {"num_attention_heads": 2, "num_key_value_heads": 2, "head_dim": 8}
VISION = {"hidden_size": 8, "intermediate_size": 8, "num_hidden_layers": 1, "image_size": 32}
BUILDS = {
    "tied": ("qwen3", TEXT | {"tie_word_embeddings": True}, "embed_tokens"),
    "experts": (
        "qwen3_moe",
        TEXT | {"num_experts": 3, "num_experts_per_tok": 1, "moe_intermediate_size": 8},
        "experts.1.up_proj",
    ),
    "multimodal": (
        "gemma3",
        {"text_config": TEXT, "vision_config": VISION | {"num_attention_heads": 2}},
        "q_norm",
    ),
}


@pytest.mark.parametrize("build", BUILDS)
def test_a_model_that_is_stored_otherwise_than_it_is_loaded_passes_only_if_whole(build, tmp_path):
    kind, sizes, needed = BUILDS[build]
    config = transformers.AutoConfig.for_model(kind, **sizes)
    transformers.AutoModelForCausalLM.from_config(config).save_pretrained(tmp_path / "model")
    model = str(tmp_path / "model")
    check_weights(model, "policy")
    load_model(role(model))
    check_adapter(tiny.adapter(model, tmp_path / "adapter", 1), model)
    rewrite(tmp_path / "model" / WEIGHTS, without(needed))
    with pytest.raises(BadInput, match="tensors"):
        check_weights(model, "policy")


def one_layer_more(tensors):
    return tensors | {f"base_model.model.{UP.replace('1', '2')}.lora_A.weight": torch.ones(4, 32)}


@pytest.mark.parametrize(
    ("change", "cause"),
    [(without(UP), "missing"), (one_layer_more, "unexpected"), (narrowed, "size mismatch")],
)
def test_an_adapter_must_land_whole(qwen, tmp_path, change, cause):
    rewrite(tiny.adapter(qwen, tmp_path, 1) / ADAPTER, change)
    with pytest.raises(BadInput, match=f"doesn't fit .*{cause}"):
        check_role(role(qwen, adapter=tmp_path), None)
    with pytest.raises(BadInput, match=f"doesn't fit .*{cause}"):
        attach_adapter(tiny.load(qwen), tmp_path, qwen)


def test_an_adapter_that_lacks_a_saved_module_or_is_a_pointer_is_refused(qwen, tmp_path):
    config = tiny.adapter(qwen, tmp_path, 1) / "adapter_config.json"
    config.write_text(json.dumps(json.loads(config.read_text()) | {"modules_to_save": ["lm_head"]}))
    with pytest.raises(BadInput, match=r"lacks .*lm_head"):
        check_adapter(tmp_path, qwen)
    (tmp_path / ADAPTER).write_text(POINTER)
    with pytest.raises(BadInput, match="git-lfs"):
        check_adapter(tmp_path, qwen)


def test_a_sentence_encoder_that_lacks_a_tensor_is_refused(copy):
    rewrite(copy / WEIGHTS, without(UP))
    with pytest.raises(BadInput, match=r"mind\.encoder: .* lack 1 of its tensors"):
        load_encoder(str(copy))
