"""What is refused, and how things are sized, on GPUs that a stand-in for nvidia-smi describes."""

import os
import sys
from types import SimpleNamespace

import pytest
import torch
import transformers

from runtime.config.settings import RoleSettings
from runtime.distributed import process_group
from runtime.engines.checks import check_gpus
from runtime.engines.vllm.command import serve_command
from runtime.errors import BadInput
from runtime.models import hardware
from runtime.models.sizes import ModelSize
from tests import families, tiny
from tests.commands import compact
from tests.fitting import plain
from tests.peak_memory import peak_of_a_step
from training.run.machine import check_training_machine
from training.settings import load_settings
from training.trainer.memory import TrainingMemory
from training.trainer.trainer import Trainer

QWEN3_8B = {"hidden_size": 4096, "intermediate_size": 12288, "num_hidden_layers": 36}
QWEN3_4B = QWEN3_8B | {"hidden_size": 2560, "intermediate_size": 9728, "tie_word_embeddings": True}


@pytest.fixture
def machine(tmp_path, monkeypatch):
    def make(gib=80, used=0, driver="580.65", mode="Default", works=True, bfloat16=True, count=1):
        sizes = f"{gib * 1000}, {(gib - used) * 1000 - 400}"
        lines = [f"GPU-{n}, {driver}, {mode}, {sizes}, Card" for n in range(count)]
        script = tmp_path / "nvidia-smi"
        script.write_text("#!/bin/sh\n" + "".join(f"echo '{line}'\n" for line in lines))
        script.chmod(0o755)
        monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")
        monkeypatch.setenv("CC", "sh")
        monkeypatch.setenv("LIFEREWARD_VLLM", sys.executable)
        monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
        monkeypatch.setattr(torch.version, "cuda", "13.0")
        monkeypatch.setattr(torch.cuda, "is_available", lambda: works)
        monkeypatch.setattr(torch.cuda, "device_count", lambda: count * works)
        monkeypatch.setattr(torch.cuda, "is_bf16_supported", lambda **_: bfloat16)
        monkeypatch.setattr(torch.cuda, "get_device_properties", lambda n: SimpleNamespace(uuid=n))
        monkeypatch.setattr(hardware, "device", lambda: torch.device("cuda:0" if works else "cpu"))

    import bitsandbytes  # noqa: F401 (peft needs it, and it looks for GPUs as it is imported)

    return make


def config_gpu(folder, shape):
    heads = {"num_attention_heads": 32, "num_key_value_heads": 8, "head_dim": 128}
    transformers.Qwen3Config(vocab_size=151936, **heads, **shape).save_pretrained(folder)
    (folder / "model.safetensors").touch()
    return load_settings("gpu", [f"policy.model={folder}"])


def test_a_models_sizes_come_from_its_config(tmp_path):
    size = ModelSize.of(config_gpu(tmp_path, QWEN3_8B).policy)
    assert round(size.parameters / 1e9, 1) == 8.2
    assert size.kv_values * size.value_bytes == 144 * 1024


@pytest.mark.parametrize(("gib", "shape"), [(80, QWEN3_8B), (40, QWEN3_8B), (24, QWEN3_4B)])
def test_config_gpu_fits(machine, tmp_path, gib, shape):
    machine(gib)
    settings = config_gpu(tmp_path / "model", shape)
    check_training_machine(settings)
    machine(gib, used=gib // 2 + gib // 4)
    with pytest.raises(BadInput, match=r"policy\.model: to train"):
        check_training_machine(settings)


def test_on_24_gb_it_names_a_model_that_would_fit(machine, tmp_path):
    machine(24)
    with pytest.raises(BadInput, match=r"has 23 free.* such as policy\.model=Qwen/Qwen3-4B"):
        check_training_machine(config_gpu(tmp_path / "model", QWEN3_8B))


@pytest.mark.parametrize(
    ("card", "gpu", "share", "dtype"),
    [
        ({"gib": 80}, 0, "0.92", "bfloat16"),
        ({"gib": 40}, 0, "0.91", "bfloat16"),
        ({"gib": 24}, 0, "0.85", "bfloat16"),
        ({"gib": 24}, 1, "0.92", "bfloat16"),  # no rank trains there
        ({"gib": 80, "used": 30}, 0, "0.58", "bfloat16"),
        ({"gib": 16, "bfloat16": False}, 0, "0.78", "float16"),
    ],
)
def test_vllm_gets_what_is_free(machine, qwen, card, gpu, share, dtype):
    machine(count=2, **card)
    command = " ".join(serve_command(RoleSettings(model=qwen), 8, 8000, (gpu,)))
    assert f"--gpu-memory-utilization {share} " in command and f"--dtype {dtype} " in command


@pytest.mark.parametrize(
    ("card", "variables", "cause"),
    [
        ({"driver": "550.54", "works": False}, {}, "driver is 550.54, .* needs 580"),
        ({}, {"CC": None, "PATH": "/nowhere"}, "needs a C compiler"),
        ({"mode": "Exclusive_Process"}, {}, "Exclusive_Process .* overlap=true"),
    ],
)
def test_a_machine_that_cannot_run_vllm_is_named(machine, monkeypatch, card, variables, cause):
    machine(**card)
    for name, value in variables.items():
        monkeypatch.setenv(name, value) if value else monkeypatch.delenv(name)
    with pytest.raises(BadInput, match=cause):
        check_gpus([RoleSettings(engine="vllm")], trains=True)


def test_a_login_node_checks_the_inputs_and_starts_nothing(
    machine, monkeypatch, cli, qwen, tmp_path
):
    machine(count=0, works=False)
    monkeypatch.delenv("LIFEREWARD_VLLM")
    (tmp_path / "vllm").symlink_to("/bin/false")
    arguments = ["iterate", *compact(qwen), "policy.engine=vllm"]
    assert cli(*arguments, "--check").code == 0
    assert "vLLM needs a GPU" in cli(*arguments).refusal


def test_a_recurrent_model_gets_no_more_sequences_than_its_states_allow(machine, built_once):
    machine()
    role = RoleSettings(model=families.folder_of("qwen3.5", built_once))
    assert "--max-num-seqs 128" in " ".join(serve_command(role, 8, 8000, (0,)))


def test_idle_ranks_are_named(qwen, capsys):
    with process_group.as_current(process_group.ProcessGroup(size=32, local_size=8)):
        check_training_machine(load_settings("gpu", [f"policy.model={qwen}"]))
    assert "16 of the 32 ranks have nothing to train on" in capsys.readouterr().err


def test_ranks_that_accelerate_leaves_apart_are_refused(qwen):
    group = process_group.ProcessGroup(size=2, local_size=2)
    with process_group.as_current(group), pytest.raises(BadInput, match="can't join 2 ranks"):
        Trainer(RoleSettings(model=qwen), plain())


def test_a_mac_takes_its_cpu(monkeypatch):
    monkeypatch.setattr(torch.accelerator, "current_accelerator", lambda **_: torch.device("mps"))
    assert hardware.device().type == "cpu"
    monkeypatch.setenv("LIFEREWARD_MPS", "1")
    assert hardware.device().type == "mps"


@pytest.mark.parametrize(("free", "samples"), [(10**9, 1), (5 * 10**9, 3), (20 * 10**9, 15)])
def test_a_micro_batch_takes_what_is_free(qwen, monkeypatch, free, samples):
    peaks = iter([0, 7 * 10**9, 8 * 10**9])  # so one sample takes 1 GB
    monkeypatch.setattr(hardware, "free_memory", lambda: free)
    monkeypatch.setattr(hardware, "peak_memory", lambda: next(peaks))
    trainer = Trainer(RoleSettings(model=qwen, context=256), plain())
    assert trainer.batch_tokens == samples * 256
    assert all(weight.grad is None for weight in trainer._model.parameters())


@pytest.mark.parametrize("dtype", ["float32", "bfloat16"])
@pytest.mark.parametrize("checkpointing", [False, True])
def test_the_estimate_is_near_what_a_steps_tensors_take(built_once, checkpointing, dtype):
    sizes = {"hidden_size": 128, "intermediate_size": 384, "num_hidden_layers": 6, "head_dim": 32}
    model = built_once("wider", lambda folder: tiny.qwen(folder, vocab_size=4800, **sizes))
    policy = RoleSettings(model=str(model), context=256, dtype=dtype)
    settings = plain(rank=2, modules="attention", gradient_checkpointing=checkpointing)
    assert TrainingMemory.of(policy, settings).total == pytest.approx(
        peak_of_a_step(policy, settings), rel=0.25
    )
