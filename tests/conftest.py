import gc
import os
import shutil
import signal
import sys
from copy import deepcopy
from functools import cache, partial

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
from filelock import FileLock
from hatchling.builders.wheel import WheelBuilder
from hypothesis import settings

from lifereward.cli import main
from runtime.store import files
from sim.worlds import near_copies
from tests import tiny
from tests.commands import LEAN, ROOT, Outcome, compact, small_loop, succeed, wordless_loop
from tests.mock_openai import MockOpenAI
from tests.mock_wandb import MockWandb
from training.run import preflight

gc.set_threshold(20_000)  # as in a command: imports and simulations make many objects
# A job in the background has no handler. With the bare default one, `asyncio.run` would swap it,
# and Python 3.11 then formats the whole result of each call.
signal.signal(signal.SIGINT, partial(signal.default_int_handler))
settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


def pytest_collection_modifyitems(items):
    """A long test that started last would leave the other workers idle."""
    items.sort(key=lambda item: not item.get_closest_marker("long"))


def pytest_runtest_setup():
    """A job collects garbage after each stage, and needn't go through the libraries each time."""
    gc.collect()
    gc.freeze()


@pytest.fixture(scope="session", autouse=True)
def _wandb_stays_in_tmp(tmp_path_factory):
    for name in ("DATA", "CACHE", "CONFIG"):
        os.environ[f"WANDB_{name}_DIR"] = str(tmp_path_factory.mktemp("wandb"))


@pytest.fixture(scope="session", autouse=True)
def _no_waiting_for_the_disk():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(os, "fsync", lambda descriptor: None)
        yield


@pytest.fixture(scope="session", autouse=True)
def _same_input_is_checked_once():
    """Hundreds of commands parse the same world and try it out. A failure is never remembered."""
    parsed, try_out, passed = cache(files.parse_yaml), preflight._try_longest_personas, set()

    find_pairs, pairs = near_copies.near_copy_pairs, {}

    def find_pairs_once(pools):
        given = repr(pools)
        if given not in pairs:
            pairs[given] = find_pairs(pools)
        return pairs[given]

    def try_out_once(settings, pools):
        given = hash(repr((settings.environment, pools)))
        if given not in passed or settings.world.prompts:  # their files may have changed
            try_out(settings, pools)
            passed.add(given)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(files, "parse_yaml", lambda *given: deepcopy(parsed(*given)))
        patch.setattr(near_copies, "near_copy_pairs", find_pairs_once)
        patch.setattr(preflight, "_try_longest_personas", try_out_once)
        yield


@pytest.fixture(scope="session")
def built_once(request, tmp_path_factory):
    """Gives the folder of that name, which the first worker to ask has `build` fill.

    All workers share it, so a test changes only a copy.
    """
    own = tmp_path_factory.getbasetemp()
    shared = (own.parent if hasattr(request.config, "workerinput") else own) / "shared"
    shared.mkdir(exist_ok=True)

    def folder_of(name, build):
        folder, done = shared / name, shared / f"{name}.done"
        with FileLock(shared / f"{name}.lock"):
            if not done.exists():
                shutil.rmtree(folder, ignore_errors=True)
                folder.mkdir()
                build(folder)
                done.touch()
        return folder

    return folder_of


@pytest.fixture(scope="session")
def qwen(built_once):
    return str(built_once("qwen", tiny.qwen))


@pytest.fixture(scope="session")
def gemma(built_once):
    return str(built_once("gemma", tiny.gemma))


@pytest.fixture(scope="session")
def wheel(built_once):
    """A folder with our wheel unpacked in it, as an installer would leave it."""

    def unpack(site):
        (built,) = WheelBuilder(str(ROOT)).build(directory=str(site), versions=["standard"])
        shutil.unpack_archive(built, site, "zip")

    return built_once("wheel", unpack)


@pytest.fixture
def lean_processes(monkeypatch):
    """The processes that a test starts import less."""
    monkeypatch.setenv("PYTHONPATH", str(LEAN))


@pytest.fixture
def chat_server():
    with MockOpenAI() as mock:
        yield mock


@pytest.fixture
def wandb_server(monkeypatch):
    """A mock, to which W&B is then online."""
    with MockWandb() as mock:
        for name, value in mock.variables.items():
            monkeypatch.setenv(name, value)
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
def _finished(qwen, built_once):
    return built_once("finished", partial(_iterate, small_loop(qwen))) / "run"


@pytest.fixture(scope="session")
def _by_turn(qwen, built_once):
    return built_once("by turn", partial(_iterate, compact(qwen))) / "run"


def _iterate(settings, folder):
    succeed("iterate", *settings, "--out", folder / "run")


@pytest.fixture
def finished(_finished, tmp_path):
    """A copy of a run of two iterations on the tiny model, with the settings of `small_loop`."""
    return shutil.copytree(_finished, tmp_path / "run")


@pytest.fixture
def wordless(qwen, built_once, tmp_path):
    """As `finished`, with the settings of `wordless_loop`. For tests that live more weeks."""
    run = built_once("wordless", partial(_iterate, wordless_loop(qwen))) / "run"
    return shutil.copytree(run, tmp_path / "run")
