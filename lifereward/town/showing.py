"""A town as the page sees it: the frames so far, and what is being asked of the model.

Whatever may ask a model runs in the background, and the page watches `state`. So no request
waits for a model, and a reload or a second tab loses nothing.
"""

import asyncio
import secrets
import time
import traceback
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from lifereward.town.api import Town
from lifereward.town.origin import Origin
from lifereward.town.recording import Recording
from runtime.errors import BadInput, Stop, first_line
from runtime.progress import say
from sim.town.atlas import Atlas
from sim.town.frames import Frame
from sim.town.live import Town as LiveTown

Intervention = Literal["interview", "visit", "whisper", "change"]
_MOST_WAITING, _MOST_KEPT = 8, 200  # interventions


@dataclass
class Call:
    """Something that takes a while, and may fail."""

    about: dict[str, Any] = field(default_factory=dict)
    status: Literal["idle", "working", "done", "failed", "cancelled"] = "idle"
    error: str = ""
    began: float = field(default_factory=time.monotonic)

    def to_json(self) -> dict[str, Any]:
        seconds = int(time.monotonic() - self.began) if self.status == "working" else 0
        return self.about | {"status": self.status, "error": self.error, "seconds": seconds}


class Showing:
    def __init__(self, origin: Origin, live: bool) -> None:
        """Without `live`, a recorded town loads no model until `wake`."""
        self._origin = origin
        self._id = secrets.token_hex(4)  # by which a page notices that the server was restarted
        self._recording = Recording(origin.recorded) if origin.recorded else None
        self._wakes_at_once = live or not self._recording
        self.frames: list[Frame] = [*self._recording.frames] if self._recording else []
        self._recorded = len(self.frames)
        self._atlas = Atlas(origin.cast)
        self._town: LiveTown | None = None
        self._memory_counts: dict[int, dict[str, int]] = {}  # by the index of a lived frame
        self._revision = 0  # of the frames and the residents
        self._loading, self._step = Call(), Call()
        self._interventions: list[Call] = []
        self._asked = 0
        self._hosting: asyncio.Task[None] | None = None
        self._calls: dict[asyncio.Task[None], Call] = {}

    def start(self) -> None:
        if self._wakes_at_once:
            self.wake()

    async def close(self) -> None:
        for tasks in ([*self._calls], [*filter(None, [self._hosting])]):
            for task in tasks:
                task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)

    def scene(self) -> dict[str, Any]:
        """What never changes."""
        cast, policy = self._origin.cast, self._origin.settings.policy
        model = "the random engine" if policy.engine == "random" else policy.model
        facts = self._atlas.scenario.facts if self._origin.has_facts else ()
        return {
            "title": Path(self._origin.settings.world.name).stem,
            "model": f"{model} with an adapter" if policy.adapter else model,
            "map": self._atlas.drawing(),
            "names": cast.names,
            "facts": [
                {"name": fact.name, "text": fact.text, "holders": holders}
                for fact in facts
                if (holders := [name for name in fact.holders if name in cast.personas])
            ],
            "recorded": self._recorded,
        }

    def state(self) -> dict[str, Any]:
        return {
            "showing": self._id,
            "revision": self._revision,
            "frames": len(self.frames),
            "loading": self._loading.to_json(),
            "step": self._step.to_json(),
            "interventions": [call.to_json() for call in self._interventions],
        }

    def resident(self, name: str, index: int) -> dict[str, Any]:
        """As of a frame. `as_of` says of when the state and the ties are."""
        if name not in self._origin.cast.personas:
            raise BadInput(f"resident: nobody here is called '{name}'.")
        if not 0 <= index < len(self.frames):
            raise BadInput(f"frame: there are {len(self.frames)}, so none is number {index}.")
        frame = self.frames[index]
        if self._recording and index < self._recorded:
            return self._recording.resident(name, frame) | {"as_of": "morning"}
        resident = self._awake().resident(name)
        memories = resident["memories"][: self._memory_counts[index][name]]
        facts = sorted({fact for memory in memories for fact in memory["facts"]})
        as_of = "frame" if index == len(self.frames) - 1 else "latest"
        return resident | {"memories": memories, "facts": facts, "as_of": as_of}

    def wake(self) -> None:
        """Loads the model, or tries again."""
        if self._loading.status in ("idle", "failed"):
            self._loading = Call(status="working")
            self._hosting = asyncio.create_task(self._attempt(self._loading, self._host))

    def step(self, after: int) -> None:
        """Unless there are more than `after` frames by now, so that two tabs make one step."""
        town = self._awake()

        async def go_on() -> None:
            await town.step()
            self._keep(town, len(self.frames))

        if self._step.status != "working" and after >= len(self.frames):
            self._step = self._begin({}, go_on)

    def intervene(self, kind: Intervention, target: str, text: str, visitor: str) -> None:
        town = self._awake()
        if sum(call.status == "working" for call in self._interventions) >= _MOST_WAITING:
            raise BadInput(f"{_MOST_WAITING} requests are waiting already. Wait, or cancel them.")
        self._asked += 1
        about: dict[str, Any] = {"id": self._asked, "kind": kind, "target": target, "text": text}
        about |= {"visitor": visitor}

        async def act() -> None:
            if kind == "interview":
                answer = await Town(town).interview(target, text)
                about.update(reply=answer["text"], recalled=answer["recalled"])
            elif kind == "visit":
                about["reply"] = await town.visit(target, visitor, text)
            elif kind == "whisper":
                await town.whisper(target, text)
            else:
                await town.change(target, text)
            if kind != "interview":  # which may end in the middle of a step
                self._keep(town, len(self.frames) - 1)
            about["frame"] = len(self.frames) - 1

        self._interventions = [*self._interventions[1 - _MOST_KEPT :], self._begin(about, act)]

    def cancel(self) -> None:
        """The step and the interventions under way, which leaves the town as it was."""
        for task, call in self._calls.items():
            if task.cancel():
                call.status = "cancelled"

    async def _host(self) -> None:
        async with self._origin.opened() as town:
            self._town = town
            self._keep(town, len(self.frames))
            self._loading.status = "done"
            self._revision += 1
            await asyncio.Event().wait()  # until `close`

    def _keep(self, town: LiveTown, index: int) -> None:
        """The present, as a new frame or in place of the last."""
        self.frames[index:] = [town.frame]
        self._memory_counts[index] = town.memory_counts()

    def _begin(self, about: dict[str, Any], work: Callable[[], Awaitable[None]]) -> Call:
        call = Call(about, "working")
        task = asyncio.create_task(self._attempt(call, work))
        self._calls[task] = call
        task.add_done_callback(self._calls.pop)
        return call

    async def _attempt(self, call: Call, work: Callable[[], Awaitable[None]]) -> None:
        try:
            await work()
            call.status = "done"
        except Stop as stop:
            call.status, call.error = "failed", str(stop)
        except Exception as error:
            call.status, call.error = "failed", f"{type(error).__name__}: {first_line(error)}"
            traceback.print_exception(error)
        finally:
            self._revision += 1
        if call is self._loading:
            say(f"Error: {call.error}")

    def _awake(self) -> LiveTown:
        if not self._town:
            raise BadInput("The model isn't loaded. Wake the town, and wait until it is ready.")
        return self._town
