"""What the credit and train stages found, stored beside the iteration's samples and adapter."""

from collections.abc import Mapping
from contextlib import suppress

from eval.wellbeing import measure
from reward.settings import RewardSettings
from runtime.errors import BadInput
from runtime.store.files import read_json, write_json
from runtime.store.folder import RunFolder
from runtime.store.tracking import Tracker
from sim.tree import read_rollout

STAGE_RESULT_VERSION = 1


def write(folder: RunFolder, stage: str, iteration: int, metrics: Mapping[str, float]) -> None:
    result = {"version": STAGE_RESULT_VERSION, "metrics": dict(metrics)}
    write_json(folder.stage_result(stage, iteration), result)


def read(folder: RunFolder, stage: str, iteration: int) -> dict[str, float]:
    """Returns the stage's metrics, which are empty if it has stored none."""
    path = folder.stage_result(stage, iteration)
    return dict(read_json(path, STAGE_RESULT_VERSION)["metrics"]) if path.exists() else {}


def reconcile(folder: RunFolder, tracker: Tracker, weights: RewardSettings) -> None:
    """Makes the metrics log agree with the folder: no row outlives its stage, and none is lost."""
    logged = tracker.by_iteration("")
    for iteration in (number for number in logged if number > folder.trained):
        for stage in ("train", "guard", "validation", "test", "bench"):
            tracker.forget(stage, iteration)
        if not folder.samples(iteration).exists():
            tracker.forget("accept", iteration)
        if not folder.rollout(iteration).exists():
            tracker.forget("rollout", iteration)
    for iteration in range(1, folder.trained + 1):
        if not tracker.metrics("rollout", iteration):
            with suppress(BadInput):  # its weeks have been deleted too
                lives = measure(read_rollout(folder.rollout(iteration)), weights)
                tracker.record("rollout", iteration, lives.metrics)
        for stage in ("accept", "train"):
            _restore(folder, tracker, stage, iteration)


def _restore(folder: RunFolder, tracker: Tracker, stage: str, iteration: int) -> None:
    """Copies a result to the place that lacks it. The first release had it only in the log."""
    logged, stored = tracker.metrics(stage, iteration), read(folder, stage, iteration)
    if stored and not logged:
        tracker.record(stage, iteration, stored)
    elif logged and not stored:
        logged.pop("seconds", None)
        write(folder, stage, iteration, logged)
