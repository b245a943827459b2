"""A table of text cells, and how its row of headings is found."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime
from pathlib import Path

from runtime.errors import BadInput

HEADER_WITHIN = 30  # rows; titles and notes may stand above it
_FEWEST_HEADINGS = 2  # that must be known, for a table to be one of those looked for
_LEVEL_KEYS = ("level", "score", "value", "weight", "strength", "feeling", "affinity")

Grid = dict[int, list[str]]  # rows of cells, by the number that the user's program shows
CountKnown = Callable[[list[str]], int]  # counts the known headings in a row


@dataclass(frozen=True)
class Sheet:
    """A table's headings, and the rows below them."""

    header: list[str]
    rows: Grid  # none is blank
    above: Grid = field(default_factory=dict)  # titles and notes
    row_names: Mapping[int, str] = field(default_factory=dict)  # where "row N" wouldn't do
    left_out: tuple[str, ...] = ()  # the parts of the file that aren't in this table

    def where(self, row: int) -> str:
        """Returns how to name a row to the user."""
        return self.row_names.get(row, f"row {row}")


def under_headings(grid: Grid, count_known: CountKnown) -> Sheet:
    """Takes the first row with the most known headings as the header, and those below as data."""
    filled = {number: row for number, row in grid.items() if "".join(row).strip()}
    if not filled:
        return Sheet([], {})
    top = max(list(filled)[:HEADER_WITHIN], key=lambda number: count_known(filled[number]))
    rows = {n: row for n, row in filled.items() if n > top and row != filled[top]}
    above = {n: row for n, row in filled.items() if n < top}
    return Sheet([heading.strip() for heading in filled[top]], rows, above)


def only_sheet(path: Path, grids: Mapping[str, Grid], count_known: CountKnown) -> Sheet:
    """Returns the one of a file's named tables that has the known headings."""
    sheets = {name: under_headings(grid, count_known) for name, grid in grids.items()}
    filled = {name: sheet for name, sheet in sheets.items() if sheet.rows} or sheets
    known = {name: count_known(sheet.header) for name, sheet in filled.items()}
    if not known:
        return Sheet([], {})
    wanted = [name for name, count in known.items() if count >= _FEWEST_HEADINGS]
    if len(wanted) > 1:
        raise BadInput(f"{path}: {' and '.join(wanted[:2])} could both be meant. Keep one of them.")
    chosen = max(known, key=known.__getitem__)
    return replace(sheets[chosen], left_out=tuple(name for name in known if name != chosen))


def as_cell(value: object) -> str:
    """Returns a typed value as someone would type it: a list as `a; b`, a mapping as `a: 1`."""
    match value:
        case None:
            return ""
        case bool():
            return "yes" if value else "no"
        case float():
            text = f"{value:.15g}"
            could_be_thousands = abs(value) >= 1 and len(text.partition(".")[2]) == 3
            return f"{text}0" if could_be_thousands else text
        case datetime():
            return str(value).removesuffix(" 00:00:00")
        case {"name": name, **rest}:
            remarks = ", ".join(_remark(key, item) for key, item in rest.items() if as_cell(item))
            return f"{name} ({remarks})" if remarks else str(name)
        case dict():
            return "; ".join(f"{key}: {as_cell(item)}".rstrip(": ") for key, item in value.items())
        case list() | tuple():
            return "; ".join(filter(None, map(as_cell, value)))
    return str(value).strip()


def _remark(key: object, value: object) -> str:
    """Returns a value beside a name. A number that isn't a level keeps its key, as in `years 3`."""
    needs_key = isinstance(value, int | float) and str(key).casefold() not in _LEVEL_KEYS
    return f"{key} {as_cell(value)}" if needs_key else as_cell(value)
