"""How residents react to those who are near, and the talks that come of it."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from runtime.seeds import shuffled
from sim.scenes.talk import Talk
from sim.state.dealings import Approach, Dealing, Outcome
from sim.state.resident import Event, Fact
from sim.state.rules import Effect
from sim.town.perception import near
from sim.town.person import Person
from sim.town.stage import TIDINGS, TODAY, TownStage

SHARE = "share news"
CARRY_ON, REPLAN = "carry on", "change plans"
_TALK = "talk to "


def _free(stage: TownStage, person: Person) -> bool:
    """Returns whether a person is awake, in no talk, and past the pause after their last one."""
    now = stage.now.minute
    last_talk = max(person.talked.values(), default=-math.inf)
    awake = not person.asleep and now < person.sleeps
    return awake and not person.partner and now >= last_talk + stage.town.pause


def _approachable(stage: TownStage, person: Person) -> list[str]:
    """Returns whom a person could start a talk with now, up to `town.attention` of them.

    Somebody whom they passed over isn't considered again for the length of a block.
    """
    now, town = stage.now.minute, stage.town
    if not _free(stage, person):
        return []
    names = [
        other.name
        for other in near(stage, person)
        if _free(stage, other)
        and other.name in person.noticed
        and now >= person.talked.get(other.name, -math.inf) + town.cooldown
        and now >= person.passed_over.get(other.name, -math.inf) + town.block
    ]
    return shuffled(names, person.mind.luck, now)[: town.attention]


async def react(stage: TownStage, person: Person) -> str:
    """Returns `CARRY_ON`, `REPLAN` or a wish to talk to somebody.

    The model is asked only if somebody is near, or something has unsettled the person's plans.
    """
    now = stage.now.minute
    names = _approachable(stage, person)
    has_plan = person.memory.settings.planning and bool(person.items) and now < person.sleeps
    unsettled = person.unsettled and has_plan
    person.unsettled = False
    options = [CARRY_ON, REPLAN] if unsettled else [CARRY_ON]
    options += [_TALK + name for name in names]
    if len(options) == 1:
        return CARRY_ON
    ahead = [item for item in person.items if item.end > now]
    wish = await person.mind.choose(
        "town_react", options, turn=now, unsettled=unsettled, ahead=ahead
    )
    if wish == CARRY_ON:
        for name in names:
            person.passed_over[name] = now
    person.unsettled = unsettled and wish.startswith(_TALK)  # they can replan after the talk
    return wish


def pair_up(stage: TownStage, wishes: Mapping[str, str]) -> list["TownTalk"]:
    """Starts the talks that residents wish for, in an order drawn by luck.

    A resident is taken by whoever speaks to them first. They aren't asked, but may leave at once.
    """
    talks = []
    for name in shuffled(wishes, stage.cast.seed, stage.now.total, "pairs"):
        if not wishes[name].startswith(_TALK):
            continue
        one = stage.people[name]
        other = stage.people[wishes[name].removeprefix(_TALK)]
        if one.partner or other.partner:
            continue
        one.partner, other.partner = other.name, one.name
        if wishes[other.name] == REPLAN:  # that has to wait until after the talk
            other.unsettled = True
        referee = stage.referee(name, stage.now.minute, "talk")
        present = [name, other.name]
        talks.append(
            TownTalk(stage=stage, referee=referee, present=present, day=TODAY, pair=(one, other))
        )
    return talks


@dataclass(frozen=True)
class _Share(Dealing):
    """The dealing of passing on one of the scenario's facts, which the speaker must remember."""

    stage: TownStage

    def subjects(self, at: Approach) -> Sequence[str]:
        """Returns none, to stay out of the list of intents, where a small model never picks it."""
        return ()

    def topic(self, subject: str) -> str:
        return self.stage.facts[subject].text

    def settle(self, at: Approach, subject: str) -> Outcome:
        fact = Fact(TIDINGS, subject, at.week, self.topic(subject))
        event = Event(TODAY, "news", at.speaker.name, at.listener.name, fact=fact)
        return at.speaker.state, at.listener.state, event


@dataclass(kw_only=True)
class TownTalk(Talk):
    """A talk between two residents in town.

    It takes game time, a few utterances in each step, so that nobody else waits for its end.
    """

    stage: TownStage
    pair: tuple[Person, Person]
    turns: int = 0  # taken so far
    # Each speaker and fact for which it has been decided whether to pass it on.
    _weighed: set[tuple[str, str]] = field(default_factory=set)

    @property
    def over(self) -> bool:
        return len(self.present) < 2 or self.turns >= self.stage.settings.talk_turns

    async def go_on(self) -> None:
        """Plays one step's turns."""
        stage = self.stage
        if not self.turns:
            await self._begin()
        turns = min(stage.town.turns, stage.settings.talk_turns - self.turns)
        self.turns += turns
        await self.run(turns)

    def end(self) -> None:
        """Frees both residents, and notes when they last talked."""
        town = self.stage.town
        for person in self.pair:
            person.talked[person.partner] = self.stage.now.minute + town.step
            person.partner = ""
            if town.worded("items"):
                person.unsettled = True  # they may have agreed on something

    async def _begin(self) -> None:
        """Has each of the two recall the other, and tells them that a talk has begun."""
        stage = self.stage
        first, second = self.pair
        for person, other in ((first, second), (second, first)):
            query = stage.phrase("query", kind="talk", other=other.name)
            await person.memory.recall(query, stage.now.hour)
            stage.affect(person.name, Effect(belonging=1))
            stage.tell(Event(TODAY, "talk", first.name, second.name), [person.name])
            stage.show(person, stage.phrase("doing", kind="talk", other=other.name))
            known = other.name in stage.residents[person.name].feelings
            job = stage.residents[other.name].job
            person.mind.bring_up(stage.phrase("talk", known=known, other=other.name, job=job))

    async def _intend(self, at: Approach) -> tuple[str, str]:
        """Asks first whether to pass on a fact, once in a talk for each, and else for an intent."""
        speaker, other = self.stage.people[at.speaker.name], at.listener.name
        for fact in shuffled(speaker.knows, speaker.mind.luck, self.stage.now.minute):
            if (fact, other) in speaker.shared or (speaker.name, fact) in self._weighed:
                continue
            self._weighed.add((speaker.name, fact))
            turn = f"{self.stage.now.minute} {fact}"
            answer = await speaker.mind.choose(
                "town_share", ("no", "yes"), other=other, subject=fact, turn=turn
            )
            if answer == "yes":
                return SHARE, fact
        return await super()._intend(at)

    def _dealings(self) -> Mapping[str, Dealing]:
        dealings = dict(super()._dealings())
        # A project needs days of practice together, which only the weekly clock arranges.
        dealings.pop("team up", None)
        dealings[SHARE] = _Share(self.stage)
        return dealings
