"""The metrics, and what of them reaches W&B, seen in the real client's offline logs."""

import pytest
import wandb

from runtime.config.settings import WandbSettings
from runtime.store.files import write_json
from runtime.store.folder import RunFolder
from runtime.store.tracking import Tracker
from tests.wandb_files import logged_rows, records


def test_with_no_login_it_goes_offline_without_asking(tmp_path, monkeypatch, capsys):
    wandb.teardown()
    for name in ("WANDB_MODE", "WANDB_API_KEY"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("NETRC", str(tmp_path / "no-netrc"))
    monkeypatch.setenv("WANDB_BASE_URL", "http://127.0.0.1:9")
    tracker = Tracker(RunFolder(tmp_path))
    tracker.connect(WandbSettings(), "abc", {})
    tracker.close(failed=False)
    said = capsys.readouterr().err
    assert "wandb sync" in said and "can't be reached" not in said
    assert list(tmp_path.glob("wandb/offline-run-*-abc"))


def test_losing_wandb_loses_nothing(tmp_path, monkeypatch):
    tracker = Tracker(RunFolder(tmp_path))
    tracker.connect(WandbSettings(), "abc", {})
    monkeypatch.setattr(wandb.Run, "log", lambda *_: 1 / 0)
    tracker.record("train", 1, {"loss": 2, "seconds": 3})
    tracker.close(failed=False)
    assert Tracker(RunFolder(tmp_path)).metrics("train", 1) == {"loss": 2, "seconds": 3}


def test_a_wandb_that_will_not_start_is_done_without(tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("WANDB_PROJECT", "a/b")
    tracker = Tracker(RunFolder(tmp_path))
    tracker.connect(WandbSettings(), "abc", {})
    assert tracker.record("train", 1, {"seconds": 3}) and "W&B is off:" in capsys.readouterr().err


def test_what_wandb_missed_is_sent_once_by_the_next_attempt(tmp_path):
    folder, wide = RunFolder(tmp_path), {f"{n:01000}": n for n in range(100)}  # several blocks
    for iteration, mode in enumerate(["offline", "disabled", "offline"], 1):
        tracker = Tracker(folder)
        tracker.connect(WandbSettings(mode=mode), "abc", {})
        tracker.record("train", iteration, wide)
        tracker.loss_logger(iteration)(iteration / 10)
        tracker.save_losses(iteration, [iteration / 10])
        folder.adapter(iteration).mkdir()
        tracker.close(failed=False)
    logged = list(logged_rows(tmp_path))
    assert [row["iteration"] for row in logged if f"train/{99:01000}" in row] == [1, 2, 3]
    steps = [(row["step/number"], row["step/loss"]) for row in logged if "step/loss" in row]
    assert steps == [(1, 0.1), (2, 0.2), (3, 0.3)]


@pytest.mark.parametrize(
    ("arrived", "closed", "expected"),
    [(False, False, [1, 2]), (True, False, [1, 2, 2]), (False, True, [1, 2])],
    ids=["killed before the row arrived", "killed after it", "W&B failed"],
)
def test_after_a_bad_end_every_row_arrives_at_least_once(
    tmp_path, monkeypatch, arrived, closed, expected
):
    def attempt():
        tracker = Tracker(RunFolder(tmp_path))
        tracker.connect(WandbSettings(mode="offline"), "abc", {})
        return tracker

    first = attempt()
    first.record("train", 1, {"loss": 1})
    first.close(failed=False)
    second = attempt()
    with monkeypatch.context() as patch:
        if not arrived:
            patch.setattr(wandb.Run, "log", lambda *_: 1 / 0 if closed else None)
        second.record("train", 2, {"loss": 2})
    if closed:
        second.close(failed=False)
    wandb.teardown()
    attempt().close(failed=False)
    assert sorted(row["train/loss"] for row in logged_rows(tmp_path)) == expected


def test_forgetting_a_stage_drops_those_under_it_in_that_iteration_only(tmp_path):
    tracker = Tracker(RunFolder(tmp_path))
    for stage, iteration in [("bench", 1), ("bench/quiz", 1), ("bench", 2), ("benches", 1)]:
        tracker.record(stage, iteration, {"cases": 1})
    tracker.forget("bench", 1)
    kept = Tracker(RunFolder(tmp_path)).by_iteration("")
    assert kept == {1: {"benches/cases": 1}, 2: {"bench/cases": 1}}


def test_what_is_worked_out_again_is_sent_again_even_if_wandb_was_off_then(tmp_path):
    folder = RunFolder(tmp_path)
    for mode, loss in [("offline", 1), ("disabled", 2), ("offline", None)]:
        tracker = Tracker(folder)
        tracker.connect(WandbSettings(mode=mode), "abc", {})
        if loss:
            tracker.forget("train", 1)
            tracker.record("train", 1, {"loss": loss})
            tracker.loss_logger(1)(loss)
            tracker.save_losses(1, [loss])
            folder.adapter(1).mkdir(exist_ok=True)
        tracker.close(failed=False)
    for key in ("train/loss", "step/loss"):
        assert [row[key] for row in logged_rows(tmp_path) if key in row] == [1, 2]


def test_what_the_first_release_sent_is_not_sent_again(tmp_path):
    folder = RunFolder(tmp_path)
    for iteration in (1, 2):
        Tracker(folder).record("train", iteration, {"loss": iteration})
    write_json(folder.sent_to_wandb, {"version": 1, "serial": 1, "step/number": 0})
    for _ in range(2):
        tracker = Tracker(folder)
        tracker.connect(WandbSettings(), "abc", {})
        tracker.close(failed=False)
    assert [row["train/loss"] for row in logged_rows(tmp_path)] == [2]


def test_each_job_gives_every_curve_one_axis_that_its_rows_have(tmp_path):
    folder, stages = RunFolder(tmp_path), ["validation/random", "bench/a*b", "test", "steps"]
    first = Tracker(folder)
    first.connect(WandbSettings(), "abc", {})
    for stage in stages:
        first.record(stage, 1, {"gain_low": 0})
    first.loss_logger(1)(0.5)
    first.save_losses(1, [0.5])
    folder.adapter(1).mkdir()
    first.mirror.live("rollout", {"life_reward": 1})
    first.close(failed=False)
    defined = records(tmp_path, "metric")
    second = Tracker(folder)  # its axes replace those of the first
    second.connect(WandbSettings(), "abc", {})
    second.close(failed=False)

    expected = {f"{stage}/gain_low".replace("*", "_"): "iteration" for stage in stages}
    expected |= {"step/loss": "step/number", "live/*": "_runtime"}
    for job in (defined, records(tmp_path, "metric")[len(defined) :]):
        axes = {m.name or m.glob_name: m.step_metric for m in job if m.step_metric}
        assert axes.pop("live/rollout/life_reward", "_runtime") == "_runtime"
        assert axes == expected
        # With it, W&B would fill a row's axis in from an earlier row.
        assert not any(m.options.step_sync for m in job)
    for row in logged_rows(tmp_path):
        assert all(expected[key] in row for key in row.keys() & expected.keys())
