"""Each world's analysis, less the thousands of episodes that the page only counts."""

from typing import Any

from eval.society.analysis import ANALYSIS_VERSION
from lifereward.report.packs import Packs, packed
from lifereward.report.stories import rollout_name
from runtime.store.files import read_json
from runtime.store.folder import RunFolder

_LONGEST = 12  # episodes of each sort


def pack_societies(folder: RunFolder, packs: Packs) -> list[dict[str, Any]]:
    """The latest iteration first. They take at most a third of the room."""
    found, least = [], packs.room * 2 // 3
    for iteration in range(folder.trained + 1, 0, -1):
        if not (path := folder.analysis(iteration)).exists():
            continue
        with packs.if_readable(path):
            analysis = read_json(path, ANALYSIS_VERSION)
            for name, world in analysis["worlds"].items():
                pack = packed(_brief(world) | {"tie": analysis["thresholds"]["tie"]})
                number = packs.add(pack) if packs.room - len(pack) >= least else None
                found.append({"name": f"{rollout_name(iteration)}, {name}", "pack": number})
    return found


def _brief(world: dict[str, Any]) -> dict[str, Any]:
    def length(episode: dict[str, Any]) -> int:
        return int((episode["end"] or world["weeks"]) - (episode["start"] or 0))

    brief = {key: world[key] for key in ("residents", "years", "totals")}
    for sort in ("alliances", "disputes"):
        longest = sorted(world[sort], key=length, reverse=True)[:_LONGEST]
        brief[sort] = [{k: v for k, v in each.items() if k != "events"} for each in longest]
    return brief
