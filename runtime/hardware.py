"""Which device and number format to compute in."""

import ctypes
import platform

import torch


def device() -> torch.device:
    return torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")


def dtype_name(setting: str) -> str:
    """`auto` is bfloat16 where the hardware has instructions for it; emulated, it is slower."""
    if setting != "auto":
        return setting
    if device().type == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        cpu = torch.cpu.get_capabilities()
        native = device().type == "cpu" and bool(cpu.get("avx512_bf16") or cpu.get("amx_bf16"))
    return "bfloat16" if native else "float32"


def release_memory() -> None:
    """Hands freed memory back, for the next stage or a vLLM child."""
    from accelerate.utils.memory import clear_device_cache

    clear_device_cache(garbage_collection=True)
    if platform.libc_ver()[0] == "glibc":  # which would keep gigabytes for itself
        ctypes.CDLL(None).malloc_trim(0)
