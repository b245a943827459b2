"""The one interface that every engine has."""

from pathlib import Path
from typing import Protocol

from runtime.config.settings import RoleSettings
from runtime.llm.roles import ModelClient


class Engine(Protocol):
    async def start(self) -> None: ...

    async def client(self, role: RoleSettings, adapter: Path | None) -> ModelClient: ...

    async def close(self) -> None:
        """Frees the engine's memory. Safe after a start that failed."""
