"""Each arm's gains over the base as an SVG picture, which needs no browser to be made."""

import html
import math
from collections.abc import Sequence

from eval.comparison.pairing import Block
from eval.comparison.writing import colour_of
from reward.life import PARTS

_WIDTH, _LEFT, _RIGHT, _ROW, _TOP = 760, 230, 690, 20, 44


def gains_svg(blocks: Sequence[Block]) -> str:
    """Of held-out worlds."""
    drawn = [line for block in blocks for line in block.lines if line.gain]
    lines = [line for metric in ("life_reward", *PARTS) for line in drawn if line.metric == metric]
    ends = [end for x in lines if x.gain for end in (x.gain.value, *(x.gain.interval or ()))]
    span = max([0.0, *ends]) - min([0.0, *ends]) or 0.01
    power = math.pow(10, math.floor(math.log10(span / 6)))
    step = next(power * n for n in (1, 2, 5, 10) if span / (power * n) <= 6)
    first, last = math.floor(min([0.0, *ends]) / step), math.ceil(max([step, *ends]) / step)

    def place(gain: float) -> float:
        return round(_LEFT + (_RIGHT - _LEFT) * (gain / step - first) / (last - first), 1)

    def text(x: float, y: float, words: str, more: str = "") -> str:
        return f'<text x="{x}" y="{y + 4}" {more}>{html.escape(words)}</text>'

    marks, y, above = [], _TOP, ""
    for line in lines:
        assert line.gain
        if line.metric != above:
            y, above = y + _ROW // 2, line.metric
            marks.append(text(12, y, above.replace("_", " "), 'font-weight="bold"'))
        low, high = map(place, line.gain.interval or (line.gain.value,) * 2)
        colour = colour_of(line)
        marks += [
            text(_LEFT - 12, y, line.side, 'text-anchor="end"'),
            f'<path d="M{low} {y}H{high}" stroke="{colour}" stroke-width="2"/>',
            f'<circle cx="{place(line.gain.value)}" cy="{y}" r="4" fill="{colour}"/>',
            text(_WIDTH - 12, y, f"{line.gain.value:+z.1%}", 'text-anchor="end"'),
        ]
        y += _ROW
    grid = []
    for tick in range(first, last + 1):
        x, colour = place(tick * step), "#d8dee4" if tick else "#24292f"
        grid += [
            f'<path d="M{x} {_TOP - 4}V{y - 6}" stroke="{colour}"/>',
            text(x, y + 6, f"{100 * tick * step:+g}%" if tick else "0", 'text-anchor="middle"'),
        ]
    split = blocks[0].result.benchmark.replace("-", " ")
    title = f"Gain over the base on the {split}, with 95% intervals"
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{_WIDTH}" height="{y + 24}" '
            'font-family="sans-serif" font-size="13" fill="#24292f">',
            '<rect width="100%" height="100%" fill="white"/>',
            text(12, 16, title, 'font-size="15"'),
            *grid,
            *marks,
            "</svg>\n",
        ]
    )
