import os
import shutil
import signal
import sys

os.environ |= {
    "WANDB_MODE": "offline",
    "WANDB_ERROR_REPORTING": "false",
    "HF_HUB_DISABLE_TELEMETRY": "1",
    "VLLM_NO_USAGE_STATS": "1",
    "DO_NOT_TRACK": "1",
    "OMP_WAIT_POLICY": "PASSIVE",  # a launched job takes all cores, and other tests need them too
    "GLOO_SOCKET_IFNAME": "lo0" if sys.platform == "darwin" else "lo",
    # No proxy stands between the tests and their own servers.
    "no_proxy": f"127.0.0.1,{os.environ.get('no_proxy') or os.environ.get('NO_PROXY', '')}",
}

import pytest
from hypothesis import settings

from lifereward.cli import main
from tests import tiny
from tests.commands import Outcome, small_loop
from tests.mock_openai import MockOpenAI

signal.signal(signal.SIGINT, signal.default_int_handler)  # a job in the background has none
settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def _wandb_stays_in_tmp(tmp_path_factory):
    for name in ("DATA", "CACHE", "CONFIG"):
        os.environ[f"WANDB_{name}_DIR"] = str(tmp_path_factory.mktemp("wandb"))


@pytest.fixture(scope="session")
def qwen(tmp_path_factory):
    return str(tiny.qwen(tmp_path_factory.mktemp("qwen")))


@pytest.fixture(scope="session")
def gemma(tmp_path_factory):
    return str(tiny.gemma(tmp_path_factory.mktemp("gemma")))


@pytest.fixture
def chat_server():
    with MockOpenAI() as mock:
        yield mock


@pytest.fixture
def cli(capsys, tmp_path, monkeypatch):
    """Runs the command line in this process, from an empty folder."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        capsys.readouterr()
        with pytest.raises(SystemExit) as ended:
            main([str(argument) for argument in arguments])
        return Outcome(ended.value.code, *capsys.readouterr())

    return run


@pytest.fixture(scope="session")
def _finished(qwen, tmp_path_factory):
    out = tmp_path_factory.mktemp("finished") / "run"
    with pytest.raises(SystemExit) as ended:
        main(["iterate", *small_loop(qwen), "--out", str(out)])
    assert ended.value.code == 0
    return out


@pytest.fixture
def finished(_finished, tmp_path):
    """A copy of a run of two iterations on the tiny model."""
    return shutil.copytree(_finished, tmp_path / "run", ignore=shutil.ignore_patterns("wandb"))
