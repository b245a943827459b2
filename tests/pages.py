"""The town page's server, on a free port of loopback, and a model that a test can hold up."""

import asyncio
import json
import threading
import time
from contextlib import contextmanager

import httpx

from lifereward.town.guard import Access
from lifereward.town.origin import Origin
from lifereward.town.server import listen, make_server
from lifereward.town.showing import Showing
from runtime.errors import Stop
from tests.doubles import Scripted
from tests.towns import NAMES, hamlet_file


def hamlet_settings(folder, ann="Ann"):
    """Overrides for a hamlet whose four share the mill, and so have much to say."""
    residents = [{"name": name, "home": "the mill", "sleeps": "13:00"} for name in NAMES]
    text = json.dumps(hamlet_file(residents=residents)).replace('"Ann"', json.dumps(ann))
    (folder / "hamlet.yaml").write_text(text)
    return ["policy.engine=random", f"world.name={folder / 'hamlet.yaml'}", "world.agents=4"]


class Moody(Scripted):
    """It takes the random engine's place. While `held` it says nothing, and `broken` it fails."""

    held = broken = False

    def install(self, monkeypatch):
        monkeypatch.setattr("runtime.engines.pool.RandomEngine", lambda: self)
        return self

    async def start(self):
        await self._mood()

    async def reply(self, conversation, request, seed):
        await self._mood()
        return await super().reply(conversation, request, seed)

    async def _mood(self):
        while self.held:
            await asyncio.sleep(0.005)
        if self.broken:
            raise Stop("The model is unwell.")


class Client(httpx.Client):
    def state(self):
        return self.get("/api/state").json()

    def until(self, holds):
        """The first state of which `holds` is true."""
        for _ in range(6000):
            if holds(state := self.state()):
                return state
            time.sleep(0.005)
        raise AssertionError(state)

    def settled(self):
        return self.until(
            lambda s: all(
                call["status"] != "working"
                for call in (s["loading"], s["step"], *s["interventions"])
            )
        )

    def step(self):
        self.post("/api/step", json={"after": self.state()["frames"]}).raise_for_status()
        return self.settled()

    def intervene(self, kind, target, text, **more):
        body = {"kind": kind, "target": target, "text": text, **more}
        self.post("/api/intervene", json=body).raise_for_status()
        return self.settled()["interventions"][-1]

    def resident(self, name, frame):
        return self.get("/api/resident", params={"name": name, "frame": frame}).json()


@contextmanager
def served(overrides=(), run=None, live=False, access=None):
    server = make_server(Showing(Origin.find(None, overrides, run), live), access or Access())
    with listen("127.0.0.1", 0) as listener:
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        try:
            with Client(base_url=url, trust_env=False, verify=False, timeout=30) as client:
                client.get("/")
                yield client
        finally:
            server.should_exit = True
            thread.join()
