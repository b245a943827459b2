"""Metrics: `metrics.jsonl` and the losses in the run folder are the truth, and W&B mirrors them."""

import itertools
from collections.abc import Callable, Mapping, Sequence
from operator import itemgetter
from pathlib import Path
from typing import Any

from runtime.config.settings import WandbSettings
from runtime.store.files import read_json, read_jsonl, write_json, write_jsonl
from runtime.store.folder import RunFolder
from runtime.store.wandb.mirror import Mirror, Parent
from runtime.store.wandb.sent import SERIAL

METRICS_VERSION = 1
LOSSES_VERSION = 1
BENCH_STAGE = "bench"  # each benchmark is a stage under it


class Tracker:
    """Records a run's metrics. Until it is connected, its mirror sends nothing to W&B."""

    def __init__(self, folder: RunFolder) -> None:
        self._folder = folder
        self._rows = read_jsonl(folder.metrics, METRICS_VERSION) if folder.metrics.exists() else []
        self._serial = max((row.get(SERIAL, 0) for row in self._rows), default=0)
        self.mirror = Mirror(folder)

    def connect(
        self,
        settings: WandbSettings,
        run_id: str,
        config: dict[str, Any],
        parent: Parent | None = None,
    ) -> None:
        """Joins the folder's W&B run, and sends the metrics that it lacks, as after a kill."""
        self.mirror.connect(settings, run_id, config, parent)
        if not self.mirror.is_connected:
            return
        with self.mirror.tolerant():
            for _, rows in itertools.groupby(self._rows, itemgetter("stage", "iteration")):
                self._send(list(rows))
            for step, loss in enumerate(self._losses(self._folder.trained), 1):
                self.mirror.loss(step, loss)

    def close(self, failed: bool) -> None:
        self.mirror.close(failed)

    def metrics(self, stage: str, iteration: int) -> dict[str, float] | None:
        """Returns what a finished stage recorded."""
        rows = (r for r in self._rows if (r["stage"], r["iteration"]) == (stage, iteration))
        return {row["metric"]: row["value"] for row in rows} or None

    def by_stage(self, metric: str) -> dict[str, float]:
        """Returns a metric's sum over the iterations of each stage."""
        total: dict[str, float] = {}
        for row in self._rows:
            if row["metric"] == metric:
                total[row["stage"]] = total.get(row["stage"], 0) + row["value"]
        return total

    def by_iteration(self, prefix: str) -> dict[int, dict[str, float]]:
        """Returns the metrics of the stages whose names start so, under their names in W&B."""
        found: dict[int, dict[str, float]] = {}
        for row in sorted(self._rows, key=lambda row: row["iteration"]):
            if row["stage"].startswith(prefix):
                name = f"{row['stage']}/{row['metric']}"
                found.setdefault(row["iteration"], {})[name] = row["value"]
        return found

    def record(self, stage: str, iteration: int, values: Mapping[str, float]) -> bool:
        """Stores a stage's metrics in place of any earlier ones. Returns whether they are new."""
        earlier = self.metrics(stage, iteration)
        if earlier and all(earlier.get(k) == v for k, v in values.items() if k != "seconds"):
            return False
        if earlier and "seconds" in values:
            values = {**values, "seconds": values["seconds"] + earlier.get("seconds", 0)}
        self._serial = 1 + max(self._serial, self.mirror.last_serial)
        self._rows = [r for r in self._rows if (r["stage"], r["iteration"]) != (stage, iteration)]
        place = {
            "version": METRICS_VERSION,
            SERIAL: self._serial,
            "stage": stage,
            "iteration": iteration,
        }
        rows = [place | {"metric": key, "value": float(value)} for key, value in values.items()]
        self._rows += rows
        write_jsonl(self._folder.metrics, self._rows)
        if rows:
            self._send(rows)
        return True

    def _send(self, rows: Sequence[Mapping[str, Any]]) -> None:
        first, values = rows[0], {row["metric"]: row["value"] for row in rows}
        self.mirror.metrics(first["stage"], first["iteration"], first.get(SERIAL, 0), values)

    def forget(self, stage: str, iteration: int) -> None:
        """Drops what a stage, and each stage under `stage/`, recorded for the iteration."""

        def is_dropped(row: Mapping[str, Any]) -> bool:
            return row["iteration"] == iteration and f"{row['stage']}/".startswith(f"{stage}/")

        if any(map(is_dropped, self._rows)):
            self._rows = [row for row in self._rows if not is_dropped(row)]
            write_jsonl(self._folder.metrics, self._rows)

    def loss_logger(self, iteration: int) -> Callable[[float], None]:
        """Returns a function that takes each step's loss, from the iteration's first step on."""
        steps = itertools.count(len(self._losses(iteration - 1)) + 1)
        return lambda loss: self.mirror.loss(next(steps), loss)

    def save_losses(self, iteration: int, losses: Sequence[float]) -> None:
        write_json(self._folder.losses(iteration), {"version": LOSSES_VERSION, "losses": losses})

    def _losses(self, until: int) -> list[float]:
        paths = filter(Path.exists, map(self._folder.losses, range(1, until + 1)))
        return [loss for path in paths for loss in read_json(path, LOSSES_VERSION)["losses"]]
