"""`scripts/slurm` under a real Slurm. As root, with Slurm and MUNGE installed:

LIFEREWARD_SLURM=1 pytest tests/test_slurm_real.py
"""

import os
import re
import signal
import sys
from contextlib import suppress

import psutil
import pytest

from tests import slurm_cluster
from tests.commands import LEAN, ROOT, wordless_loop
from tests.slurm_cluster import eventually

pytestmark = pytest.mark.skipif(
    os.environ.get("LIFEREWARD_SLURM") != "1", reason="needs LIFEREWARD_SLURM=1, Slurm and root"
)

# These stand for the interpreter, since the real launcher and the loop take long to import.
DESCRIBES = 'echo "$* sees $CUDA_VISIBLE_DEVICES"'
WAITS = """
touch "$LIFEREWARD_ROLL/running-$SLURM_NODEID"
echo "start ${SLURM_RESTART_COUNT:-0} is ready"
exec sleep 600
"""
JOINS = f"""
export RANK=$SLURM_NODEID WORLD_SIZE=2 LOCAL_RANK=0 LOCAL_WORLD_SIZE=1
export MASTER_ADDR=127.0.0.1 MASTER_PORT=$((20000 + SLURM_JOB_ID))
[ "${{SLURM_RESTART_COUNT:-0}}" = 0 ] || exit 0
exec {sys.executable} -c '
import os, time
from lifereward.commands.process import command
from runtime.distributed import process_group, rendezvous

rendezvous._SILENCE = 3
with command():
    while not process_group.current()._store.check(["beat/1"]):
        time.sleep(0.1)
    exec(os.environ["LEADER_DOES"])
'
"""


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with slurm_cluster.started(tmp_path_factory.mktemp("slurm")) as started:
        yield started


class Job:
    def __init__(self, cluster, checkout, options, arguments, variables):
        self._cluster = cluster
        submit = ["sbatch", "--parsable", *options.split(), ROOT / "scripts/slurm", *arguments]
        self.id = cluster.run(*submit, cwd=checkout, env=variables)
        self._log = checkout / f"slurm-{self.id}.out"

    @property
    def said(self):
        return self._log.read_text() if self._log.exists() else ""

    def status(self):
        """Returns its state, and how often it was requeued. Its wait in the queue is cut short."""
        shown = self._cluster.run("scontrol", "show", "job", self.id)
        fields = dict(re.findall(r"(\w+)=(\S*)", shown))
        if (fields["JobState"], fields["Reason"]) == ("PENDING", "BeginTime"):
            self._cluster.run("scontrol", "update", f"JobId={self.id}", "StartTime=now+1")
        return fields["JobState"], int(fields["Restarts"])

    def has_ended(self):
        return self.status()[0] in ("COMPLETED", "FAILED", "CANCELLED")

    def until(self, check, seconds=60):
        eventually(lambda: self.has_ended() or check(), seconds)
        assert check(), self.said

    def ending(self, seconds=60):
        eventually(self.has_ended, seconds)
        return self.status()


@pytest.fixture
def submit(cluster, tmp_path):
    """Submits from a checkout of links, in which a shell script stands for the interpreter."""
    for name in ("configs", "training"):
        (tmp_path / name).symlink_to(ROOT / name)
    python = tmp_path / ".venv/bin/python"
    python.parent.mkdir(parents=True)
    jobs = []

    def submitted(options, *arguments, script=f'exec {sys.executable} "$@"', **variables):
        python.write_text(f"#!/bin/sh\n{script}\n")
        python.chmod(0o755)
        variables |= {"PYTHONPATH": f"{ROOT}:{LEAN}", "OMP_NUM_THREADS": "1"}
        jobs.append(Job(cluster, tmp_path, options, arguments, variables))
        return jobs[-1]

    yield submitted
    for job in jobs:
        print(job.said)  # shown if the test failed
        cluster.run("scancel", "--quiet", job.id)


def send(processes, number):
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            process.send_signal(number)


@pytest.mark.parametrize(
    ("options", "variables", "nodes", "ranks", "visible"),
    [
        ("--nodes 2 --gpus-per-node 4", {}, 2, 8, "0,1,2,3"),
        ("--nodes 2 --gres gpu:4", {}, 2, 8, "0,1,2,3"),
        ("--gpus 2", {}, 1, 2, "0,1"),
        ("--gpus 16", {}, 2, 16, "0,1,2,3,4,5,6,7"),
        ("--nodes 2 --gpus 16", {}, 2, 16, "0,1,2,3,4,5,6,7"),
        ("--nodes 2 --gpus-per-node 4", {"RANKS_PER_NODE": "1"}, 2, 2, "0,1,2,3"),
        ("--nodes 2", {"RANKS_PER_NODE": "3"}, 2, 6, ""),
    ],
)
def test_it_starts_the_ranks_that_were_asked_for(submit, options, variables, nodes, ranks, visible):
    job = submit(options, script=DESCRIBES, **variables)
    assert job.ending() == ("COMPLETED", 0)
    launches = re.findall(r"rank (\d) .*machines (\d) --num_processes (\d+) .* sees (.*)", job.said)
    assert sorted(launches) == [(str(at), str(nodes), str(ranks), visible) for at in range(nodes)]


@pytest.mark.parametrize(
    ("options", "message"),
    [("--nodes 2 --gpus 12", "one has 8, two has 4"), ("--nodes 2", "no GPU")],
)
def test_uneven_gpus_or_none_get_one_message(submit, options, message):
    job = submit(options, script=DESCRIBES)
    assert job.ending() == ("FAILED", 0)
    assert job.said.count("\n") == 1 and message in job.said


def test_preemption_and_the_time_limit_leave_the_requeues_for_lost_ranks(cluster, submit):
    job = submit("--gpus 1", script=WAITS, LOST_RANK_REQUEUES="1")
    job.until(lambda: "start 0 is ready" in job.said)
    cluster.run("srun", "--partition=urgent", "--nodes=2", "--exclusive", "true")
    job.until(lambda: "start 1 is ready" in job.said)
    cluster.run("scancel", "--batch", "--signal=USR1", job.id)  # as Slurm does near the limit
    for start in (2, 3):
        job.until(lambda start=start: f"start {start} is ready" in job.said)
        send(cluster.processes_named("sleep"), signal.SIGKILL)
    assert job.ending() == ("FAILED", 3)
    assert job.said.count("queued again (1 of 1)") == job.said.count("no more requeues") == 1


def test_a_cancelled_job_is_not_requeued_although_its_ranks_vanish(cluster, submit):
    job = submit("--nodes 2 --gpus 2", script=WAITS)
    job.until(lambda: job.said.count("is ready") == 2)
    cluster.run("scancel", job.id)
    assert job.ending() == ("CANCELLED", 0)


def test_an_ordinary_error_is_not_requeued(submit):
    job = submit("--nodes 2 --gpus 2", script=JOINS, LEADER_DOES="1 / 0")
    assert job.ending() == ("FAILED", 0)
    assert "ZeroDivisionError" in job.said


def test_a_node_that_goes_silent_requeues_the_job_before_slurm_notices(cluster, submit):
    waits = "print('ready'); [time.sleep(0.1) for _ in range(6000)]"
    job = submit("--nodes 2 --gpus 2", script=JOINS, LEADER_DOES=waits, SLURM_WAIT="1")
    job.until(lambda: "ready" in job.said)
    frozen = cluster.processes_of("two")
    send(frozen, signal.SIGSTOP)
    try:
        job.until(lambda: job.status()[1] == 1, seconds=120)
    finally:
        send(frozen, signal.SIGCONT)
    assert "Rank 1 has died, or hangs" in job.said and "queued again (1 of 3)" in job.said
    assert job.ending() == ("COMPLETED", 1)


def test_bad_input_is_not_requeued(submit):
    job = submit("--nodes 2 --gpus 2", "world.weeks=many", SLURM_WAIT="15")
    assert job.ending(seconds=120) == ("FAILED", 0)
    assert "Error: command line: world.weeks" in job.said


def test_the_loop_loses_a_rank_and_resumes_to_the_end(cluster, submit, qwen, tmp_path):
    run = tmp_path / "run"
    arguments = [*wordless_loop(qwen), "--out", run]
    job = submit("--nodes 2", *arguments, RANKS_PER_NODE="1", SLURM_WAIT="3")
    adapter = "adapter/adapter_model.safetensors"
    job.until((run / "iteration-1" / adapter).exists, seconds=300)
    trained = (run / "iteration-1" / adapter).stat().st_mtime_ns
    send([rank for rank in cluster.processes_of("two") if "RANK" in rank.environ()], signal.SIGKILL)

    assert job.ending(seconds=300) == ("COMPLETED", 1)
    assert "Resuming" in job.said.partition("queued again (1 of 3)")[2]
    assert (run / "iteration-1" / adapter).stat().st_mtime_ns == trained
    assert (run / "iteration-2" / adapter).exists() and (run / "report.html").exists()
    assert not list((tmp_path / "runs").iterdir())
