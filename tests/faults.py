"""Kills the loop at random moments, repeats the command, and compares with an undisturbed run.

python -m tests.faults [KILLS]
"""

import gc
import json
import multiprocessing
import os
import random
import signal
import sys
import tempfile
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path

import pytest

from sim import record, tree
from tests import tiny
from tests.commands import contents, rows, small_loop, trained_weights
from tests.wandb_files import logged_rows

SAVE_STEPS = 2
_LOOP = [
    *("world.weeks=2", "fork.worlds=2", "train.batch_size=1", f"train.save_steps={SAVE_STEPS}"),
    *("bench.names=[foresight]", "bench.limit=4", "wandb.mode=offline"),
]
# Sampling is seeded, and in float32 on one thread, batching rounds too little to flip a token.
_PROCESSES = multiprocessing.get_context("forkserver")
# Also what a stage imports when it needs it, so that a kill strikes the work and not an import.
_PROCESSES.set_forkserver_preload(
    [
        *("lifereward.cli", "lifereward.report.page", "runtime.engines.local.engine"),
        *("training.trainer.trainer", "transformers.models.qwen3.modeling_qwen3"),
        *("peft.tuners.lora.bnb", "plotly.graph_objects", "wandb", "tests.commands"),
    ]
)


def _job(arguments, journal):
    """The command, with a note whenever it begins a stage, a week or a step."""
    import torch

    from lifereward.cli import main
    from sim.record import Node
    from training import loop
    from training.stages import rollout
    from training.trainer.trainer import Trainer

    gc.freeze()
    os.setsid()
    torch.set_num_threads(1)
    notes = os.open(journal, os.O_WRONLY | os.O_CREAT | os.O_TRUNC)
    said = os.open(journal.with_suffix(".log"), os.O_WRONLY | os.O_CREAT | os.O_APPEND)
    os.dup2(said, 1), os.dup2(said, 2)

    def noting(place, name, kind, key):
        real = getattr(place, name)

        def noted(*given, **options):
            os.write(notes, f"{json.dumps([kind, key(*given), time.monotonic()])}\n".encode())
            return real(*given, **options)

        setattr(place, name, noted)

    noting(loop, "open_planned_job", "stage", lambda _: "start 0")
    noting(rollout, "_roll_out", "stage", lambda _, stage, number: f"{stage} {number}")
    noting(loop, "benchmark_stage", "stage", lambda _, checkpoint: f"bench {checkpoint}")
    noting(loop, "credit_stage", "stage", lambda _, iteration: f"accept {iteration}")
    noting(loop, "train_stage", "stage", lambda _, iteration: f"train {iteration}")
    noting(loop, "publish_result", "stage", lambda *_: "publish 0")
    noting(Node, "seeds", "week", lambda node, _: [node.world, node.branch, node.week])
    noting(Trainer, "_take_step", "step", lambda _, step: step.seed)
    main(["iterate", *arguments])


def _attempt(arguments, journal, stage=None, delay=0):
    """Returns its notes, and whether it was killed: `delay` seconds into `stage`, with all its
    processes, W&B's too."""

    def notes():
        return [json.loads(line) for line in journal.read_text().split("\n")[:-1]]

    journal.write_text("")
    job = _PROCESSES.Process(target=_job, args=(arguments, journal))
    job.start()
    while stage and job.is_alive():
        if began := [when for _, key, when in notes() if key == stage]:
            job.join(max(0, began[0] + delay - time.monotonic()))
            _kill(job.pid)
            break
        time.sleep(0.002)
    job.join()
    assert job.exitcode in (0, -signal.SIGKILL), journal.with_suffix(".log").read_text()
    return notes(), job.exitcode != 0


def _kill(pid):
    import psutil

    with suppress(psutil.NoSuchProcess):
        job = psutil.Process(pid)
        job.suspend()
        for process in [*job.children(recursive=True), job]:
            with suppress(psutil.NoSuchProcess):
                process.kill()


def _work(notes):
    """Each week and step that was begun, with its stage."""
    stage = None
    for kind, key, _ in notes:
        if kind == "stage":
            stage = key
        elif stage and not stage.startswith(("start", "bench")):  # those script their own weeks
            yield kind, stage, json.dumps(key)


def _outcome(run):
    """All that an interruption mustn't change. Times and counts of cached tokens may."""
    rollouts = (index.parent for index in run.rglob("tree.json"))
    exact = ("decisions.jsonl", "losses.json")
    varying = ("seconds", "tokens_cached", "tokens_computed", "tokens_per_agent_week", "entropy")
    varying += ("sampler_gap", "sampler_kl")  # the sampler rounds as its requests were batched
    return {
        "lives": {str(r.relative_to(run)): record.digest(tree.read_rollout(r)) for r in rollouts},
        "weights": trained_weights(run),
        "files": {name: digest for name, digest in contents(run).items() if name.endswith(exact)},
        "metrics": Counter(
            (r["stage"], r["iteration"], r["metric"], r["metric"] in varying or r["value"])
            for r in rows(run / "metrics.jsonl")
        ),
    }


def _check_samples(run, calm):
    """Log-probabilities round as the requests were batched, which a kill changes."""
    for path in calm.glob("*/samples.jsonl"):
        for sample, expected in zip(rows(run / path.relative_to(calm)), rows(path), strict=True):
            assert sample == expected | {"logprobs": pytest.approx(expected["logprobs"], abs=1e-4)}


def _check_wandb(run, exactly_once):
    """An offline run can't be asked what it has, so after a kill it may get a row again."""
    logged = list(logged_rows(run))
    local = rows(run / "metrics.jsonl")
    for row in local:
        name = f"{row['stage']}/{row['metric']}"
        sent = [r[name] for r in logged if name in r and r["iteration"] == row["iteration"]]
        assert set(sent) == {row["value"]}, (name, row, sent)
        assert len(sent) == 1 or not exactly_once, (name, row, sent)
    files = sorted(run.glob("iteration-*/losses.json"))
    losses = [loss for file in files for loss in json.loads(file.read_text())["losses"]]
    assert len(losses) == sum(row["value"] for row in local if row["metric"] == "steps")
    steps = [(r["step/number"], r["step/loss"]) for r in logged if "step/loss" in r]
    assert sorted(steps if exactly_once else set(steps)) == [*enumerate(losses, 1)]


def survive(model, folder, kills, each=5, seed=0, overrides=()):
    """Asserts all that is promised, and returns the counts. `each` is the most kills of one run."""

    def command(name):
        return [*small_loop(model), *_LOOP, *overrides, "--out", str(folder / name)]

    journal, rng = folder / "journal", random.Random(seed)
    notes, _ = _attempt(command("calm"), journal)
    entries = [(key, when) for kind, key, when in notes if kind == "stage"]
    ends = [when for _, when in entries[1:]] + [time.monotonic()]
    lengths = {key: end - when for (key, when), end in zip(entries, ends, strict=True)}
    expected = _outcome(folder / "calm")
    _check_wandb(folder / "calm", exactly_once=True)

    kinds = sorted({key.split()[0] for key in lengths})
    struck, counts = Counter(), Counter(seconds=round(sum(lengths.values())))
    while struck.total() < kills:
        counts["runs"] += 1
        name, begun = f"run-{counts['runs']}", set()
        # The kinds of stage that have been struck least, since some last only milliseconds.
        aims = sorted(kinds, key=lambda kind: (struck[kind], rng.random()))
        aims = aims[: min(each, kills - struck.total())]
        stages = {rng.choice([key for key in lengths if key.startswith(aim)]) for aim in aims}
        for stage in [*(key for key in lengths if key in stages), None]:
            delay = rng.uniform(0, lengths.get(stage, 0))
            notes, killed = _attempt(command(name), journal, stage, delay)
            again = begun & set(_work(notes))
            begun |= set(_work(notes))
            weeks = Counter((at, *json.loads(key)[:2]) for kind, at, key in again if kind == "week")
            steps = sum(kind == "step" for kind, *_ in again)
            assert max(weeks.values(), default=0) <= 1 and steps <= SAVE_STEPS, (weeks, steps)
            counts.update(weeks_again=weeks.total(), steps_again=steps)
            if not killed:
                break
            struck[[key for kind, key, _ in notes if kind == "stage"][-1].split()[0]] += 1
        for part, found in _outcome(folder / name).items():
            assert found == expected[part], (part, set(found.items()) ^ set(expected[part].items()))
        _check_samples(folder / name, folder / "calm")
        _check_wandb(folder / name, exactly_once=False)
    return {"kills": dict(struck), **counts}


if __name__ == "__main__":
    os.environ |= {"WANDB_ERROR_REPORTING": "false", "OMP_NUM_THREADS": "1"}
    with tempfile.TemporaryDirectory() as scratch:
        os.environ |= {f"WANDB_{name}_DIR": scratch for name in ("DATA", "CACHE", "CONFIG")}
        model = tiny.qwen(Path(scratch, "model"))
        print(survive(model, Path(scratch), int(sys.argv[1]) if sys.argv[1:] else 50))
