"""Brings an untrained run's figures up to date when the reward's weights change."""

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
    """Measures the rollout again, and drops the base's scores under the `earlier` weights.

    Their lives are kept, so the loop works the scores out again when it goes on.
    """
    if _weights(earlier) == _weights(now):
        return
    tracker = Tracker(folder)
    if is_complete(folder.rollout(1)):
        analysis = Analysis(now.world.year, now.reward)
        lives = measure(analysis.adding(read_rollout(folder.rollout(1))), now.reward)
        write_jsonl(folder.analysis(1), [analysis.result()])
        tracker.record("rollout", 1, lives.metrics | {"seconds": 0})

    tracker.forget("accept", 1)
    tracker.forget("validation", 0)
    for path in list(folder.benchmarks(0).glob("[!.]*.json")):
        result = read_json(path, BENCHMARK_VERSION)
        if _weights(earlier).items() <= result["conditions"].items():
            tracker.forget(f"bench/{result['benchmark']}", 0)
            path.unlink()


def _weights(settings: Settings) -> dict[str, float]:
    return {f"reward.{part}": getattr(settings.reward, part) for part in PARTS}
