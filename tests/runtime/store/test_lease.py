import os
import shutil
import socket
import subprocess
import sys
import threading
import time

import pytest

from runtime.errors import BadInput, Stop
from runtime.store import lease
from tests.commands import ROOT

HOLD = """
import sys, pathlib
from runtime.store.lease import leased
with leased(pathlib.Path(sys.argv[1])):
    print(flush=True)
    input()
"""


@pytest.fixture
def quick(monkeypatch):
    monkeypatch.setattr(lease, "_RENEWAL", 0.05)
    monkeypatch.setattr(lease, "_EXPIRY", 1.0)


@pytest.fixture
def foreign(tmp_path, quick):
    """A lease as another host leaves it."""
    marker = tmp_path / ".lease"
    with lease.leased(tmp_path):
        text = marker.read_text()
    marker.write_text(text.replace(f"host={socket.gethostname()}", "host=node-7"))
    return marker


def test_a_job_killed_on_this_host_frees_the_folder_at_once(tmp_path, capsys):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", HOLD, tmp_path], cwd=ROOT, **pipes) as job:
        job.stdout.readline()
        with pytest.raises(BadInput, match="in use by another job"), lease.leased(tmp_path):
            pass
        job.kill()
    with lease.leased(tmp_path):
        assert not capsys.readouterr().err


@pytest.mark.parametrize("copy", [shutil.copy2, os.link])
def test_a_copy_of_a_folder_in_use_is_free_and_the_original_isnt(tmp_path, copy):
    run, alias = tmp_path / "run", tmp_path / "alias"
    alias.symlink_to(run)
    with lease.leased(run):
        copied = shutil.copytree(run, tmp_path / "copy", copy_function=copy)
        with lease.leased(copied):
            for held in (run, alias, copied):
                with pytest.raises(BadInput, match="in use"), lease.leased(held):
                    pass
    assert not [*run.iterdir(), *copied.iterdir()]


def test_a_dead_jobs_lease_on_another_host_clears_itself(tmp_path, foreign, capsys):
    with lease.leased(tmp_path):
        assert "node-7" not in foreign.read_text()
    assert "held by a job on node-7" in capsys.readouterr().err and not foreign.exists()


def test_a_live_job_on_another_host_keeps_the_folder(tmp_path, foreign):
    done = threading.Event()

    def renew():
        while not done.wait(0.02):
            foreign.touch()

    threading.Thread(target=renew).start()
    try:
        with pytest.raises(BadInput, match="on node-7"), lease.leased(tmp_path):
            pass
    finally:
        done.set()


def test_a_job_that_loses_its_lease_stops(tmp_path, quick):
    with pytest.raises(Stop, match="taken by another job"), lease.leased(tmp_path):
        (tmp_path / ".lease").unlink()
        for _ in range(1000):
            time.sleep(0.01)
