"""Each checkpoint's figures: the stages' metrics, held-out worlds and benchmarks."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from eval.benchmarks.results import RANDOM_BASELINE, Result
from eval.comparison import writing
from eval.comparison.pairing import Block, Comparison, Side, compare
from lifereward.report.packs import Packs
from runtime.store.folder import RunFolder
from runtime.store.tracking import Tracker
from training.run.checkpoints import Checkpoint, checkpoint_name
from training.run.manifest import Manifest

_STAGES = ("rollout", "accept", "train", "validation", "test", "bench")

Metrics = dict[str, list[dict[str, float]]]  # by stage, a row for each iteration


def model_name(manifest: Manifest) -> str:
    """Returns the policy's name for display, with any adapter's and without local paths."""
    policy = manifest.settings.policy
    if policy.engine == "random":
        return "random engine"
    model = Path(policy.model).name if Path(policy.model).is_absolute() else policy.model
    return f"{model} + {policy.adapter.name}" if policy.adapter else model


def metrics(folder: RunFolder, sound: int, packs: Packs) -> Metrics:
    """Returns the metrics that each stage logged, as far as the last `sound` checkpoint."""
    found: Metrics = {stage: [] for stage in _STAGES}
    with packs.if_readable(folder.metrics):
        tracker = Tracker(folder)
        for stage, rows in found.items():
            last = sound + 1 if stage in ("rollout", "accept") else sound
            for number in range(last + 1):
                if values := tracker.metrics(stage, number):
                    rows.append({"iteration": number, **values})
    return found


def blocks(folder: RunFolder, manifest: Manifest, sound: int, packs: Packs) -> list[dict[str, Any]]:
    """Returns a table for every result: beside the base's where they pair, and otherwise alone."""
    sides = {}
    for number in range(sound + 1):
        name = model_name(manifest) if manifest.kind == "evaluation" else checkpoint_name(number)
        with packs.if_readable(folder.benchmarks(number)):
            if results := Checkpoint(folder, number).results():
                sides[number] = Side(name, [results])
    has_base = 0 in sides
    found = compare(list(sides.values()), [RANDOM_BASELINE]).blocks if has_base else []
    for side in sides.values():
        alone = [result for result in side.members[0] if not _is_among(result, side.name, found)]
        found = found + compare([Side(side.name, [alone])]).blocks
    return [_block_as_json(block) for block in found]


def _is_among(result: Result, side: str, found: Sequence[Block]) -> bool:
    """Returns whether one of these blocks already shows this side's result."""
    for block in found:
        if block.result.benchmark != result.benchmark:
            continue
        shows_side = any(line.side == side for line in block.lines)
        pairs = any(not result.differences(block.result, metric) for metric in result.metrics)
        if shows_side and pairs:
            return True
    return False


def _block_as_json(block: Block) -> dict[str, Any]:
    paired = any(line.difference for line in block.lines)
    return {
        "benchmark": block.result.benchmark,
        "title": block.title,
        "units": len({case.unit for case in block.result.cases}),
        "note": block.result.note,
        "better": {metric.name: metric.better for metric in block.result.metrics},
        "rows": Comparison([], [block]).rows(),
        "headings": writing.headings(paired),
        "cells": list(writing.cells(block.brief, paired)),
    }
