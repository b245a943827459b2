"""Metrics: `metrics.jsonl` in the run folder is the truth, and W&B mirrors it."""

import itertools
import os
import shlex
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from runtime.config.settings import WandbSettings
from runtime.errors import first_line
from runtime.progress import say
from runtime.store.files import read_json, read_jsonl, write_json, write_jsonl
from runtime.store.folder import RunFolder

METRICS_VERSION = 1
LOSSES_VERSION = 1
SENT_VERSION = 1
_SERIAL, _STEP = "serial", "step/number"
_LIVE_EVERY = 2.0  # seconds


class Tracker:
    """Records a run's metrics. Until it is connected, it sends nothing to W&B."""

    def __init__(self, folder: RunFolder) -> None:
        self._folder = folder
        self._rows = read_jsonl(folder.metrics, METRICS_VERSION) if folder.metrics.exists() else []
        self._run: Any = None
        self._wandb: Any = None
        self._has_failed = False  # to send something
        self._quiet = False  # about further failures
        self._last_live = 0.0
        self._unsent: dict[str, float] = {}
        self._sent = {_SERIAL: 0, _STEP: 0}  # the highest that W&B has

    def connect(self, settings: WandbSettings, run_id: str, config: dict[str, Any]) -> None:
        """Joins the folder's one W&B run, offline if need be. Never prompts."""
        wanted = os.environ.get("WANDB_MODE", "auto") if settings.mode == "auto" else settings.mode
        if wanted == "disabled":
            return
        import wandb

        self._wandb = wandb
        options = {
            "id": run_id,
            "name": os.environ.get("WANDB_NAME", self._folder.root.name),
            "project": settings.project or os.environ.get("WANDB_PROJECT", "lifereward"),
            "entity": settings.entity,
            "group": settings.group,
            "job_type": settings.job_type,
            "dir": self._folder.root,
            "settings": wandb.Settings(silent=True, console="off"),
        }
        try:
            if wanted != "offline" and wandb.login(prompt=False, verify=False):
                self._run = wandb.init(mode="online", resume="allow", **options)
                say(f"W&B: {self._run.url}")
        except Exception as error:
            say(f"W&B can't be reached: {first_line(error)}")
        if self._run is None:
            try:
                self._run = wandb.init(mode="offline", resume="allow", **options)
            except Exception as error:
                say(f"W&B is off: {first_line(error)}")
                return
            runs = shlex.quote(str(self._folder.root / "wandb"))
            say(f"W&B is offline. To upload: wandb login && wandb sync {runs}/offline-run-*")
        self._run.config.update(config, allow_val_change=True)
        # Our own axes: W&B drops a row whose built-in step isn't the newest.
        self._run.define_metric("*", step_metric="iteration", step_sync=False)
        self._run.define_metric("live/*", step_metric="_runtime", step_sync=False)
        self._run.define_metric("step/*", step_metric=_STEP, step_sync=False)
        self._run.define_metric(_SERIAL, hidden=True)
        self._mirror(self._catch_up)

    def _catch_up(self) -> None:
        """Sends what the folder has and W&B may lack, as after a kill or an attempt without W&B.

        An offline run can't be asked, so after a kill it gets some rows a second time.
        """
        confirmed = [self._run.summary]
        if self._folder.sent_to_wandb.exists():
            confirmed.append(read_json(self._folder.sent_to_wandb, SENT_VERSION))
        for key in self._sent:
            self._sent[key] = max(source.get(key) or 0 for source in confirmed)
        for serial, same in itertools.groupby(self._rows, lambda row: row.get(_SERIAL, 0)):
            if serial > self._sent[_SERIAL]:
                self._send(list(same))
        for number, loss in enumerate(self._losses(self._folder.trained), 1):
            self._step(number, loss)

    def _send(self, rows: Sequence[Mapping[str, Any]]) -> None:
        place = {key: rows[0][key] for key in ("iteration", _SERIAL)}
        self.stream(place | {f"{row['stage']}/{row['metric']}": row["value"] for row in rows})
        self._sent[_SERIAL] = max(self._sent[_SERIAL], place[_SERIAL])

    def _losses(self, until: int) -> list[float]:
        paths = filter(Path.exists, map(self._folder.losses, range(1, until + 1)))
        return [loss for path in paths for loss in read_json(path, LOSSES_VERSION)["losses"]]

    def loss_logger(self, iteration: int) -> Callable[[float], None]:
        """Returns a function that takes each step's loss, from the iteration's first step on."""
        numbers = itertools.count(len(self._losses(iteration - 1)) + 1)
        return lambda loss: self._step(next(numbers), loss)

    def save_losses(self, iteration: int, losses: Sequence[float]) -> None:
        write_json(self._folder.losses(iteration), {"version": LOSSES_VERSION, "losses": losses})

    def _step(self, number: int, loss: float) -> None:
        if number > self._sent[_STEP]:
            self._sent[_STEP] = number
            self.stream({_STEP: number, "step/loss": loss})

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
        serial = 1 + max([self._sent[_SERIAL], *(row.get(_SERIAL, 0) for row in self._rows)])
        self._rows = [r for r in self._rows if (r["stage"], r["iteration"]) != (stage, iteration)]
        place = {
            "version": METRICS_VERSION,
            _SERIAL: serial,
            "stage": stage,
            "iteration": iteration,
        }
        rows = [place | {"metric": key, "value": float(value)} for key, value in values.items()]
        self._rows += rows
        write_jsonl(self._folder.metrics, self._rows)
        if rows:
            self._send(rows)
        return True

    def forget(self, stage: str, iteration: int) -> None:
        """Drops what a stage, and each stage under `stage/`, recorded for the iteration."""

        def is_dropped(row: Mapping[str, Any]) -> bool:
            return row["iteration"] == iteration and f"{row['stage']}/".startswith(f"{stage}/")

        if any(map(is_dropped, self._rows)):
            self._rows = [row for row in self._rows if not is_dropped(row)]
            write_jsonl(self._folder.metrics, self._rows)

    def live(self, values: Mapping[str, float]) -> None:
        """Streams the progress of a stage that is still running, at most every two seconds."""
        self._unsent |= {f"live/{key}": value for key, value in values.items()}
        if time.monotonic() - self._last_live >= _LIVE_EVERY:
            self._last_live = time.monotonic()
            self.stream(self._unsent)
            self._unsent = {}

    def stream(self, row: Mapping[str, float]) -> None:
        self._mirror(lambda: self._run.log(dict(row)))

    def table(self, name: str, iteration: int, rows: Sequence[Mapping[str, Any]]) -> None:
        def log() -> None:
            table = self._wandb.Table(list(rows[0]), [list(row.values()) for row in rows])
            self._run.log({"iteration": iteration, name: table})

        if rows:
            self._mirror(log)

    def chart(self, name: str, iteration: int, figure: Callable[[], Any]) -> None:
        """`figure` makes a plotly figure, if there is a W&B run to show it."""
        self._mirror(
            lambda: self._run.log({"iteration": iteration, name: self._wandb.Plotly(figure())})
        )

    def adapter(self, iteration: int, folder: Path) -> None:
        def log() -> None:
            artifact = self._wandb.Artifact(f"adapter-{self._run.id}", type="model")
            for file in sorted(folder.iterdir()):
                artifact.add_file(str(file))
            self._run.log_artifact(artifact, aliases=[f"iteration-{iteration}"])

        self._mirror(log)

    def summary(self, values: Mapping[str, Any]) -> None:
        self._mirror(lambda: self._run.summary.update(dict(values)))

    def close(self, failed: bool) -> None:
        if self._run is None:
            return
        # On Ctrl-C the launcher has ended W&B's process already, which saves as it goes.
        self._quiet |= failed

        def finish() -> None:
            self._run.finish(exit_code=int(failed))
            if not self._has_failed:
                write_json(self._folder.sent_to_wandb, {"version": SENT_VERSION, **self._sent})

        self._mirror(finish)
        self._mirror(self._wandb.teardown)
        self._run = None

    def _mirror(self, send: Callable[[], object]) -> None:
        """Calls `send` if there is a W&B run. A failure there is said once, and stops nothing."""
        if self._run is None:
            return
        try:
            send()
        except Exception as error:  # whatever is wrong with the mirror, the run goes on
            if not self._quiet:
                say(f"W&B failed ({first_line(error)}). The run folder has everything.")
            self._has_failed = self._quiet = True
