"""`scripts/slurm`, with stand-ins for Slurm's commands and for the interpreter."""

import os
import signal
import subprocess
import time

import pytest
from accelerate.commands.launch import launch_command_parser

from tests.commands import ROOT

COMMANDS = {
    "bin/scontrol": 'if [ "$1" = show ]; then printf "one\\ntwo\\n"; else echo "$@" >asked; fi',
    "bin/srun": 'while [ "$1" != sh ]; do shift; done; SLURM_NODEID=1 exec "$@"',
    ".venv/bin/python": 'printf "%s\\n" "$@" >new; mv new started; read -r status; exit "$status"',
    "training/iterate.py": "",
}


@pytest.fixture
def checkout(tmp_path):
    for name, body in COMMANDS.items():
        (path := tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"#!/bin/sh\nexec <status\n{body}\n" if "python" in name else body)
        path.chmod(0o755)
    os.mkfifo(tmp_path / "status")
    return tmp_path


def submit(folder, *arguments):
    slurm = {"JOB_ID": "7", "JOB_NUM_NODES": "2", "GPUS_ON_NODE": "4", "JOB_NODELIST": "one,two"}
    env = {f"SLURM_{key}": value for key, value in (slurm | {"SUBMIT_DIR": str(folder)}).items()}
    env["PATH"] = f"{folder}/bin:{os.environ['PATH']}"
    return subprocess.Popen([ROOT / "scripts/slurm", *arguments], env=env, stderr=subprocess.PIPE)


def once_written(path, job):
    while not (path.exists() and path.read_text()):
        assert job.poll() is None, job.stderr.read()
        time.sleep(0.01)
    return path.read_text()


def test_it_launches_each_node_and_requeues_near_the_time_limit(checkout):
    status = os.open(checkout / "status", os.O_RDWR)
    with submit(checkout, "--out", "my run") as job, os.fdopen(status, "w") as ending:
        words = once_written(checkout / "started", job).splitlines()
        job.send_signal(signal.SIGUSR1)
        assert once_written(checkout / "asked", job) == "requeue 7\n"
        ending.write("3\n")
    assert job.returncode == 3  # it waited for the ranks

    launch = launch_command_parser().parse_args(words[3:])
    assert (launch.machine_rank, launch.num_machines, launch.num_processes) == (1, 2, 8)
    assert launch.main_process_ip == "one" and (ROOT / launch.config_file).exists()
    assert launch.training_script_args == ["--out", "my run"]


def test_it_refuses_a_folder_that_is_no_checkout(tmp_path):
    with submit(tmp_path) as job:
        assert b"root of a checkout" in job.stderr.read()
    assert job.returncode == 2
