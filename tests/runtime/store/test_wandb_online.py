"""The real W&B client, online to a mock on loopback."""

import time

import pytest

from runtime.config.settings import WandbSettings
from runtime.store.folder import RunFolder
from runtime.store.tracking import Tracker
from runtime.store.wandb import connection


@pytest.fixture
def job(tmp_path, wandb_server):
    def run(iterations, mode="auto"):
        tracker = Tracker(RunFolder(tmp_path))
        tracker.connect(WandbSettings(mode=mode), "abc", {})
        for iteration in range(1, iterations + 1):
            tracker.record("train", iteration, {"loss": iteration})
            tracker.mirror.table("examples", iteration, [{"score": iteration}])
        tracker.mirror.best(0, {"gain": 0})
        tracker.close(failed=False)

    return run


def iterations_with(key, history):
    return [row["iteration"] for row in history if key in row]


def test_a_job_sends_what_an_offline_one_left_and_nothing_twice(job, wandb_server, tmp_path):
    job(1)
    job(2, "offline")
    job(2)
    arrived = list(wandb_server.history["abc"])
    assert iterations_with("train/loss", arrived) == [1, 2]
    assert set(iterations_with("examples", arrived)) == {1, 2}
    assert len(list(tmp_path.glob("wandb/offline-run-*/*.wandb.synced"))) == 1
    artifacts = len(wandb_server.artifacts)
    job(2)
    assert wandb_server.history["abc"] == arrived and len(wandb_server.artifacts) == artifacts


def test_a_deleted_run_gets_a_new_id_and_its_whole_history(job, wandb_server):
    job(1)
    wandb_server.deleted.add("abc")
    job(2)
    job(3)
    (new,) = wandb_server.runs.keys() - {"abc"}
    for key in ("train/loss", "examples"):
        assert iterations_with(key, wandb_server.history[new]) == [1, 2, 3]


def test_a_server_that_refuses_the_run_leaves_it_offline(job, wandb_server, tmp_path, capsys):
    wandb_server.refused.add("UpsertBucket")
    job(1)
    assert "can't be reached" in capsys.readouterr().err
    assert list(tmp_path.glob("wandb/offline-run-*-abc"))


def test_an_artifact_that_was_refused_is_sent_by_the_next_job(job, wandb_server):
    wandb_server.refused.add("CreateArtifact")
    job(1)
    wandb_server.refused.clear()
    job(1)
    assert [artifact["committed"] for artifact in wandb_server.artifacts] == [True]


def test_finishing_has_a_time_limit_and_loses_nothing(job, wandb_server, monkeypatch, capsys):
    wandb_server.takes_history, started = False, time.monotonic()
    with monkeypatch.context() as patch:
        patch.setitem(connection._DEFAULTS, "finish_timeout", 0.3)
        job(1)
    assert time.monotonic() - started < 30 and "Timed out" in capsys.readouterr().err
    wandb_server.takes_history = True
    job(1)
    for key in ("train/loss", "examples"):
        assert iterations_with(key, wandb_server.history["abc"]) == [1]
