"""Which device and number format to compute in."""

import ctypes
import os
import platform

import torch

from runtime.distributed import process_group
from runtime.errors import BadInput

_OMP_PAUSE_SOFT = 1


def device() -> torch.device:
    """Returns this rank's device. Each rank of a machine has a GPU of its own."""
    found = torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")
    # MPS keeps a graph for each shape, and ours change at each token.
    if found.type == "mps" and os.environ.get("LIFEREWARD_MPS") != "1":
        return torch.device("cpu")
    if found.type != "cuda":
        return found
    ranks = process_group.current()
    gpus = torch.cuda.device_count()
    if ranks.local_size > gpus:
        raise BadInput(
            f"--num_processes: {ranks.local_size} ranks need as many GPUs on this machine, and "
            f"{gpus} can be seen."
        )
    return torch.device("cuda", ranks.local_rank)


def dtype_name(setting: str) -> str:
    """Returns the number format that a `dtype` setting means.

    `auto` is bfloat16 only where the hardware has instructions for it, since emulating it is slow.
    """
    if setting != "auto":
        return setting
    if device().type == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        cpu = torch.cpu.get_capabilities()
        native = device().type == "cpu" and bool(cpu.get("avx512_bf16") or cpu.get("amx_bf16"))
    return "bfloat16" if native else "float32"


def free_memory() -> int | None:
    """Returns the bytes that this rank's tensors can still take on its GPU, if it has one."""
    if device().type != "cuda":
        return None
    torch.cuda.empty_cache()
    return torch.cuda.mem_get_info(device())[0]


def peak_memory() -> int:
    """Returns the most bytes that this rank's tensors have taken on its GPU since the last call."""
    if device().type != "cuda":
        return 0
    peak = torch.cuda.max_memory_allocated(device())
    torch.cuda.reset_peak_memory_stats(device())
    return peak


def release() -> None:
    """Hands freed memory and idle threads back, for the next stage or a vLLM child."""
    from accelerate.utils.memory import clear_device_cache  # slow to import

    clear_device_cache(garbage_collection=True)
    if platform.libc_ver()[0] != "glibc":
        return
    libraries = ctypes.CDLL(None)
    libraries.malloc_trim(0)  # glibc would keep gigabytes for itself
    # If training's OpenMP threads stayed, there would be more threads than cores, and the engine's
    # would then sleep between operations instead of spinning.
    if hasattr(libraries, "omp_pause_resource_all"):
        libraries.omp_pause_resource_all(_OMP_PAUSE_SOFT)
