"""One day in town, step by step.

In a step all decide at once, from how things stood at its start, and the rules then apply what
was decided in a fixed order. So batches are wide, and the order of replies changes nothing.
"""

from collections.abc import Coroutine
from dataclasses import replace
from typing import Any

from runtime.seeds import shuffled
from runtime.tasks import together
from sim.record import Trajectory
from sim.state import rules
from sim.state.resident import Event
from sim.state.upkeep import Habits, Upkeep, affordable
from sim.town.conduct import Change, carry_on
from sim.town.perception import perceive
from sim.town.person import Person
from sim.town.stage import TODAY, TownStage
from sim.town.talk import REPLAN, TownTalk, pair_up, react
from sim.town.times import digits


class Day:
    def __init__(self, stage: TownStage, reads_words: bool) -> None:
        self.stage = stage
        self._reads_words = reads_words
        self._talks: list[TownTalk] = []
        self._last_waking = max(person.wakes for person in stage.people.values())

    @property
    def over(self) -> bool:
        stage = self.stage
        all_asleep = all(person.asleep for person in stage.people.values())
        return all_asleep and stage.now.minute >= self._last_waking + stage.town.step

    async def step(self) -> None:
        stage, people = self.stage, self.stage.people.values()
        stage.enter(stage.people, TODAY, digits(stage.now.minute))
        for person in people:
            if 0 <= stage.now.minute - person.wakes < stage.town.step:
                person.asleep = False
                stage.show(person, stage.phrase("doing", kind="wake"))
        awake = [person for person in people if not person.asleep]
        for person in awake:
            perceive(stage, person)

        free = [person for person in awake if not person.partner]
        reactions = await together(react(stage, person) for person in free)
        wishes = {person.name: wish for person, wish in zip(free, reactions, strict=True)}
        self._talks += pair_up(stage, wishes)

        alone = [person for person in awake if not person.partner]
        work: list[Coroutine[Any, Any, Change | None]] = [
            *(carry_on(stage, p, wishes[p.name] == REPLAN, self._reads_words) for p in alone),
            *(talk.go_on() for talk in self._talks),
        ]
        changes = await together(work)

        self._change_objects({p.name: c for p, c in zip(alone, changes, strict=False) if c})
        for person in awake:
            self._pass_time(person)
        for talk in [c for c in self._talks if c.over]:
            talk.end()
        self._talks = [c for c in self._talks if not c.over]
        stage.now.minute += stage.town.step

    async def close(self) -> dict[str, Trajectory]:
        """The night, which the rules treat as the end of a week of one day."""
        stage = self.stage
        for person in stage.people.values():
            self._keep_up(person)
        growths = await together(person.memory.growth() for person in stage.people.values())
        by_name = zip(stage.people, growths, strict=True)
        return {name: stage.trajectory(name, growth) for name, growth in by_name}

    def _change_objects(self, changes: dict[str, Change]) -> None:
        """Of several who reach for one object, luck lets one change it."""
        stage, taken = self.stage, set()
        for name in shuffled(changes, stage.cast.seed, stage.now.total, "objects"):
            thing, state = changes[name]
            if thing.path not in taken and state != stage.objects[thing.path]:
                taken.add(thing.path)
                stage.objects[thing.path] = state
                stage.picture(name, thing.path, later=1)
                event = Event(TODAY, "change", name, what=thing.name, text=state, place=thing.path)
                stage.note(stage.people[name], event)
                stage.remember(stage.people[name], event, 1)

    def _pass_time(self, person: Person) -> None:
        stage, step = self.stage, self.stage.town.step
        if person.block and stage.place(person) == person.block.place:
            person.spent += step
        if person.route and not person.partner:
            reach = max(1, round(stage.atlas.scenario.pace * step))
            reach = len(person.route) if person.asleep else reach
            walked, person.route = person.route[:reach], person.route[reach:]
            left, person.cell = stage.room(person), walked[-1]
            if not person.route and stage.room(person) is not left:
                person.doing = stage.phrase("doing", kind="arrival")
            stage.note(person, Event(TODAY, "walk", person.name, route=walked))

    def _keep_up(self, person: Person) -> None:
        stage, name = self.stage, person.name
        me = rules.sleep(stage.residents[name])
        done = [what for what, hours in person.hours.items() if hours >= 1]
        focus = max(person.hours, key=lambda what: person.hours[what], default="")
        upkeep = Upkeep(stage.cast, name, stage.week, TODAY, me)
        upkeep.end_week(Habits(affordable(me, TODAY)[:2][-1], focus, done, person.talked))
        stage.residents[name] = upkeep.me
        for event in upkeep.events:
            stage.tell(replace(event, day=TODAY), [name])
