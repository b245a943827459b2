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
from sim.town.live import Snapshot
from sim.town.live import Town as LiveTown

Intervention = Literal["interview", "visit", "whisper", "change"]
_MAX_WAITING = 8  # interventions under way
_MAX_KEPT = 200  # interventions in the page's history


@dataclass(eq=False)
class Call:
    """The status of one piece of background work: loading the model, a step or an intervention."""

    about: dict[str, Any] = field(default_factory=dict)
    status: Literal["idle", "working", "done", "refused", "failed", "cancelled"] = "idle"
    error: str = ""
    began: float = field(default_factory=time.monotonic)

    def to_json(self) -> dict[str, Any]:
        seconds = int(time.monotonic() - self.began) if self.status == "working" else 0
        return {**self.about, "status": self.status, "error": self.error, "seconds": seconds}


class Showing:
    """The server's state for one town: recorded frames first, and then live ones.

    Without `live`, a recorded town loads no model until `wake`.
    """

    def __init__(self, origin: Origin, live: bool) -> None:
        self._origin = origin
        self._id = secrets.token_hex(4)  # by which a page notices that the server was restarted
        self._recording = Recording(origin.recorded) if origin.recorded else None
        self._wakes_at_once = live or not self._recording
        self.frames: list[Frame] = list(self._recording.frames) if self._recording else []
        self._recorded = len(self.frames)
        self._atlas = Atlas(origin.cast)
        self._town: LiveTown | None = None
        self._snapshots: dict[int, dict[str, Snapshot]] = {}  # by the index of a live frame
        self._revision = 0  # of the frames and the residents
        self._loading = Call()
        self._step = Call()
        self._interventions: list[Call] = []
        self._intervention_count = 0
        self._changes: dict[str, dict[str, Any]] = {}  # the latest of each object, while it lasts
        self._model_task: asyncio.Task[None] | None = None
        self._calls: dict[asyncio.Task[None], Call] = {}

    def start(self) -> None:
        """Begins to load the model, unless a recording is only to be watched."""
        if self._wakes_at_once:
            self.wake()

    async def close(self) -> None:
        """Cancels the calls under way, and then stops the model that they use."""
        await _cancel_and_wait(list(self._calls))
        if self._model_task:
            await _cancel_and_wait([self._model_task])

    def scene(self) -> dict[str, Any]:
        """Returns what never changes: the map, the residents' names and the scenario's facts."""
        cast, policy = self._origin.cast, self._origin.settings.policy
        model = "the random engine" if policy.engine == "random" else policy.model
        return {
            "title": Path(self._origin.settings.world.name).stem,
            "model": f"{model} with an adapter" if policy.adapter else model,
            "map": self._atlas.drawing(),
            "names": cast.names,
            "facts": self._facts(),
            "recorded": self._recorded,
        }

    def _facts(self) -> list[dict[str, Any]]:
        """Returns the scenario's facts that some resident of this cast knows from the start."""
        if not self._origin.has_facts:
            return []
        facts = []
        for fact in self._atlas.scenario.facts:
            holders = [name for name in fact.holders if name in self._origin.cast.personas]
            if holders:
                shown = fact.model_dump(include={"name", "text", "gathering"})
                facts.append(shown | {"holders": holders})
        return facts

    def state(self) -> dict[str, Any]:
        """Returns what the page polls: the number of frames, and the status of every call."""
        return {
            "showing": self._id,
            "revision": self._revision,
            "frames": len(self.frames),
            "loading": self._loading.to_json(),
            "step": self._step.to_json(),
            "interventions": [call.to_json() for call in self._interventions],
        }

    def resident(self, name: str, index: int) -> dict[str, Any]:
        """Returns a resident as they were at frame `index`."""
        if name not in self._origin.cast.personas:
            raise BadInput(f"resident: nobody here is called '{name}'.")
        if not 0 <= index < len(self.frames):
            raise BadInput(f"frame: there are {len(self.frames)}, so none is number {index}.")
        if self._recording and index < self._recorded:
            return self._recording.resident(name, self.frames[index])
        return self._awake().portrait(name, self._snapshots[index][name]) | {"as_of": "frame"}

    def wake(self) -> None:
        """Loads the model, or tries again."""
        if self._loading.status in ("idle", "failed"):
            self._loading = Call(status="working")
            self._model_task = asyncio.create_task(self._attempt(self._loading, self._run_model))

    def step(self, after: int) -> None:
        """Starts a step in the background, unless one is under way.

        It also does nothing if there are more than `after` frames, so that two tabs make one step.
        """
        town = self._awake()

        async def take_step() -> None:
            await town.step()
            self._store_frame(town, len(self.frames))
            self._follow_changes()

        if self._step.status != "working" and after >= len(self.frames):
            self._step = self._begin({}, take_step)

    def intervene(self, kind: Intervention, target: str, text: str, visitor: str) -> None:
        """Starts an intervention in the background. Its result appears in `state`."""
        town = self._awake()
        if sum(call.status == "working" for call in self._interventions) >= _MAX_WAITING:
            raise BadInput(f"{_MAX_WAITING} requests are waiting already. Wait, or cancel them.")
        self._intervention_count += 1
        about: dict[str, Any] = {
            "id": self._intervention_count,
            "kind": kind,
            "target": target,
            "text": text,
            "visitor": visitor,
        }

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
                about.update(state=town.frame["objects"][target], noticed=[])
                self._changes[target] = about
            if kind != "interview":  # which may end in the middle of a step
                self._store_frame(town, len(self.frames) - 1)
            about["frame"] = len(self.frames) - 1

        self._interventions.append(self._begin(about, act))
        self._interventions = self._interventions[-_MAX_KEPT:]

    def cancel(self) -> None:
        """Cancels the step and the interventions under way, which leaves the town as it was."""
        for task, call in self._calls.items():
            if task.cancel():
                call.status = "cancelled"

    async def _run_model(self) -> None:
        """Opens the town, and keeps its model running until this task is cancelled."""
        async with self._origin.opened() as town:
            self._town = town
            self._store_frame(town, len(self.frames))
            self._loading.status = "done"
            self._revision += 1
            await asyncio.Event().wait()  # until `close`

    def _store_frame(self, town: LiveTown, index: int) -> None:
        """Stores the town's present frame at `index`: as a new one, or in place of the last."""
        self.frames[index:] = [town.frame]
        self._snapshots[index] = {name: town.snapshot(name) for name in town.cast.names}

    def _follow_changes(self) -> None:
        """Adds to each of the user's changes of an object those who noticed it in the last step."""
        frame, index = self.frames[-1], len(self.frames) - 1
        for path, change in list(self._changes.items()):
            for name in self._origin.cast.names:
                before = self._snapshots[index - 1][name].state.seen.get(path)
                seen = self._snapshots[index][name].state.seen.get(path)
                if seen and seen != before and seen[0] == change["state"]:
                    noticed = {"resident": name, "day": frame["day"], "time": frame["began"]}
                    change["noticed"].append(noticed)
            if frame["objects"][path] != change["state"]:
                del self._changes[path]

    def _begin(self, about: dict[str, Any], work: Callable[[], Awaitable[None]]) -> Call:
        """Starts `work` as a task that can be cancelled, and returns the call that tracks it."""
        call = Call(about, "working")
        task = asyncio.create_task(self._attempt(call, work))
        self._calls[task] = call
        task.add_done_callback(self._calls.pop)
        return call

    async def _attempt(self, call: Call, work: Callable[[], Awaitable[None]]) -> None:
        """Runs `work`, and records in `call` whether it succeeded."""
        try:
            await work()
            call.status = "done"
        except Stop as stop:
            # Bad words would be refused again, but a model may load at the next try.
            refused = isinstance(stop, BadInput) and call in self._interventions
            call.status, call.error = "refused" if refused else "failed", str(stop)
        except Exception as error:
            call.status, call.error = "failed", f"{type(error).__name__}: {first_line(error)}"
            traceback.print_exception(error)
        finally:
            self._revision += 1
        if call is self._loading:
            say(f"Error: {call.error}")

    def _awake(self) -> LiveTown:
        """Returns the live town. Raises BadInput if its model isn't loaded."""
        if not self._town:
            raise BadInput("The model isn't loaded. Wake the town, and wait until it is ready.")
        return self._town


async def _cancel_and_wait(tasks: list[asyncio.Task[None]]) -> None:
    for task in tasks:
        task.cancel()
    await asyncio.gather(*tasks, return_exceptions=True)
