"""What reaches Weights & Biases, seen at the real offline client."""

from fnmatch import fnmatch

import pytest
import wandb

from runtime.config.settings import WandbSettings
from runtime.store.folder import RunFolder
from runtime.store.tracking import Tracker
from tests.commands import rows, wordless_loop
from tests.wandb_files import logged_rows


@pytest.fixture
def sent(monkeypatch):
    calls = {"log": [], "log_artifact": [], "define_metric": []}

    def spy(name):
        real = getattr(wandb.Run, name)

        def method(run, value, **options):
            calls[name].append((run.id, value, options))
            return real(run, value, **options)

        monkeypatch.setattr(wandb.Run, name, method)

    for name in calls:
        spy(name)
    return calls


def test_a_resumed_job_is_one_run_with_no_gap_and_no_double(cli, qwen, tmp_path, sent):
    for iterations in (1, 2):
        arguments = (f"iterations={iterations}", "wandb.mode=auto", "--out", "run")
        outcome = cli("iterate", *wordless_loop(qwen), *arguments)
        assert outcome.code == 0 and "wandb sync" in outcome.err and "failed" not in outcome.err
    assert len({run for run, *_ in sent["log"]}) == 1
    logged = [(key, row.get("iteration"), row[key]) for _, row, _ in sent["log"] for key in row]
    for row in rows(tmp_path / "run/metrics.jsonl"):
        place = (f"{row['stage']}/{row['metric']}", row["iteration"])
        assert [value for *where, value in logged if tuple(where) == place] == [row["value"]]

    keys = {key for key, *_ in logged}
    for stage, metrics in {
        "rollout": "life_reward health social achievement activity_rest entropy tokens_computed",
        "accept": "acceptance_rate dropped_duplicate seconds",
        "train": "loss tokens seconds",
        "live": "agent_weeks",
        "step": "loss",
    }.items():
        assert {f"{stage}/{metric}" for metric in metrics.split()} <= keys
    table = next(value for key, _, value in logged if key == "accept/examples")
    assert set(table.get_column("accepted")) == {True, False}
    aliases = [options["aliases"] for *_, options in sent["log_artifact"] if "aliases" in options]
    assert aliases == [["iteration-1"], ["iteration-2"]]

    axes = {pattern: options.get("step_metric") for _, pattern, options in sent["define_metric"]}
    for _, row, _ in sent["log"]:
        for key in row:
            closest = max((pattern for pattern in axes if fnmatch(key, pattern)), key=len)
            assert axes[closest] in {*row, "_runtime", None}, f"{key} lacks its axis"
    # With it, W&B would fill a row's axis in from an earlier row.
    assert not any(
        o.get("step_sync", True) for *_, o in sent["define_metric"] if "step_metric" in o
    )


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
    folder, wide = RunFolder(tmp_path), {f"metric-{n}": n for n in range(3000)}  # several blocks
    for iteration, mode in enumerate(["offline", "disabled", "offline"], 1):
        tracker = Tracker(folder)
        tracker.connect(WandbSettings(mode=mode), "abc", {})
        tracker.record("train", iteration, wide)
        tracker.loss_logger(iteration)(iteration / 10)
        tracker.save_losses(iteration, [iteration / 10])
        folder.adapter(iteration).mkdir()
        tracker.close(failed=False)
    logged = list(logged_rows(tmp_path))
    assert [row["iteration"] for row in logged if "train/metric-2999" in row] == [1, 2, 3]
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
