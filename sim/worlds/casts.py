"""Splits personas into training, validation and test, and draws casts from each split."""

from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

from runtime.errors import BadInput
from runtime.progress import say
from runtime.seeds import Key, derive, shuffled
from runtime.store.files import text_digest
from sim.authoring.generator import enlarged
from sim.settings import WorldSettings
from sim.worlds.near_copies import first_leak
from sim.worlds.world import Good, Job, Persona, World, load_world

Split = Literal["train", "validation", "test"]
_SHARES: dict[Split, int] = {"test": 1, "validation": 1, "train": 2}
_ODD_JOBS = Job(title="odd jobs", skill="odd jobs", wage=30)


@dataclass(frozen=True)
class Cast:
    """One instance of a world to roll out: these personas, with the luck of this seed."""

    name: str
    seed: int
    world: World
    personas: dict[str, Persona]

    @cached_property
    def names(self) -> tuple[str, ...]:
        return tuple(self.personas)

    @cached_property
    def jobs(self) -> dict[str, Job]:
        """Returns the jobs by title. The empty title has the odd jobs of those out of work."""
        return {job.title: job for job in self.world.jobs} | {"": _ODD_JOBS}

    @cached_property
    def goods(self) -> dict[str, Good]:
        return {good.name: good for good in self.world.goods}

    def place_for(self, use: str, *keys: Key) -> str:
        """Returns a place that suits the use, drawn by luck, or "" if the world has none."""
        places = [place.name for place in self.world.places if use in place.suits]
        if not places:
            return ""
        return places[derive(self.seed, use, *keys) % len(places)]


@dataclass(frozen=True)
class Pool:
    """The personas of one world file that a split may use."""

    world: World
    personas: tuple[Persona, ...]


def _by_acquaintance(personas: Sequence[Persona], *keys: Key) -> list[Persona]:
    """Returns a seeded order in which people with ties are close, so a slice keeps some ties."""
    left = {persona.name: persona for persona in personas}
    order = []
    for start in shuffled(left, *keys):
        queue = deque([start])
        while queue:
            persona = left.pop(queue.popleft(), None)
            if persona:
                order.append(persona)
                queue.extendleft(shuffled(persona.ties, *keys))
    return order


def draw(pools: Sequence[Pool], count: int, agents: int, *keys: Key) -> list[Cast]:
    """Draws `count` casts, from each pool in turn. They share no persona until a pool runs out."""
    casts = []
    for number in range(count):
        turn, pool_index = divmod(number, len(pools))
        pool = pools[pool_index]
        # Each pass through a pool has a new order, which is cut into as many casts as it holds.
        epoch, position = divmod(turn, len(pool.personas) // agents)
        order = _by_acquaintance(pool.personas, *keys, epoch)
        members = order[position * agents : (position + 1) * agents]
        personas = {persona.name: persona for persona in members}
        casts.append(Cast(f"world-{number + 1}", derive(*keys, number), pool.world, personas))
    return casts


def draw_held_out(pools: Sequence[Pool], count: int, agents: int, *keys: Key) -> list[Cast]:
    """Draws as `draw` does, but a pool that runs out gives the same casts again, with new luck.

    In other company, its people would tie all the worlds together, and none would be independent.
    """
    casts = draw(pools, count, agents, *keys)
    for number, cast in enumerate(casts):
        turn, pool_index = divmod(number, len(pools))
        first_turn = turn % (len(pools[pool_index].personas) // agents)
        first = casts[first_turn * len(pools) + pool_index]
        casts[number] = replace(cast, personas=first.personas)
    return casts


def whole_world(settings: WorldSettings) -> Pool:
    """Returns the pool for a simulation, which isn't split.

    Residents that the file lacks are generated. That is never done for a split.
    """
    world = load_world(settings.name)
    written = len(world.personas)
    if written < settings.agents:
        say(
            f"{settings.name} has {written} personas, so {settings.agents - written} more were "
            f"generated (from world.split_seed={settings.split_seed})."
        )
        world = enlarged(world, settings.agents, settings.split_seed)
    if settings.clock == "town" and world.town and written > settings.agents:
        # A part of a town keeps those who hold its news, or there would be none to follow.
        holders: set[str] = set()
        for fact in world.town.facts:
            holders.update(fact.holders)
        order = _by_acquaintance(world.personas, "town", settings.split_seed)
        order.sort(key=lambda persona: persona.name not in holders)
        return Pool(world, tuple(order[: settings.agents]))
    return Pool(world, world.personas)


def _listed_pool(name: str, split: Split, agents: int) -> Pool:
    """Returns all the personas of a world that is listed under a split."""
    world = load_world(name, f"world.{split}")
    if world.test_only and split != "test":
        raise _kept_for_testing(name, f"world.{split}")
    return _large_enough(Pool(world, world.personas), agents, f"{name} has")


def _kept_for_testing(name: str, key: str) -> BadInput:
    return BadInput(
        f"{key}: {name} is kept for testing (test_only), so it can't be used for training or "
        "validation. List it under world.test, and name another world here."
    )


def split_worlds(settings: WorldSettings) -> dict[Split, list[Pool]]:
    """Returns each split's pools.

    A split takes its listed worlds whole. Those with no list share out `world.name`.
    """
    pools = {}
    for split in _SHARES:
        names = getattr(settings, split)
        pools[split] = [_listed_pool(name, split, settings.agents) for name in names]
    unlisted = [split for split in _SHARES if not pools[split]]
    if unlisted:
        pools |= _share_out(settings, unlisted)
    _refuse_overlap(pools)
    return pools


def _share_out(settings: WorldSettings, splits: list[Split]) -> dict[Split, list[Pool]]:
    """Divides the personas of `world.name` among these splits, in proportion to `_SHARES`."""
    world = load_world(settings.name)
    if world.test_only and splits != ["test"]:
        raise _kept_for_testing(settings.name, "world.name")
    order = _by_acquaintance(world.personas, "split", settings.split_seed)
    total_shares = sum(_SHARES[split] for split in splits)
    pools = {}
    start = shares_so_far = 0
    for split in splits:
        shares_so_far += _SHARES[split]
        stop = len(order) * shares_so_far // total_shares
        pool = Pool(world, tuple(order[start:stop]))
        where = f"the {split} share of {settings.name} has"
        pools[split] = [_large_enough(pool, settings.agents, where)]
        start = stop
    return pools


def _large_enough(pool: Pool, agents: int, where: str) -> Pool:
    """Returns the pool, or raises BadInput if it can't fill one cast."""
    if len(pool.personas) < agents:
        raise BadInput(
            f"world.agents: {where} {len(pool.personas)} personas, and a world needs {agents}. "
            "Lower world.agents, or give more personas: `lifereward world new --like WORLD` "
            "generates them."
        )
    return pool


def _refuse_overlap(pools: dict[Split, list[Pool]]) -> None:
    """Raises BadInput if a persona of one split is in another too, or a near copy of them is."""
    if leak := first_leak([(split, pool.personas) for split in pools for pool in pools[split]]):
        (other, original), (split, name) = leak
        raise BadInput(
            f"world.{split} and world.{other} overlap: {name} in one is a copy, or nearly, of "
            f"{original} in the other. Held-out worlds need personas of their own. A split with "
            "no list takes its personas from world.name."
        )


def digest(pools: Sequence[Pool]) -> str:
    """Returns a hash that changes when the content of any of the pools' worlds does."""
    text = "".join(pool.world.model_dump_json(exclude_defaults=True) for pool in pools)
    return text_digest(text)
