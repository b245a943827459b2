"""What a town's day shares: the time, the people, the objects, and what is remembered of it."""

import datetime
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

from sim.memory import importance
from sim.scenes.stage import Stage
from sim.state.resident import Event, Resident
from sim.templates import Prompts
from sim.town.atlas import Atlas, Room, building_of
from sim.town.person import Person
from sim.town.scenario import Tidings
from sim.town.settings import TownSettings
from sim.town.times import DAY, HOUR

TODAY = 1  # to the rules, a town's day is a week of one day
TIDINGS = "tidings"  # the kind of a `Fact` that the scenario follows


@dataclass
class Now:
    day: int
    minute: int
    date: datetime.date

    @property
    def total(self) -> int:
        """Minutes since the first midnight."""
        return (self.day - 1) * DAY + self.minute

    @property
    def hour(self) -> float:
        return self.total / HOUR


@dataclass(frozen=True, kw_only=True)
class TownStage(Stage):
    town: TownSettings
    atlas: Atlas
    prompts: Prompts
    now: Now
    people: dict[str, Person]
    objects: dict[str, str]  # each one's state, by its path
    facts: dict[str, Tidings]

    def room(self, person: Person) -> Room | None:
        return self.atlas.room_at(person.cell)

    def place(self, person: Person) -> str:
        """The path of their room. Empty in the open."""
        room = self.room(person)
        return room.path if room else ""

    def stamped(self, event: Event, person: Person) -> Event:
        return replace(event, minute=self.now.minute, place=event.place or self.place(person))

    def note(self, person: Person, event: Event) -> None:
        """For the record alone."""
        person.mind.events.append(self.stamped(event, person))

    def tell(self, event: Event, hearers: Iterable[str] | None = None) -> None:
        for name in filter(None, (event.actor, event.other)) if hearers is None else hearers:
            person = self.people[name]
            heard = self.stamped(event, person)
            if event.fact and event.fact.kind == TIDINGS:
                self._pass_on(person, heard, self.facts[event.fact.about])
                continue
            super().tell(heard, [name])
            self.remember(person, heard)

    def remember(self, person: Person, event: Event, rating: int | None = None) -> None:
        me = self.residents[person.name]
        if text := self.phrase("memory", event=event, name=person.name, me=me):
            person.memory.observe(
                text,
                self.now.hour,
                rating or importance.of_event(event, person.name),
                about=[name for name in event.people if name != person.name],
                source=event.actor if event.kind == "say" and event.actor != person.name else "",
            )

    def phrase(self, template: str, **values: object) -> str:
        return self.prompts.render(f"town_{template}", **values)

    def show(self, person: Person, doing: str, detail: str = "") -> None:
        """What they are seen to do from now on."""
        detail = detail or doing
        person.doing = doing
        if detail != person.action_text:
            person.action_text = detail
            self.note(person, Event(TODAY, "doing", person.name, text=detail))

    def picture(self, name: str, path: str, later: int = 0) -> None:
        """Brings a resident's picture of an object up to date."""
        me = self.residents[name]
        seen = {path: (self.objects[path], self.now.total + later)}
        self.residents[name] = replace(me, seen=me.seen | seen)

    def building(self, person: Person) -> str:
        return building_of(self.place(person))

    def _pass_on(self, person: Person, event: Event, fact: Tidings) -> None:
        """The one way in which a followed fact reaches another memory."""
        telling = event.actor == person.name
        other = event.other if telling else event.actor
        self.note(person, event)
        if not person.memory.settings.observation:
            return
        text = self.phrase("memory", event=event, name=person.name)
        person.memory.observe(
            text,
            self.now.hour,
            importance.of_event(event, person.name) if telling else fact.importance,
            about=[other],
            source="" if telling else other,
            facts=[fact.name],
        )
        person.shared.add((fact.name, other))
        if fact.name not in person.knows:
            person.knows.add(fact.name)
            person.unsettled = True
            person.mind.bring_up(self.phrase("notice", kind="news", fact=fact))


def object_states(atlas: Atlas, residents: Mapping[str, Resident]) -> dict[str, str]:
    """Whoever changed an object saw it last, so no state lies outside the residents."""
    seen = (item for me in residents.values() for item in me.seen.items())
    latest = {path: state for path, (state, _) in sorted(seen, key=lambda item: item[1][1])}
    return {path: latest.get(path, thing.usual) for path, thing in atlas.things.items()}
