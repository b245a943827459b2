"""What the credit and train stages found, stored beside the iteration's samples and adapter."""

from collections.abc import Mapping

from runtime.store.files import read_json, write_json
from runtime.store.folder import RunFolder
from runtime.store.tracking import Tracker

STAGE_RESULT_VERSION = 1


def write(folder: RunFolder, stage: str, iteration: int, metrics: Mapping[str, float]) -> None:
    result = {"version": STAGE_RESULT_VERSION, "metrics": dict(metrics)}
    write_json(folder.stage_result(stage, iteration), result)


def read(folder: RunFolder, stage: str, iteration: int) -> dict[str, float]:
    """Returns the stage's metrics, which are empty if it has stored none."""
    path = folder.stage_result(stage, iteration)
    return dict(read_json(path, STAGE_RESULT_VERSION)["metrics"]) if path.exists() else {}


def migrate(folder: RunFolder, tracker: Tracker) -> None:
    """Writes the results that a run of the first release has only in its metrics log."""
    for iteration in range(1, folder.trained + 1):
        for stage in ("accept", "train"):
            logged = tracker.metrics(stage, iteration)
            if logged and not folder.stage_result(stage, iteration).exists():
                logged.pop("seconds", None)
                write(folder, stage, iteration, logged)
