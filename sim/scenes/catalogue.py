"""The kinds of scene that a world has: the shipped ones, and its own."""

from collections.abc import Iterable
from functools import cache
from pathlib import Path

from runtime.config.schema import Strict, validate
from runtime.errors import BadInput
from runtime.store.files import json_digest, read_yaml
from sim.scenes.schema import SceneKind
from sim.worlds.world import World

SHIPPED = Path(__file__).with_name("kinds.yaml")


class _Shipped(Strict):
    scenes: tuple[SceneKind, ...]


@cache
def shipped_kinds() -> tuple[SceneKind, ...]:
    return validate(_Shipped, read_yaml(SHIPPED), lambda _: str(SHIPPED)).scenes


def shipped_digest() -> str:
    return json_digest([kind.model_dump(exclude_defaults=True) for kind in shipped_kinds()])


def kinds_of(world: World, names: tuple[str, ...] = ()) -> dict[str, SceneKind]:
    """Returns a world's kinds by name: all, or those among `names`. Its own replace namesakes."""
    kinds = {kind.name: kind for kind in (*shipped_kinds(), *world.scenes)}
    return {name: kind for name, kind in kinds.items() if name in names or not names}


def check_kinds_exist(
    names: tuple[str, ...], worlds: Iterable[World], key: str = "world.scene_kinds"
) -> None:
    """Refuses a name, from the setting `key`, that none of these worlds has."""
    known = dict.fromkeys(name for world in worlds for name in kinds_of(world)) if names else {}
    for name in names:
        if name not in known:
            raise BadInput(f"{key}: '{name}' is none of: {', '.join(known)}.")


def check_scripts(names: tuple[str, ...], worlds: Iterable[World], key: str) -> None:
    """Refuses a kind with no script, where the setting `key` needs one."""
    for world in worlds:
        for kind in kinds_of(world, names).values():
            if not kind.script:
                raise BadInput(f"{key}: needs a `script` in the scene '{kind.name}'. Add one.")
