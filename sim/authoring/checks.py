"""Every fault in a world at once, and what is legal in it but likely unmeant."""

from collections import Counter
from collections.abc import Collection, Iterator
from typing import Any

from pydantic import ValidationError

from runtime.config.schema import Fault, Strict, faults_in
from sim.town.scenario import Scenario
from sim.worlds.world import ADULT, Good, Job, Occasion, Persona, Place, World, broken_references

_UNKNOWN = "(unknown)"
# What stands in for a required field that is at fault, so that the entry's others are checked.
_STAND_INS: dict[str, tuple[type[Strict], dict[str, Any]]] = {
    "places": (Place, {"name": _UNKNOWN}),
    "jobs": (Job, {"title": _UNKNOWN, "skill": _UNKNOWN, "wage": 0}),
    "goods": (Good, {"name": _UNKNOWN, "price": 1}),
    "occasions": (Occasion, {"title": _UNKNOWN}),
    "personas": (
        Persona,
        {"name": _UNKNOWN, "age": ADULT, "job": _UNKNOWN, "about": _UNKNOWN}
        | {"goal": {"kind": "savings", "text": _UNKNOWN}},
    ),
}
_EXAMPLES = 5
_FORTUNE = 5000  # about half a year's living at the dearest


def every_fault(data: dict[str, Any]) -> list[Fault]:
    """In the order of the file's sections and entries."""
    try:
        World.model_validate(data)
    except ValidationError as failure:
        faults = [fault for fault in faults_in(World, failure) if fault.location]
    else:
        return []
    at_fault = {fault.location[:3] for fault in faults}
    sections = {section: tuple(_sound(data, section, faults)) for section in _STAND_INS}
    town_is_sound = data.get("town") and all(fault.location[0] != "town" for fault in faults)
    town = Scenario.model_validate(data["town"]) if town_is_sound else None
    for fault in broken_references(World.model_construct(None, town=town, **sections)):  # type: ignore[arg-type]
        # A stand-in, or a section that can't be read, would only repeat a fault.
        unread = any(f"under {section}." in fault.problem for section, *n in at_fault if not n)
        if not (unread or _UNKNOWN in fault.problem or fault.location[:1] in at_fault):
            faults.append(fault)
    order = {key: place for place, key in enumerate(data)}
    return sorted(faults, key=lambda f: (order.get(str(f.location[0]), -1), f.location[1:2]))


def _sound(data: dict[str, Any], section: str, faults: list[Fault]) -> Iterator[Strict]:
    """A section's entries, each without the fields that are at fault."""
    schema, stand_ins = _STAND_INS[section]
    entries = data.get(section)
    at_fault = {fault.location[1:4] for fault in faults if fault.location[0] == section}
    fields_at_fault = {location[:2] for location in at_fault}
    for number, entry in enumerate(entries if isinstance(entries, list | tuple) else ()):
        entry = entry if isinstance(entry, dict) else {}
        sound = {
            key: entry[key]
            for key in schema.model_fields.keys() & entry
            if (number, key) not in fields_at_fault
        }
        if schema is Persona and isinstance(ties := entry.get("ties"), dict):
            sound["ties"] = {name: 0 for name in ties if isinstance(name, str) and name.strip()}
        yield schema.model_validate(stand_ins | sound)


def summary(world: World) -> dict[str, Any]:
    return {
        "personas": len(world.personas),
        "ties": sum(len(persona.ties) for persona in world.personas),
        "couples": sum(bool(persona.partner) for persona in world.personas) // 2,
        "jobs": len(world.jobs),
        "places": len(world.places),
        "goods": len(world.goods),
        "occasions": len(world.occasions),
        "test_only": world.test_only,
    }


def some(names: Collection[str]) -> str:
    """The first few, for a notice."""
    more = f" and {len(names) - _EXAMPLES} more" if len(names) > _EXAMPLES else ""
    return ", ".join(list(names)[:_EXAMPLES]) + more


def oddities(world: World) -> list[str]:
    people, jobs = world.personas, {job.title: job for job in world.jobs}
    by_name = {persona.name: persona for persona in people}
    known = {other for persona in people for other in persona.ties}
    descriptions = Counter(persona.likeness for persona in people)
    spellings = Counter(persona.name.casefold() for persona in people)
    found = {
        f"Under {ADULT}, so never anyone's partner": [p.name for p in people if p.age < ADULT],
        "Described alike, which held-out splits refuse": [
            p.name for p in people if descriptions[p.likeness] > 1
        ],
        "Named alike but for capitals": [
            p.name for p in people if spellings[p.name.casefold()] > 1
        ],
        "Described in the third person, though `about` follows 'You are NAME'": [
            p.name for p in people if p.about.startswith((f"{p.name} ", "He ", "She "))
        ],
        "With a goal that doesn't read after 'Your goal is to'": [
            p.name
            for p in people
            if p.goal.text.lower().startswith(("to ", "i ", "you ")) or p.goal.text.endswith(".")
        ],
        "With no tie to or from anyone": [
            p.name for p in people if not p.ties and p.name not in known
        ],
        "Listing family who don't list them": [
            p.name for p in people if any(p.name not in by_name[kin].family for kin in p.family)
        ],
        "Holding a job that they couldn't apply for (requires, min_age)": [
            p.name
            for p in people
            if p.age < jobs[p.job].min_age
            or p.skills.get(jobs[p.job].skill, 0) < jobs[p.job].requires
        ],
        f"With savings or debts over {_FORTUNE}, where a week's living costs about 100": [
            p.name for p in people if abs(p.savings) > _FORTUNE
        ],
        "Jobs that pay nothing": [job.title for job in world.jobs if not job.wage],
        "Goods whose skill is ignored, since their use isn't 'skill'": [
            good.name for good in world.goods if good.skill and good.use != "skill"
        ],
    }
    return [f"{what}: {some(names)}." for what, names in found.items() if names]
