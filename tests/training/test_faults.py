"""Nothing is lost, or changed, by a fault. Servers' faults are in the engines' tests."""

import errno
import os
import shutil

import pytest
from safetensors import SafetensorError

from tests import faults, tiny
from tests.commands import rows, small_loop, trained_weights, wordless_loop


@pytest.mark.long
@pytest.mark.usefixtures("lean_processes")
def test_killed_at_random_moments_the_loop_ends_as_if_undisturbed(qwen, tmp_path):
    # This seed aims at the start, the credit stage, and the midst of the rollout and of training.
    overrides = ["iterations=1", "fork.worlds=1", "world.days=1", "world.sentences=0"]
    overrides += ["train.epochs=3"]  # so that most of training is steps, and not whitening
    faults.survive(qwen, tmp_path, kills=4, seed=11, overrides=overrides)


def test_a_disk_that_fills_up_again_and_again(cli, qwen, wordless, tmp_path, monkeypatch):
    sync, room, stops = os.fsync, iter(()), 0

    def filling(descriptor):
        if next(room, None) is None:
            os.ftruncate(descriptor, 5)
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        sync(descriptor)

    monkeypatch.setattr(os, "fsync", filling)
    while True:
        room = iter(range(20 + 15 * stops))
        if not (outcome := cli("iterate", *wordless_loop(qwen), "--out", "full")).code:
            break
        assert outcome.err.count("Error: ") == 1 and "No space left" in outcome.err
        stops += 1
    assert stops > 1 and trained_weights(tmp_path / "full") == trained_weights(wordless)


def test_a_full_disk_under_the_adapter_is_one_message(cli, finished, monkeypatch):
    def full(*_, **__):
        raise SafetensorError("I/O error: No space left on device (os error 28)")

    monkeypatch.setattr("peft.peft_model.safe_save_file", full)
    outcome = cli("train", finished, "--out", "again")
    assert outcome.code == 1 and "can't be written: I/O error: No space" in outcome.err


@pytest.mark.parametrize(
    "pattern", ["metrics.jsonl", "environment.jsonl", "test/checkpoint-0/*/*.jsonl"]
)
def test_a_torn_last_line_is_named_and_the_mend_works(cli, qwen, wordless, pattern):
    file = min(wordless.glob(pattern))
    file.write_bytes(file.read_bytes()[:-20])
    command = ["iterate", *wordless_loop(qwen), "--out", wordless]
    refusal = cli(*command).refusal
    assert str(file) in refusal and "delete the file" in refusal
    file.unlink()
    assert cli(*command).code == 0 and file.exists()


def test_a_corrupt_adapter_is_named(cli, qwen, finished):
    weights = finished / "iteration-2/adapter/adapter_model.safetensors"
    weights.write_bytes(weights.read_bytes()[:-100])
    refusal = cli("iterate", *small_loop(qwen), "iterations=3", "--out", finished).refusal
    assert f"{weights} is damaged" in refusal


def test_a_run_records_what_it_ran_on_and_refuses_other_weights(cli, qwen, finished, tmp_path):
    import torch

    (environment,) = rows(finished / "environment.jsonl")
    assert torch.__version__.startswith(environment["packages"]["torch"])
    assert environment["cores"] == os.cpu_count()

    moved = shutil.copytree(qwen, tmp_path / "moved")
    command = ["iterate", *small_loop(moved), "--out", finished]
    assert cli(*command).code == 0
    tiny.load(qwen, tiny.adapter(qwen, tmp_path / "a", 1)).merge_and_unload().save_pretrained(moved)
    assert "policy.model was revision " in cli(*command).refusal
