"""Which engine a role gets, and what can be known and checked about it without starting it."""

import asyncio
from collections.abc import Callable, Sequence
from pathlib import Path

from runtime.config.settings import RoleSettings
from runtime.engines.openai.engine import check_endpoint, estimated_tokens
from runtime.engines.vllm.placement import check_places, place
from runtime.errors import BadInput
from runtime.models.adapters import adapter_rank, start_that_splits_the_base

# Model libraries are imported where they are used, so that `random` doesn't wait for torch.


def engine_kind(role: RoleSettings) -> str:
    """Returns the role's engine, with `auto` resolved."""
    if role.engine != "auto":
        return role.engine
    if role.vllm.url or role.vllm.placed:
        return "vllm"
    from runtime.engines.vllm.command import find_executable
    from runtime.models import hardware

    return "vllm" if hardware.device().type == "cuda" and find_executable() else "transformers"


def is_managed(role: RoleSettings) -> bool:
    """Whether the role's engine is vLLM servers that we start."""
    return engine_kind(role) == "vllm" and not role.vllm.url


def needs_accelerator(role: RoleSettings) -> bool:
    """Whether the role's engine takes memory on this machine's accelerators."""
    if not (engine_kind(role) == "transformers" or is_managed(role)):
        return False
    from runtime.models import hardware

    return hardware.device().type != "cpu"


def group_by_engine(roles: Sequence[RoleSettings]) -> list[list[RoleSettings]]:
    """Groups the roles that share an engine, and keeps their order."""
    groups: list[list[RoleSettings]] = []
    for role in roles:
        for group in groups:
            if role.shares_engine_with(group[0]):
                group.append(role)
                break
        else:
            groups.append([role])
    return groups


def describe(role: RoleSettings) -> str:
    """Names the role's engine with its device and dtype, as in `vllm (cuda, bfloat16)`."""
    if not role.has_tokenizer:
        return role.engine
    if role.vllm.url:
        return "vllm (by URL)"
    from runtime.engines.vllm import command
    from runtime.models import hardware

    dtype = command.dtype_name(role) if is_managed(role) else hardware.dtype_name(role.dtype)
    return f"{engine_kind(role)} ({hardware.device().type}, {dtype})"


def token_counter(role: RoleSettings) -> Callable[[str], int]:
    """Returns a function that counts a text's tokens, or without a tokenizer estimates them."""
    if not role.has_tokenizer:
        return estimated_tokens
    from runtime.models.loading import load_tokenizer

    tokenizer = load_tokenizer(role.model)
    return lambda text: len(tokenizer.encode(text, add_special_tokens=False, verbose=False))


def context_limit(role: RoleSettings) -> int:
    """Returns the role's context, or the model's own where that is known to be shorter."""
    if not role.has_tokenizer:
        return role.context
    from runtime.models.loading import load_config

    config = load_config(role.model, role.section).get_text_config()
    return min(role.context, getattr(config, "max_position_embeddings", role.context))


def identity(role: RoleSettings) -> dict[str, str]:
    """Returns what tells this model from others, wherever it lies. An endpoint has only a name."""
    if not role.has_tokenizer:
        return {"model": "random engine" if role.engine == "random" else role.model}
    from runtime.models.loading import weights_digest

    name = Path(role.model).name if Path(role.model).is_dir() else role.model
    return {"model": name, "weights": weights_digest(role.model, role.section)}


def check_role(role: RoleSettings, train_rank: int | None) -> int | None:
    """Finds what is wrong without loading weights. Returns the LoRA rank to be served, if any."""
    if role.engine == "random":
        return None
    if role.engine == "openai":
        asyncio.run(check_endpoint(role))
        return None
    from runtime.engines.vllm.command import rank_limit, require_executable
    from runtime.llm.chat import ChatFormat
    from runtime.models.loading import load_tokenizer

    ChatFormat(load_tokenizer(role.model, role.section), role)
    limit = context_limit(role)
    if role.context > limit:
        raise BadInput(f"{role.context_key}: {role.model} takes at most {limit} tokens.")
    rank = adapter_rank(role.adapter) if role.adapter else train_rank
    if engine_kind(role) == "vllm":
        rank_limit(rank or 1)
    if is_managed(role):
        require_executable(role.section)
        if any(argument.partition("=")[0] == "--revision" for argument in role.vllm.args):
            raise BadInput(
                f"{role.section}.vllm.args: with --revision, only vLLM would load that one. "
                f"Download it, and give its folder as {role.section}.model."
            )
    _check_tensors(role, trained=train_rank is not None)
    return rank


def _check_tensors(role: RoleSettings, trained: bool) -> None:
    from runtime.models.fit import check_adapter, check_weights

    vllm_only = engine_kind(role) == "vllm" and not trained
    # Of a Hub model that only somebody's server runs, the weights never come here.
    if trained or not role.vllm.url or Path(role.model).is_dir():
        check_weights(role.model, role.section, vllm_only)
    if not role.adapter:
        return
    check_adapter(role.adapter, role.model)
    # Only the local engine keeps the whole base beside such an adapter.
    if (trained or vllm_only) and (start := start_that_splits_the_base(role.adapter)):
        raise BadInput(
            f"{role.section}.adapter: its start, {start}, changes the base's weights, so it can be "
            "neither trained on nor served by vLLM. Save it as plain LoRA, with peft's "
            "path_initial_model_for_weight_conversion, or merge it into its base."
        )


def check_roles(
    roles: Sequence[RoleSettings], train_rank: int | None = None, overlap: bool = False
) -> int | None:
    """Checks roles that run at the same time, of which the first may be trained.

    Returns the LoRA rank that the first one's engine has to serve, if any.
    """
    rank = check_role(roles[0], train_rank)
    for role in roles[1:]:
        check_role(role, None)
    check_gpus(roles, overlap, trains=train_rank is not None)
    return rank


def check_gpus(roles: Sequence[RoleSettings], overlap: bool = False, trains: bool = False) -> None:
    """Checks that the servers of roles that run at the same time can start on these GPUs."""
    servers = [group[0] for group in group_by_engine(roles) if is_managed(group[0])]
    for role in servers:
        from runtime.engines.vllm.machine import check_machine

        check_machine(role, place(role, servers, overlap), trains)
    check_places(servers, overlap)
