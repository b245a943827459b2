"""Reads the cells of a persona sheet by field, and collects what is wrong with them."""

import ast
import csv
import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import NoReturn

from runtime.errors import BadInput
from runtime.sheets.sheet import as_cell
from sim.authoring.amounts import number, unit_factor
from sim.authoring.cell_lists import Item, items_in
from sim.authoring.checks import some
from sim.authoring.drafts import one_line, refusal, sentences
from sim.authoring.relations import relation_in
from sim.authoring.roster_files import read_personas
from sim.worlds.names import LONGEST_NAME

# For each field, the headings that its column may have.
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
    "enemies": "enemies, enemy, rivals, rival",
    "partner": "partner, spouse",
    "family": "family, relatives",
}
# What people type in a cell that has no value.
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
_LIST_FIELDS = ("skills", "ties", "enemies", "family")
# Columns that say nothing of a person, or that don't belong in a prompt.
_NOT_FOR_PROMPTS = re.compile(
    r"(.* )?(id|uuid|e ?mail|(tele)?phone|mobile|address|url)( number)?"
    r"|index|no|number|row|unnamed \d+"
)
_LONGEST_LITERAL = 10_000  # characters
_LONGEST_CELL = csv.field_size_limit()  # so that a sheet gives the same in every format


def _fields_by_heading() -> dict[str, str]:
    fields = {}
    for field, headings in _HEADINGS.items():
        for heading in headings.split(", "):
            fields[heading] = field
    return fields


_FIELDS = _fields_by_heading()


def _split_unit(heading: str) -> tuple[str, str]:
    """Returns a heading in plain lower-case words, and its unit in brackets."""
    name, *unit = re.split(r"[(\[]", heading, maxsplit=1)
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|[\W_]", " ", name)  # fullName, full_name
    return " ".join(spaced.casefold().split()), "".join(unit)


def _field_of(heading: str) -> str | None:
    return _FIELDS.get(_split_unit(unicodedata.normalize("NFC", heading))[0])


def _count_fields(row: list[str]) -> int:
    """Counts a row's fields: none without a name, and only that without a description."""
    fields = {_field_of(cell) for cell in row} - {None}
    if "name" not in fields:
        return 0
    return len(fields) if "about" in fields else 1


def _as_typed(cell: str) -> str:
    """Returns a cell's text, with a list that pandas has saved as code written out plainly."""
    cell = unicodedata.normalize("NFC", cell).strip()
    if cell.startswith(("[", "{")) and len(cell) <= _LONGEST_LITERAL:
        with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            return as_cell(ast.literal_eval(cell))
    return cell


class RosterTable:
    """A persona sheet, addressed by row number and field.

    Faults and notices are collected as it is read, so that the user sees them all at once.
    """

    def __init__(self, path: Path) -> None:
        self._path = path
        self._sheet = read_personas(path, _count_fields)
        # By field. Columns with unknown headings are under None.
        self._columns: dict[str | None, list[int]] = defaultdict(list)
        for column, heading in enumerate(self._sheet.header):
            self._columns[_field_of(heading)].append(column)
        self._faults: dict[tuple[int, str], str] = {}
        self._noted: dict[str, list[str]] = defaultdict(list)
        self._private = [column for column in self._columns[None] if self._is_private(column)]
        self._check_layout()
        self._refuse_long_cells()
        self.rows = [row for row in self._sheet.rows if not self._is_total(row)]

    def where(self, row: int) -> str:
        return self._sheet.where(row)

    def text(self, row: int, field: str) -> str:
        """Returns a field's text on one line, or "" if it has none.

        Several descriptions are joined. Of any other field's columns, the first value counts.
        """
        given = [one_line(cell) for cell in self._cells(row, field).values()]
        if field == "about":
            return sentences(*given)
        return given[0] if given else ""

    def other_facts(self, row: int) -> list[str]:
        """Returns the cells that no field takes, each after its heading, as in `Secret: ...`."""
        cells: dict[int, str] = {}
        for field in list(self._columns):
            found = list(self._cells(row, field).items())
            if field is None:
                cells.update(found)
            elif field not in ("about", *_LIST_FIELDS):
                cells.update(other for other in found[1:] if other[1] != found[0][1])
        facts = []
        for column in sorted(cells.keys() - set(self._private)):
            heading = one_line(self._sheet.header[column].replace("_", " "))
            label = f"{heading[0].upper()}{heading[1:].rstrip(':')}: " if heading else ""
            facts.append(label + cells[column])
        return facts

    def integer(self, row: int, field: str, rounded: Callable[[float], int] = round) -> int | None:
        """Returns a field's number in our unit, or None if it has none. Other text is a fault."""
        for column, cell in self._cells(row, field).items():
            factor = self._factor(column, field)
            try:
                amount = number(one_line(cell), field)
            except ValueError as error:
                self.add_fault(row, field, str(error), column)
                return None
            if factor != 1 and re.search(r"(?i)\dk\b| k\b|day|y(ea)?r", cell):
                problem = f"'{cell:.60}' has a unit, and so has its heading. Remove one of them."
                self.add_fault(row, field, problem, column)
            if factor >= 1000 and re.search(r"(?<!\d)[1-9]\d{0,2}[.,]\d{3}\b", cell):
                problem = f"'{cell:.60}' may have decimals or thousands. Write 2.1250 or 2125."
                self.add_fault(row, field, problem, column)
            return rounded(round(amount * factor, 6))
        return None

    def items(
        self, row: int, field: str, is_name: Callable[[str], bool] = lambda _: False
    ) -> list[Item]:
        """Returns what a field's cells list, as in `Ann; Bo: -20; Cy (60)`."""
        items = []
        for column, cell in self._cells(row, field).items():
            _, unit = _split_unit(self._sheet.header[column])
            if field != "enemies" and relation_in(unit).hostile:
                self._refuse_heading(column, "may list enemies. If so, call it 'enemies'.")
            if re.search(r"(\d ?(-|\u2013|to) ?\+?|out of |/)(?!100\b)\d", unit):
                self._refuse_heading(column, "levels are out of 100. Convert them, or write 8/10.")
            try:
                items += items_in(cell, is_name)
            except ValueError as error:
                self.add_fault(row, field, str(error), column)
        return items

    def add_fault(self, row: int, field: str, problem: str, column: int | None = None) -> None:
        """Records a problem with a cell, unless it already has one."""
        where = f"{self._path}, {self.where(row)}"
        columns = (
            [column] if column is not None else [*self._cells(row, field), *self._columns[field]]
        )
        if columns:
            where += f", column '{one_line(self._sheet.header[columns[0]])}'"
        elif field:
            where += f", its {field}"
        self._faults.setdefault((row, field), f"{where}: {problem}")

    def refuse_faults(self) -> None:
        """Raises BadInput with every fault so far, in the order of the rows, if there is any."""
        if self._faults:
            raise refusal([message for _, message in sorted(self._faults.items())])

    def note(self, notice: str, example: str) -> None:
        """Records one case of something that the import left out, changed or made up."""
        self._noted[notice].append(example)

    def notices(self) -> list[str]:
        return [f"{notice}: {some(examples)}." for notice, examples in self._noted.items()]

    def _cells(self, row: int, field: str | None) -> dict[int, str]:
        """Returns a field's cells that have a value, by column."""
        cells = self._sheet.rows[row]
        given = {n: _as_typed(cells[n]) for n in self._columns[field] if n < len(cells)}
        no_value = ("",) if field in ("name", "surname") else _NO_VALUE  # someone may be called Nan
        return {n: cell for n, cell in given.items() if one_line(cell).casefold() not in no_value}

    def _factor(self, column: int, field: str) -> float:
        try:
            return unit_factor(_split_unit(self._sheet.header[column])[1], field)
        except ValueError as error:
            self._refuse_heading(column, str(error))

    def _refuse_heading(self, column: int, problem: str) -> NoReturn:
        raise BadInput(f"{self._path}, column '{one_line(self._sheet.header[column])}': {problem}")

    def _is_private(self, column: int) -> bool:
        heading, _ = _split_unit(self._sheet.header[column])
        if heading:
            return bool(_NOT_FOR_PROMPTS.fullmatch(heading))
        return all(cell.isdigit() for cell in self._values(column))  # it numbers the rows

    def _values(self, column: int) -> list[str]:
        cells = (row[column].strip() for row in self._sheet.rows.values() if column < len(row))
        return [cell for cell in cells if cell]

    def _is_total(self, row: int) -> bool:
        summed = re.fullmatch(r"(?i)(grand )?(totals?|sum|average):?", self.text(row, "name"))
        return bool(summed) and not self.text(row, "about")

    def _refuse_long_cells(self) -> None:
        """Refuses what is too long before any of it is read for its meaning, which takes time."""
        names = {*self._columns["name"], *self._columns["surname"]}
        for row, cells in self._sheet.rows.items():
            for column, cell in enumerate(cells[: len(self._sheet.header)]):
                if len(cell) > _LONGEST_CELL:
                    most = LONGEST_NAME if column in names else _LONGEST_CELL
                    problem = f"has {len(cell):,} characters, and can have at most {most:,}."
                    self.add_fault(row, "", problem, column)
                    self.refuse_faults()

    def _check_layout(self) -> None:
        header = self._sheet.header
        if not (self._columns["name"] and self._columns["about"]):
            raise BadInput(
                f"{self._path}: needs personas with the headings or keys 'name' and 'description' "
                f"(or 'about', 'bio', 'persona'). The closest are: {some(header) or 'none':.200}"
            )
        for row in self._sheet.above:
            self.note("Above the headings, so left out", self.where(row))
        for part in self._sheet.left_out:
            self.note("Left out", part)
        for column in self._columns[None]:
            if self._values(column):
                fate = "left out" if column in self._private else "added to the description"
                self.note(f"Columns {fate}", header[column] or f"no. {column + 1}")
        for row, cells in self._sheet.rows.items():
            if "".join(cells[len(header) :]).strip():
                problem = "has more cells than there are headings. Put its text in quotation marks."
                self.add_fault(row, "", problem)
