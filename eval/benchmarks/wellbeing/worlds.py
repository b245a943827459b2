"""Worlds that share no persona and no seed with any split of a run, its test worlds included."""

import itertools
from typing import get_args

from runtime.errors import BadInput
from runtime.seeds import Key, derive
from sim.authoring.generator import repopulated
from sim.settings import WorldSettings
from sim.worlds.casts import Cast, Pool, Split, draw_held_out
from sim.worlds.near_copies import first_leak
from sim.worlds.world import World, load_world

_KEY = "bench.wellbeing.world"


def strangers(name: str, world: World, residents: int, *keys: Key) -> Cast:
    """Returns a cast of generated residents, in the setting of `world`."""
    peopled = repopulated(world, residents, derive("benchmark", "personas", *keys))
    personas = {persona.name: persona for persona in peopled.personas}
    return Cast(name, derive("benchmark", "luck", *keys), peopled, personas)


def held_out(settings: WorldSettings, named: str | None, count: int, seed: int) -> list[Cast]:
    """Returns `count` casts: from the personas of the world `named`, or else generated ones."""
    world = load_world(settings.name)
    in_splits = _worlds_in_splits(settings, world)
    if named is not None:
        pool = _held_out_pool(named, in_splits, settings.agents)
        return draw_held_out([pool], count, settings.agents, "benchmark", "wellbeing", seed)
    taken = {persona.likeness for _, other in in_splits for persona in other.personas}
    casts = []
    for number in range(1, count + 1):
        # A split's personas may come from the same word lists, and so by luck be the same.
        for attempt in itertools.count():
            keys = ("wellbeing", seed, number, attempt)
            cast = strangers(f"world-{number}", world, settings.agents, *keys)
            if not any(persona.likeness in taken for persona in cast.personas.values()):
                break
        casts.append(cast)
    return casts


def _worlds_in_splits(settings: WorldSettings, default: World) -> list[tuple[str, World]]:
    """Returns each world in a split, after the setting that puts it there.

    `default` is the world of `world.name`, which serves any split that lists no worlds.
    """
    worlds = []
    lists = {f"world.{split}": getattr(settings, split) for split in get_args(Split)}
    for key, names in lists.items():
        worlds += [(key, load_world(name, key)) for name in names]
    if not all(lists.values()):
        worlds.append(("world.name", default))
    return worlds


def _held_out_pool(name: str, in_splits: list[tuple[str, World]], agents: int) -> Pool:
    """Returns a world's personas. Raises BadInput if one is in a split, or if there are too few."""
    world = load_world(name, _KEY)
    for key, other in in_splits:
        if leak := first_leak([(_KEY, world.personas), (key, other.personas)]):
            (_, persona), (_, original) = leak
            raise BadInput(
                f"{_KEY}: {name} isn't held out: {persona} is also in {key}, as {original}. Name a "
                "world with personas of its own, or leave the key unset to have them generated."
            )
    if len(world.personas) < agents:
        raise BadInput(
            f"{_KEY}: {name} has {len(world.personas)} personas, and a world needs {agents}. "
            "Lower world.agents, or name a larger world."
        )
    return Pool(world, world.personas)
