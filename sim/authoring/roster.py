"""Imports a world from a sheet of personas, whatever file it is kept in."""

from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from statistics import median
from typing import Any

from runtime.errors import BadInput
from sim.authoring.cards import filled_in
from sim.authoring.checks import every_fault
from sim.authoring.drafts import Draft, addressed, as_name, compressed, places_of, sentences
from sim.authoring.prose import goal_from, stated_age
from sim.authoring.roster_table import RosterTable
from sim.authoring.roster_ties import add_ties
from sim.worlds.names import spelling
from sim.worlds.world import ADULT, OLDEST, TOP_WAGE, WORLD_VERSION, World

_SETTING = "This is a small town, where most people know each other by sight."
_DEFAULT_AGE = 35
_DEFAULT_JOB = "worker"
_DEFAULT_WAGE = 55
_DEFAULT_SKILL = 35
_LEVELS = {"novice": 15, "beginner": 15, "intermediate": 50, "advanced": 70, "expert": 85}

_Entry = dict[str, Any]  # a persona or a job, as in a world file


def read_roster(path: Path) -> Draft:
    """Returns the world of a persona sheet, or raises BadInput with each faulty cell."""
    table = RosterTable(path)
    if not table.rows:
        raise BadInput(f"{path}: has no personas.")
    personas = {row: _persona(table, row) for row in table.rows}
    jobs = _jobs(table, personas)
    add_ties(table, personas)
    data = {
        "version": WORLD_VERSION,
        "setting": _SETTING,
        "places": places_of(jobs),
        "jobs": jobs,
        "personas": list(personas.values()),
    }
    for fault in every_fault(data):
        row = table.rows[int(fault.location[1])]
        field = str(fault.location[2])
        is_blank = personas[row].get(field) == ""
        problem = "is empty. Fill it in, or delete the row." if is_blank else fault.problem
        table.add_fault(row, field, problem)
    table.refuse_faults()

    notices = table.notices()
    notices.append("A sheet has no setting, so the file has a plain one. Write your own there.")
    return Draft(World.model_validate(data), f"Imported from {path.name}.", tuple(notices))


def _persona(table: RosterTable, row: int) -> _Entry:
    """Returns a row's persona, still without ties. Fields with no value keep their defaults."""
    name, surname = table.text(row, "name"), table.text(row, "surname")
    if not name.endswith(f" {surname}"):
        name = f"{name} {surname}".strip()
    about = table.text(row, "about")
    age = _age(table, row, name, about)
    job = as_name(table.text(row, "job"))
    if not job:
        job = _DEFAULT_JOB
        table.note(f"No job, so '{_DEFAULT_JOB}'", name)
    with_other_facts = sentences(addressed(about), *table.other_facts(row))
    persona = {
        "name": name,
        "age": age,
        "job": job,
        "about": filled_in(with_other_facts, name) if about else "",
        "goal": _goal(table, row, name),
        "savings": table.integer(row, "savings"),
        "skills": _skills(table, row),
    }
    for field in ("sociability", "stamina", "aptitude", "likes"):
        persona[field] = table.text(row, field).casefold() or None
    return {field: value for field, value in persona.items() if value is not None}


def _skills(table: RosterTable, row: int) -> dict[str, float]:
    """Returns each skill's level. A remark that isn't a level stays in the skill's name."""
    skills: dict[str, float] = {}
    for name, level, remark, _ in table.items(row, "skills"):
        in_words = _LEVELS.get(remark.casefold())
        if remark and not in_words:
            name = f"{name} ({remark})"
        skills[as_name(name)] = (in_words or _DEFAULT_SKILL) if level is None else level
    return skills


def _age(table: RosterTable, row: int, name: str, about: str) -> int:
    """Returns the age in its column, or else the one in the description, or else the default."""
    age = table.integer(row, "age", rounded=int)
    if age is not None:
        return age
    age = stated_age(name, about)
    if age:
        if age > OLDEST:
            problem = f"is {age} by the description. Give one of up to {OLDEST} in a column 'age'."
            table.add_fault(row, "age", problem)
        table.note("Age read from the description", name)
        return age
    table.note(f"No age, so {_DEFAULT_AGE}", name)
    return _DEFAULT_AGE


def _goal(table: RosterTable, row: int, name: str) -> dict[str, str]:
    text = table.text(row, "goal").rstrip(".。")
    if text:
        return goal_from(text)
    table.note("No goal, so to put some money by", name)
    return {"kind": "savings", "text": "put some money by"}


def _jobs(table: RosterTable, personas: dict[int, _Entry]) -> list[_Entry]:
    """Returns one job for each title that the personas hold, however they spell it."""
    wages = _daily_wages(table, personas)
    holders: dict[str, dict[int, _Entry]] = defaultdict(dict)
    for row, persona in personas.items():
        holders[spelling(persona["job"])][row] = persona
    return [_job(table, staff, wages) for staff in holders.values()]


def _daily_wages(table: RosterTable, personas: dict[int, _Entry]) -> dict[int, float]:
    """Returns the wage of each row that has one, on our scale.

    If the wages have to be scaled, the personas' savings are compressed to suit them.
    """
    wages = {}
    for row in personas:
        wage = table.integer(row, "wage")
        if wage is None:
            continue
        wages[row] = wage
        if wage < 0:
            table.add_fault(row, "wage", "is negative.")
    scale = 1.0
    if max(wages.values(), default=0) > TOP_WAGE:  # weekly, yearly or in another currency
        scale = _DEFAULT_WAGE / median(wage for wage in wages.values() if wage > 0)
        notice = f"Wages scaled to a median of {_DEFAULT_WAGE} a day, and at most {TOP_WAGE}, by"
        table.note(notice, f"{scale:.3g}")
        _compress_savings(table, personas.values())
    return {row: wage * scale for row, wage in wages.items()}


def _compress_savings(table: RosterTable, personas: Iterable[_Entry]) -> None:
    for persona in personas:
        if "savings" not in persona:
            continue
        before = persona["savings"]
        persona["savings"] = compressed(before)
        change = f"{persona['name']} ({before} to {persona['savings']})"
        table.note("Savings compressed to suit those wages", change)


def _job(table: RosterTable, staff: dict[int, _Entry], wages: dict[int, float]) -> _Entry:
    """Returns the job that these personas hold, and gives each of them its title and its skill."""
    holders = list(staff.values())
    title = holders[0]["job"]
    paid = [wages[row] for row in staff if row in wages]
    workplaces = [as_name(table.text(row, "place")) for row in staff]
    workplaces = [place for place in workplaces if place]
    if len(set(paid)) > 1 or len(set(workplaces)) > 1:
        table.note("Jobs given their holders' median wage and first workplace", title)

    skill = _first_skill(holders) or as_name(f"{title} work")
    for persona in holders:
        persona["job"] = title
        persona["skills"].setdefault(skill, _DEFAULT_SKILL)

    if wages and not paid:
        table.note(f"No wage, so {_DEFAULT_WAGE} a day", title)
    wage = round(median(paid)) if paid else _DEFAULT_WAGE
    youngest = min(persona["age"] for persona in holders)
    return {
        "title": title,
        "skill": skill,
        "wage": min(max(wage, 0), TOP_WAGE),
        "place": workplaces[0] if workplaces else "",
        "min_age": min(max(youngest, 0), ADULT),
    }


def _first_skill(personas: Iterable[_Entry]) -> str:
    for persona in personas:
        for skill in persona["skills"]:
            if skill:
                return str(skill)
    return ""
