"""Worlds that share no persona and no seed with any split of a run, its test worlds included."""

import itertools

from runtime.errors import BadInput
from runtime.seeds import Key, derive
from sim.authoring.generator import repopulated
from sim.settings import WorldSettings
from sim.worlds.casts import Cast, Pool, draw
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
    taken = _personas_in_splits(settings, world)
    if named is not None:
        pool = _held_out_pool(named, taken, settings.agents)
        return draw([pool], count, settings.agents, "benchmark", "wellbeing", seed)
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


def _personas_in_splits(settings: WorldSettings, default: World) -> dict[str, str]:
    """Returns the likeness of each persona in a split, with the setting that puts it there.

    `default` is the world of `world.name`, which serves any split that lists no worlds.
    """
    taken: dict[str, str] = {}
    for split in ("train", "validation", "test"):
        listed = getattr(settings, split)
        if listed:
            key = f"world.{split}"
            worlds = [load_world(name, key) for name in listed]
        else:
            key = "world.name"
            worlds = [default]
        for world in worlds:
            for persona in world.personas:
                taken[persona.likeness] = key
    return taken


def _held_out_pool(name: str, taken: dict[str, str], agents: int) -> Pool:
    """Returns a world's personas. Raises BadInput if one is in a split, or if there are too few."""
    world = load_world(name, _KEY)
    for persona in world.personas:
        if key := taken.get(persona.likeness):
            raise BadInput(
                f"{_KEY}: {name} isn't held out: {persona.name} is also in {key}. Name a world "
                "with personas of its own, or leave the key unset to have them generated."
            )
    if len(world.personas) < agents:
        raise BadInput(
            f"{_KEY}: {name} has {len(world.personas)} personas, and a world needs {agents}. "
            "Lower world.agents, or name a larger world."
        )
    return Pool(world, world.personas)
