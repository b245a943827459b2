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
    """Generated residents, in the setting of `world`."""
    peopled = repopulated(world, residents, derive("benchmark", "personas", *keys))
    personas = {persona.name: persona for persona in peopled.personas}
    return Cast(name, derive("benchmark", "luck", *keys), peopled, personas)


def held_out(settings: WorldSettings, named: str | None, count: int, seed: int) -> list[Cast]:
    """Casts from the personas of the world that is `named`, or else generated ones."""
    world = load_world(settings.name)
    taken = _in_the_splits(settings, world)
    if named is not None:
        pool = _unused(named, taken, settings.agents)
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


def _in_the_splits(settings: WorldSettings, own: World) -> dict[str, str]:
    """By each persona's likeness, the key that gives it to a split. `own` is of `world.name`."""
    taken: dict[str, str] = {}
    for split in ("train", "validation", "test"):
        listed, key = getattr(settings, split), f"world.{split}"
        for world in [load_world(name, key) for name in listed] or [own]:
            taken |= {p.likeness: key if listed else "world.name" for p in world.personas}
    return taken


def _unused(name: str, taken: dict[str, str], agents: int) -> Pool:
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
