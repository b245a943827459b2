"""Each side's scores beside the first one's, wherever both were measured in the same way."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Any

from eval.benchmarks.interface import Metric
from eval.benchmarks.results import Result, Scored, sample
from eval.paired import Estimate, Group, difference, mean, relative_gain

COMPARISON_VERSION = 1


@dataclass(frozen=True)
class Side:
    """One checkpoint, or one from each of several runs that differ in their seed."""

    name: str
    members: Sequence[Sequence[Result]]  # all that each has been through


@dataclass(frozen=True)
class Line:
    """One metric of one side. The difference and the gain are from the first side."""

    metric: str
    side: str
    seeds: int  # none for a benchmark's own scripted baseline
    cases: int
    missing: int
    mean: Estimate | None
    difference: Estimate | None = None
    gain: Estimate | None = None
    verdict: str = ""
    judged: bool = False


@dataclass(frozen=True)
class Block:
    """One benchmark under one set of conditions."""

    result: Result  # the first side's
    lines: list[Line]
    apart: Sequence[str] = ()  # what tells it from the other blocks of its benchmark

    @property
    def title(self) -> str:
        result = self.result
        seats = (f"{seat}: {sitter['model']}" for seat, sitter in result.seats.items())
        return ", ".join([f"{result.benchmark}: {len(result.cases)} cases", *seats, *self.apart])

    @property
    def brief(self) -> list[Line]:
        """With each scripted baseline only under the first metric that it has."""
        firsts = {line.side: line for line in reversed(self.lines)}
        return [line for line in self.lines if line.seeds or line is firsts[line.side]]

    @property
    def headline(self) -> list[Line]:
        return [line for line in self.lines if line.metric == self.lines[0].metric]


@dataclass(frozen=True)
class Comparison:
    sides: list[str]
    blocks: list[Block] = field(default_factory=list)
    unpaired: list[str] = field(default_factory=list)

    def rows(self) -> list[dict[str, Any]]:
        return [_row(block, line) for block in self.blocks for line in block.lines]

    def to_json(self) -> dict[str, Any]:
        notes = {b.result.benchmark: b.result.note for b in self.blocks if b.result.note}
        data = {"version": COMPARISON_VERSION, "checkpoints": self.sides, "rows": self.rows()}
        return data | {"notes": notes, "unpaired": self.unpaired}


def compare(sides: Sequence[Side]) -> Comparison:
    """With one side, its scores alone."""
    if not sides:
        return Comparison([])
    first, *others = sides
    blocks = [_block(result, sides) for result in first.members[0]]
    blocks = [b for b in blocks if any(line.seeds and _shows(line, sides) for line in b.lines)]
    unpaired = [reason for side in others for reason in _unpaired(first, side)]
    unpaired += [
        f"{result.benchmark}: only {first.name} has a result for these {len(result.cases)} cases."
        for result in first.members[0]
        if all(block.result is not result for block in blocks)
        and not any(reason.startswith(result.benchmark) for reason in unpaired)
    ]
    blocks = [replace(block, apart=_apart(block.result, blocks)) for block in blocks]
    return Comparison([side.name for side in sides], blocks, unpaired)


def _apart(result: Result, blocks: Sequence[Block]) -> list[str]:
    siblings = [b.result.facts for b in blocks if b.result.benchmark == result.benchmark]
    own = result.facts.items()
    return [f"{key}={value}" for key, value in own if any(s.get(key) != value for s in siblings)]


def _shows(line: Line, sides: Sequence[Side]) -> bool:
    return len(sides) == 1 or line.side != sides[0].name


def _block(result: Result, sides: Sequence[Side]) -> Block:
    lines = []
    for metric in result.metrics:
        first, *others = (_matching(result, metric, side) for side in sides)
        if not first:
            continue
        found = [_line(metric, sides[0].name, first, None)]
        found += [
            _line(metric, s.name, c, first) for s, c in zip(sides[1:], others, strict=True) if c
        ]
        if any(line.cases or line.missing for line in found):
            scripted = (_line(metric, n, [c], None, 0) for n, c in result.baselines.items())
            lines += found + [line for line in scripted if line.cases]
    return Block(result, lines)


def _matching(result: Result, metric: Metric, side: Side) -> list[list[Scored]]:
    """Each member's cases under the same conditions. Nothing, unless every member has them."""
    found = []
    for results in side.members:
        same = (r for r in results if r.benchmark == result.benchmark)
        match = next((r for r in same if not result.differences(r, metric)), None)
        if match is None:
            return []
        found.append(match.cases)
    return found


def _line(
    metric: Metric,
    name: str,
    members: list[list[Scored]],
    baseline: list[list[Scored]] | None,
    seeds: int | None = None,
) -> Line:
    scores = [c.scores[metric.name] for cases in members for c in cases if metric.name in c.scores]
    missing = scores.count(None)
    own = [sample(cases, metric.name) for cases in members]
    # Scores seldom go missing by chance, so a case that anybody lacks is compared for nobody.
    everyone = [case for cases in (*members, *(baseline or ())) for case in cases]
    failed = {case.case for case in everyone if case.scores.get(metric.name, 0) is None}
    group, base = (
        [sample([c for c in cases if c.case not in failed], metric.name) for cases in side or ()]
        for side in (members, baseline)
    )
    comparable = base and all(base) and all(group)
    change = difference(base, group) if comparable else None
    return Line(
        *(metric.name, name, len(members) if seeds is None else seeds),
        *(len(scores) - missing, missing, _mean(own, metric) if all(own) else None),
        change,
        relative_gain(base, group) if comparable else None,
        change.verdict(metric.better) if change else "",
        "judge" in metric.seats,
    )


def _mean(group: Group, metric: Metric) -> Estimate:
    estimate = mean(group)
    if not (estimate.interval and metric.span):
        return estimate
    (low, high), (least, most) = estimate.interval, metric.span
    return Estimate(estimate.value, (max(low, least), min(high, most)))


def _unpaired(first: Side, side: Side) -> Iterator[str]:
    """For each of the side's results, why any of its metrics isn't paired."""
    for result in side.members[0]:
        name = result.benchmark
        lacking = [
            (m, s) for m in result.metrics for s in (first, side) if not _matching(result, m, s)
        ]
        if not lacking:
            continue
        metric, other = lacking[0]
        sat = [[r for r in results if r.benchmark == name] for results in other.members]
        if not all(sat):
            yield f"{name}: there is no result for {'all of ' * (len(sat) > 1)}{other.name}."
            continue
        closest = (min((r.differences(result, metric) for r in rs), key=len) for rs in sat)
        what = (
            name
            if len({m.name for m, _ in lacking}) == len(result.metrics)
            else f"{name}'s {metric.name}"
        )
        reasons = max(closest, key=len)
        whom = first.name if other is first else "the rest of its group"
        yield f"{what}: {side.name} isn't paired with {whom}: {'; '.join(reasons)}."


def _row(block: Block, line: Line) -> dict[str, Any]:
    result, data = block.result, asdict(line)
    row: dict[str, Any] = {"benchmark": result.benchmark, "conditions": result.key}
    row |= {"metric": line.metric, "checkpoint": line.side}
    row |= {key: data[key] for key in ("seeds", "cases", "missing")}
    for name in ("mean", "difference", "gain"):
        estimate = data[name] or {}
        low, high = estimate.get("interval") or (None, None)
        row |= {name: estimate.get("value"), f"{name}_low": low, f"{name}_high": high}
    judge = result.seats["judge"]["model"] if line.judged else ""
    return row | {"verdict": line.verdict, "judge": judge, "note": result.note}
