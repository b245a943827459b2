from contextlib import contextmanager
from types import SimpleNamespace

from training.run.job import END, START
from training.stages import workers


def test_a_job_that_failed_on_the_leader_is_closed_before_the_next_opens(monkeypatch):
    """Closing waits for all ranks, so a study that goes on would otherwise hang."""
    happened = []

    @contextmanager
    def job(name):
        happened.append(f"open {name}")
        yield
        happened.append(f"close {name}")

    monkeypatch.setattr(workers, "_job", job)
    workers.follow(SimpleNamespace(receive=lambda: [(START, "failed"), (START, "next"), (END,)]))
    assert happened == ["open failed", "close failed", "open next", "close next"]
