"""The command line and the environment with which a managed `vllm serve` is started."""

import os
import shutil
import sys
from collections.abc import Mapping
from pathlib import Path

from runtime.config.settings import RoleSettings
from runtime.distributed.launcher import without_launcher
from runtime.engines.vllm.placement import MEMORY_FLAG, Gpus, memory_share, visible_gpus
from runtime.errors import BadInput
from runtime.llm.chat import ChatFormat
from runtime.models import hardware
from runtime.models.architecture import is_multimodal
from runtime.models.loading import load_config, load_tokenizer
from runtime.models.sources import folder_with_weights, revision

_RANKS = (1, 8, 16, 32, 64, 128, 256, 320, 512)  # all that --max-lora-rank takes
_MIDDLEWARE = Path(__file__).with_name("middleware")
_DEFAULTS = {
    "VLLM_NO_USAGE_STATS": "1",
    "DO_NOT_TRACK": "1",
    "VLLM_HOST_IP": "127.0.0.1",
    "VLLM_USE_FLASHINFER_SAMPLER": "0",  # it takes minutes to compile, and seeds rule it out
    "VLLM_REGEX_COMPILATION_TIMEOUT_S": "300",  # xgrammar needs more than its 5 for free text
}
_REQUIRED = {"VLLM_ALLOW_RUNTIME_LORA_UPDATING": "1", "VLLM_SERVER_DEV_MODE": "1"}  # for /sleep


def find_executable() -> str | None:
    named = os.environ.get("LIFEREWARD_VLLM")
    beside_python = shutil.which("vllm", path=Path(sys.executable).parent)
    return shutil.which(named) if named else beside_python or shutil.which("vllm")


def require_executable(section: str) -> str:
    if executable := find_executable():
        return executable
    if named := os.environ.get("LIFEREWARD_VLLM"):
        raise BadInput(f"LIFEREWARD_VLLM: '{named}' is not an executable.")
    raise BadInput(
        f"{section}.engine: vLLM isn't installed. Install it (scripts/setup gpu, or pip "
        f"install 'vllm==0.32.*'), set LIFEREWARD_VLLM to a vllm executable, or name a running "
        f"server as {section}.vllm.url."
    )


def rank_limit(rank: int) -> int:
    """Rounds a LoRA rank up to one that `--max-lora-rank` takes."""
    if rank > _RANKS[-1]:
        raise BadInput(f"train.rank: vLLM serves LoRA ranks up to {_RANKS[-1]}, not {rank}.")
    return next(limit for limit in _RANKS if limit >= rank)


def child_environment(parent: Mapping[str, str], api_key: str, gpus: Gpus) -> dict[str, str]:
    kept = without_launcher(parent)
    if len(kept) < len(parent) and kept.get("OMP_NUM_THREADS") == "1":
        del kept["OMP_NUM_THREADS"]  # the launcher's default
    kept.pop("VLLM_PORT", None)  # servers that start together would all pick the same ports
    if gpus:
        kept["CUDA_VISIBLE_DEVICES"] = ",".join(visible_gpus()[gpu] for gpu in gpus)
    kept["PYTHONPATH"] = os.pathsep.join(filter(None, [str(_MIDDLEWARE), kept.get("PYTHONPATH")]))
    return _DEFAULTS | kept | _REQUIRED | {"VLLM_API_KEY": api_key}


def serve_command(role: RoleSettings, lora_rank: int, port: int, gpus: Gpus = ()) -> list[str]:
    """Returns the `vllm serve` command line for a role. A `lora_rank` of 0 turns LoRA off."""
    command = [require_executable(role.section), "serve", *_model_flags(role)]
    command += ["--host", "127.0.0.1", "--port", str(port)]
    command += ["--middleware", "lifereward_auth.RequireKey", "--disable-uvicorn-access-log"]
    command += ["--dtype", dtype_name(role), "--max-model-len", str(role.context)]
    command += ["--generation-config", "vllm", "--logprobs-mode", "processed_logprobs"]
    command += ["--structured-outputs-config.backend", _grammar_backend(role)]
    command += ["--enable-prompt-tokens-details"]
    # We send token ids. Given OLMo 3's own template, vLLM would fail to start.
    command += ["--chat-template", "{{ messages }}"]
    command += _gpu_flags(role) if gpus else _cpu_flags(role)
    if share := memory_share(role, gpus):
        command += [MEMORY_FLAG, str(share)]
    if lora_rank:
        command += ["--enable-lora", "--max-lora-rank", str(rank_limit(lora_rank))]
        command += ["--max-loras", "2"]  # a scene's partner may be the checkpoint before
        command += ["--load-format", "hf"]  # and not Mistral's, whose layers have other names
    if role.vllm.tensor_parallel > 1:
        command += ["--tensor-parallel-size", str(role.vllm.tensor_parallel)]
    return [*command, *role.vllm.args]


def dtype_name(role: RoleSettings) -> str:
    """vLLM's LoRA kernels take only 16 bits, so a GPU without bfloat16 gets float16."""
    name = hardware.dtype_name(role.dtype)
    is_old_gpu = role.dtype == "auto" and name == "float32" and hardware.device().type == "cuda"
    return "float16" if is_old_gpu else name


def _model_flags(role: RoleSettings) -> list[str]:
    """Names the very files that we read, in the same format, and leaves out a vision tower."""
    if folder := folder_with_weights(role.model):
        flags = [str(folder), "--served-model-name", role.model]
    else:
        commit = str(revision(role.model))
        flags = [role.model, "--revision", commit, "--tokenizer-revision", commit]
    flags += ["--tokenizer-mode", "hf", "--config-format", "hf"]
    if is_multimodal(load_config(role.model, role.section)):
        flags.append("--language-model-only")
    return flags


def _gpu_flags(role: RoleSettings) -> list[str]:
    flags = ["--enable-prefix-caching", "--enable-sleep-mode"]
    if _is_recurrent(role):
        # vLLM won't start unless each sequence's state fits, and on an H100 it asks for 1,024.
        flags += ["--max-num-seqs", "128"]
        flags += ["--gdn-prefill-backend", "triton"]  # FlashInfer's would have to be compiled
    return flags


def _cpu_flags(role: RoleSettings) -> list[str]:
    """The CPU build crashes if it splits the prompt of a seeded request between two steps.

    It would do so at each block, in order to cache the state of recurrent layers.
    """
    caching = "--no-enable-prefix-caching" if _is_recurrent(role) else "--enable-prefix-caching"
    return [caching, "--max-num-batched-tokens", str(max(8192, role.context))]


def _is_recurrent(role: RoleSettings) -> bool:
    config = load_config(role.model, role.section).get_text_config()
    kinds = getattr(config, "layer_types", None) or ()
    return any(kind in ("linear_attention", "conv", "mamba") for kind in kinds)


def _grammar_backend(role: RoleSettings) -> str:
    """llguidance needs no compiling, and allows the same tokens as in training.

    But in vLLM it ends a reply only with the tokenizer's own end token, which not every model uses.
    """
    tokenizer = load_tokenizer(role.model, role.section)
    ends_alike = ChatFormat(tokenizer, role).last_end == tokenizer.eos_token_id
    return "guidance" if ends_alike else "xgrammar"
