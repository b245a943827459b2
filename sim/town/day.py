"""One day in town, step by step.

In a step all decide at once, from how things stood at its start, and the rules then apply what
was decided in a fixed order. So batches are wide, and the order of replies changes nothing.
"""

from collections.abc import Coroutine
from dataclasses import replace
from typing import Any

from runtime.seeds import shuffled
from runtime.tasks import together
from sim.record import Reading, Trajectory
from sim.state import rules
from sim.state.resident import Event, Resident
from sim.state.upkeep import Habits, Upkeep, affordable
from sim.town.conduct import Change, carry_on
from sim.town.perception import perceive
from sim.town.person import Person
from sim.town.stage import TODAY, TownStage
from sim.town.talk import REPLAN, TownTalk, pair_up, react
from sim.town.times import digits


class Day:
    """A day that is under way. Call `step` until it is `over`, and then `close`."""

    def __init__(self, stage: TownStage, reads_words: bool) -> None:
        self.stage = stage
        self._reads_words = reads_words
        self._talks: list[TownTalk] = []
        self._readings: dict[str, list[Reading]] = {name: [] for name in stage.people}
        self._last_waking = max(person.wakes for person in stage.people.values())

    @property
    def over(self) -> bool:
        stage = self.stage
        all_asleep = all(person.asleep for person in stage.people.values())
        return all_asleep and stage.now.minute >= self._last_waking + stage.town.step

    async def step(self) -> None:
        """Moves the town on by `town.step` minutes."""
        stage = self.stage
        before = dict(stage.residents)
        stage.enter(stage.people, TODAY, digits(stage.now.minute))
        self._wake_up()
        awake = [person for person in stage.people.values() if not person.asleep]
        for person in awake:
            perceive(stage, person)

        free = [person for person in awake if not person.partner]
        reactions = await together(react(stage, person) for person in free)
        wishes = {person.name: wish for person, wish in zip(free, reactions, strict=True)}
        self._talks += pair_up(stage, wishes)

        alone = [person for person in awake if not person.partner]
        self._change_objects(await self._act_and_talk(alone, wishes))
        for person in awake:
            self._pass_time(person)
        self._end_talks()
        self._take_readings(before)
        stage.now.minute += stage.town.step

    async def close(self) -> dict[str, Trajectory]:
        """Applies the night's upkeep, and returns each resident's trajectory of the day.

        The rules treat the night as the end of a week of one day.
        """
        stage = self.stage
        for person in stage.people.values():
            self._keep_up(person)
        growths = await together(person.memory.growth() for person in stage.people.values())
        return {
            name: replace(stage.trajectory(name, growth), readings=tuple(self._readings[name]))
            for name, growth in zip(stage.people, growths, strict=True)
        }

    def _take_readings(self, before: dict[str, Resident]) -> None:
        """Records what this step did to each resident's levels, money and feelings, if anything."""
        now = self.stage.now.minute
        for name, me in self.stage.residents.items():
            was = before[name]
            if me is was:
                continue
            changed = {who: tie for who, tie in me.feelings.items() if tie != was.feelings.get(who)}
            reading = Reading(now, me.health, me.energy, me.mood, me.money, changed)
            if reading.applied_to(was) != was:
                self._readings[name].append(reading)

    def _wake_up(self) -> None:
        """Wakes those whose time to get up has come since the last step."""
        stage = self.stage
        for person in stage.people.values():
            if 0 <= stage.now.minute - person.wakes < stage.town.step:
                person.asleep = False
                stage.show(person, stage.phrase("doing", kind="wake"))

    async def _act_and_talk(self, alone: list[Person], wishes: dict[str, str]) -> dict[str, Change]:
        """Has those who are alone act, while the talks go on. Returns who would change what."""
        work: list[Coroutine[Any, Any, Change | None]] = []
        for person in alone:
            replans = wishes[person.name] == REPLAN
            work.append(carry_on(self.stage, person, replans, self._reads_words))
        work += [talk.go_on() for talk in self._talks]
        results = await together(work)
        changes = zip(alone, results[: len(alone)], strict=True)
        return {person.name: change for person, change in changes if change}

    def _end_talks(self) -> None:
        going_on = []
        for talk in self._talks:
            if talk.over:
                talk.end()
            else:
                going_on.append(talk)
        self._talks = going_on

    def _change_objects(self, changes: dict[str, Change]) -> None:
        """Applies the changes. Of several who reach for one object, luck lets one change it."""
        stage = self.stage
        taken = set()
        for name in shuffled(changes, stage.cast.seed, stage.now.total, "objects"):
            thing, state = changes[name]
            if thing.path not in taken and state != stage.objects[thing.path]:
                taken.add(thing.path)
                stage.objects[thing.path] = state
                stage.picture(name, thing.path, later=1)
                event = Event(TODAY, "change", name, what=thing.name, text=state, place=thing.path)
                stage.note(stage.people[name], event)
                stage.remember(stage.people[name], event, rating=1)

    def _pass_time(self, person: Person) -> None:
        """Counts the step towards the person's block if they are at its place, and moves them."""
        if person.block and self.stage.place(person) == person.block.place:
            person.spent += self.stage.town.step
        if person.route and not person.partner:
            self._walk(person)

    def _walk(self, person: Person) -> None:
        """Moves a person one step's way along their route, or to its end if they are asleep."""
        stage = self.stage
        if person.asleep:
            cells = len(person.route)
        else:
            cells = max(1, round(stage.atlas.scenario.pace * stage.town.step))
        room_before = stage.room(person)
        walked = person.route[:cells]
        person.route = person.route[cells:]
        person.cell = walked[-1]
        if not person.route and stage.room(person) is not room_before:
            person.doing = stage.phrase("doing", kind="arrival")
        stage.note(person, Event(TODAY, "walk", person.name, route=walked))

    def _keep_up(self, person: Person) -> None:
        """Applies a night's sleep, and what the day costs and brings a resident."""
        stage, name = self.stage, person.name
        me = rules.sleep(stage.residents[name])
        done = [what for what, hours in person.hours.items() if hours >= 1]
        focus = max(person.hours, key=lambda what: person.hours[what], default="")
        upkeep = Upkeep(stage.cast, name, stage.week, TODAY, me)
        spending = "modest" if "modest" in affordable(me, days=1) else "frugal"
        upkeep.end_week(Habits(spending, focus, activities=done, met=person.talked))
        stage.residents[name] = upkeep.me
        for event in upkeep.events:
            stage.tell(replace(event, day=TODAY), [name])
