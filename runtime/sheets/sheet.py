"""A table of text cells, and how its row of headings is found."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from runtime.errors import BadInput

HEADER_WITHIN = 30  # rows; titles and notes may stand above it
_FEWEST_HEADINGS = 2  # that must be known, for a table to be one of those looked for

Grid = dict[int, list[str]]  # rows of cells, by the number that the user's program shows
CountKnown = Callable[[list[str]], int]  # counts the known headings in a row


@dataclass(frozen=True)
class Sheet:
    """A table's headings, and the rows below them."""

    header: list[str]
    rows: Grid  # none is blank
    row_names: Mapping[int, str] = field(default_factory=dict)  # where "row N" wouldn't do
    left_out: tuple[str, ...] = ()  # the parts of the file that aren't in this table

    def where(self, row: int) -> str:
        """Returns how to name a row to the user."""
        return self.row_names.get(row, f"row {row}")


def under_headings(grid: Grid, count_known: CountKnown) -> Sheet:
    """Takes the row with the most known headings as the header, and the rows below it as data."""
    filled = {number: row for number, row in grid.items() if any(row)}
    if not filled:
        return Sheet([], {})
    top = max(list(filled)[:HEADER_WITHIN], key=lambda number: count_known(filled[number]))
    header = filled[top]
    return Sheet(header, {n: row for n, row in filled.items() if n > top and row != header})


def only_sheet(path: Path, grids: Mapping[str, Grid], count_known: CountKnown) -> Sheet:
    """Returns the one of a file's named tables that has the known headings."""
    sheets = {name: under_headings(grid, count_known) for name, grid in grids.items()}
    known = {name: count_known(sheet.header) for name, sheet in sheets.items() if sheet.rows}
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
        case {"name": name, **rest}:
            remarks = ", ".join(filter(None, map(as_cell, rest.values())))
            return f"{name} ({remarks})" if remarks else str(name)
        case dict():
            return "; ".join(f"{key}: {as_cell(item)}".rstrip(": ") for key, item in value.items())
        case list() | tuple():
            return "; ".join(filter(None, map(as_cell, value)))
    return str(value).strip()
