"""A world from a spreadsheet with a persona in each row."""

import re
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from statistics import median
from typing import Any

from runtime.errors import BadInput
from sim.authoring.checks import every_fault, some
from sim.authoring.drafts import (
    Draft,
    addressed,
    as_name,
    compressed,
    one_line,
    refusal,
    sentences,
)
from sim.authoring.prose import goal_from, stated_age
from sim.authoring.sheets import number, read_sheet, with_minus
from sim.worlds.names import spelling
from sim.worlds.world import ADULT, TOP_WAGE, WORLD_VERSION, World

_HEADINGS = {
    "name": "name, full name, character, character name, resident, first name, given name, "
    "姓名, 名字, nom, nombre",
    "surname": "surname, last name, family name",
    "about": "about, description, desc, bio, biography, persona, profile, summary, personality, "
    "background, backstory, 描述, 简介, beschreibung, descripción",
    "age": "age, years, 年龄, alter, âge, edad",
    "job": "job, job title, occupation, profession, role, position, 职业, beruf, métier",
    "place": "workplace, employer, organization, organisation",
    "wage": "wage, wages, daily wage, pay, salary, income",
    "savings": "savings, money, cash, wealth, deposit, balance",
    "skills": "skills, skill",
    "goal": "goal, goals, ambition, aim, dream",
    "sociability": "sociability",
    "stamina": "stamina",
    "aptitude": "aptitude",
    "likes": "favourite talk, favorite talk",
    "ties": "ties, friends, knows, relationships",
    "partner": "partner, spouse",
    "family": "family, relatives",
}
_FIELDS = {name: field for field, names in _HEADINGS.items() for name in names.split(", ")}
_NO_VALUE = (
    "",
    "-",
    "\u2013",
    "\u2014",
    "?",
    "n/a",
    "#n/a",
    "na",
    "nan",
    "none",
    "null",
    "unknown",
)
_SETTING = "This is a small town, where most people know each other by sight."
_LONGEST_LIST = 10_000  # characters in one cell
_AGE, _JOB, _WAGE, _SKILL, _TIE, _PARTNER = 35, "worker", 55, 35, 35, 65


def _field(heading: str) -> str | None:
    """Whatever its case, its separators and the unit in brackets after it."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|[\W_]", " ", re.sub(r"[(\[].*", "", heading))
    return _FIELDS.get(" ".join(spaced.casefold().split()))


class _Roster:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._sheet = read_sheet(path, lambda row: len(set(map(_field, row)) - {None}))
        self._columns: dict[str | None, list[int]] = defaultdict(list)
        for column, heading in enumerate(self._sheet.header):
            self._columns[_field(heading)].append(column)
        self._faults: dict[tuple[int, str], str] = {}
        self._noted: dict[str, list[str]] = defaultdict(list)

    def _text(self, row: int, field: str) -> str:
        cells = self._sheet.rows[row]
        given = [one_line(cells[column]) for column in self._columns[field] if column < len(cells)]
        if field not in ("name", "surname"):
            given = [cell for cell in given if cell.casefold() not in _NO_VALUE]
        return sentences(*given) if field == "about" else next(iter(given), "")

    def _fault(self, row: int, field: str, problem: str) -> None:
        columns = self._columns[field]
        where = f", column '{one_line(self._sheet.header[columns[0]])}'" if columns else ""
        self._faults.setdefault((row, field), f"{self._path}, row {row}{where}: {problem}")

    def _number(self, row: int, field: str, rounded: Callable[[float], int] = round) -> int | None:
        try:
            return rounded(number(text, field)) if (text := self._text(row, field)) else None
        except ValueError as error:
            self._fault(row, field, str(error))
            return None

    def _weighted(self, row: int, field: str, usual: int) -> dict[str, float]:
        """A list in one cell, as in `Ann; Bo: -20; Cy (60)`."""
        text, weighted = with_minus(self._text(row, field)), {}
        if len(text) > _LONGEST_LIST:
            self._fault(row, field, f"has more than {_LONGEST_LIST:,} characters. List fewer.")
            return {}
        between = "[;|\uff1b]" if re.search("[;|\uff1b]", text) else "[,\uff0c、]"
        for item in re.split(rf"{between}(?![^(]*\))", text):
            found = re.fullmatch(r"(.*?)(?:\s*[:=(]\s*([-+]?\d+(?:\.\d+)?)\)?)?", item.strip())
            if found and found[1]:
                weighted[found[1]] = float(found[2] or usual)
        return weighted

    def draft(self) -> Draft:
        self._check_layout()
        rows = [row for row in self._sheet.rows if not self._is_total(row)]
        if not rows:
            raise BadInput(f"{self._path}: has no personas below its headings.")
        personas = [self._persona(row) for row in rows]
        jobs = self._jobs(rows, personas)
        self._connect(rows, personas)
        data = {
            "version": WORLD_VERSION,
            "setting": _SETTING,
            "places": [{"name": name} for name in dict.fromkeys(j["place"] for j in jobs) if name],
            "jobs": jobs,
            "personas": personas,
        }
        for fault in every_fault(data):
            _, index, field, *_ = fault.location
            blank = personas[int(index)].get(str(field)) == ""
            problem = "is empty. Fill it in, or delete the row." if blank else fault.problem
            self._fault(rows[int(index)], str(field), problem)
        if self._faults:
            raise refusal([message for _, message in sorted(self._faults.items())])
        notices = [f"{what}: {some(names)}." for what, names in self._noted.items()]
        notices.append("A sheet has no setting, so the file has a plain one. Write your own there.")
        origin = f"Imported from {self._path.name}."
        return Draft(World.model_validate(data), origin, tuple(notices))

    def _is_total(self, row: int) -> bool:
        summed = re.fullmatch(r"(?i)(grand )?(totals?|sum|average):?", self._text(row, "name"))
        return bool(summed) and not self._text(row, "about")

    def _check_layout(self) -> None:
        header, rows = self._sheet.header, self._sheet.rows
        if not (self._columns["name"] and self._columns["about"]):
            raise BadInput(
                f"{self._path}: needs a row of headings with 'name' and 'description' (or 'about', "
                f"'bio', 'persona'), and personas below it. The closest is: {some(header):.200}"
            )
        for field, columns in self._columns.items():
            for column in [] if field == "about" else columns[1 if field else 0 :]:
                if any(cells[column : column + 1] not in ([], [""]) for cells in rows.values()):
                    self._noted["Columns left out"].append(header[column] or f"no. {column + 1}")
        for row, cells in rows.items():
            if any(cells[len(header) :]):
                problem = "has more cells than there are headings. Put its text in quotation marks."
                self._fault(row, "", problem)

    def _persona(self, row: int) -> dict[str, Any]:
        name = f"{self._text(row, 'name')} {self._text(row, 'surname')}".strip()
        about, age = self._text(row, "about"), self._number(row, "age", int)
        if age is None:
            stated = stated_age(name, about)
            age = stated or _AGE
            what = "Age read from the description" if stated else f"No age, so {age}"
            self._noted[what].append(name)
        if not (job := as_name(self._text(row, "job"))):
            self._noted[f"No job, so '{_JOB}'"].append(name)
        persona = {
            "name": name,
            "age": age,
            "job": job or _JOB,
            "about": about and addressed(about),
            "goal": self._goal(row, name),
            "savings": self._number(row, "savings"),
            "skills": {as_name(s): n for s, n in self._weighted(row, "skills", _SKILL).items()},
        }
        for field in ("sociability", "stamina", "aptitude", "likes"):
            persona[field] = self._text(row, field).casefold() or None
        return {field: value for field, value in persona.items() if value is not None}

    def _goal(self, row: int, name: str) -> dict[str, str]:
        if text := self._text(row, "goal").rstrip(".。"):
            return goal_from(text)
        self._noted["No goal, so to put some money by"].append(name)
        return {"kind": "savings", "text": "put some money by"}

    def _jobs(self, rows: list[int], personas: list[dict[str, Any]]) -> list[dict[str, Any]]:
        wages = {row: wage for row in rows if (wage := self._number(row, "wage")) is not None}
        for row in (row for row, wage in wages.items() if wage < 0):
            self._fault(row, "wage", "is negative.")
        scale = 1.0
        if max(wages.values(), default=0) > TOP_WAGE:  # weekly, yearly or in another currency
            scale = _WAGE / median(wage for wage in wages.values() if wage > 0)
            scaled = f"Wages scaled to a median of {_WAGE} a day, and at most {TOP_WAGE}, by"
            self._noted[scaled].append(f"{scale:.3g}")
            self._compress_savings(personas)
        holders = defaultdict(list)
        for row, persona in zip(rows, personas, strict=True):
            holders[spelling(persona["job"])].append((row, persona))
        jobs = []
        for staff in holders.values():
            title = staff[0][1]["job"]
            paid = [wages[row] * scale for row, _ in staff if row in wages]
            places = list(filter(None, (as_name(self._text(row, "place")) for row, _ in staff)))
            if len(set(paid)) > 1 or len(set(places)) > 1:
                self._noted["Jobs given their holders' median wage and first workplace"] += [title]
            skills = (skill for _, persona in staff for skill in persona["skills"] if skill)
            skill = next(skills, as_name(f"{title} work"))
            for _, persona in staff:
                persona["job"] = title
                persona["skills"].setdefault(skill, _SKILL)
            wage = min(max(round(median(paid or [_WAGE])), 0), TOP_WAGE)
            youngest = max(0, min(ADULT, *(persona["age"] for _, persona in staff)))
            place = next(iter(places), "")
            jobs.append(
                {"title": title, "skill": skill, "wage": wage, "place": place, "min_age": youngest}
            )
        return jobs

    def _compress_savings(self, personas: list[dict[str, Any]]) -> None:
        for persona in (persona for persona in personas if "savings" in persona):
            was, persona["savings"] = persona["savings"], compressed(persona["savings"])
            change = f"{persona['name']} ({was} to {persona['savings']})"
            self._noted["Savings compressed to suit those wages"].append(change)

    def _connect(self, rows: list[int], personas: list[dict[str, Any]]) -> None:
        """Others may be named in any case, or by a first name that only one has."""
        by_name = {persona["name"]: persona for persona in personas}
        called = defaultdict(list)
        for name in by_name:
            called[spelling(name).split(" ")[0]].append(name)
        called.update({spelling(name): [name] for name in by_name})

        def names_in(item: str, row: int) -> list[str]:
            """As in `Bo (brother)` and `Bo and Zoë`."""
            if called[spelling(item)]:
                return [item]
            if (bare := re.sub(r"\s*\([^()]*\)", "", item)) != item:
                self._noted["Remarks in brackets, left out"].append(f"{item} (row {row})")
            return [name for name in re.split(r"(?:^| )(?:and|&) ", bare) if name]

        def others(row: int, field: str, usual: int) -> dict[str, float]:
            found = {}
            for item, feeling in self._weighted(row, field, usual).items():
                for name in names_in(item, row):
                    if len(meant := called[spelling(name)]) == 1:
                        found[meant[0]] = feeling
                    else:
                        unknown = f"{name} (row {row})"
                        self._noted["Not one persona of the sheet, so left out"].append(unknown)
            return found

        for row, persona in zip(rows, personas, strict=True):
            family, partner = others(row, "family", _TIE), others(row, "partner", _PARTNER)
            persona["ties"] = family | partner | others(row, "ties", _TIE)
            persona["family"], persona["partner"] = list(family), next(iter(partner), "")
        for persona in personas:  # a bond is often written in one of the two rows only
            for relative in (by_name[name] for name in list(persona["family"])):
                if persona["name"] not in relative["family"]:
                    relative["family"].append(persona["name"])
                    relative["ties"].setdefault(persona["name"], _TIE)
            if persona["partner"] and not (spouse := by_name[persona["partner"]])["partner"]:
                spouse["partner"] = persona["name"]
                spouse["ties"].setdefault(persona["name"], _PARTNER)


def read_roster(path: Path) -> Draft:
    return _Roster(path).draft()
