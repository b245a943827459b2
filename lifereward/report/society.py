"""Packs each world's analysis."""

from typing import Any

from eval.society.analysis import ANALYSIS_VERSION
from lifereward.report.packs import Packs, packed
from lifereward.report.stories import rollout_name
from runtime.store.files import read_json
from runtime.store.folder import RunFolder

_SHOWN = ("residents", "weeks", "years", "totals", "alliances", "disputes")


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
                shown = {key: world[key] for key in _SHOWN}
                pack = packed(shown | {"tie": analysis["thresholds"]["tie"]})
                number = packs.add(pack) if packs.room - len(pack) >= reserved else None
                found.append({"name": f"{rollout_name(iteration)}, {name}", "pack": number})
    return found
