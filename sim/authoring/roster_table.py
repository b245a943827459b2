"""Reads the cells of a persona sheet by field, and collects what is wrong with them."""

import re
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path

from runtime.errors import BadInput
from sim.authoring.checks import some
from sim.authoring.drafts import one_line, refusal, sentences
from sim.authoring.sheets import number, read_sheet, with_minus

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
_LONGEST_LIST = 10_000  # characters in one cell
# An item of a list and its weight, if it has one, as in `Bo`, `Bo: -20` or `Cy (60)`.
_WEIGHTED_ITEM = re.compile(r"(?P<name>.*?)(?:\s*[:=(]\s*(?P<weight>[-+]?\d+(?:\.\d+)?)\)?)?")


def _fields_by_heading() -> dict[str, str]:
    fields = {}
    for field, headings in _HEADINGS.items():
        for heading in headings.split(", "):
            fields[heading] = field
    return fields


_FIELDS = _fields_by_heading()


def _field_of(heading: str) -> str | None:
    """Returns a heading's field, whatever its case, its separators and its unit in brackets."""
    without_unit = re.sub(r"[(\[].*", "", heading)
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|[\W_]", " ", without_unit)  # fullName, full_name
    return _FIELDS.get(" ".join(spaced.casefold().split()))


def _count_fields(row: list[str]) -> int:
    fields = {_field_of(cell) for cell in row}
    return len(fields - {None})


class RosterTable:
    """A persona sheet, addressed by row number and field.

    Faults and notices are collected as it is read, so that the user sees them all at once.
    """

    def __init__(self, path: Path) -> None:
        self._path = path
        self._sheet = read_sheet(path, _count_fields)
        # By field. Columns with unknown headings are under None.
        self._columns: dict[str | None, list[int]] = defaultdict(list)
        for column, heading in enumerate(self._sheet.header):
            self._columns[_field_of(heading)].append(column)
        self._faults: dict[tuple[int, str], str] = {}
        self._noted: dict[str, list[str]] = defaultdict(list)
        self._check_layout()
        self.rows = [row for row in self._sheet.rows if not self._is_total(row)]

    def text(self, row: int, field: str) -> str:
        """Returns a field's text on one line, or "" if it has none.

        Several descriptions are joined. Of any other field's columns, the first value counts.
        """
        cells = self._sheet.rows[row]
        given = [one_line(cells[column]) for column in self._columns[field] if column < len(cells)]
        if field not in ("name", "surname"):  # somebody may be called Nan
            given = [cell for cell in given if cell.casefold() not in _NO_VALUE]
        if field == "about":
            return sentences(*given)
        return given[0] if given else ""

    def integer(self, row: int, field: str, rounded: Callable[[float], int] = round) -> int | None:
        """Returns a field's number, or None if it has none. Any other text is a fault."""
        text = self.text(row, field)
        if not text:
            return None
        try:
            return rounded(number(text, field))
        except ValueError as error:
            self.add_fault(row, field, str(error))
            return None

    def weighted_list(self, row: int, field: str, default: int) -> dict[str, float]:
        """Returns the items listed in one cell, as in `Ann; Bo: -20; Cy (60)`, with weights."""
        text = with_minus(self.text(row, field))
        if len(text) > _LONGEST_LIST:
            self.add_fault(row, field, f"has more than {_LONGEST_LIST:,} characters. List fewer.")
            return {}
        # Commas separate the items only if no semicolon or bar does, and never inside brackets.
        separator = "[;|\uff1b]" if re.search("[;|\uff1b]", text) else "[,\uff0c、]"
        weights = {}
        for item in re.split(rf"{separator}(?![^(]*\))", text):
            found = _WEIGHTED_ITEM.fullmatch(item.strip())
            if found and found["name"]:
                weights[found["name"]] = float(found["weight"] or default)
        return weights

    def add_fault(self, row: int, field: str, problem: str) -> None:
        """Records a problem with a cell, unless it already has one."""
        where = f"{self._path}, row {row}"
        columns = self._columns[field]
        if columns:
            where += f", column '{one_line(self._sheet.header[columns[0]])}'"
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

    def _is_total(self, row: int) -> bool:
        summed = re.fullmatch(r"(?i)(grand )?(totals?|sum|average):?", self.text(row, "name"))
        return bool(summed) and not self.text(row, "about")

    def _check_layout(self) -> None:
        header = self._sheet.header
        if not (self._columns["name"] and self._columns["about"]):
            raise BadInput(
                f"{self._path}: needs a row of headings with 'name' and 'description' (or 'about', "
                f"'bio', 'persona'), and personas below it. The closest is: {some(header):.200}"
            )
        for column in self._unused_columns():
            if any(column < len(cells) and cells[column] for cells in self._sheet.rows.values()):
                self.note("Columns left out", header[column] or f"no. {column + 1}")
        for row, cells in self._sheet.rows.items():
            if any(cells[len(header) :]):
                problem = "has more cells than there are headings. Put its text in quotation marks."
                self.add_fault(row, "", problem)

    def _unused_columns(self) -> list[int]:
        """Returns the columns with an unknown heading, and those that repeat a field."""
        unused = []
        for field, columns in self._columns.items():
            if field is None:
                unused += columns
            elif field != "about":  # descriptions are joined
                unused += columns[1:]
        return unused
