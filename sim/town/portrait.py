"""Describes a resident as plain data for the town's page, whether live or from a record."""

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
    """Returns a resident's persona, state, plan, memories, ties and known facts.

    A reflection's `evidence` holds indices into `memories`.
    """
    plain_memories = [_plain_memory(memory) for memory in memories]
    facts = set()
    for memory in plain_memories:
        facts.update(memory["facts"])
    plain_plan = {}
    for level in ("items", "blocks", "actions"):
        plain_plan[level] = [_plain_intention(part) for part in plan.get(level, ())]
    return {
        "name": persona.name,
        "age": me.age,
        "job": me.job,
        "about": persona.about,
        "home": home,
        "state": {key: getattr(me, key) for key in ("health", "energy", "mood", "money")},
        "plan": plain_plan,
        "memories": plain_memories,
        "ties": dict(sorted(me.feelings.items(), key=lambda tie: -tie[1])),
        "facts": sorted(facts),
    }


def _plain_intention(part: Intention) -> dict[str, Any]:
    return asdict(part) | {"start": digits(part.start), "end": digits(part.end)}


def _plain_memory(memory: Memory) -> dict[str, Any]:
    plain = {}
    for key, value in asdict(memory).items():
        plain[key] = list(value) if isinstance(value, tuple) else value
    day, minute = divmod(round(memory.created * HOUR), DAY)
    return plain | {"day": day + 1, "time": digits(minute)}
