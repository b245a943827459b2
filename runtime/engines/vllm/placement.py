"""Decides which GPUs each managed vLLM server gets."""

import contextlib
import itertools
import math
import os
from collections import defaultdict
from collections.abc import Sequence

from runtime.config.settings import RoleSettings
from runtime.distributed import process_group
from runtime.errors import BadInput
from runtime.models.cards import GIB, card_of

Gpus = tuple[int, ...]  # of one replica, as indices among the visible ones; none on a CPU

_TENSOR_PARALLEL = ("--tensor-parallel-size", "-tp")
_OTHER_PARALLEL = (("--pipeline-parallel-size", "-pp"), ("--data-parallel-size", "-dp"))
MEMORY_FLAG = "--gpu-memory-utilization"
_DEFAULT_MEMORY = 0.92
_OWN_CONTEXT = 1 * GIB  # what a server takes before it looks at the free memory
_KEPT_BY_A_RANK = 2 * GIB  # between trainings: its CUDA context, and NCCL's buffers


def visible_gpus() -> list[str]:
    """Returns the visible GPUs, named as a child process's CUDA_VISIBLE_DEVICES needs them."""
    import torch

    count = torch.cuda.device_count()
    if named := os.environ.get("CUDA_VISIBLE_DEVICES"):
        return [name.strip() for name in named.split(",")][:count]
    return [str(index) for index in range(count)]


def place(role: RoleSettings, servers: Sequence[RoleSettings], overlap: bool = False) -> list[Gpus]:
    """Returns the GPUs of each of the role's replicas. `servers` are all that run at once.

    With `overlap`, the ranks' GPUs are left to training.
    """
    vllm = role.vllm
    key = f"{role.section}.vllm"
    visible = len(visible_gpus())
    width = _gpus_per_replica(role)
    missing = [gpu for gpu in vllm.gpus if gpu >= visible]
    if missing:
        fix = f"Number them from 0 to {visible - 1}" if visible else "Leave it out"
        raise BadInput(f"{key}.gpus: there is no GPU {missing[0]} among {visible} visible. {fix}.")
    if not visible:
        return [()] * (vllm.replicas or 1)
    gpus = vllm.gpus or _default_gpus(role, servers, visible, overlap)
    if overlap and meets_training([gpus]):
        raise BadInput(
            f"overlap: GPU {min(gpus)} is a rank's, and the {role.section}'s server would need it. "
            f"Launch fewer ranks than the {visible} GPUs, and name none of theirs in {key}.gpus."
        )
    if len(gpus) % width:
        raise BadInput(
            f"{key}.gpus: {len(gpus)} GPUs don't divide into replicas of {width}. "
            f"Name a multiple of {width}, or change {key}.tensor_parallel."
        )
    if vllm.replicas not in (None, len(gpus) // width):
        raise BadInput(
            f"{key}.replicas: {key}.gpus hold {len(gpus) // width}, not {vllm.replicas}. "
            "Leave it out."
        )
    return [gpus[start : start + width] for start in range(0, len(gpus), width)]


def meets_training(places: Sequence[Gpus]) -> bool:
    """Whether any of these replicas is on a GPU that a rank trains on."""
    ranks = process_group.current().local_size
    return any(gpu < ranks for replica in places for gpu in replica)


def reserved_memory(gpus: Gpus) -> int:
    """Returns the bytes of each GPU that lie outside a replica's share."""
    return _OWN_CONTEXT + _KEPT_BY_A_RANK * meets_training([gpus])


def memory_share(role: RoleSettings, gpus: Gpus) -> float | None:
    """Returns the share of each GPU that is free for a replica, unless `vllm.args` give one."""
    cards = [card for gpu in gpus if (card := card_of(gpu))]
    if not cards or _flag_value(role, (MEMORY_FLAG,)):
        return None
    reserved = reserved_memory(gpus)
    fullest = min(cards, key=lambda card: (card.free - reserved) / card.total)
    share = math.floor(100 * (fullest.free - reserved) / fullest.total) / 100
    if share <= 0:
        raise BadInput(
            f"{role.section}.vllm.gpus: the {fullest.name} has only {fullest.free / GIB:.1f} GiB "
            "free. End what else runs on it, or name other GPUs."
        )
    return min(share, _DEFAULT_MEMORY)


def check_places(servers: Sequence[RoleSettings], overlap: bool = False) -> None:
    """Raises BadInput if servers that share a GPU would take more than all of its memory."""
    tenants: dict[int, list[RoleSettings]] = defaultdict(list)
    for role in servers:
        for replica in place(role, servers, overlap):
            for gpu in replica:
                tenants[gpu].append(role)
    for gpu, roles in tenants.items():
        shares = [_flag_value(role, (MEMORY_FLAG,)) or _DEFAULT_MEMORY for role in roles]
        if len(roles) > 1 and math.fsum(shares) > 1:
            last = roles[-1].section
            sections = " and the ".join(role.section for role in roles)
            raise BadInput(
                f"{last}.vllm.gpus: the servers of the {sections}"
                f" would take {sum(shares):.0%} of GPU {gpu}. Name other GPUs there, or give each "
                f"its part, as in '{last}.vllm.args=[{MEMORY_FLAG}, {0.9 / len(roles):.2f}]'."
            )


def takes_default_memory(role: RoleSettings) -> bool:
    """Whether the role names neither its GPUs nor its part of their memory."""
    return not role.vllm.gpus and _flag_value(role, (MEMORY_FLAG,)) is None


def _default_gpus(
    role: RoleSettings, servers: Sequence[RoleSettings], visible: int, overlap: bool
) -> Gpus:
    """Returns the GPUs for a role that names none.

    It takes the ranks' GPUs or, with `overlap`, all the others, and further ones only if it needs
    them. GPUs that another role names come last.
    """
    claimed: set[int] = set()
    for other in servers:
        claimed.update(other.vllm.gpus)
    ranks = min(process_group.current().local_size, visible)
    own = range(ranks, visible) if overlap else range(ranks)
    width = _gpus_per_replica(role)
    replicas = role.vllm.replicas or max(1, len(set(own) - claimed) // width)
    if replicas * width > visible:
        key = "replicas" if replicas > 1 else "tensor_parallel"
        raise BadInput(
            f"{role.section}.vllm.{key}: needs {replicas * width} GPUs, with {visible} visible. "
            "Lower it."
        )
    best_first = sorted(range(visible), key=lambda gpu: (overlap and gpu < ranks, gpu in claimed))
    return tuple(best_first[: replicas * width])


def _gpus_per_replica(role: RoleSettings) -> int:
    """Returns the product of a server's tensor, pipeline and data parallel sizes."""
    in_args = _flag_value(role, _TENSOR_PARALLEL)
    setting = role.vllm.tensor_parallel
    if in_args and setting not in (1, in_args):
        raise BadInput(
            f"{role.section}.vllm.args: {_TENSOR_PARALLEL[0]} contradicts "
            f"{role.section}.vllm.tensor_parallel. Take it out of the args."
        )
    others = (_flag_value(role, flags) or 1 for flags in _OTHER_PARALLEL)
    return math.ceil((in_args or setting) * math.prod(others))


def _flag_value(role: RoleSettings, flags: tuple[str, ...]) -> float | None:
    """Returns the last number that `vllm.args` give for a flag, in any spelling that vLLM takes."""
    words = []
    for argument in role.vllm.args:
        words += argument.split("=", 1)
    words.append("")  # the value of a flag that comes last
    values = [value for flag, value in itertools.pairwise(words) if flag.replace("_", "-") in flags]
    if not values:
        return None
    with contextlib.suppress(ValueError):
        number = float(values[-1])
        if 0 < number < math.inf:
            return number
    raise BadInput(
        f"{role.section}.vllm.args: {flags[0]} takes a positive number, not '{values[-1]}'."
    )
