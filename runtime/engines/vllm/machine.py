"""Checks that this machine can run vLLM, which would else fail minutes into its start."""

import os
import shutil
import sysconfig
from collections.abc import Sequence
from pathlib import Path

import torch

from runtime.config.settings import RoleSettings
from runtime.engines.vllm.placement import Gpus, meets_training
from runtime.errors import BadInput
from runtime.models.cards import card_of, installed_cards

_FIRST_DRIVER = {"12": 525, "13": 580}  # for each major version of CUDA


def why_no_gpu() -> str:
    """Says why torch can't use this machine's GPUs, if it has some that aren't hidden."""
    cards = installed_cards()
    if not cards or os.environ.get("CUDA_VISIBLE_DEVICES") in ("", "-1"):
        return ""
    if not torch.version.cuda:
        return f"this torch has no CUDA for the {cards[0].name}. Run `scripts/setup gpu`."
    if torch.cuda.is_available():
        return ""
    driver, cuda = cards[0].driver, torch.version.cuda
    needed = _FIRST_DRIVER.get(cuda.partition(".")[0], 0)
    if int(driver.partition(".")[0]) < needed:
        return (
            f"the NVIDIA driver is {driver}, and this torch, for CUDA {cuda}, needs {needed} or "
            "later. Upgrade the driver, or install builds of torch and vLLM for an older CUDA."
        )
    return f"torch can't start CUDA {cuda} on driver {driver}. Check CUDA_VISIBLE_DEVICES."


def check_machine(role: RoleSettings, places: Sequence[Gpus], trains: bool) -> None:
    """Refuses a machine on which the role's managed servers can't start, or not beside training."""
    if cause := why_no_gpu():
        raise BadInput(
            f"{role.section}.engine: vLLM gets no GPU: {cause} For a CPU build of vLLM, set "
            "CUDA_VISIBLE_DEVICES to nothing."
        )
    if not torch.cuda.is_available():  # as on a login node, where inputs can still be checked
        return
    _check_compiler()
    if trains and role.section == "policy" and role.dtype == "float32":
        raise BadInput("policy.dtype: on a GPU, vLLM serves adapters only in 16 bits. Use auto.")
    for gpu in (gpu for replica in places for gpu in replica):
        card = card_of(gpu)
        if trains and card and card.is_exclusive and meets_training([(gpu,)]):
            raise BadInput(
                f"GPU {gpu} is in Exclusive_Process mode, so vLLM and training can't share it. "
                "Have it set back (`nvidia-smi -c DEFAULT`), or launch fewer ranks than there are "
                "GPUs, with overlap=true."
            )


def require_gpu(role: RoleSettings) -> None:
    """Refuses to start a CUDA build of vLLM where there is no GPU."""
    if _is_in_our_environment() and torch.version.cuda and not torch.cuda.is_available():
        raise BadInput(
            f"{role.section}.engine: vLLM needs a GPU, and none can be seen here. Run on a node "
            f"that has one, or set {role.section}.engine=transformers."
        )


def _is_in_our_environment() -> bool:
    return "LIFEREWARD_VLLM" not in os.environ


def _check_compiler() -> None:
    """Triton compiles its launchers as vLLM starts."""
    if not any(map(shutil.which, filter(None, (os.environ.get("CC"), "gcc", "clang")))):
        raise BadInput(
            "vLLM needs a C compiler, and there is none on the PATH. Install one (on Debian, "
            "`apt install gcc`), load your cluster's module, or set CC."
        )
    headers = Path(sysconfig.get_path("include"))
    if _is_in_our_environment() and not (headers / "Python.h").exists():
        raise BadInput(
            f"vLLM needs Python.h, which {headers} lacks. Install Python's headers (on Debian, "
            f"`apt install python{sysconfig.get_python_version()}-dev`)."
        )
