"""Picks a role's engine, checks it early, and runs it only while there is work for it."""

import asyncio
from collections.abc import Callable, Sequence
from pathlib import Path

from runtime.config.settings import RoleSettings
from runtime.distributed import process_group
from runtime.engines.base import Engine
from runtime.engines.openai.engine import OpenAIEngine, check_endpoint, estimated_tokens
from runtime.engines.random_engine import RandomEngine
from runtime.engines.vllm.placement import Gpus, place
from runtime.errors import BadInput
from runtime.llm.roles import Role
from runtime.progress import say

# The other engines are imported where they are used: `random` mustn't wait for torch.


def engine_kind(role: RoleSettings) -> str:
    if role.engine != "auto":
        return role.engine
    from runtime.engines.vllm.server import find_executable
    from runtime.models import hardware

    managed = hardware.device().type == "cuda" and find_executable()
    return "vllm" if role.vllm.url or role.vllm.placed or managed else "transformers"


def is_managed(role: RoleSettings) -> bool:
    """Whether its engine is vLLM servers that we start."""
    return engine_kind(role) == "vllm" and not role.vllm.url


def describe(role: RoleSettings) -> str:
    if not role.has_tokenizer:
        return role.engine
    from runtime.models import hardware

    local = f"{hardware.device().type}, {hardware.dtype_name(role.dtype)}"
    return f"{engine_kind(role)} ({'by URL' if role.vllm.url else local})"


def token_counter(role: RoleSettings) -> Callable[[str], int]:
    if not role.has_tokenizer:
        return estimated_tokens
    from runtime.models.loading import load_tokenizer

    tokenizer = load_tokenizer(role.model)
    return lambda text: len(tokenizer.encode(text, add_special_tokens=False, verbose=False))


def context_limit(role: RoleSettings) -> int:
    """The role's context, or the model's own where that is known to be shorter."""
    if not role.has_tokenizer:
        return role.context
    from runtime.models.loading import load_config

    config = load_config(role.model, role.section).get_text_config()
    return min(role.context, getattr(config, "max_position_embeddings", role.context))


def identity(role: RoleSettings) -> dict[str, str]:
    """What tells this model from others, wherever it lies. An endpoint has only a name."""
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
    from runtime.engines.vllm import server as vllm_server
    from runtime.llm.chat import ChatFormat
    from runtime.models import loading

    ChatFormat(loading.load_tokenizer(role.model, role.section), role)
    if role.context > (limit := context_limit(role)):
        raise BadInput(f"{role.context_key}: {role.model} takes at most {limit} tokens.")
    rank = loading.adapter_rank(role.adapter) if role.adapter else train_rank
    if engine_kind(role) == "vllm":
        vllm_server.rank_limit(rank or 1)
        if not role.vllm.url:
            vllm_server.require_executable(role.section)
    return rank


def _on(places: Sequence[Gpus]) -> str:
    replicas = f", in {len(places)} replicas" if len(places) > 1 else ""
    gpus = ", ".join("+".join(map(str, replica)) for replica in places if replica)
    return replicas + (gpus and f", on GPU {gpus}")


class EngineHost:
    """Starts the engine on first use, so that a resumed run loads nothing for finished work."""

    def __init__(
        self,
        settings: RoleSettings,
        lora_rank: int | None,
        log: Path,
        guest: RoleSettings | None = None,
        beside: Sequence[RoleSettings] = (),
    ) -> None:
        """Other roles may use this engine's base model. `guest` has their longest context.

        `beside` are the roles whose engines may run at the same time.
        """
        self._beside = beside
        self._caches = 1.0
        self._settings = settings
        self._guest = guest
        self._lora_rank = lora_rank
        self._log = log
        self._engine: Engine | None = None

    async def role(self, adapter: Path | None) -> Role:
        if adapter:
            from runtime.models.loading import adapter_rank

            # peft doubles the rank on fused experts, and a server's limit is set at its start.
            if (rank := adapter_rank(adapter)) > (self._lora_rank or 0):
                self._lora_rank = rank
                await self.stop()
        client = await (await self._started()).client(self._settings, adapter)
        return Role(client, self._settings, self._guest.context if self._guest else 0, self._caches)

    async def guest(self, role: RoleSettings) -> Role:
        """Call it after `role`, which may start the engine anew."""
        return Role(await (await self._started()).client(role, None), role, caches=self._caches)

    async def stop(self) -> None:
        """Leaves the hardware to training. The next `role` starts the engine again."""
        engine, self._engine = self._engine, None
        if engine:
            await engine.close()

    async def _started(self) -> Engine:
        if self._engine is None:
            self._engine = self._create()
            await self._engine.start()
        return self._engine

    def _create(self) -> Engine:
        role, kind = self._settings, engine_kind(self._settings)
        if kind == "random":
            return RandomEngine()
        places = place(role, [*filter(is_managed, self._beside)]) if is_managed(role) else []
        say(f"Engine: {describe(role)} with {role.model}, for the {role.section}{_on(places)}")
        if kind == "openai":
            return OpenAIEngine(role)
        if kind == "vllm":
            from runtime.engines.vllm.engine import VllmEngine

            ranks = process_group.current()
            self._caches = len(places) / ranks.local_size if places else 1 / ranks.size
            return VllmEngine(role, self._lora_rank, self._log, self._guest, places)
        from runtime.engines.local.engine import TransformersEngine

        return TransformersEngine(role, self._guest)
