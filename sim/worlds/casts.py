"""Who lives in which world: the split into training, validation and test, and casts from it."""

from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from runtime.errors import BadInput
from runtime.progress import say
from runtime.seeds import Key, derive, shuffled
from runtime.store.files import text_digest
from sim.authoring.generator import enlarged
from sim.settings import WorldSettings
from sim.worlds.world import Good, Job, Persona, World, load_world

Split = Literal["train", "validation", "test"]
_SHARES: dict[Split, int] = {"test": 1, "validation": 1, "train": 2}
_ODD_JOBS = Job(title="odd jobs", skill="odd jobs", wage=30)


@dataclass(frozen=True)
class Cast:
    """One world as it is lived: these personas, with the luck of this seed."""

    name: str
    seed: int
    world: World
    personas: dict[str, Persona]

    @cached_property
    def names(self) -> tuple[str, ...]:
        return tuple(self.personas)

    @cached_property
    def jobs(self) -> dict[str, Job]:
        """By title. The empty one is what those out of work can do."""
        return {job.title: job for job in self.world.jobs} | {"": _ODD_JOBS}

    @cached_property
    def goods(self) -> dict[str, Good]:
        return {good.name: good for good in self.world.goods}

    def place_for(self, use: str, *keys: Key) -> str:
        """By luck. Empty where the world has no place that suits."""
        places = [place.name for place in self.world.places if use in place.suits]
        return places[derive(self.seed, use, *keys) % len(places)] if places else ""


@dataclass(frozen=True)
class Pool:
    """The personas of one world file that a split may use."""

    world: World
    personas: tuple[Persona, ...]


def _by_acquaintance(personas: Sequence[Persona], *keys: Key) -> list[Persona]:
    """A seeded order in which people with ties stand close, so that a slice keeps some ties."""
    left = {persona.name: persona for persona in personas}
    order = []
    for start in shuffled(left, *keys):
        queue = deque([start])
        while queue:
            if persona := left.pop(queue.popleft(), None):
                order.append(persona)
                queue.extendleft(shuffled(persona.ties, *keys))
    return order


def draw(pools: Sequence[Pool], count: int, agents: int, *keys: Key) -> list[Cast]:
    """Casts from each pool in turn. They share no persona until a pool runs out."""
    casts = []
    for number in range(count):
        turn, source = divmod(number, len(pools))
        pool = pools[source]
        lap, place = divmod(turn, len(pool.personas) // agents)
        order = _by_acquaintance(pool.personas, *keys, lap)
        personas = {p.name: p for p in order[place * agents : (place + 1) * agents]}
        casts.append(Cast(f"world-{number + 1}", derive(*keys, number), pool.world, personas))
    return casts


def whole_world(settings: WorldSettings) -> Pool:
    """For a simulation. Residents that the file lacks are generated, as no split's ever are."""
    world = load_world(settings.name)
    if (written := len(world.personas)) < settings.agents:
        say(
            f"{settings.name} has {written} personas, so {settings.agents - written} more were "
            f"generated (from world.split_seed={settings.split_seed})."
        )
        world = enlarged(world, settings.agents, settings.split_seed)
    if settings.clock == "town" and world.town and written > settings.agents:
        # A part of a town keeps those who hold its news, or there would be none to follow.
        holders = {name for fact in world.town.facts for name in fact.holders}
        order = _by_acquaintance(world.personas, "town", settings.split_seed)
        order.sort(key=lambda persona: persona.name not in holders)
        return Pool(world, tuple(order[: settings.agents]))
    return Pool(world, world.personas)


def _whole(name: str, split: Split, agents: int) -> Pool:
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
    """A split takes its listed worlds whole. Those with no list share out `world.name`."""
    pools = {
        split: [_whole(name, split, settings.agents) for name in getattr(settings, split)]
        for split in _SHARES
    }
    if sharing := {split: share for split, share in _SHARES.items() if not pools[split]}:
        world = load_world(settings.name)
        if world.test_only and sharing.keys() != {"test"}:
            raise _kept_for_testing(settings.name, "world.name")
        order = _by_acquaintance(world.personas, "split", settings.split_seed)
        start = shares = 0
        for split, share in sharing.items():
            shares += share
            stop = len(order) * shares // sum(sharing.values())
            where = f"the {split} share of {settings.name} has"
            pools[split] = [
                _large_enough(Pool(world, tuple(order[start:stop])), settings.agents, where)
            ]
            start = stop
    _refuse_overlap(pools)
    return pools


def _large_enough(pool: Pool, agents: int, where: str) -> Pool:
    if len(pool.personas) < agents:
        raise BadInput(
            f"world.agents: {where} {len(pool.personas)} personas, and a world needs {agents}. "
            "Lower world.agents, or give more personas: `lifereward world new --like WORLD` "
            "generates them."
        )
    return pool


def _refuse_overlap(pools: dict[Split, list[Pool]]) -> None:
    seen: dict[str, tuple[Split, str]] = {}
    for split, members in pools.items():
        for persona in (persona for pool in members for persona in pool.personas):
            other, name = seen.setdefault(persona.likeness, (split, persona.name))
            if other != split:
                raise BadInput(
                    f"world.{split} and world.{other} overlap: {persona.name} in one has the "
                    f"description of {name} in the other. Held-out worlds need personas of their "
                    "own. A split with no list takes its personas from world.name."
                )


def digest(pools: Sequence[Pool]) -> str:
    """Changes when a world's content does."""
    text = "".join(pool.world.model_dump_json(exclude_defaults=True) for pool in pools)
    return text_digest(text)
