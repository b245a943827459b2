"""Writes a comparison as table cells, Markdown, CSV or a chart. Each escapes the names in it."""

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
    """Returns a table's headings. The last column, for remarks, has none."""
    of_change = (
        ["difference", "95% interval", "gain", "95% interval"] if paired else ["95% interval"]
    )
    return ["metric", "checkpoint", "mean", *of_change, ""]


def cells(lines: Sequence[Line], paired: bool) -> Iterator[list[str]]:
    """Yields each line's cells, in the order of `headings`. A metric is named on its first line."""
    previous_metric = ""
    for line in lines:
        metric = "" if line.metric == previous_metric else _metric_label(line)
        previous_metric = line.metric
        digits = _digits(lines, line.metric)
        mean, interval = figures(line.mean, f"z.{digits}f")
        row = [metric, _side_label(line), mean]
        if paired:
            row += figures(line.difference, f"+z.{digits}f")
            row += figures(line.gain, "+z.1%")
        else:
            row.append(interval)
        row.append(_remarks(line))
        yield row


def lead_headings() -> list[str]:
    return ["metric", "lead", *headings(paired=True)[3:]]


def lead_cells(comparison: Comparison) -> Iterator[list[str]]:
    """Yields a row for each lead in each benchmark's headline metric, as `lead_headings` says."""
    for lead in comparison.leads:
        over, leader = lead.sides
        for block in lead.blocks:
            for line in block.headline:
                if line.difference:
                    ((metric, _side, _mean, *of_change),) = cells([line], paired=True)
                    yield [
                        f"{block.result.benchmark}: {metric}",
                        f"{leader} over {over}",
                        *of_change,
                    ]


def _metric_label(line: Line) -> str:
    return f"{line.metric} (judged)" if line.judged else line.metric


def _side_label(line: Line) -> str:
    if line.seeds == 0:
        return f"{line.side} (scripted)"
    if line.seeds == 1:
        return line.side
    return f"{line.side} ({line.seeds} seeds)"


def _digits(lines: Sequence[Line], metric: str) -> int:
    """Returns how many decimals to show of a metric: fewer if any of its means is large."""
    means = [line.mean.value for line in lines if line.metric == metric and line.mean]
    return 1 if any(abs(mean) >= 10 for mean in means) else 3


def _remarks(line: Line) -> str:
    remarks = [line.verdict] if line.verdict else []
    if line.missing:
        remarks.append(f"{line.missing} missing")
    return ", ".join(remarks)


def figures(estimate: Estimate | None, style: str) -> list[str]:
    """Returns the cells of a value and of its interval, in the format `style`."""
    if estimate is None:
        return ["", ""]
    ends = [format(end, style) for end in estimate.interval or ()]
    return [format(estimate.value, style), " to ".join(ends)]


def markdown_text(words: str) -> str:
    """Returns the words on one line, with all that Markdown would read as markup escaped."""
    return re.sub(r"([\\`*\[\]<>|&#~$]|\b_|_\b)", r"\\\1", " ".join(words.split()))


def markdown_table(head: Sequence[str], rows: Iterable[Sequence[str]], names: int) -> str:
    """Returns a table whose rows have `names` names, then figures, and then a remark."""
    numbers = len(head) - names - 1
    alignments = ["---"] * names + ["--:"] * numbers + ["---"]
    lines = [_markdown_row(head), f"|{'|'.join(alignments)}|"]
    lines += [_markdown_row(row) for row in rows]
    return "\n".join(lines)


def _markdown_row(row: Sequence[str]) -> str:
    return "| " + " | ".join(markdown_text(cell) for cell in row) + " |"


def markdown(comparison: Comparison) -> str:
    """Returns a section with a table for each benchmark, and then what couldn't be paired."""
    paired = len(comparison.sides) > 1
    parts = []
    if paired:
        parts.append(f"Differences and gains are from {markdown_text(comparison.sides[0])}.")
    for block in comparison.blocks:
        table = markdown_table(headings(paired), cells(block.lines, paired), names=2)
        parts += [f"### {markdown_text(block.title)}", table, markdown_text(block.result.note)]
    parts += leads_markdown(comparison)
    parts += [markdown_text(reason) for reason in comparison.unpaired]
    return "\n\n".join(part for part in parts if part) + "\n"


def leads_markdown(comparison: Comparison) -> list[str]:
    """Returns the heading and the table of the leads, if there are any."""
    rows = list(lead_cells(comparison))
    return ["### Leads", markdown_table(lead_headings(), rows, names=2)] if rows else []


def _inert(cell: object) -> object:
    """Puts a quote mark before anything in a cell that a spreadsheet would run as a formula.

    Where a spreadsheet's separator is a semicolon or a tab, a cell starts after those too.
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
    """Returns a plotly figure with a panel for each benchmark's differences in its first metric."""
    from plotly.subplots import make_subplots  # slow to import

    panels = []
    for block in comparison.blocks:
        lines = [line for line in block.headline if line.difference]
        if lines:
            panels.append((block, lines))
    heights = [90 + 26 * len(lines) for _, lines in panels] or [90]
    figure = make_subplots(
        rows=len(heights),
        row_heights=[height - 70 for height in heights],
        vertical_spacing=70 / sum(heights),
        subplot_titles=[_escaped(f"{lines[0].metric} in {block.title}") for block, lines in panels],
    )
    for row, (block, lines) in enumerate(panels, 1):
        for line in lines:
            assert line.difference
            value = line.difference.value
            low, high = line.difference.interval or (value, value)
            figure.add_scatter(
                x=[value],
                y=[_escaped(line.side)],
                error_x={"array": [high - value], "arrayminus": [value - low]},
                mode="markers",
                marker={"color": colour_of(line), "size": 9},
                hovertext=_escaped(block.result.note),
                name=line.verdict,
                row=row,
                col=1,
            )
    title = f"Difference from {_escaped(comparison.sides[0])}, with 95% intervals"
    figure.update_xaxes(rangemode="tozero", zerolinecolor="#24292f", zerolinewidth=1)
    figure.update_yaxes(type="category", autorange="reversed")
    figure.update_annotations(font_size=13)
    return figure.update_layout(
        title=title, showlegend=False, height=sum(heights) + 110, template="plotly_white"
    )


def _escaped(text: str) -> str:
    """Escapes the text, since plotly reads HTML tags in its labels."""
    return html.escape(text, quote=False)
