"""Which GPUs each managed vLLM server gets."""

import math
import os
from collections import defaultdict
from collections.abc import Sequence

from runtime.config.settings import RoleSettings
from runtime.distributed import process_group
from runtime.errors import BadInput

Gpus = tuple[int, ...]  # of one replica, as indices among the visible ones; none on a CPU

_TENSOR_PARALLEL = ("--tensor-parallel-size", "-tp")
_OTHER_PARALLEL = (("--pipeline-parallel-size", "-pp"), ("--data-parallel-size", "-dp"))
_MEMORY = "--gpu-memory-utilization"
_DEFAULT_MEMORY = 0.92


def visible_gpus() -> list[str]:
    """As a child's CUDA_VISIBLE_DEVICES has to name them."""
    import torch

    count = torch.cuda.device_count()
    if named := os.environ.get("CUDA_VISIBLE_DEVICES"):
        return [name.strip() for name in named.split(",")][:count]
    return [str(index) for index in range(count)]


def place(role: RoleSettings, servers: Sequence[RoleSettings]) -> list[Gpus]:
    """The GPUs of each of the role's replicas. `servers` are all that run at the same time."""
    vllm, key = role.vllm, f"{role.section}.vllm"
    visible, width = len(visible_gpus()), _width(role)
    if missing := [gpu for gpu in vllm.gpus if gpu >= visible]:
        mend = f"Number them from 0 to {visible - 1}" if visible else "Leave it out"
        raise BadInput(f"{key}.gpus: there is no GPU {missing[0]} among {visible} visible. {mend}.")
    if not visible:
        return [()] * (vllm.replicas or 1)
    gpus = vllm.gpus or _unclaimed(role, servers, visible)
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


def check_places(servers: Sequence[RoleSettings]) -> None:
    tenants: dict[int, list[RoleSettings]] = defaultdict(list)
    for role in servers:
        for replica in place(role, servers):
            for gpu in replica:
                tenants[gpu].append(role)
    for gpu, roles in tenants.items():
        shares = [_argument(role, (_MEMORY,)) or _DEFAULT_MEMORY for role in roles]
        if len(roles) > 1 and math.fsum(shares) > 1:
            last = roles[-1].section
            raise BadInput(
                f"{last}.vllm.gpus: the servers of the {' and the '.join(r.section for r in roles)}"
                f" would take {sum(shares):.0%} of GPU {gpu}. Name other GPUs there, or give each "
                f"its part, as in '{last}.vllm.args=[{_MEMORY}, {0.9 / len(roles):.2f}]'."
            )


def _unclaimed(role: RoleSettings, servers: Sequence[RoleSettings], visible: int) -> Gpus:
    """Those of the launch, and further ones only if it needs them. Claimed ones come last."""
    claimed = {gpu for other in servers for gpu in other.vllm.gpus}
    ranks, width = min(process_group.current().local_size, visible), _width(role)
    replicas = role.vllm.replicas or max(1, len(set(range(ranks)) - claimed) // width)
    if replicas * width > visible:
        key = "replicas" if replicas > 1 else "tensor_parallel"
        raise BadInput(
            f"{role.section}.vllm.{key}: needs {replicas * width} GPUs, with {visible} visible. "
            "Lower it."
        )
    return tuple(sorted(range(visible), key=lambda gpu: gpu in claimed))[: replicas * width]


def _width(role: RoleSettings) -> int:
    """The GPUs of one replica."""
    in_args, setting = _argument(role, _TENSOR_PARALLEL), role.vllm.tensor_parallel
    if in_args and setting not in (1, in_args):
        raise BadInput(
            f"{role.section}.vllm.args: {_TENSOR_PARALLEL[0]} contradicts "
            f"{role.section}.vllm.tensor_parallel. Take it out of the args."
        )
    others = (_argument(role, flags) or 1 for flags in _OTHER_PARALLEL)
    return math.ceil((in_args or setting) * math.prod(others))


def _argument(role: RoleSettings, flags: tuple[str, ...]) -> float | None:
    """The number that `vllm.args` give last for a flag, in any spelling that vLLM takes."""
    words = [word for argument in role.vllm.args for word in argument.split("=", 1)]
    values = [v for f, v in zip(words, [*words, ""][1:], strict=True) if _dashed(f) in flags]
    if not values:
        return None
    try:
        if 0 < (number := float(values[-1])) < math.inf:
            return number
    except ValueError:
        pass
    raise BadInput(
        f"{role.section}.vllm.args: {flags[0]} takes a positive number, not '{values[-1]}'."
    )


def _dashed(flag: str) -> str:
    return flag.replace("_", "-")
