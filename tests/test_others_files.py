"""Adapters, templates and launcher settings as other tools leave them."""

import asyncio
import json
import shutil

import pytest
import torch
from peft import LoraConfig, get_peft_model
from transformers import AutoConfig, AutoModelForCausalLM

from lifereward.commands.export.merging import write_merged
from runtime.config.settings import RoleSettings
from runtime.errors import BadInput
from runtime.llm import chat
from runtime.models.loading import load_tokenizer
from tests import tiny
from tests.commands import wordless_loop
from training.trainer.trainer import _accelerator

EVAL = ("eval", "--bench", "general", "--limit", "2", "wandb.mode=disabled")


def test_an_adapter_that_cannot_be_loaded_is_refused_for_its_cause(cli, finished, tmp_path):
    assert "hf download" in cli(*EVAL, "policy.adapter=nobody/made-up").refusal

    adapter = shutil.copytree(finished / "iteration-1/adapter", tmp_path / "moved")
    config = json.loads((adapter / "adapter_config.json").read_text())
    config["base_model_name_or_path"] = str(tmp_path / "gone")
    (adapter / "adapter_config.json").write_text(json.dumps(config))
    assert "policy.adapter: its base was the folder" in cli(*EVAL, "policy.adapter=moved").refusal

    (adapter / "adapter_model.safetensors").rename(adapter / "adapter_model.bin")
    assert "a pickle" in cli(*EVAL, "policy.adapter=moved").refusal


def test_another_job_s_accelerate_config_changes_no_training(cli, qwen, monkeypatch):
    monkeypatch.setenv("ACCELERATE_MIXED_PRECISION", "bf16")
    monkeypatch.setenv("ACCELERATE_GRADIENT_ACCUMULATION_STEPS", "8")
    accelerator = _accelerator(RoleSettings(dtype="float32"))
    assert (accelerator.mixed_precision, accelerator.gradient_accumulation_steps) == ("no", 1)
    monkeypatch.setenv("ACCELERATE_USE_DEEPSPEED", "true")
    assert "DeepSpeed" in cli("iterate", *wordless_loop(qwen), "--check").refusal


def test_a_chat_template_cannot_run_for_ever(qwen, tmp_path, monkeypatch):
    monkeypatch.setattr(chat, "_RENDERING_SECONDS", 0.2)
    loops = "{% set r = range(99999) %}" + "{% for _ in r %}" * 3 + "{% endfor %}" * 3
    (tmp_path / "slow.jinja").write_text(loops)
    role = RoleSettings(model=str(qwen), chat_template=tmp_path / "slow.jinja")
    with pytest.raises(BadInput, match=r"policy.chat_template: .* still running"):
        asyncio.run(asyncio.to_thread(chat.ChatFormat, load_tokenizer(str(qwen)), role))


def test_an_adapter_that_splits_its_base_is_not_trained_on(cli, qwen, tmp_path):
    config = LoraConfig(r=2, target_modules=["q_proj"], init_lora_weights="pissa")
    get_peft_model(tiny.load(qwen), config).save_pretrained(tmp_path / "pissa")
    refusal = cli("iterate", *wordless_loop(qwen), "policy.adapter=pissa", "--check").refusal
    assert "its start, pissa, changes the base's weights" in refusal


@pytest.mark.parametrize("module", ["lm_head", "embed_tokens"])
def test_an_adapter_on_tied_embeddings_is_exported_as_peft_computes_it(qwen, tmp_path, module):
    torch.manual_seed(0)
    base, adapter, out = (tmp_path / name for name in ("base", "adapter", "out"))
    config = AutoConfig.from_pretrained(qwen, tie_word_embeddings=True)
    AutoModelForCausalLM.from_config(config).save_pretrained(base)
    load_tokenizer(str(qwen)).save_pretrained(base)
    lora = LoraConfig(r=2, target_modules=[module], init_lora_weights=False)
    get_peft_model(tiny.load(base), lora).save_pretrained(adapter)
    write_merged(RoleSettings(model=str(base)), adapter, "float32", out)
    ids = torch.arange(20)[None]
    models = tiny.load(base, adapter), tiny.load(out), tiny.load(base)
    wanted, exported, of_the_base = (model(ids).logits for model in models)
    assert torch.allclose(exported, wanted, atol=1e-4) and not torch.allclose(
        of_the_base, wanted, atol=1e-2
    )
