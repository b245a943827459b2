"""What both clocks need in order to take a step: who plays, who judges, and with which prompts."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import partial

from sim.memory.recollection import Faculties
from sim.mind import Mind, MindSetup
from sim.policies import Policy
from sim.referees.rules import Referee
from sim.settings import WorldSettings
from sim.templates import Prompts
from sim.worlds.casts import Cast


@dataclass(frozen=True)
class Society:
    """The parts of an `Environment` that stay the same from one step and world to the next."""

    settings: WorldSettings
    prompts: Prompts
    faculties: Faculties | None  # without them, nobody has a memory stream
    policy: Policy
    referee_class: type[Referee]
    referee_policy: Policy | None  # None where the referee has no model
    partner_policy: Policy | None  # plays one role of each scene; None for self-play
    policies: Mapping[str, Policy] = field(default_factory=dict)  # of residents with their own

    def mind(self, setup: MindSetup) -> Mind:
        """Returns a resident's mind for one step."""
        return self.policies.get(setup.name, self.policy).mind(setup)

    def referee(self, cast: Cast, lead: str, scene: str, seed: int) -> Referee:
        """Returns the referee of one scene, which the resident `lead` leads."""
        if self.referee_policy is None:
            return self.referee_class(cast.world)
        opening = partial(self.prompts.render, "referee_opening", setting=cast.world.setting)
        mind = self.referee_policy.mind(MindSetup(lead, self.prompts, opening, seed, luck=seed))
        mind.enter(0, scene)
        return self.referee_class(cast.world, mind)
