"""How busy the servers are kept, by all ranks together."""

import time
from collections import Counter

from runtime.distributed import process_group
from runtime.llm.conversation import Usage

_COUNTS = ("requests", "microseconds", "prompt", "cached")


class Traffic:
    """One rank's counts of its requests, until they are added to those of all ranks."""

    def __init__(self) -> None:
        self._counts: Counter[str] = Counter()

    def count(self, usage: Usage, seconds: float) -> None:
        counts = self._counts
        counts["requests"] += 1
        counts["microseconds"] += round(seconds * 1e6)
        counts["prompt"] += usage.prompt
        counts["cached"] += usage.cached

    def publish(self) -> None:
        while self._counts:
            name, count = self._counts.popitem()
            process_group.current().counter(f"traffic/{name}", count)


class LoadMeter:
    """Measures the traffic that is published from now on."""

    def __init__(self) -> None:
        self._started, self._before = time.monotonic(), _totals()

    def read(self) -> dict[str, float]:
        """Returns means over the time so far, or nothing if no server was asked."""
        counts, seconds = _totals() - self._before, time.monotonic() - self._started
        if not counts["requests"]:
            return {}
        return {
            "in_flight": counts["microseconds"] / 1e6 / seconds,
            "requests_per_second": counts["requests"] / seconds,
            "cache_hit_rate": counts["cached"] / counts["prompt"],
        }


def _totals() -> Counter[str]:
    return Counter({name: process_group.current().counter(f"traffic/{name}") for name in _COUNTS})
