import asyncio
import signal
import sys
import threading

import pytest

import lifereward
from tests.commands import ROOT

BY_CHANCE = {"policy.engine": "random", "wandb.mode": "disabled"}


@pytest.fixture(autouse=True)
def _elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_the_examples_run_inside_a_running_event_loop(cli, capsys):
    examples = ROOT / "examples"
    world = {"world.name": examples / "lighthouse.yaml", "world.agents": 4, "world.weeks": 3}
    typed = [f"{key}={value}" for key, value in (BY_CHANCE | world).items()]

    async def cell():
        lived = lifereward.simulate(overrides=BY_CHANCE | world, out="-my run")
        reward = {"reward.name": f"{examples}/good_neighbour.py:reward"}
        scored = lifereward.score("-my run", reward)
        bench = [f"{examples}/keeping_secrets.py:KeepingSecrets", "foresight"]
        return lived, scored, lifereward.evaluate(bench, BY_CHANCE, limit=2)

    lived, scored, evaluated = asyncio.run(cell())
    assert "Run folder: -my run" in capsys.readouterr().err
    assert lived["digest"] == cli("simulate", *typed, "--json").json["digest"]
    assert len(scored["scores"]) == 4 and "good_neighbour" in scored["reward"]
    assert len({row["benchmark"] for row in evaluated["rows"]}) == 2


def test_bad_input_is_raised_with_its_message():
    with pytest.raises(lifereward.BadInput, match=r"^command line: world\.agents: "):
        lifereward.iterate(overrides={"world.agents": -1, "bench.names": [], "bench.limit": None})
    with pytest.raises(lifereward.BadInput, match="RUN:ITERATION"):
        lifereward.iterate(start_from="somewhere")


def test_an_interrupt_stops_the_job_before_it_returns(monkeypatch):
    class Watcher(list):
        def write(self, text):
            self.append(text)
            if "Run folder" in text:
                signal.pthread_kill(main, signal.SIGINT)

        def flush(self):
            pass

    main = threading.get_ident()
    monkeypatch.setattr(sys, "stderr", said := Watcher())
    with pytest.raises(KeyboardInterrupt):
        lifereward.simulate(overrides=BY_CHANCE | {"world.weeks": 5000}, out="run")
    assert "the same command resumes" in "".join(said)
