"""A recorded town's residents as they were at any frame, as far as the record tells."""

from typing import Any

from lifereward.town.runs import RecordedTown
from sim.memory.stream import Memory
from sim.record import Week
from sim.state.resident import Event
from sim.state.rules import settle_in
from sim.town.frames import Frame, replay
from sim.town.person import Intention
from sim.town.planning import until
from sim.town.portrait import portrait
from sim.town.times import DAY, HOUR


class Recording:
    """Holds a recorded town's frames, and rebuilds any resident as of any of them."""

    def __init__(self, recorded: RecordedTown) -> None:
        self._cast = recorded.cast
        self._atlas = recorded.atlas
        days = list(recorded.days())
        self.frames = list(replay(self._atlas, days, recorded.settings.town.step))
        # Each morning's state is the one that the day before ended in.
        self._mornings = [settle_in(self._cast), *(day.residents for day in days)]
        self._plans = [_plan_events(day) for day in days]
        self._readings = [
            {name: trajectory.readings for name, trajectory in day.lives.items()} for day in days
        ]
        self._memories: dict[str, list[Memory]] = {name: [] for name in self._cast.names}
        for day in days:
            for name, memories in self._memories.items():
                memories.extend(day.lives[name].memory.added)

    def resident(self, name: str, frame: Frame) -> dict[str, Any]:
        """Returns a resident as of a frame, in the same shape as a live town gives.

        `as_of` says when their state and ties date from. An older record has only the morning's.
        """
        me = self._mornings[frame["day"] - 1][name]
        readings = self._readings[frame["day"] - 1]
        for reading in readings[name]:
            if reading.minute < frame["minute"]:
                me = reading.applied_to(me)
        now = _total_minutes(frame)
        memories = [memory for memory in self._memories[name] if round(memory.created * HOUR) < now]
        plan = {"items": self._plan_at(name, frame)}
        home = self._atlas.dwellers[name].home
        described = portrait(self._cast.personas[name], me, home, plan, memories)
        return described | {"as_of": "frame" if any(readings.values()) else "morning"}

    def _plan_at(self, name: str, frame: Frame) -> list[Intention]:
        """Returns the items of a resident's plan for the day, as it stood at a frame."""
        items: list[Intention] = []
        for event in self._plans[frame["day"] - 1][name]:
            if event.span and (event.minute or 0) < frame["minute"]:
                start, end = event.span
                item = Intention(start, end, event.what, event.place, event.text)
                items = [*until(items, item.start), item]  # a new plan ends the old one
        return items


def _plan_events(day: Week) -> dict[str, list[Event]]:
    """Returns each resident's plan events of one day."""
    plans = {}
    for name, trajectory in day.lives.items():
        plans[name] = [event for event in trajectory.events if event.kind == "plan"]
    return plans


def _total_minutes(frame: Frame) -> int:
    """Returns a frame's time in minutes since the first midnight."""
    return int((frame["day"] - 1) * DAY + frame["minute"])
