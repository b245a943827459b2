"""Packs every resident's life story, in as much detail as there is room for.

What was said is dropped first, and then whole weeks. What is kept is spread evenly over the lives.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from lifereward.report.packs import Packs, packed
from lifereward.report.weeks import RecordedWeek
from reward.settings import RewardSettings
from runtime.store.folder import RunFolder
from training.run.checkpoints import checkpoint_name

_GOLDEN = 0.6180339887  # the fractions of its multiples are spread evenly, however few are taken


@dataclass
class _World:
    """One world of one rollout, and what has been read of it so far."""

    name: str
    held_out: bool
    files: list[Path]  # one for each week of its trunk
    lookaheads: int = 0  # how many of the files turned out to be a look ahead
    about: dict[str, str] = field(default_factory=dict)  # a line on each resident
    figures: list[dict[str, Any]] = field(default_factory=list)  # of each week that was read
    weeks: list[dict[str, Any]] = field(default_factory=list)  # with the numbers of their packs


class _PackedWeek(NamedTuple):
    """One week as two packs: what happened, and what was said."""

    world: _World
    week: int
    deeds: str
    words: str


def rollout_name(iteration: int) -> str:
    return f"rollout {iteration}"


def pack_stories(folder: RunFolder, weights: RewardSettings, packs: Packs) -> list[dict[str, Any]]:
    """Packs the weeks of every world, and returns each world's name and its packs' numbers."""
    worlds = list(_worlds(folder))
    weeks = list(_read_weeks(worlds, weights, packs))
    # Packs are added in order of importance, since the room may run out.
    sheet_packs = [packs.add(packed(_sheet(world))) if world.figures else None for world in worlds]
    deed_packs = [packs.add(week.deeds) for week in weeks]
    for week, deeds in zip(weeks, deed_packs, strict=True):
        if deeds is not None:
            words = packs.add(week.words)
            week.world.weeks.append({"week": week.week, "deeds": deeds, "words": words})
    return [
        {
            "name": world.name,
            "recorded": len(world.files) - world.lookaheads,
            "sheet": sheet,
            "weeks": sorted(world.weeks, key=lambda week: week["week"]),
        }
        for world, sheet in zip(worlds, sheet_packs, strict=True)
    ]


def _worlds(folder: RunFolder) -> Iterator[_World]:
    """Yields the worlds of the training rollouts and then the held-out ones, the latest first."""
    numbers = range(folder.trained + 1, -1, -1)
    for number in numbers:
        yield from _worlds_in(folder.rollout(number), rollout_name(number), held_out=False)
    for split in ("test", "validation"):
        for number in numbers:
            name = f"{split} of {checkpoint_name(number)}"
            yield from _worlds_in(folder.held_out(split, number), name, held_out=True)


def _worlds_in(rollout: Path, name: str, held_out: bool) -> Iterator[_World]:
    """Yields a rollout's worlds, found by their files: an unfinished one has no list of forks."""
    for world in sorted(rollout.glob("*/"), key=_by_number):
        trunk = {}
        for path in sorted(world.glob("fork-*-branch-0-week-*.jsonl"), key=_by_number):
            week = path.stem.rpartition("-")[2]
            # Of two files for one week, the earlier fork's is its look ahead, so the later stays.
            trunk[week] = path
        if trunk:
            yield _World(f"{name}, {world.name}", held_out, list(trunk.values()))


def _by_number(path: Path) -> tuple[int, str]:
    """A sort key that puts world-2 before world-10."""
    return len(path.name), path.name


def _read_weeks(
    worlds: list[_World], weights: RewardSettings, packs: Packs
) -> Iterator[_PackedWeek]:
    """Yields the weeks that matter most, until more would leave less than half the room for words.

    It also notes each week's figures in its world.
    """
    deed_bytes = word_bytes = 0
    for world, path in _by_priority(worlds):
        if deed_bytes > packs.room / 2 and deed_bytes + word_bytes > packs.room:
            return
        with packs.if_readable(path):
            record = RecordedWeek(path, weights)
            if record.lookahead:
                world.lookaheads += 1
                continue
            residents = list(record.scores)
            if not world.about:
                world.about = {name: record.about(name) for name in residents}
            scores = [record.scores.get(name) for name in world.about]
            world.figures.append({"week": record.week, "scores": scores, "days": record.pastimes})
            deeds, words = record.story(residents)
            week = _PackedWeek(world, record.week, packed(deeds), packed(words))
            deed_bytes += len(week.deeds)
            word_bytes += len(week.words)
            yield week


def _by_priority(worlds: list[_World]) -> list[tuple[_World, Path]]:
    """Returns every week's file: held-out worlds last, and any prefix spread evenly over time."""

    def priority(file: tuple[_World, int]) -> tuple[bool, float]:
        world, index = file
        return world.held_out, index * _GOLDEN % 1

    files = [(world, index) for world in worlds for index in range(len(world.files))]
    return [(world, world.files[index]) for world, index in sorted(files, key=priority)]


def _sheet(world: _World) -> dict[str, Any]:
    """Returns a world's residents and their weekly figures.

    They are in lists, since a browser reorders keys that look like numbers.
    """
    return {
        "residents": list(world.about),
        "about": list(world.about.values()),
        "weeks": sorted(world.figures, key=lambda figures: figures["week"]),
    }
