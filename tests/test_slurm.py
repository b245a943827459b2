"""`scripts/slurm`, with stand-ins for Slurm's commands and for the interpreter."""

import os
import signal
import subprocess
import time

import pytest
from accelerate.commands.launch import launch_command_parser

from runtime.distributed.rendezvous import joined
from runtime.errors import BadInput
from tests.commands import ROOT

# It counts on each node, for which GPUS has a number, but launches only on the second.
SRUN = """
while [ "$1" != sh ]; do shift; done
case "$3" in *accelerate*) SLURM_NODEID=1 exec "$@" ;; esac
for count in $GPUS; do
    node=$((node + 1))
    SLURMD_NODENAME=node$node SLURM_GPUS_ON_NODE=${count#0} "$@"
done
"""
COMMANDS = {
    "bin/scontrol": 'if [ "$1" = show ]; then printf "one\\ntwo\\n"; else echo "$@" >asked; fi',
    "bin/squeue": 'echo "${STATE:-RUNNING}"',
    "bin/srun": SRUN,
    ".venv/bin/python": 'printf "%s\\n" "$@" >new; mv new started; eval "$RANK_DOES"',
    "training/iterate.py": "",
}
VANISH = 'touch "$LIFEREWARD_ROLL/running-1"; exit 1'


@pytest.fixture
def checkout(tmp_path):
    for name, body in COMMANDS.items():
        (path := tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"#!/bin/sh\n{body}\n")
        path.chmod(0o755)
    return tmp_path


def submit(folder, *arguments, **variables):
    slurm = {"JOB_ID": "7", "JOB_NUM_NODES": "2", "GPUS_ON_NODE": "8", "JOB_NODELIST": "one,two"}
    env = {f"SLURM_{key}": value for key, value in (slurm | {"SUBMIT_DIR": str(folder)}).items()}
    env |= {"PATH": f"{folder}/bin:{os.environ['PATH']}", "GPUS": "4 4"} | variables
    command = [ROOT / "scripts/slurm", *arguments]
    return subprocess.Popen(command, env=env, stderr=subprocess.PIPE, text=True)


def run(folder, **variables):
    """Returns the job's exit status, what it said, and whether it asked to be requeued."""
    (folder / "asked").unlink(missing_ok=True)
    with submit(folder, **variables) as job:
        said = job.stderr.read()
    return job.returncode, said, (folder / "asked").exists()


def once_written(path, job):
    while not (path.exists() and path.read_text()):
        assert job.poll() is None, job.stderr.read()
        time.sleep(0.01)
    return path.read_text()


def launch_in(folder):
    return launch_command_parser().parse_args((folder / "started").read_text().splitlines()[3:])


def test_it_launches_each_node_and_requeues_near_the_time_limit(checkout):
    os.mkfifo(checkout / "status")
    status = os.open(checkout / "status", os.O_RDWR)
    end_when_told = 'exec <status; echo yes >listening; read -r status; exit "$status"'
    job = submit(checkout, "--out", "my run", RANK_DOES=end_when_told)
    with job, os.fdopen(status, "w") as ending:
        once_written(checkout / "listening", job)
        job.send_signal(signal.SIGUSR1)
        assert once_written(checkout / "asked", job) == "requeue 7\n"
        ending.write("3\n")
    assert job.returncode == 3  # it waited for the ranks

    launch = launch_in(checkout)
    assert (launch.machine_rank, launch.num_machines, launch.num_processes) == (1, 2, 8)
    assert launch.main_process_ip == "one" and (ROOT / launch.config_file).exists()
    assert launch.training_script_args == ["--out", "my run"]


@pytest.mark.parametrize("gpus", ["4 4", "0 0"])
def test_ranks_per_node_replaces_the_count_of_gpus(checkout, gpus):
    assert run(checkout, GPUS=gpus, RANKS_PER_NODE="3") == (0, "", False)
    assert launch_in(checkout).num_processes == 6


@pytest.mark.parametrize(
    ("variables", "message"),
    [
        ({"GPUS": "7 1"}, "but node1 has 7, node2 has 1. Ask"),
        ({"GPUS": "7 1", "RANKS_PER_NODE": "1"}, "the same number of GPUs"),
        ({"GPUS": "0 0"}, "no GPU"),
        ({"RANKS_PER_NODE": "5"}, "has 4 GPUs on each node"),
        ({"RANKS_PER_NODE": "0"}, "from 1 up, not '0'"),
        ({"LOST_RANK_REQUEUES": "many"}, "whole number, not 'many'"),
        ({"SLURM_SUBMIT_DIR": "/"}, "root of a checkout"),
    ],
)
def test_it_refuses_with_one_message(checkout, variables, message):
    status, said, requeued = run(checkout, **variables)
    assert (status, said.count("\n"), requeued) == (2, 1, False) and message in said
    assert not (checkout / "started").exists()


def test_only_lost_ranks_use_up_the_requeues(checkout):
    def requeued(start, **variables):
        return run(checkout, RANK_DOES=VANISH, SLURM_RESTART_COUNT=str(start), **variables)[2]

    assert requeued(0)  # an earlier job with the same number
    assert requeued(0)
    assert not requeued(1, STATE="COMPLETING")  # cancelled, or requeued by Slurm
    assert [requeued(start) for start in (7, 8, 9)] == [True, True, False]
    assert not list((checkout / "runs").iterdir())


def test_an_error_is_not_requeued_even_after_a_lost_rank(checkout):
    assert run(checkout, RANK_DOES=VANISH)[2]
    assert run(checkout, RANK_DOES="exit 1", SLURM_RESTART_COUNT="1") == (1, "", False)


def test_a_rank_is_on_the_roll_until_it_ends_in_order(tmp_path, monkeypatch):
    monkeypatch.setenv("LIFEREWARD_ROLL", str(tmp_path))
    with pytest.raises(BadInput), joined():
        assert list(tmp_path.iterdir())
        raise BadInput
    assert not list(tmp_path.iterdir())
