"""A study's comparisons: every arm with the base, and the first arm with each other one."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from statistics import fmean
from typing import Any, Self

from eval.benchmarks.results import Result
from eval.comparison import writing
from eval.comparison.pairing import Comparison, Side, compare
from lifereward.commands.study.design import BASE, Design
from lifereward.commands.study.findings import Finding
from training.stages.evaluate import RANDOM_BASELINE

SUMMARY_VERSION = 1
_TEST, _VALIDATION = "test-worlds", "validation-worlds"
_ROUNDING = 1e-4  # of a loss in float32, with room to spare


@dataclass(frozen=True)
class Summary:
    # One, unless arms differ in the model, the worlds or the like. First come the held-out worlds.
    with_bases: list[Comparison]
    leads: list[Comparison]  # of the first arm over each other one and over chance, on those
    findings: Sequence[Finding]
    notes: list[str]

    @classmethod
    def of(cls, design: Design, findings: Sequence[Finding]) -> Self:
        tested = all(finding.result["test"] for finding in findings)
        worlds, unused = (_TEST, _VALIDATION) if tested else (_VALIDATION, _TEST)

        def shown(results: Sequence[Result]) -> list[Result]:
            kept = (result for result in results if result.benchmark != unused)
            return sorted(kept, key=lambda result: result.benchmark != worlds)

        by_arm = {arm: [f for f in findings if f.arm == arm] for arm in design.arms}
        by_arm = {arm: own for arm, own in by_arm.items() if own}
        arms = {arm: Side(arm, [shown(f.best) for f in own]) for arm, own in by_arm.items()}
        with_bases: list[Comparison] = []
        for key in dict.fromkeys(own[0].base_key for own in by_arm.values()):
            alike = [arm for arm, own in by_arm.items() if own[0].base_key == key]
            bases = _distinct([shown(finding.base) for arm in alike for finding in by_arm[arm]])
            base = Side(f"{BASE} of {alike[0]}" if with_bases else BASE, bases)
            with_bases.append(compare([base, *(arms[arm] for arm in alike)]))
        first, *others = arms.values()
        leads = [
            compare([_on_worlds(side), _on_worlds(first)])
            for side in others + _random_baseline(first)
        ]
        notes = [*_notes(design, by_arm), *(why for lead in leads for why in lead.unpaired)]
        return cls(with_bases, leads, findings, notes)

    @property
    def combined(self) -> Comparison:
        """Each line's difference is from the base above it."""
        parts = self.with_bases
        return Comparison(
            [side for part in parts for side in part.sides],
            [block for part in parts for block in part.blocks],
            [why for part in parts for why in part.unpaired],
        )

    def lead_cells(self) -> Iterator[list[str]]:
        """In the order of `writing.headings`, with the two sides as one name."""
        for lead in self.leads:
            for block in lead.blocks:
                for _, _, _, *cells in writing.cells(block.headline[1:], paired=True):
                    yield [" over ".join(reversed(lead.sides)), *cells]

    def markdown(self) -> str:
        parts = [writing.markdown(comparison).rstrip() for comparison in self.with_bases]
        if rows := [*self.lead_cells()]:
            head = ["", *writing.headings(paired=True)[3:]]
            parts += ["### Life reward, between arms", writing.markdown_table(head, rows, names=1)]
        return "\n\n".join([*parts, *map(writing.markdown_text, self.notes)]) + "\n"

    def to_json(self) -> dict[str, Any]:
        leads = [
            {"over": lead.sides[0], **row}
            for lead in self.leads
            for row in lead.rows()
            if row["checkpoint"] != lead.sides[0]
        ]
        runs = [
            {"arm": f.arm, "seed": f.seed, "agent_weeks": f.agent_weeks, **f.result}
            for f in self.findings
        ]
        own = {"version": SUMMARY_VERSION, "leads": leads, "runs": runs, "remarks": self.notes}
        return self.combined.to_json() | own


def _distinct(bases: list[list[Result]]) -> list[list[Result]]:
    """Another machine rounds otherwise. That makes another base only if it changed a reply."""
    scores = [
        {
            (result.key, case.case, metric): score
            for result in base
            for case in result.cases
            for metric, score in case.scores.items()
            if score is not None
        }
        for base in bases
    ]
    return [
        base
        for place, (base, own) in enumerate(zip(bases, scores, strict=True))
        if not any(
            own.keys() == other.keys() and all(abs(own[k] - other[k]) < _ROUNDING for k in own)
            for other in scores[:place]
        )
    ]


def _random_baseline(side: Side) -> list[Side]:
    """The random engine on its held-out worlds, if it has lived them."""
    held_out = side.members[0][0]
    cases = held_out.baselines.get(RANDOM_BASELINE)
    return [Side(RANDOM_BASELINE, [[replace(held_out, cases=cases)]])] if cases else []


def _on_worlds(side: Side) -> Side:
    return Side(side.name, [[replace(results[0], baselines={})] for results in side.members])


def _notes(design: Design, by_arm: dict[str, list[Finding]]) -> Iterator[str]:
    findings = [finding for own in by_arm.values() for finding in own]
    if len(findings) < len(design.runs):
        yield f"Unfinished: this is {len(findings)} of {len(design.runs)} runs."
    lived = {arm: round(fmean(f.agent_weeks for f in own)) for arm, own in by_arm.items()}
    if len(amounts := set(lived.values())) == 1:
        yield f"Each run lived {amounts.pop():,} agent-weeks to train on."
    else:
        each = ", ".join(f"{arm} {weeks:,}" for arm, weeks in lived.items())
        yield f"The arms lived unequal numbers of agent-weeks to train on: {each}."
    if single := [arm for arm, own in by_arm.items() if len(own) == 1]:
        yield f"With one seed, the intervals of {', '.join(single)} cover only other worlds."
    tests = [finding.result["test"] for finding in findings if finding.result["test"]]
    looks = sum(test["checkpoints_tested"] for test in tests)
    yield f"The test worlds have been used on {looks} adapter{'s' * (looks != 1)}."
    for finding in findings:
        if guards := dict.fromkeys(alarm["guard"] for alarm in finding.result["guards"]):
            yield f"Guards that tripped in {finding.arm}, seed {finding.seed}: {', '.join(guards)}."
