"""The tables and charts in which W&B compares checkpoints."""

from functools import partial

from eval.benchmarks.results import read_results
from eval.comparison import writing
from eval.comparison.pairing import Comparison, Side, compare
from runtime.store.tracking import Tracker
from training.result import Result
from training.run.checkpoints import Checkpoint
from training.run.job import Job
from training.stages.evaluate import BENCH_STAGE


def publish_result(job: Job, result: Result) -> None:
    """Logs a finished run's summary, its held-out scores and its benchmarks."""
    job.tracker.summary({"result": result.to_json()})
    table = []
    for split, rows in (("validation", result.validation), ("test", result.test)):
        for row in rows:
            gain = row.gain.value if row.gain else None
            low, high = row.gain.interval if row.gain and row.gain.interval else (None, None)
            place = {"worlds": split, "policy": row.name}
            table.append({**place, **row.means, "gain": gain, "low": low, "high": high})
    job.tracker.table("checkpoints", job.settings.iterations, table)
    publish_benchmarks(job)


def publish_benchmarks(job: Job) -> None:
    """Logs a row of scores for each checkpoint. W&B joins the tables of all selected runs."""
    folder, prefix = job.folder, f"{BENCH_STAGE}/"
    scores = job.tracker.by_iteration(prefix)
    metrics = dict.fromkeys(metric for row in scores.values() for metric in row)
    columns = [metric for metric in metrics if not metric.endswith(("_low", "_high"))]
    rows, sides = [], []
    for number, row in scores.items():
        name = Checkpoint(folder, number).name
        cells = {column.removeprefix(prefix): row.get(column) for column in columns}
        rows.append({"checkpoint": name, "iteration": number, **cells})
        sides.append(Side(name, [read_results(folder.benchmarks(number))]))
    job.tracker.table("benchmarks", folder.trained, rows)
    if len(sides) > 1:
        publish_comparison(job.tracker, compare(sides), folder.trained)


def publish_comparison(tracker: Tracker, comparison: Comparison, iteration: int) -> None:
    if comparison.blocks:
        tracker.table("comparison/table", iteration, comparison.rows())
        tracker.chart("comparison/chart", iteration, partial(writing.chart, comparison))
