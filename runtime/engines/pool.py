"""The policy and the frozen roles beside it. Those with the same model share an engine."""

import asyncio
import shutil
from collections.abc import AsyncIterator, Sequence
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from pathlib import Path
from tempfile import mkdtemp

from runtime.config.settings import RoleSettings
from runtime.engines.checks import EngineHost, check_role, is_managed
from runtime.engines.vllm.placement import check_places
from runtime.llm.roles import Role


def check_roles(
    policy: RoleSettings, referee: RoleSettings | None, train_rank: int | None
) -> int | None:
    """Returns the LoRA rank that the policy's engine has to serve, if any."""
    rank = check_role(policy, train_rank)
    if referee:
        check_role(referee, None)
    check_gpus([policy, *filter(None, [referee])])
    return rank


def check_gpus(roles: Sequence[RoleSettings]) -> None:
    """That the servers of roles that run at the same time have room."""
    check_places([first for first, *_ in _by_engine(roles) if is_managed(first)])


def _by_engine(roles: Sequence[RoleSettings]) -> list[list[RoleSettings]]:
    groups = []
    while roles:
        groups.append([role for role in roles if role.shares_engine_with(roles[0])])
        roles = [role for role in roles if not role.shares_engine_with(roles[0])]
    return groups


class EnginePool:
    def __init__(
        self,
        policy: RoleSettings,
        referee: RoleSettings | None,
        lora_rank: int | None,
        log: Path,
        others: Sequence[RoleSettings] = (),
    ) -> None:
        self._referee = referee
        self._hosts: list[tuple[RoleSettings, EngineHost]] = []
        roles = [policy, *filter(None, [referee]), *others]
        for first, *guests in _by_engine(roles):
            longest = max(guests, key=lambda role: role.context, default=None)
            if first is policy:
                host = EngineHost(first, lora_rank, log, longest, roles)
            else:
                own_log = log.with_stem(f"vllm-{first.section}")
                host = EngineHost(first, None, own_log, longest, roles)
            self._hosts.append((first, host))

    async def policy(self, adapter: Path | None) -> Role:
        return await self._hosts[0][1].role(adapter)

    async def frozen(self, role: RoleSettings) -> Role:
        """Call it after `policy`, which may start a shared engine anew."""
        host = next(host for first, host in self._hosts if role.shares_engine_with(first))
        return await host.guest(role)

    async def referee(self) -> Role | None:
        return await self.frozen(self._referee) if self._referee else None

    async def stop(self) -> None:
        async with AsyncExitStack() as stack:  # one that fails to stop doesn't keep the others
            for _, host in self._hosts:
                stack.push_async_callback(host.stop)


@asynccontextmanager
async def running(
    policy: RoleSettings, referee: RoleSettings | None = None
) -> AsyncIterator[tuple[Role, Role | None]]:
    """The roles, checked and started, outside any run folder."""
    rank = await asyncio.to_thread(check_roles, policy, referee, None)
    logs = Path(mkdtemp(prefix="lifereward-"))
    pool = EnginePool(policy, referee, rank, logs / "vllm.log")
    try:
        yield await pool.policy(policy.adapter), await pool.referee()
        shutil.rmtree(logs)  # after a failure the log stays, since the message points to it
    finally:
        await pool.stop()
        with suppress(OSError):
            logs.rmdir()
