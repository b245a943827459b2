"""What a finished run used, in the terms of `--dry-run`. `python -m tests.used RUN` compares."""

import json
import sys
from collections import Counter
from pathlib import Path

from lifereward.commands.estimate.stages import estimate
from runtime.llm.conversation import Usage
from runtime.store.folder import RunFolder
from sim.siblings import read_siblings
from sim.tree import read_rollout
from tests.commands import rows
from training.run.manifest import Manifest


def _disk(*paths):
    files = (file for path in paths for file in (path, *path.rglob("*")))
    return sum(file.stat().st_size for file in files if file.is_file() and not file.is_symlink())


def _counts(calls, usage):
    tokens = {name: getattr(usage, name) for name in ("prompt", "computed", "generated")}
    return Counter(calls=calls, **tokens)


def _lives(folders, policy=True):
    total = Counter(disk=_disk(*folders))
    for life in (life for f in folders for week in read_rollout(f) for life in week.lives.values()):
        conversations = (*[life.thread] * policy, *life.rulings, *life.by_partner)
        total += _counts(sum(len(conversation.turns) for conversation in conversations), life.usage)
    return total


def _siblings(run):
    budget, total = Manifest.read(RunFolder(run)).settings.accept.sibling_budget, Counter()
    for folder in run.glob("iteration-*/rollout"):
        for week in read_rollout(folder):
            for sibling in read_siblings(folder, week, budget) or ():
                total += sum((_counts(1, turn.usage) for turn in sibling.new_turns), Counter())
    return total


def _cases(folders):
    total = Counter(disk=_disk(*folders))
    for case in (json.loads(p.read_bytes()) for f in folders for p in f.glob("*/*.json")):
        calls = sum(len(speaker["turns"]) for speaker in case["transcript"])
        total += _counts(calls, Usage(**case["tokens"]))
    return total


def used(run):
    """The total's disk is the run folder's, less the report."""
    trained = (r for r in rows(run / "metrics.jsonl") if r["metric"] == "tokens")
    stages = {
        "rollout": _lives([*run.glob("iteration-*/rollout")]) + _siblings(run),
        "train": Counter(
            trained=sum(row["value"] for row in trained),
            disk=_disk(*run.glob("iteration-*/adapter"), *run.glob("iteration-*/samples.jsonl")),
        ),
        "validation": _lives([*run.glob("validation/checkpoint-*")]),
        "floor": _lives([*run.glob("*/random")], policy=False),
        "test": _lives([*run.glob("test/checkpoint-*")]),
    }
    for folder in run.glob("benchmarks/*/*/"):
        stage = f"bench/{folder.name.rpartition('-')[0]}"
        stages[stage] = stages.get(stage, Counter()) + _cases([folder])
    disk = _disk(run) - _disk(run / "report.html")
    return stages | {"total": {**sum(stages.values(), Counter()), "disk": disk}}


def estimated(report):
    return report["stages"] | {"total": report["total"]}


if __name__ == "__main__":
    run = Path(sys.argv[1])
    manifest = Manifest.read(RunFolder(run))
    guessed = estimated(estimate(manifest.settings, manifest.kind, (run / "result.json").exists()))
    for stage, counts in used(run).items():
        for name, count in counts.items():
            if count:
                error = guessed[stage][name] / count - 1
                print(
                    f"{stage:22} {name:9} {guessed[stage][name]:13,} {count:13,.0f} {error:+5.0%}"
                )
