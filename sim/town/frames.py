"""Makes the frames that the town's page draws, from events alone: live, or from a record."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from sim.record import Week
from sim.state.resident import Event
from sim.town.atlas import Atlas
from sim.town.clock import date_of
from sim.town.scenario import Cell
from sim.town.stage import TIDINGS, object_states
from sim.town.times import DAY, digits, minutes

Frame = dict[str, Any]


class Camera:
    """Follows a town's events step by step, and makes a frame of each step."""

    def __init__(self, atlas: Atlas, objects: Mapping[str, str]) -> None:
        self._atlas = atlas
        self._objects = dict(objects)
        self._cells = {name: atlas.bed(name) for name in atlas.dwellers}
        self._actions = dict.fromkeys(atlas.dwellers, "asleep")

    def change(self, path: str, state: str) -> None:
        """Shows an object in this state from now on."""
        self._objects[path] = state

    def frame(self, day: int, minute: int, events: Mapping[str, Sequence[Event]]) -> Frame:
        """Returns the frame of a step that ends at `minute`. `events` are each resident's in it."""
        routes: dict[str, list[Cell]] = {}
        utterances: list[dict[str, Any]] = []
        for name, own_events in events.items():
            for event in own_events:
                if event.kind == "walk":
                    routes[name] = [self._cells[name], *event.route]
                    self._cells[name] = event.route[-1]
                elif event.kind == "doing":
                    self._actions[name] = event.text
                elif event.kind == "change":
                    self.change(event.place, event.text)
                elif not self._is_shown_copy(name, event):
                    continue
                elif event.kind == "say":
                    utterances.append(utterance(event))
                elif event.fact and event.fact.kind == TIDINGS:
                    utterances[-1]["fact"] = event.fact.about
        residents = {name: self._resident(name, routes.get(name, [])) for name in self._cells}
        return {
            "day": day,
            "date": date_of(self._atlas, day).isoformat(),
            "minute": minute,
            "time": digits(minute % DAY),
            "residents": residents,
            "utterances": utterances,
            "objects": dict(self._objects),
        }

    def _is_shown_copy(self, name: str, event: Event) -> bool:
        """Returns whether this resident's copy of a shared event is the one to show.

        Both sides of a talk hold its events in the same order, so the first by name is taken.
        """
        residents = [person for person in event.people if person in self._cells]
        return name == min(residents, default="")

    def _resident(self, name: str, route: list[Cell]) -> dict[str, Any]:
        cell = self._cells[name]
        room = self._atlas.room_at(cell)
        return {
            "place": room.path if room else "",
            "cell": list(cell),
            "route": [list(walked) for walked in route],
            "action": self._actions[name],
            "asleep": self._actions[name] == "asleep",
        }


def utterance(event: Event) -> dict[str, Any]:
    """Returns a "say" event as an entry of a frame's `utterances`."""
    return {
        "speaker": event.actor,
        "listener": event.other,
        "intent": event.what,
        "text": event.text,
        "fact": None,
    }


def replay(atlas: Atlas, days: Iterable[Week], step: int) -> Iterator[Frame]:
    """Yields the frames that `Town.step` returned, or would have, for these days from the first."""
    camera = Camera(atlas, object_states(atlas, {}))
    first_waking = min(minutes(dweller.wakes) for dweller in atlas.dwellers.values())
    dawn = first_waking // step * step
    for day in days:
        steps: dict[int, dict[str, list[Event]]] = defaultdict(lambda: defaultdict(list))
        for name, trajectory in day.lives.items():
            for event in trajectory.events:
                steps[event.minute or 0][name].append(event)
        # The night's upkeep bears the time at which the last step ended.
        for minute in range(dawn, max(steps), step):
            yield camera.frame(day.node.week, minute + step, steps[minute])
