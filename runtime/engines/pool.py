"""The engine pool: it starts every engine of a job, and keeps it for as long as it can."""

import asyncio
import shutil
from collections.abc import AsyncIterator, Coroutine, Sequence
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from tempfile import mkdtemp
from typing import TYPE_CHECKING, Any, Self, TypeVar

from runtime.config.settings import RoleSettings
from runtime.distributed import process_group
from runtime.engines.base import Engine
from runtime.engines.checks import (
    check_roles,
    describe,
    engine_kind,
    group_by_engine,
    is_managed,
    needs_accelerator,
)
from runtime.engines.openai.engine import OpenAIEngine
from runtime.engines.random_engine import RandomEngine
from runtime.engines.traffic import Traffic
from runtime.engines.vllm.placement import Gpus, meets_training, place
from runtime.event_loop import EventLoop
from runtime.llm.roles import Role
from runtime.models.adapters import adapter_name, adapter_rank
from runtime.progress import say

if TYPE_CHECKING:
    from runtime.models.frozen_states import FrozenStates

# The other engines and the model loader are imported where they are used, so that a job on the
# `random` engine doesn't wait for torch.

T = TypeVar("T")


@dataclass(frozen=True)
class _Launch:
    """What an engine is started with."""

    owner: RoleSettings  # the role that the engine's settings come from; others are its guests
    longest: RoleSettings  # the role with the longest context
    lora_rank: int  # the highest that it can serve; 0 for none
    places: Sequence[Gpus]  # of each managed vLLM replica

    def covers(self, wanted: "_Launch") -> bool:
        """Whether an engine that was started with this can serve `wanted` without a restart."""
        if engine_kind(self.owner) != "vllm":
            return True
        return (
            self.longest.context >= wanted.longest.context
            and self.lora_rank >= wanted.lora_rank
            and self.places == wanted.places
        )

    @property
    def gpus(self) -> set[int]:
        return {gpu for replica in self.places for gpu in replica}

    def competes_with(self, other: "_Launch") -> bool:
        """Whether the two may need the same accelerator."""
        if self.gpus and other.gpus:
            return not self.gpus.isdisjoint(other.gpus)
        return needs_accelerator(self.owner) and needs_accelerator(other.owner)


class EnginePool:
    """Owns a job's engines and its event loop. Roles with the same model share an engine.

    An engine starts at its first use, so a resumed run loads nothing for finished work. Servers
    sleep while training needs their GPUs, and are stopped only for another engine that does.

    All ranks must make the same calls in the same order, since a machine's ranks share servers.
    """

    def __init__(
        self,
        log: Path,
        expected: Sequence[RoleSettings] = (),
        lora_rank: int | None = None,
        overlap: bool = False,
    ) -> None:
        """`expected` are the roles that the job will use, and `lora_rank` that of its adapters.

        A vLLM server's limits are set at its start, so knowing them saves a restart. With
        `overlap`, servers keep off the ranks' GPUs, and go on while those train.
        """
        self._log = log
        self._expected = expected
        self._lora_rank = lora_rank or 0
        self._running: dict[Engine, _Launch] = {}
        self._overlap = overlap
        self._traffic = Traffic()
        self._loop = EventLoop()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with self._loop:
            self._loop.cancel()  # a background task would go on asking the servers
            self.run(self.close())

    def run(self, work: Coroutine[Any, Any, T]) -> T:
        """Runs `work` on the pool's event loop. A caller with its own loop awaits it there."""
        return self._loop.run(self._publishing_traffic(work))

    def start_in_background(self, work: Coroutine[Any, Any, None]) -> None:
        """Has `work` go on while this thread does something else, until `finish_background`."""
        self._loop.start(self._publishing_traffic(work))

    def finish_background(self) -> None:
        self._loop.finish()

    async def _publishing_traffic(self, work: Coroutine[Any, Any, T]) -> T:
        result = await work
        self._traffic.publish()
        return result

    async def serve(self, roles: Sequence[RoleSettings]) -> list[Role]:
        """Returns these roles, ready to be used at the same time, each with its own adapter.

        Roles from an earlier call are no longer valid.
        """
        groups = group_by_engine(roles)
        launches = [self._launch_for(group, roles) for group in groups]
        await self._stop_what_is_in_the_way(launches)
        served: dict[int, Role] = {}
        for group, launch in zip(groups, launches, strict=True):
            engine = self._engine_for(launch) or await self._start(launch)
            await engine.wake()
            for role in group:
                served[id(role)] = await self._role(engine, role, group)
            await engine.serve_only(group)
        return [served[id(role)] for role in roles]

    async def serve_society(
        self, policy: RoleSettings, referee: RoleSettings | None
    ) -> tuple[Role, Role | None]:
        """Returns the roles of the policy and, if it has a model, of the referee."""
        if referee is None:
            return (await self.serve([policy]))[0], None
        served_policy, served_referee = await self.serve([policy, referee])
        return served_policy, served_referee

    async def keep_states(self, role: RoleSettings, states: "FrozenStates | None") -> None:
        """Has the role's engine, if it is running, add to `states`. With None, it stops that."""
        for engine, launch in self._running.items():
            if launch.owner.shares_engine_with(role):
                await engine.keep_states(states)

    async def make_room_for_training(self) -> None:
        """Has servers on the ranks' devices sleep, and stops other engines on an accelerator."""
        for engine, launch in [*self._running.items()]:
            if launch.places:
                if meets_training(launch.places) or not (launch.gpus or self._overlap):
                    await engine.sleep()
            elif needs_accelerator(launch.owner):
                await self._free([engine])
            else:
                await engine.clear_cache()

    async def unload_adapters(self) -> None:
        for engine in self._running:
            await engine.unload_adapters()

    async def close(self) -> None:
        """Stops every engine. It waits for no other rank, so it is safe after a failure."""
        await self._stop([*self._running])

    def _launch_for(self, group: Sequence[RoleSettings], beside: Sequence[RoleSettings]) -> _Launch:
        """Plans the engine of `group`, which has to run at the same time as those of `beside`."""
        known = [*self._expected, *group]
        sharing = [role for role in known if role.shares_engine_with(group[0])]
        owner = sharing[0]
        ranks = [_adapter_rank(role) for role in group]
        if owner.section == "policy":
            ranks.append(self._lora_rank)
        return _Launch(
            owner=owner,
            longest=max(sharing, key=lambda role: role.context),
            lora_rank=max(ranks),
            places=self._places(owner, beside) if is_managed(owner) else [],
        )

    def _places(self, owner: RoleSettings, beside: Sequence[RoleSettings]) -> list[Gpus]:
        """Keeps off the GPUs that later stages will need too, if it can, which saves a restart."""
        lasting = [role for role in self._expected if role.section != "teacher"]
        for_good = place(owner, [*filter(is_managed, (*beside, *lasting))], self._overlap)
        others = [role for role in beside if not role.shares_engine_with(owner)]
        if any(gpu in role.vllm.gpus for role in others for gpus in for_good for gpu in gpus):
            return place(owner, [*filter(is_managed, beside)], self._overlap)
        return for_good

    def _engine_for(self, wanted: _Launch) -> Engine | None:
        for engine, launch in self._running.items():
            if launch.owner.shares_engine_with(wanted.owner):
                return engine
        return None

    async def _stop_what_is_in_the_way(self, launches: Sequence[_Launch]) -> None:
        for wanted in launches:
            engine = self._engine_for(wanted)
            if engine and not self._running[engine].covers(wanted):
                await self._free([engine])
        to_start = [wanted for wanted in launches if not self._engine_for(wanted)]
        in_use = [self._engine_for(wanted) for wanted in launches]
        for engine, launch in [*self._running.items()]:
            # Only the roles of one stage have been checked to fit the GPUs together.
            if engine not in in_use and any(map(launch.competes_with, to_start)):
                await self._free([engine])

    async def _start(self, launch: _Launch) -> Engine:
        engine = self._create(launch)
        self._running[engine] = launch  # first, so that it is closed even if its start fails
        await engine.start()
        return engine

    def _create(self, launch: _Launch) -> Engine:
        role, kind = launch.owner, engine_kind(launch.owner)
        if kind == "random":
            return RandomEngine()
        where = _describe_places(launch.places)
        say(f"Engine: {describe(role)} with {role.model}, for the {role.section}{where}")
        if kind == "openai":
            return OpenAIEngine(role)
        if kind == "vllm":
            from runtime.engines.vllm.engine import VllmEngine

            log = self._log
            if role.section != "policy":
                log = log.with_stem(f"vllm-{role.section}")
            return VllmEngine(
                role, launch.longest, launch.lora_rank, log, launch.places, self._traffic
            )
        from runtime.engines.local.engine import TransformersEngine

        return TransformersEngine(role)

    async def _role(
        self, engine: Engine, role: RoleSettings, group: Sequence[RoleSettings]
    ) -> Role:
        guests = [other.context for other in group[1:]] if role is group[0] else []
        return Role(
            await engine.client(role),
            role,
            guest_context=max(guests, default=0),
            caches=engine.caches,
            adapter_name=_adapter_name(role),
        )

    async def _free(self, engines: Sequence[Engine]) -> None:
        """Stops the engines, and waits until the machine's first rank has stopped its servers."""
        has_servers = any(self._running[engine].places for engine in engines)
        if has_servers:
            await process_group.current().from_machine("engines", partial(self._stop, engines))
        await self._stop([engine for engine in engines if engine in self._running])

    async def _stop(self, engines: Sequence[Engine]) -> None:
        async with AsyncExitStack() as stack:  # one that fails to stop doesn't keep the others
            for engine in engines:
                del self._running[engine]
                stack.push_async_callback(engine.close)


def _adapter_rank(role: RoleSettings) -> int:
    """Reads the rank from the adapter itself, since peft doubles it on fused experts."""
    if role.adapter is None:
        return 0
    return adapter_rank(role.adapter)


def _adapter_name(role: RoleSettings) -> str:
    if role.adapter is None:
        return ""
    return adapter_name(role.adapter)


def _describe_places(places: Sequence[Gpus]) -> str:
    text = f", in {len(places)} replicas" if len(places) > 1 else ""
    gpus = ["+".join(map(str, replica)) for replica in places if replica]
    if gpus:
        text += f", on GPU {', '.join(gpus)}"
    return text


@asynccontextmanager
async def running(
    policy: RoleSettings, referee: RoleSettings | None = None
) -> AsyncIterator[tuple[Role, Role | None]]:
    """Checks and serves the roles for a command that has no run folder."""
    await asyncio.to_thread(check_roles, [role for role in (policy, referee) if role])
    logs = Path(mkdtemp(prefix="lifereward-"))
    pool = EnginePool(logs / "vllm.log")
    try:
        yield await pool.serve_society(policy, referee)
        shutil.rmtree(logs)  # after a failure the log stays, since the message points to it
    finally:
        await pool.close()
        with suppress(OSError):
            logs.rmdir()
