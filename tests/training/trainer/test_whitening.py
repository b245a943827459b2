import random

import pytest
import torch
from peft import LoraConfig, get_peft_model
from safetensors.torch import load_file

from runtime.llm.conversation import NO_LABEL
from tests import tiny
from tests.fitting import fit, reply_loss
from training.trainer.state import TrainerState
from training.trainer.whitening import whitening


@pytest.fixture
def examples():
    rng = random.Random(0)
    prompts = [rng.sample(range(30, 200), 8) for _ in range(8)]
    return [{"input_ids": [*p, 77, 78], "labels": [NO_LABEL] * 8 + [77, 78]} for p in prompts]


def weights(folder, kind):
    stored = load_file(folder / "adapter_model.safetensors")
    return {name: weight for name, weight in stored.items() if kind in name}


def test_what_is_read_where_gradients_come_is_white_and_as_strong_as_before():
    torch.manual_seed(0)
    layer = torch.nn.Sequential(torch.nn.Linear(12, 3))
    model = get_peft_model(layer, LoraConfig(r=4, target_modules=["0"]))
    counted, ignored = 3 + torch.randn(200, 12), 50 * torch.randn(200, 12)

    def moment():
        read = layer[0].lora_A["default"](counted).detach()
        return read.T @ read / len(read)

    before = moment()
    with whitening(model, lambda moment: moment):
        model(torch.cat([counted, ignored]))[: len(counted)].sum().backward()
    assert torch.linalg.cond(before) > 20
    expected = torch.eye(4) * before.trace() / 4
    torch.testing.assert_close(moment(), expected, atol=0.05 * expected.max(), rtol=0)
    assert all(weight.grad is None for weight in model.parameters())


def test_a_whitened_adapter_starts_as_the_base_and_is_saved_whole(qwen, examples, tmp_path):
    settings = {"whiten": True, "batch_size": 8}
    losses = fit(qwen, examples, tmp_path / "first", epochs=6, learning_rate=1e-2, **settings)
    assert losses[0] == pytest.approx(reply_loss(tiny.load(qwen), examples), abs=1e-3)
    trained = reply_loss(tiny.load(qwen, tmp_path / "first"), examples)
    assert trained < losses[0] - 0.1

    losses = fit(qwen, examples, tmp_path / "second", start=tmp_path / "first", **settings)
    assert losses == pytest.approx([trained], abs=1e-3)
    fit(qwen, examples, tmp_path / "plain", batch_size=8, learning_rate=1e-12)
    first, second, plain = (weights(tmp_path / n, "lora_A") for n in ("first", "second", "plain"))
    torch.testing.assert_close(first, second, atol=0, rtol=0)
    assert not any(torch.allclose(first[name], plain[name], atol=1e-3) for name in plain)


def test_checkpointing_leaves_the_whitening_as_it_is(qwen, examples, tmp_path):
    for way in (False, True):
        fit(qwen, examples, tmp_path / str(way), whiten=True, gradient_checkpointing=way)
    torch.testing.assert_close(*(weights(tmp_path / way, "lora_A") for way in ("False", "True")))


def test_a_save_holds_the_whitening(qwen, examples, tmp_path, monkeypatch):
    settings = {"whiten": True, "save_steps": 3, "progress": TrainerState(tmp_path / "saved", "")}
    fit(qwen, examples, tmp_path / "whole", **settings)
    monkeypatch.setattr("training.trainer.trainer.whitening", None)
    fit(qwen, examples, tmp_path / "resumed", **settings)
    whole, resumed = (weights(tmp_path / name, "lora") for name in ("whole", "resumed"))
    torch.testing.assert_close(whole, resumed, atol=0, rtol=0)


def test_a_rounded_base_can_be_whitened(qwen, examples, tmp_path):
    settings = {"qlora": True, "batch_size": 8, "epochs": 3}
    losses = fit(qwen, examples, tmp_path / "white", whiten=True, **settings)
    assert losses[-1] < losses[0]
    fit(qwen, examples, tmp_path / "plain", **settings)
    white, plain = (weights(tmp_path / name, "lora_A") for name in ("white", "plain"))
    assert all((white[name] - a).norm() > 0.1 * a.norm() for name, a in plain.items())
