"""Reacting to those who are near, and the conversations that come of it."""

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
    now, last = stage.now.minute, max(person.talked.values(), default=-math.inf)
    awake = not person.asleep and now < person.sleeps
    return awake and not person.partner and now >= last + stage.town.pause


def _approachable(stage: TownStage, person: Person) -> list[str]:
    """Somebody who was passed over isn't considered again for the length of a block."""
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
    """`CARRY_ON`, `REPLAN` or a wish to talk. Asked only if somebody or something has come up."""
    now, names = stage.now, _approachable(stage, person)
    planned = person.memory.settings.planning and person.items and now.minute < person.sleeps
    unsettled, person.unsettled = person.unsettled and planned, False
    options = [CARRY_ON, *([REPLAN] if unsettled else []), *(_TALK + name for name in names)]
    if len(options) == 1:
        return CARRY_ON
    values = {"turn": now.minute, "unsettled": unsettled}
    values |= {"ahead": [item for item in person.items if item.end > now.minute]}
    wish = await person.mind.choose("town_react", options, **values)
    if wish == CARRY_ON:
        person.passed_over |= dict.fromkeys(names, now.minute)
    person.unsettled = bool(unsettled) and wish.startswith(_TALK)  # it keeps until afterwards
    return wish


def pair_up(stage: TownStage, wishes: Mapping[str, str]) -> list["TownTalk"]:
    """In an order drawn by luck. Whoever is spoken to first is taken, and may end it at once."""
    talks = []
    for name in shuffled(wishes, stage.cast.seed, stage.now.total, "pairs"):
        if wishes[name].startswith(_TALK):
            one, other = stage.people[name], stage.people[wishes[name].removeprefix(_TALK)]
            if not (one.partner or other.partner):
                one.partner, other.partner = other.name, one.name
                other.unsettled |= wishes[other.name] == REPLAN
                referee = stage.referee(name, stage.now.minute, "talk")
                pair = [name, other.name]
                talks.append(
                    TownTalk(
                        stage=stage, referee=referee, present=pair, day=TODAY, pair=(one, other)
                    )
                )
    return talks


@dataclass(frozen=True)
class _Share(Dealing):
    """Passing on a followed fact. Only what the speaker remembers can be."""

    stage: TownStage

    def subjects(self, at: Approach) -> Sequence[str]:
        """It is never among the intents, where a small model passes it over every time."""
        return ()

    def topic(self, subject: str) -> str:
        return self.stage.facts[subject].text

    def settle(self, at: Approach, subject: str) -> Outcome:
        fact = Fact(TIDINGS, subject, at.week, self.topic(subject))
        event = Event(TODAY, "news", at.speaker.name, at.listener.name, fact=fact)
        return at.speaker.state, at.listener.state, event


@dataclass(kw_only=True)
class TownTalk(Talk):
    """It takes game time, a few utterances a step, so that nobody else waits for its end."""

    stage: TownStage
    pair: tuple[Person, Person]
    turns: int = 0
    _weighed: set[tuple[str, str]] = field(default_factory=set)  # speakers, and facts

    @property
    def over(self) -> bool:
        return len(self.present) < 2 or self.turns >= self.stage.settings.talk_turns

    async def go_on(self) -> None:
        stage = self.stage
        if not self.turns:
            await self._begin()
        turns = min(stage.town.turns, stage.settings.talk_turns - self.turns)
        self.turns += turns
        await self.run(turns)

    def end(self) -> None:
        town = self.stage.town
        for person in self.pair:
            person.talked[person.partner] = self.stage.now.minute + town.step
            person.partner = ""
            person.unsettled |= town.worded("items")  # they may have agreed on something

    async def _begin(self) -> None:
        stage = self.stage
        for person, other in (self.pair, self.pair[::-1]):
            query = stage.phrase("query", kind="talk", other=other.name)
            await person.memory.recall(query, stage.now.hour)
            stage.affect(person.name, Effect(belonging=1))
            stage.tell(Event(TODAY, "talk", self.pair[0].name, self.pair[1].name), [person.name])
            stage.show(person, stage.phrase("doing", kind="talk", other=other.name))
            values = {"other": other.name, "job": stage.residents[other.name].job}
            known = other.name in stage.residents[person.name].feelings
            person.mind.bring_up(stage.phrase("talk", known=known, **values))

    async def _intend(self, at: Approach) -> tuple[str, str]:
        """Whether to pass on a fact is a choice of its own, made once in a conversation."""
        speaker, other = self.stage.people[at.speaker.name], at.listener.name
        for fact in shuffled(speaker.knows, speaker.mind.luck, self.stage.now.minute):
            if (fact, other) in speaker.shared or (speaker.name, fact) in self._weighed:
                continue
            self._weighed.add((speaker.name, fact))
            values = {"other": other, "subject": fact, "turn": f"{self.stage.now.minute} {fact}"}
            if await speaker.mind.choose("town_share", ("no", "yes"), **values) == "yes":
                return SHARE, fact
        return await super()._intend(at)

    def _dealings(self) -> Mapping[str, Dealing]:
        # A project needs days of practice together, which only the weekly clock arranges.
        usual = {name: d for name, d in super()._dealings().items() if name != "team up"}
        return usual | {SHARE: _Share(self.stage)}
