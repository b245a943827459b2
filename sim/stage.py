"""What the scenes of one week share: the residents as they now are, their minds, the referee."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from runtime.seeds import Key, derive, uniform
from runtime.threads import Thread
from sim import rules
from sim.casts import Cast
from sim.mind import Mind
from sim.model_referee import ModelReferee
from sim.referee import Party, Referee, Verdict
from sim.settings import WorldSettings
from sim.state import NEWSWORTHY, Event, Fact, Resident


@dataclass(frozen=True)
class Stage:
    """A scene reads and changes only its own parties, so scenes can end in any order."""

    cast: Cast
    week: int
    settings: WorldSettings
    residents: dict[str, Resident]
    minds: dict[str, Mind]
    referee_from: Callable[[int], Referee]  # a seed
    _referees: dict[str, list[Referee]] = field(default_factory=lambda: defaultdict(list))

    def referee(self, lead: str, *scene: Key) -> Referee:
        """One for each scene, with the same seed in every branch."""
        referee = self.referee_from(derive(self.cast.seed, self.week, lead, "referee", *scene))
        self._referees[lead].append(referee)
        return referee

    def rulings(self, lead: str) -> tuple[Thread, ...]:
        threads = (r.ruling for r in self._referees[lead] if isinstance(r, ModelReferee))
        return tuple(thread for thread in threads if thread.turns)

    def party(self, name: str, day: int) -> Party:
        cast, me = self.cast, self.residents[name]
        luck = uniform(cast.seed, self.week, day, name, "form")
        goods = tuple(cast.goods[good] for good in me.possessions)
        return Party(cast.personas[name], cast.jobs[me.job], me, luck, goods)

    def affect(self, name: str, effect: rules.Effect) -> int:
        """Returns the change in the resident's money."""
        before = self.residents[name]
        self.residents[name] = rules.apply(before, effect)
        return self.residents[name].money - before.money

    def enact(self, verdict: Verdict, *names: str) -> list[int]:
        """Applies a verdict to its parties. Returns the change in each one's money."""
        return [self.affect(*pair) for pair in zip(names, verdict.effects, strict=True)]

    def tell(self, event: Event, hearers: Iterable[str] | None = None) -> None:
        """To its actor and its `other`, unless `hearers` are named."""
        for name in filter(None, (event.actor, event.other)) if hearers is None else hearers:
            self.minds[name].perceive(event)
            if self.settings.dealings and event.kind in NEWSWORTHY:
                fact = Fact(event.kind, event.actor, self.week, event.other or event.what)
                self.residents[name] = rules.learn(self.residents[name], fact)
