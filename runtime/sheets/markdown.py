"""Reads a table in a Markdown file."""

import re
from pathlib import Path
from typing import Any

from runtime.errors import BadInput
from runtime.sheets.sheet import CountKnown, Grid, Sheet, only_sheet
from runtime.store.files import read_text

_BAR = re.compile(r"(?<!\\)\|")
_LINE_BREAK = re.compile(r"<br\s*/?>", re.IGNORECASE)


def read_markdown(path: Path, count_known: CountKnown) -> Sheet:
    """Reads the table that has the known headings. Its rows are numbered as the file's lines."""
    from markdown_it import MarkdownIt  # slow to import

    text = read_text(path)
    lines = text.split("\n")
    grids: dict[str, Grid] = {}
    grid: Grid = {}
    cells: list[str] | None = None  # of the row that is open
    number = 0
    for token in MarkdownIt(options_update={"html": False}).enable("table").parse(text):
        if token.map:
            number = token.map[0] + 1
        if token.type == "table_open":
            grid = grids[f"the table at line {number}"] = {}
        elif token.type == "tr_open":
            cells = grid[number] = []
        elif token.type == "inline" and cells is not None:
            cells.append(_plain_text(token))
        elif token.type == "inline" and token.content.startswith("|"):
            raise BadInput(f"{path}, row {number}: is in no table. Remove the blank line above it.")
        elif token.type == "tr_close" and cells is not None:
            # Markdown drops the cells that have no heading.
            typed = _BAR.split(lines[number - 1].strip(" \t>").removeprefix("|"))
            if any(cell.strip() for cell in typed[len(cells) :]):
                raise BadInput(
                    f"{path}, row {number}: has more cells than there are headings. Write a bar "
                    "within a cell as \\|."
                )
            cells = None
    return only_sheet(path, grids, count_known)


def _plain_text(cell: Any) -> str:
    """Returns a cell's words, without emphasis or the targets of links."""
    words = "".join(part.content for part in cell.children or ())
    return _LINE_BREAK.sub("\n", words).strip()
