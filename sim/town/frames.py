"""Makes the frames that the town's page draws: live, or from a record."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from typing import Any, NamedTuple

from sim.record import Week
from sim.state.resident import Event
from sim.town.atlas import Atlas
from sim.town.clock import date_of
from sim.town.scenario import Cell
from sim.town.stage import TIDINGS, object_states
from sim.town.times import DAY, HOUR, digits, minutes

Frame = dict[str, Any]


class Step(NamedTuple):
    """What happened between two minutes of a day."""

    day: int
    start: int
    end: int
    events: Mapping[str, Sequence[Event]]  # each resident's
    remembered: Set[tuple[str, str]]  # residents with facts that they knew at its end


class Camera:
    """Follows a town's events step by step, and makes a frame of each step."""

    def __init__(self, atlas: Atlas, objects: Mapping[str, str]) -> None:
        self._atlas = atlas
        self._objects = dict(objects)
        self._cells = {name: atlas.bed(name) for name in atlas.dwellers}
        self._actions = dict.fromkeys(atlas.dwellers, "asleep")
        self._talking_since: dict[str, int] = {}  # when each resident's latest talk began
        self._known = {(name, fact.name) for fact in atlas.scenario.facts for name in fact.holders}

    def change(self, path: str, state: str) -> None:
        """Shows an object in this state from now on."""
        self._objects[path] = state

    def frame(self, step: Step) -> Frame:
        """Returns what was said in a step, and how the town stands at its end."""
        attending = self._attending(step)  # before anybody walks on
        utterances = self._utterances(step)
        routes: dict[str, list[Cell]] = {}
        for name, events in step.events.items():
            for event in events:
                if event.kind == "walk":
                    routes[name] = [self._cells[name], *event.route]
                    self._cells[name] = event.route[-1]
                elif event.kind == "doing":
                    self._actions[name] = event.text
                elif event.kind == "change":
                    self.change(event.place, event.text)
        residents = {name: self._resident(name, routes.get(name, [])) for name in self._cells}
        return {
            "day": step.day,
            "date": date_of(self._atlas, step.day).isoformat(),
            "began": digits(step.start % DAY),
            "minute": step.end,
            "time": digits(step.end % DAY),
            "residents": residents,
            "utterances": utterances,
            "attending": attending,
            "objects": dict(self._objects),
        }

    def _utterances(self, step: Step) -> list[dict[str, Any]]:
        """Returns what was said, with the facts that were passed on and who first heard of one."""
        utterances = []
        learned = set(step.remembered) - self._known
        self._known |= learned
        for name, events in step.events.items():
            for event in events:
                if not self._is_shown_copy(name, event):
                    continue
                if event.kind == "talk":
                    self._talking_since[name] = step.start
                elif event.kind == "say":
                    utterances.append(utterance(event, self._talking_since[name]))
                elif event.fact and event.fact.kind == TIDINGS:
                    hearing = event.other, event.fact.about
                    utterances[-1].update(fact=event.fact.about, first_hearing=hearing in learned)
                    learned.discard(hearing)
        return utterances

    def _attending(self, step: Step) -> dict[str, list[str]]:
        """Returns who is at each of the day's gatherings in this step, by the fact's name."""
        atlas, stay = self._atlas, (step.start, step.end)
        return {
            fact.name: [
                name
                for name in self._cells
                if atlas.attends(name, fact.gathering, self._place(name), stay)
            ]
            for fact in atlas.scenario.facts
            if fact.gathering and fact.gathering.day == step.day
        }

    def _is_shown_copy(self, name: str, event: Event) -> bool:
        """Returns whether this resident's copy of a shared event is the one to show.

        Both sides of a talk hold its events in the same order, so the first by name is taken.
        """
        residents = [person for person in event.people if person in self._cells]
        return name == min(residents, default="")

    def _place(self, name: str) -> str:
        room = self._atlas.room_at(self._cells[name])
        return room.path if room else ""

    def _resident(self, name: str, route: list[Cell]) -> dict[str, Any]:
        return {
            "place": self._place(name),
            "cell": list(self._cells[name]),
            "route": [list(walked) for walked in route],
            "action": self._actions[name],
            "asleep": self._actions[name] == "asleep",
        }


def utterance(event: Event, talking_since: int) -> dict[str, Any]:
    """Returns a "say" event as an entry of a frame's `utterances`."""
    return {
        "speaker": event.actor,
        "listener": event.other,
        "intent": event.what,
        "text": event.text,
        "time": digits(event.minute or 0),
        "talking_since": digits(talking_since),
        "fact": None,
        "first_hearing": False,
    }


def replay(atlas: Atlas, days: Iterable[Week], step: int) -> Iterator[Frame]:
    """Yields the frames that `Town.step` returned, or would have, for these days from the first."""
    camera = Camera(atlas, object_states(atlas, {}))
    first_waking = min(minutes(dweller.wakes) for dweller in atlas.dwellers.values())
    dawn = first_waking // step * step
    for day in days:
        events: dict[int, dict[str, list[Event]]] = defaultdict(lambda: defaultdict(list))
        remembered: dict[int, set[tuple[str, str]]] = defaultdict(set)
        midnight = (day.node.week - 1) * DAY
        for name, trajectory in day.lives.items():
            for event in trajectory.events:
                events[event.minute or 0][name].append(event)
            for memory in trajectory.memory.added:
                minute = round(memory.created * HOUR) - midnight
                remembered[minute].update((name, fact) for fact in memory.facts)
        # The night's upkeep bears the time at which the last step ended.
        for start in range(dawn, max(events), step):
            happened = Step(day.node.week, start, start + step, events[start], remembered[start])
            yield camera.frame(happened)
