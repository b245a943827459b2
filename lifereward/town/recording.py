"""A recorded town's residents as they were at any frame, as far as the record tells."""

from dataclasses import asdict
from typing import Any

from sim.memory.stream import Memory
from sim.rules import settle_in
from sim.town.frames import Frame, replay
from sim.town.times import DAY, HOUR, digits, spoken
from training.towns import RecordedTown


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
        me, now = self._mornings[frame["day"] - 1][name], total_minutes(frame)
        memories = [memory for memory in self._memories[name] if _minute(memory) < now]
        return {
            "name": name,
            "age": me.age,
            "job": me.job,
            "about": self._cast.personas[name].about,
            "home": self._atlas.dwellers[name].home,
            "state": {key: getattr(me, key) for key in ("health", "energy", "mood", "money")},
            "plan": {"items": self._items(name, frame, memories), "blocks": [], "actions": []},
            "memories": [_plain(memory) for memory in memories],
            "ties": dict(sorted(me.feelings.items(), key=lambda tie: -tie[1])),
            "facts": sorted({fact for memory in memories for fact in memory.facts}),
        }

    def _items(self, name: str, frame: Frame, memories: list[Memory]) -> list[dict[str, str]]:
        """An item's event has no times, so its end is read from the memory of the same plan."""
        midnight = (frame["day"] - 1) * DAY
        planned = [e for e in self._plans[frame["day"] - 1][name] if e.minute is not None]
        texts = iter(m.text for m in memories if m.kind == "plan" and _minute(m) >= midnight)
        items: list[dict[str, str]] = []
        made, start = -1, 0
        for event in planned:
            if (minute := event.minute or 0) >= frame["minute"]:
                break
            if minute != made:  # a new plan replaces what was left of the old one
                made = start = minute
                cut = digits(minute)
                items = [i | {"end": min(i["end"], cut)} for i in items if i["start"] < cut]
            text = next(texts, "")
            end = next((m for m in range(start + 1, DAY + 1) if f" to {spoken(m)}" in text), start)
            times = {"start": digits(start), "end": digits(end)}
            items.append(times | {"what": event.what, "place": event.place, "words": event.text})
            start = end
        return items


def total_minutes(frame: Frame) -> int:
    """Since the first midnight."""
    return int((frame["day"] - 1) * DAY + frame["minute"])


def _minute(memory: Memory) -> int:
    return round(memory.created * HOUR)


def _plain(memory: Memory) -> dict[str, Any]:
    day, minute = divmod(_minute(memory), DAY)
    return asdict(memory) | {"day": day + 1, "time": digits(minute)}
