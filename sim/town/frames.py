"""A town as a page draws it. Frames are made from events alone, whether live or from a record."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from sim.record import Week
from sim.state.resident import Event
from sim.town.atlas import Atlas
from sim.town.clock import date_of
from sim.town.stage import TIDINGS, object_states
from sim.town.times import DAY, digits, minutes

Frame = dict[str, Any]


class Camera:
    def __init__(self, atlas: Atlas, objects: Mapping[str, str]) -> None:
        self._atlas = atlas
        self._objects = dict(objects)
        self._cells = {name: atlas.bed(name) for name in atlas.dwellers}
        self._actions = dict.fromkeys(atlas.dwellers, "asleep")

    def change(self, path: str, state: str) -> None:
        self._objects[path] = state

    def frame(self, day: int, minute: int, events: Mapping[str, Sequence[Event]]) -> Frame:
        """At the end of a step, which is `minute`. `events` are each resident's in that step."""
        routes, utterances = {}, []
        for name, own in events.items():
            for event in own:
                if event.kind == "walk":
                    routes[name] = [self._cells[name], *event.route]
                    self._cells[name] = event.route[-1]
                elif event.kind == "doing":
                    self._actions[name] = event.text
                elif event.kind == "change":
                    self.change(event.place, event.text)
                # Both sides hold a conversation, in the same order.
                elif name != min(filter(self._cells.__contains__, event.people), default=""):
                    continue
                elif event.kind == "say":
                    utterances.append(utterance(event))
                elif event.fact and event.fact.kind == TIDINGS:
                    utterances[-1]["fact"] = event.fact.about
        residents = {
            name: {
                "place": room.path if (room := self._atlas.room_at(cell)) else "",
                "cell": list(cell),
                "route": [list(walked) for walked in routes.get(name, ())],
                "action": self._actions[name],
                "asleep": self._actions[name] == "asleep",
            }
            for name, cell in self._cells.items()
        }
        return {
            "day": day,
            "date": date_of(self._atlas, day).isoformat(),
            "minute": minute,
            "time": digits(minute % DAY),
            "residents": residents,
            "utterances": utterances,
            "objects": dict(self._objects),
        }


def utterance(event: Event) -> dict[str, Any]:
    said = {"speaker": event.actor, "listener": event.other, "intent": event.what}
    return said | {"text": event.text, "fact": None}


def replay(atlas: Atlas, days: Iterable[Week], step: int) -> Iterator[Frame]:
    """What `Town.step` returned, or would have, for these days from the first on."""
    camera = Camera(atlas, object_states(atlas, {}))
    dawn = min(minutes(dweller.wakes) for dweller in atlas.dwellers.values()) // step * step
    for day in days:
        steps: dict[int, dict[str, list[Event]]] = defaultdict(lambda: defaultdict(list))
        for name, life in day.lives.items():
            for event in life.events:
                steps[event.minute or 0][name].append(event)
        # The night's upkeep bears the time at which the last step ended.
        for minute in range(dawn, max(steps), step):
            yield camera.frame(day.node.week, minute + step, steps[minute])
