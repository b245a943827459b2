"""Each arm's gains over the base, as SVG pictures."""

import io
from collections.abc import Sequence
from statistics import fmean
from typing import Any

from eval.comparison.pairing import Block
from eval.comparison.writing import colour_of
from lifereward.commands.study.findings import Finding
from reward.life import PARTS

# Text stays text, a $ in a name is no formula, and the same data gives the same file.
_STYLE = {"svg.fonttype": "none", "text.parse_math": False, "svg.hashsalt": "lifereward"}


def gains_svg(blocks: Sequence[Block]) -> str:
    """Plots the gains on held-out worlds, with a panel for each reward and each part of life."""
    from matplotlib import rc_context  # slow to import
    from matplotlib.figure import Figure
    from matplotlib.ticker import PercentFormatter

    lines = []
    for block in blocks:
        lines += [line for line in block.lines if line.metric in (*block.result.rewards, *PARTS)]
    metrics = dict.fromkeys([*(line.metric for line in lines if line.gain), *PARTS])
    arms = {line.side for line in lines if line.gain}
    with rc_context(_STYLE):
        figure = Figure(figsize=(7.5, 2.4 + len(arms)), layout="constrained")
        panels = dict(zip(metrics, figure.subplots(len(metrics), sharex=True), strict=True))
        for line in lines:
            if line.gain:
                gain, panel = line.gain.value, panels[line.metric]
                low, high = line.gain.interval or (gain, gain)
                error = [[gain - low], [high - gain]]
                panel.errorbar([gain], [line.side], xerr=error, fmt="o", color=colour_of(line))
                beside = ("axes fraction", "data")
                panel.annotate(f"{gain:+z.1%}", (1.01, line.side), xycoords=beside, va="center")
        for metric, panel in panels.items():
            panel.set_title(metric.replace("_", " "), loc="left", fontweight="bold", fontsize=10)
            panel.axvline(0, color="black", linewidth=0.8)
            panel.xaxis.set_major_formatter(PercentFormatter(xmax=1))
            panel.margins(y=0.25)
            panel.invert_yaxis()
        split = blocks[0].result.benchmark.replace("-", " ")
        figure.suptitle(f"Gain over the base on the {split}, with 95% intervals")
        return _as_svg(figure)


def curves_svg(arms: Sequence[str], findings: Sequence[Finding]) -> str:
    """Plots each run's gain against its rollouts' tokens, and each arm's mean over its seeds."""
    from matplotlib import rc_context  # slow to import
    from matplotlib.figure import Figure
    from matplotlib.ticker import EngFormatter, PercentFormatter

    with rc_context(_STYLE):
        figure = Figure(figsize=(7.5, 4.2), layout="constrained")
        panel = figure.subplots()
        for number, arm in enumerate(arms):
            curves = [run.curve for run in findings if run.arm == arm and run.curve]
            for curve in curves:
                tokens, gains = [point.tokens for point in curve], [point.gain for point in curve]
                panel.plot([0, *tokens], [0, *gains], color=f"C{number}", alpha=0.3, linewidth=1)
            if curves:
                steps = list(zip(*curves, strict=False))  # a guard may have stopped one early
                tokens_mean = [fmean(point.tokens for point in step) for step in steps]
                gains_mean = [fmean(point.gain for point in step) for step in steps]
                panel.plot([0, *tokens_mean], [0, *gains_mean], "o-", color=f"C{number}", label=arm)
        panel.axhline(0, color="black", linewidth=0.8)
        panel.xaxis.set_major_formatter(EngFormatter())
        panel.yaxis.set_major_formatter(PercentFormatter(xmax=1))
        panel.set_xlabel("Tokens computed in training rollouts")
        panel.legend(frameon=False)
        figure.suptitle("Gain over the base on the validation worlds; thin lines are seeds")
        return _as_svg(figure)


def _as_svg(figure: Any) -> str:
    svg = io.StringIO()
    figure.savefig(svg, format="svg", metadata={"Date": None})
    return svg.getvalue()
