"""Brings an untrained run's figures up to date when its reward changes."""

from eval.benchmarks.results import BENCHMARK_VERSION
from eval.society.analysis import Analysis
from eval.wellbeing import measure
from reward.life import PARTS
from runtime.store.files import read_json, write_jsonl
from runtime.store.folder import RunFolder
from runtime.store.tracking import Tracker
from sim.tree import is_complete, read_rollout
from training.settings import Settings


def reweigh(folder: RunFolder, earlier: Settings, now: Settings) -> None:
    """Measures the rollout again, and drops the base's scores under the `earlier` reward.

    Their lives are kept, so the loop works the scores out again when it goes on.
    """
    tracker = Tracker(folder)
    if is_complete(folder.rollout(1)):
        analysis = Analysis(now.world.year, now.reward)
        lives = measure(analysis.adding(read_rollout(folder.rollout(1))), now.reward)
        write_jsonl(folder.analysis(1), [analysis.result()])
        tracker.record("rollout", 1, lives.metrics | {"seconds": 0})

    tracker.forget("accept", 1)
    tracker.forget("validation", 0)
    old_weights = _weights(earlier).items() if _weights(earlier) != _weights(now) else None
    for path in list(folder.benchmarks(0).glob("[!.]*.json")):
        result = read_json(path, BENCHMARK_VERSION)
        has_old_weights = old_weights and old_weights <= result["conditions"].items()
        if has_old_weights or result["benchmark"] == "validation-worlds":
            tracker.forget(f"bench/{result['benchmark']}", 0)
            path.unlink()


def _weights(settings: Settings) -> dict[str, float]:
    return {f"reward.{part}": getattr(settings.reward, part) for part in PARTS}
