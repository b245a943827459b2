"""What the scenes of one week share: the residents as they now are, and their minds."""

from dataclasses import dataclass, field

from runtime.seeds import uniform
from sim import rules
from sim.casts import Cast
from sim.mind import Mind
from sim.referee import Party, RulesReferee, Verdict
from sim.settings import WorldSettings
from sim.state import Event, Resident


@dataclass(frozen=True)
class Stage:
    """A scene reads and changes only its own parties, so scenes can end in any order."""

    cast: Cast
    week: int
    settings: WorldSettings
    residents: dict[str, Resident]
    minds: dict[str, Mind]
    referee: RulesReferee = field(default_factory=RulesReferee)

    def party(self, name: str, day: int) -> Party:
        luck = uniform(self.cast.seed, self.week, day, name, "form")
        return Party(self.cast.personas[name], self.cast.jobs[name], self.residents[name], luck)

    def enact(self, verdict: Verdict, *names: str) -> list[int]:
        """Applies a verdict to its parties. Returns the change in each one's money."""
        changes = []
        for name, effect in zip(names, verdict.effects, strict=True):
            before = self.residents[name]
            self.residents[name] = rules.apply(before, effect)
            changes.append(self.residents[name].money - before.money)
        return changes

    def tell(self, event: Event) -> None:
        for name in filter(None, (event.actor, event.other)):
            self.minds[name].perceive(event)
