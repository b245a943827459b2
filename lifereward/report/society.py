"""Packs each world's analysis, without the thousands of episodes that the page only counts."""

from typing import Any

from eval.society.analysis import ANALYSIS_VERSION
from lifereward.report.packs import Packs, packed
from lifereward.report.stories import rollout_name
from runtime.store.files import read_json
from runtime.store.folder import RunFolder

_MAX_EPISODES = 12  # of alliances, and again of disputes


def pack_societies(folder: RunFolder, packs: Packs) -> list[dict[str, Any]]:
    """Packs each world's analysis, and returns its name with its pack's number, if it had room.

    The latest iteration comes first. They take at most a third of the room.
    """
    found = []
    reserved = packs.room * 2 // 3
    for iteration in range(folder.trained + 1, 0, -1):
        path = folder.analysis(iteration)
        if not path.exists():
            continue
        with packs.if_readable(path):
            analysis = read_json(path, ANALYSIS_VERSION)
            for name, world in analysis["worlds"].items():
                summary = _summary(world)
                summary["tie"] = analysis["thresholds"]["tie"]
                pack = packed(summary)
                number = packs.add(pack) if packs.room - len(pack) >= reserved else None
                found.append({"name": f"{rollout_name(iteration)}, {name}", "pack": number})
    return found


def _summary(world: dict[str, Any]) -> dict[str, Any]:
    """Returns a world's analysis with only its longest episodes, and without their events."""

    def length(episode: dict[str, Any]) -> int:
        start = episode["start"] or 0
        end = episode["end"] or world["weeks"]
        return int(end - start)

    summary = {key: world[key] for key in ("residents", "years", "totals")}
    for group in ("alliances", "disputes"):
        longest = sorted(world[group], key=length, reverse=True)[:_MAX_EPISODES]
        summary[group] = [_without_events(episode) for episode in longest]
    return summary


def _without_events(episode: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in episode.items() if key != "events"}
