"""A recorded town's residents as they were at any frame, as far as the record tells."""

from typing import Any

from lifereward.town.runs import RecordedTown
from sim.state.rules import settle_in
from sim.town.frames import Frame, replay
from sim.town.person import Intention
from sim.town.planning import until
from sim.town.portrait import portrait
from sim.town.times import DAY, HOUR


class Recording:
    def __init__(self, recorded: RecordedTown) -> None:
        self._cast, self._atlas = recorded.cast, recorded.atlas
        days = list(recorded.days())
        self.frames = list(replay(self._atlas, days, recorded.settings.town.step))
        self._mornings = [settle_in(self._cast), *(day.residents for day in days)]
        self._memories = {
            name: [memory for day in days for memory in day.lives[name].memory.added]
            for name in self._cast.names
        }
        self._plans = [
            {n: [e for e in life.events if e.kind == "plan"] for n, life in day.lives.items()}
            for day in days
        ]

    def resident(self, name: str, frame: Frame) -> dict[str, Any]:
        """Like a live one's. State and ties are recorded once a day, so they are the morning's."""
        me, now = self._mornings[frame["day"] - 1][name], _total_minutes(frame)
        memories = (m for m in self._memories[name] if round(m.created * HOUR) < now)
        items: list[Intention] = []
        for event in self._plans[frame["day"] - 1][name]:
            if event.span and (event.minute or 0) < frame["minute"]:
                start, end = event.span
                item = Intention(start, end, event.what, event.place, event.text)
                items = [*until(items, item.start), item]  # a new plan ends the old one
        persona, home = self._cast.personas[name], self._atlas.dwellers[name].home
        return portrait(persona, me, home, {"items": items}, memories)


def _total_minutes(frame: Frame) -> int:
    """Since the first midnight."""
    return int((frame["day"] - 1) * DAY + frame["minute"])
