"""Every resident's life, in as much detail as there is room for.

What was said gives way first, and then whole weeks. What is kept is spread evenly over the lives.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from lifereward.report.packs import Packs, packed
from lifereward.report.weeks import Lived
from reward.settings import RewardSettings
from runtime.store.folder import RunFolder
from training.run.checkpoints import checkpoint_name

_GOLDEN = 0.6180339887  # the fractions of its multiples are spread evenly, however few are taken


@dataclass
class _World:
    name: str
    held_out: bool
    files: list[Path]
    ahead: int = 0  # how many of them turned out to be a look ahead
    about: dict[str, str] = field(default_factory=dict)
    figures: list[dict[str, Any]] = field(default_factory=list)  # of each week that was read
    weeks: list[dict[str, Any]] = field(default_factory=list)  # with the numbers of their packs


class _Read(NamedTuple):
    world: _World
    week: int
    deeds: str
    words: str


def rollout_name(iteration: int) -> str:
    return f"rollout {iteration}"


def pack_stories(folder: RunFolder, weights: RewardSettings, packs: Packs) -> list[dict[str, Any]]:
    worlds = list(_worlds(folder))
    read = list(_read(worlds, weights, packs))
    sheets = [packs.add(packed(_sheet(world))) if world.figures else None for world in worlds]
    deeds = [packs.add(week.deeds) for week in read]
    for week, number in zip(read, deeds, strict=True):
        if number is not None:
            words = packs.add(week.words)
            week.world.weeks.append({"week": week.week, "deeds": number, "words": words})
    return [
        {
            "name": world.name,
            "recorded": len(world.files) - world.ahead,
            "sheet": sheet,
            "weeks": sorted(world.weeks, key=lambda week: week["week"]),
        }
        for world, sheet in zip(worlds, sheets, strict=True)
    ]


def _worlds(folder: RunFolder) -> Iterator[_World]:
    """The latest first. By their files, since an unfinished rollout has no list of its forks."""
    numbers = range(folder.trained + 1, -1, -1)
    rollouts = [(rollout_name(n), False, folder.rollout(n)) for n in numbers]
    rollouts += [
        (f"{split} of {checkpoint_name(n)}", True, folder.held_out(split, n))
        for split in ("test", "validation")
        for n in numbers
    ]
    for name, held_out, rollout in rollouts:
        for world in sorted(rollout.glob("*/"), key=_by_number):
            # Of two files for one week, the earlier fork's is its look ahead.
            files = sorted(world.glob("fork-*-branch-0-week-*.jsonl"), key=_by_number)
            if trunk := {path.stem.rpartition("-")[2]: path for path in files}:
                yield _World(f"{name}, {world.name}", held_out, list(trunk.values()))


def _by_number(path: Path) -> tuple[int, str]:
    return len(path.name), path.name


def _read(worlds: list[_World], weights: RewardSettings, packs: Packs) -> Iterator[_Read]:
    """The weeks that matter most, until more would leave less than half the room for words."""
    files = [(world, index) for world in worlds for index in range(len(world.files))]
    files.sort(key=lambda file: (file[0].held_out, file[1] * _GOLDEN % 1))
    deeds = words = 0
    for world, index in files:
        if deeds > packs.room / 2 and deeds + words > packs.room:
            return
        with packs.if_readable(world.files[index]):
            lived = Lived(world.files[index], weights)
            if lived.lookahead:
                world.ahead += 1
                continue
            world.about = world.about or {name: lived.about(name) for name in lived.scores}
            scores = [lived.scores.get(name) for name in world.about]
            world.figures.append({"week": lived.week, "scores": scores, "days": lived.pastimes})
            week = _Read(world, lived.week, *map(packed, lived.told(lived.scores)))
            deeds, words = deeds + len(week.deeds), words + len(week.words)
            yield week


def _sheet(world: _World) -> dict[str, Any]:
    """In lists, since a browser reorders keys that look like numbers."""
    return {
        "residents": list(world.about),
        "about": list(world.about.values()),
        "weeks": sorted(world.figures, key=lambda figures: figures["week"]),
    }
