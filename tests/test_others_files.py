"""Adapters, templates and launcher settings as other tools leave them."""

import json
import shutil

import pytest

from runtime.config.settings import RoleSettings
from runtime.errors import BadInput
from runtime.llm import chat
from runtime.models.loading import load_tokenizer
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
    loops = "{% for _ in range(99999) %}" * 3 + "{% endfor %}" * 3
    (tmp_path / "slow.jinja").write_text(loops)
    role = RoleSettings(model=str(qwen), chat_template=tmp_path / "slow.jinja")
    with pytest.raises(BadInput, match=r"policy.chat_template: .* still running"):
        chat.ChatFormat(load_tokenizer(str(qwen)), role)
