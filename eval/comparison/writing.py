"""A comparison as cells of text, Markdown, CSV and a chart. Names stay text in each."""

import csv
import html
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from eval.comparison.pairing import Comparison, Line
from eval.paired import Estimate

_COLOURS = {"better": "#1a7f37", "worse": "#cf222e"}
_FORMULA = re.compile(r'(\A|[;\t\r\n])(?=[ "]*[=+@\uff1d\uff0b\uff0d\uff20-])')


def headings(paired: bool) -> list[str]:
    figures = ["difference", "95% interval", "gain", "95% interval"] if paired else ["95% interval"]
    return ["metric", "checkpoint", "mean", *figures, ""]


def cells(lines: Sequence[Line], paired: bool) -> Iterator[list[str]]:
    """In the order of `headings`."""
    above = ""
    for line in lines:
        metric = "" if line.metric == above else line.metric + " (judged)" * line.judged
        above = line.metric
        kind = {0: " (scripted)", 1: ""}.get(line.seeds, f" ({line.seeds} seeds)")
        digits = (
            1 if any(abs(x.mean.value) >= 10 for x in lines if x.metric == above and x.mean) else 3
        )
        figures = _figures(line.mean, f"z.{digits}f")
        if paired:
            figures[1:] = _figures(line.difference, f"+z.{digits}f") + _figures(line.gain, "+z.1%")
        remarks = (line.verdict, f"{line.missing} missing" if line.missing else "")
        yield [metric, line.side + kind, *figures, ", ".join(filter(None, remarks))]


def _figures(estimate: Estimate | None, style: str) -> list[str]:
    if estimate is None:
        return ["", ""]
    numbers = (estimate.value, *(estimate.interval or ()))
    value, *ends = (format(number, style) for number in numbers)
    return [value, " to ".join(ends)]


def markdown_text(words: str) -> str:
    return re.sub(r"([\\`*\[\]<>|&#~$]|\b_|_\b)", r"\\\1", " ".join(words.split()))


def markdown_table(head: Sequence[str], rows: Iterable[Sequence[str]], names: int) -> str:
    """A row is its names, its figures and a remark."""
    lines = ["|".join(["", *(f" {markdown_text(c)} " for c in row), ""]) for row in (head, *rows)]
    lines.insert(1, "|" + "---|" * names + "--:|" * (len(head) - names - 1) + "---|")
    return "\n".join(lines)


def markdown(comparison: Comparison) -> str:
    text, paired = markdown_text, len(comparison.sides) > 1
    parts = [f"Differences and gains are from {text(comparison.sides[0])}."] * paired
    for block in comparison.blocks:
        table = markdown_table(headings(paired), cells(block.lines, paired), names=2)
        parts += [f"### {text(block.title)}", table, text(block.result.note)]
    return "\n\n".join(filter(None, parts + list(map(text, comparison.unpaired)))) + "\n"


def _inert(cell: object) -> object:
    """A spreadsheet would run a cell that starts like a formula, unless a quote mark leads it.

    Where its separator is a semicolon or a tab, a cell starts after those too.
    """
    return _FORMULA.sub(r"\1'", cell) if isinstance(cell, str) else cell


def as_csv(comparison: Comparison) -> str:
    rows, out = comparison.rows(), io.StringIO()
    writer = csv.writer(out)
    writer.writerow(rows[0])
    for row in rows:
        writer.writerow(map(_inert, row.values()))
    return out.getvalue()


def colour_of(line: Line) -> str:
    return _COLOURS.get(line.verdict, "#57606a")


def chart(comparison: Comparison) -> Any:
    """A plotly figure: for each benchmark, the differences in its headline metric."""
    from plotly.subplots import make_subplots

    panels = [(b, [x for x in b.headline if x.difference]) for b in comparison.blocks]
    panels = [(block, lines) for block, lines in panels if lines]
    heights = [90 + 26 * len(lines) for _, lines in panels] or [90]
    figure = make_subplots(
        rows=len(heights),
        row_heights=[height - 70 for height in heights],
        vertical_spacing=70 / sum(heights),
        subplot_titles=[
            html.escape(f"{lines[0].metric} in {b.title}", False) for b, lines in panels
        ],
    )
    for row, (block, lines) in enumerate(panels, 1):
        for line in lines:
            assert line.difference
            value = line.difference.value
            low, high = line.difference.interval or (value, value)
            figure.add_scatter(
                x=[value],
                y=[html.escape(line.side, False)],
                error_x={"array": [high - value], "arrayminus": [value - low]},
                mode="markers",
                marker={"color": colour_of(line), "size": 9},
                hovertext=html.escape(block.result.note, False),
                name=line.verdict,
                row=row,
                col=1,
            )
    title = f"Difference from {html.escape(comparison.sides[0], False)}, with 95% intervals"
    figure.update_xaxes(rangemode="tozero", zerolinecolor="#24292f", zerolinewidth=1)
    figure.update_yaxes(type="category", autorange="reversed")
    figure.update_annotations(font_size=13)
    return figure.update_layout(
        title=title, showlegend=False, height=sum(heights) + 110, template="plotly_white"
    )
