"""The policy and its referee, on one engine or two."""

import asyncio
import shutil
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from tempfile import mkdtemp

from runtime.engines.host import EngineHost, check_role
from runtime.roles import Role
from runtime.settings import RoleSettings


def check_roles(
    policy: RoleSettings, referee: RoleSettings | None, train_rank: int | None
) -> int | None:
    """Returns the LoRA rank that the policy's engine has to serve, if any."""
    rank = check_role(policy, train_rank)
    if referee:
        check_role(referee, None)
    return rank


class Ensemble:
    def __init__(
        self, policy: RoleSettings, referee: RoleSettings | None, lora_rank: int | None, log: Path
    ) -> None:
        self._guest = referee if referee and referee.shares_engine_with(policy) else None
        self._host = EngineHost(policy, lora_rank, log, self._guest)
        self._referee_host = None
        if referee and not self._guest:
            self._referee_host = EngineHost(referee, None, log.with_stem("vllm-referee"))

    async def policy(self, adapter: Path | None) -> Role:
        return await self._host.role(adapter)

    async def referee(self) -> Role | None:
        """Call it after `policy`, which may start a shared engine anew."""
        if self._referee_host:
            return await self._referee_host.role(None)
        return await self._host.guest() if self._guest else None

    async def stop(self) -> None:
        try:
            await self._host.stop()
        finally:
            if self._referee_host:
                await self._referee_host.stop()


@asynccontextmanager
async def running(
    policy: RoleSettings, referee: RoleSettings | None = None
) -> AsyncIterator[tuple[Role, Role | None]]:
    """The roles, checked and started, outside any run folder."""
    rank = await asyncio.to_thread(check_roles, policy, referee, None)
    logs = Path(mkdtemp(prefix="lifereward-"))
    ensemble = Ensemble(policy, referee, rank, logs / "vllm.log")
    try:
        yield await ensemble.policy(policy.adapter), await ensemble.referee()
        shutil.rmtree(logs)  # after a failure the log stays, since the message points to it
    finally:
        await ensemble.stop()
        with suppress(OSError):
            logs.rmdir()
