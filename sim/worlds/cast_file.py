"""A world's cast, kept beside its weeks, so that they can be replayed without its world file."""

from pathlib import Path

from pydantic import ValidationError

from runtime.errors import BadInput
from runtime.store.files import read_json, write_jsonl
from sim.worlds.casts import Cast
from sim.worlds.world import World

CAST_VERSION = 1
_FILE = "cast.json"


def write_cast(rollout: Path, cast: Cast) -> None:
    world = cast.world.model_dump(mode="json", exclude_defaults=True)
    data = {"version": CAST_VERSION, "seed": cast.seed, "residents": cast.names, "world": world}
    write_jsonl(rollout / cast.name / _FILE, [data])  # JSON, on one line


def read_cast(rollout: Path, name: str) -> Cast:
    path = rollout / name / _FILE
    data = read_json(path, CAST_VERSION)
    try:
        world = World.model_validate(data["world"])
        personas = {persona.name: persona for persona in world.personas}
        return Cast(name, int(data["seed"]), world, {n: personas[n] for n in data["residents"]})
    except (KeyError, TypeError, ValueError, ValidationError) as error:
        raise BadInput(
            f"{path}: not a world's cast. Restore it, or repeat the command that started the run."
        ) from error
