"""What the scenes of one week share: the residents as they now are, their minds, the referee."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field

from runtime.frozen import replace
from runtime.llm.conversation import Conversation
from runtime.seeds import Key, derive, uniform
from sim.memory import importance
from sim.memory.recollection import Recollection
from sim.memory.stream import Growth
from sim.mind import Mind
from sim.record import Trajectory
from sim.referees.rules import Party, Referee, Verdict
from sim.scenes.script import ScriptedMind
from sim.settings import WorldSettings
from sim.state import rules
from sim.state.resident import NEWSWORTHY, SPEECH, Event, Fact, Resident
from sim.worlds.casts import Cast

_HOURS_A_WEEK = 7 * 24


@dataclass(frozen=True)
class Stage:
    """The changing state of one step, which its scenes act on.

    A scene reads and changes only its own parties, so scenes can end in any order.
    """

    cast: Cast
    week: int
    settings: WorldSettings
    residents: dict[str, Resident]
    minds: dict[str, Mind]
    make_referee: Callable[[str, str, int], Referee]  # from a scene's lead, name and seed
    memories: dict[str, Recollection] = field(default_factory=dict)  # of those who have any
    # Makes the mind with which the partner plays a resident, from their name and a seed.
    make_partner: Callable[[str, int], Mind] | None = None
    _partners: dict[str, list[Mind]] = field(default_factory=lambda: defaultdict(list))
    _referees: dict[str, list[Referee]] = field(default_factory=lambda: defaultdict(list))

    def enter(self, names: Iterable[str], day: int, scene: str) -> None:
        """Tells these residents' minds where they are, for the keys of their turns."""
        for name in names:
            self.minds[name].enter(day, scene)

    def referee(self, lead: str, *scene: Key) -> Referee:
        """Returns a new referee for one scene. It has the same seed in every branch."""
        seed = derive(self.cast.seed, self.week, lead, "referee", *scene)
        referee = self.make_referee(lead, " ".join(map(str, scene)), seed)
        self._referees[lead].append(referee)
        return referee

    @contextmanager
    def partner_playing(self, name: str, day: int, scene: str) -> Iterator[None]:
        """Has the partner, if there is one, answer for a resident in a conversation of its own.

        What happens meanwhile is in the resident's events, but not in their own conversation.
        """
        if self.make_partner is None:
            yield
            return
        own = self.minds[name]
        partner = self.make_partner(name, derive(self.cast.seed, self.week, name, day, scene))
        partner.enter(day, scene)
        if not isinstance(partner, ScriptedMind):  # whose words are all in the events
            self._partners[name].append(partner)
        self.minds[name] = partner
        yield
        own.events += partner.events
        self.minds[name] = own

    def trajectory(self, name: str, memory: Growth) -> Trajectory:
        """Returns a resident's record, once the step is over."""
        mind = self.minds[name]
        referees = [referee.mind for referee in self._referees[name] if referee.mind]
        return Trajectory(
            resident=name,
            state=self.residents[name],
            events=tuple(mind.events),
            thread=mind.conversation,
            rulings=_without_ids(referees),
            memory=memory,
            by_partner=_without_ids(self._partners[name]),
        )

    def party(self, name: str, day: int) -> Party:
        """Returns a resident as a referee sees them now, with their luck for that day."""
        cast, me = self.cast, self.residents[name]
        luck = uniform(cast.seed, self.week, day, name, "form")
        goods = tuple(cast.goods[good] for good in me.possessions)
        return Party(cast.personas[name], cast.jobs[me.job], me, luck, goods)

    def affect(self, name: str, effect: rules.Effect) -> int:
        """Applies an effect to a resident. Returns the change in their money."""
        before = self.residents[name]
        self.residents[name] = rules.apply(before, effect)
        return self.residents[name].money - before.money

    def enact(self, verdict: Verdict, *names: str) -> list[int]:
        """Applies a verdict to its parties. Returns the change in each one's money."""
        pairs = zip(names, verdict.effects, strict=True)
        return [self.affect(name, effect) for name, effect in pairs]

    def tell(self, event: Event, hearers: Iterable[str] | None = None) -> None:
        """Tells residents of an event: its actor and its `other`, unless `hearers` are named."""
        if hearers is None:
            hearers = involved(event)
        for name in hearers:
            self.minds[name].perceive(event)
            if name in self.memories:
                self._remember(name, event)
            if self.settings.dealings and event.kind in NEWSWORTHY:
                fact = Fact(event.kind, event.actor, self.week, event.other or event.what)
                self.residents[name] = rules.learn(self.residents[name], fact)

    def hour(self, day: int) -> float:
        """Returns the game time, in hours, at noon of a day.

        Day 0 and the day after the last are kept within their week.
        """
        in_the_week = min(max(0, 24 * day - 12), _HOURS_A_WEEK - 1)
        return (self.week - 1) * _HOURS_A_WEEK + in_the_week

    async def recall(self, name: str, query: str, day: int) -> None:
        """Reminds a resident of earlier memories that fit the query, if they have any memory."""
        if name in self.memories:
            await self.memories[name].recall_earlier(query, self.hour(day))

    def _remember(self, name: str, event: Event) -> None:
        """Adds an event to a resident's memory, unless the template has no words for it."""
        memory = self.memories[name]
        text = memory.mind.prompts.render(
            "memory_event", event=event, name=name, me=self.residents[name]
        )
        if not text:
            return
        now = self.hour(event.day)
        if event.kind == "plan":
            memory.plan(text, now)
            return
        named = (*event.people, event.fact.about) if event.fact else event.people
        about = [other for other in dict.fromkeys(named) if other != name]
        heard = (event.kind in SPEECH or event.kind == "news") and event.actor != name
        rating = importance.of_event(event, name)
        memory.observe(text, now, rating, about=about, source=event.actor if heard else "")


def involved(event: Event) -> list[str]:
    """Returns the event's actor, and its `other` if it has one."""
    return [name for name in (event.actor, event.other) if name]


def _without_ids(minds: Sequence[Mind]) -> tuple[Conversation, ...]:
    """Returns the conversations of minds that are never trained on, and so need no token ids."""
    own = [mind.conversation for mind in minds]
    asides = [aside for mind in minds for aside in mind.asides]
    return tuple(
        replace(conversation, turns=tuple(replace(turn, spans=()) for turn in conversation.turns))
        for conversation in own + asides
        if conversation.turns
    )
