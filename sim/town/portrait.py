"""A resident as plain data, whether live or from a record."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict
from typing import Any

from sim.memory.stream import Memory
from sim.state.resident import Resident
from sim.town.person import Intention
from sim.town.times import DAY, HOUR, digits
from sim.worlds.world import Persona


def portrait(
    persona: Persona,
    me: Resident,
    home: str,
    plan: Mapping[str, Sequence[Intention]],
    memories: Iterable[Memory],
) -> dict[str, Any]:
    """A reflection's `evidence` holds places in `memories`."""
    plain = [_plain(memory) for memory in memories]
    return {
        "name": persona.name,
        "age": me.age,
        "job": me.job,
        "about": persona.about,
        "home": home,
        "state": {key: getattr(me, key) for key in ("health", "energy", "mood", "money")},
        "plan": {
            level: [
                asdict(part) | {"start": digits(part.start), "end": digits(part.end)}
                for part in plan.get(level, ())
            ]
            for level in ("items", "blocks", "actions")
        },
        "memories": plain,
        "ties": dict(sorted(me.feelings.items(), key=lambda tie: -tie[1])),
        "facts": sorted({fact for memory in plain for fact in memory["facts"]}),
    }


def _plain(memory: Memory) -> dict[str, Any]:
    day, minute = divmod(round(memory.created * HOUR), DAY)
    plain = {k: list(v) if isinstance(v, tuple) else v for k, v in asdict(memory).items()}
    return plain | {"day": day + 1, "time": digits(minute)}
