"""The one interface that every engine has."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from runtime.config.settings import RoleSettings
from runtime.llm.roles import ModelClient

if TYPE_CHECKING:
    from runtime.models.frozen_states import FrozenStates


class Engine:
    """Serves one base model, to any number of roles. `EnginePool` makes and owns engines."""

    caches = 1.0  # how many times `kv_tokens` this rank may fill

    async def client(self, role: RoleSettings) -> ModelClient:
        """Returns a client for the role, and loads the role's adapter if it has one."""
        raise NotImplementedError

    async def start(self) -> None:
        """Loads the model, or starts its servers."""

    async def serve_only(self, roles: Sequence[RoleSettings]) -> None:
        """Tunes the engine for the roles of the coming stage, and unloads others' adapters."""

    async def keep_states(self, states: "FrozenStates | None") -> None:
        """From now on adds its own role's hidden states to `states`, if it runs in this process."""

    async def clear_cache(self) -> None:
        """Frees the memory of the KV cache, if that is in this process."""

    async def sleep(self) -> None:
        """Frees the memory of the servers that it has started, which keep running."""

    async def wake(self) -> None:
        """Undoes `sleep`. It does nothing to an engine that is awake."""

    async def unload_adapters(self) -> None:
        """Has servers forget their adapters, whose files may then be deleted."""

    async def close(self) -> None:
        """Frees all that the engine holds. It is safe after a start that failed."""
