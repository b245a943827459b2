"""Finds every fault in a world at once, and what is legal in it but likely unmeant."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterator
from typing import Any

from pydantic import ValidationError

from runtime.config.schema import Fault, Strict, faults_in
from sim.scenes.schema import SceneKind
from sim.town.scenario import Scenario
from sim.worlds.near_copies import near_copy_pairs
from sim.worlds.world import (
    ADULT,
    NAMED_BY,
    Good,
    Job,
    Occasion,
    Persona,
    Place,
    World,
    broken_references,
)

_UNKNOWN = "(unknown)"
# Placeholders for required fields that are at fault, so that the entry's others can be checked.
_PLACEHOLDERS: dict[str, tuple[type[Strict], dict[str, Any]]] = {
    "places": (Place, {"name": _UNKNOWN}),
    "jobs": (Job, {"title": _UNKNOWN, "skill": _UNKNOWN, "wage": 0}),
    "goods": (Good, {"name": _UNKNOWN, "price": 1}),
    "occasions": (Occasion, {"title": _UNKNOWN}),
    "personas": (
        Persona,
        {
            "name": _UNKNOWN,
            "age": ADULT,
            "job": _UNKNOWN,
            "about": _UNKNOWN,
            "goal": {"kind": "savings", "text": _UNKNOWN},
        },
    ),
}
_EXAMPLES = 5
_FORTUNE = 5000  # about half a year's living at the dearest


def every_fault(data: dict[str, Any]) -> list[Fault]:
    """Returns all the faults in a world's data, in the order of its sections and entries."""
    try:
        World.model_validate(data)
    except ValidationError as failure:
        faults = [fault for fault in faults_in(World, failure) if fault.location]
    else:
        return []
    faults += _reference_faults(data, faults)
    section_order = {section: position for position, section in enumerate(data)}

    def place_in_file(fault: Fault) -> tuple[int, tuple[str | int, ...]]:
        return section_order.get(str(fault.location[0]), -1), fault.location[1:2]

    return sorted(faults, key=place_in_file)


def _reference_faults(data: dict[str, Any], field_faults: list[Fault]) -> list[Fault]:
    """Returns the broken references among the fields that are valid by themselves.

    Validation checks references only once every field is valid, and stops at the first.
    """
    sections: dict[str, Any] = {}
    for section in _PLACEHOLDERS:
        sections[section] = tuple(_valid_entries(data, section, field_faults))
    town = None
    if data.get("town") and all(fault.location[0] != "town" for fault in field_faults):
        town = Scenario.model_validate(data["town"])
    if all(fault.location[0] != "scenes" for fault in field_faults):
        sections["scenes"] = tuple(map(SceneKind.model_validate, data.get("scenes", ())))
    world = World.model_construct(None, town=town, **sections)

    unreadable = {fault.location[0] for fault in field_faults if len(fault.location) == 1}
    faults = []
    for fault in broken_references(world):
        # A placeholder, or a section that can't be read, would only repeat a fault.
        if _UNKNOWN in fault.problem or fault.location[0] in unreadable:
            continue
        if any(f"under {section}." in fault.problem for section in unreadable):
            continue
        faults.append(fault)
    return faults


def _valid_entries(data: dict[str, Any], section: str, faults: list[Fault]) -> Iterator[Strict]:
    """Yields a section's entries, each without the fields that are at fault."""
    schema, placeholders = _PLACEHOLDERS[section]
    entries = data.get(section)
    if not isinstance(entries, list | tuple):
        return
    # Pairs of an entry's number and a field.
    at_fault = {fault.location[1:3] for fault in faults if fault.location[0] == section}
    for number, entry in enumerate(entries):
        if not isinstance(entry, dict):
            entry = {}
        valid = {
            key: value
            for key, value in entry.items()
            if key in schema.model_fields and (number, key) not in at_fault
        }
        ties = entry.get("ties")
        if schema is Persona and isinstance(ties, dict):
            # The names can be checked even if one of the feelings is at fault.
            valid["ties"] = {name: 0 for name in ties if isinstance(name, str) and name.strip()}
        yield schema.model_validate(placeholders | valid)


def summary(world: World) -> dict[str, Any]:
    """Returns the counts that the `world` commands print."""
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
    """Lists the first few names for a notice, and says how many more there are."""
    more = f" and {len(names) - _EXAMPLES} more" if len(names) > _EXAMPLES else ""
    return ", ".join(list(names)[:_EXAMPLES]) + more


def oddities(world: World) -> list[str]:
    """Returns a notice for each thing in a valid world that is legal but likely unmeant."""
    personas = {persona.name: persona for persona in world.personas}
    jobs = {job.title: job for job in world.jobs}
    copies = {world.personas[n].name for pair in near_copy_pairs([world.personas]) for n in pair}
    spellings = Counter(persona.name.casefold() for persona in world.personas)
    known_to_others: set[str] = set()
    for persona in world.personas:
        known_to_others.update(persona.ties)

    def who(is_odd: Callable[[Persona], bool]) -> list[str]:
        return [persona.name for persona in world.personas if is_odd(persona)]

    def is_isolated(persona: Persona) -> bool:
        return not persona.ties and persona.name not in known_to_others

    def has_one_sided_family(persona: Persona) -> bool:
        return any(persona.name not in personas[relative].family for relative in persona.family)

    def is_unqualified(persona: Persona) -> bool:
        job = jobs[persona.job]
        return persona.age < job.min_age or persona.skills.get(job.skill, 0) < job.requires

    found = {
        f"Under {ADULT}, so never anyone's partner": who(lambda persona: persona.age < ADULT),
        "Described alike, which held-out splits refuse": who(
            lambda persona: persona.name in copies
        ),
        "Named alike but for capitals": who(lambda persona: spellings[persona.name.casefold()] > 1),
        "Described in the third person, though `about` follows 'You are NAME'": who(
            _is_in_third_person
        ),
        "With a goal that doesn't read after 'Your goal is to'": who(_has_awkward_goal),
        "With no tie to or from anyone": who(is_isolated),
        "Listing family who don't list them": who(has_one_sided_family),
        "Holding a job that they couldn't apply for (requires, min_age)": who(is_unqualified),
        f"With savings or debts over {_FORTUNE}, where a week's living costs about 100": who(
            lambda persona: abs(persona.savings) > _FORTUNE
        ),
        "Jobs that pay nothing": [job.title for job in world.jobs if not job.wage],
        "Goods whose skill is ignored, since their use isn't 'skill'": [
            good.name for good in world.goods if good.skill and good.use != "skill"
        ],
    }
    return [f"{what}: {some(names)}." for what, names in found.items() if names]


def ambiguous_amounts(data: dict[str, Any]) -> list[str]:
    """Returns a notice if a valid world has money such as `2.000`, which is read as 2."""
    found = []
    for section, key in (("personas", "savings"), ("jobs", "wage"), ("goods", "price")):
        for entry in data.get(section) or ():
            if re.fullmatch(r"-?[1-9]\d{0,2}\.000", str(entry.get(key))):
                found.append(f"{entry[NAMED_BY[section]]} ({key}: {entry[key]})")
    notice = "Ambiguous, and read with a decimal point, not as thousands"
    return [f"{notice}: {some(found)}."] if found else []


def _is_in_third_person(persona: Persona) -> bool:
    return persona.about.startswith((f"{persona.name} ", "He ", "She "))


def _has_awkward_goal(persona: Persona) -> bool:
    text = persona.goal.text
    return text.lower().startswith(("to ", "i ", "you ")) or text.endswith(".")
