"""Drills: scenes on their own, with no week around them, for demonstrations and for tests of skill.

Some kinds arise only from states that take weeks to reach, so the residents' states are drawn.
"""

from dataclasses import replace

from runtime.errors import BadInput
from runtime.llm.conversation import Conversation
from runtime.seeds import derive, shuffled
from sim.environment import Environment
from sim.record import Node
from sim.scenes.play import play_scenes
from sim.scenes.schema import SceneKind
from sim.scenes.situations import Situation, between
from sim.scenes.stage import Stage
from sim.state.resident import Loan, Resident
from sim.state.rules import settle_in
from sim.week.clock import WeekClock
from sim.worlds.casts import Cast

_MONEY, _MOOD, _FEELING = (40, 120, 300, 600), (25, 35, 55, 70), (-20, -10, 0, 15, 40)
_DEBTS = (0, 0, 0, 30)  # of a cast's first resident to its second
_MOST_DRAWS = 200


async def drill_week(environment: Environment, cast: Cast) -> list[Conversation]:
    """Plays the scenes of one week. Returns the conversation of each resident who had any."""
    stage, circles = _open(environment, cast)
    await play_scenes(stage, circles)
    return [mind.conversation for mind in stage.minds.values() if mind.conversation.turns]


def set_up(environment: Environment, pair: Cast, kind: SceneKind) -> tuple[Stage, Situation]:
    """Draws states for two residents until a scene of this kind can arise between them."""
    first, second = pair.names
    for draw in range(_MOST_DRAWS):
        stage, _ = _open(environment, replace(pair, seed=derive(pair.seed, draw)))
        if situation := between(stage, kind, first, second, [stage.cast.seed]):
            return stage, situation
    raise BadInput(f"scenes ({kind.name}): its `when` held for none of {_MOST_DRAWS} drawn states.")


def _open(environment: Environment, cast: Cast) -> tuple[Stage, dict[str, list[str]]]:
    clock = WeekClock(environment.without_memories().society)
    return clock.open(cast, 1, _drawn_states(cast), {}, Node(cast.name, 1).seeds(cast))


def _drawn_states(cast: Cast) -> dict[str, Resident]:
    residents = {}
    for name, resident in settle_in(cast).items():
        luck = (cast.seed, "drill", name)
        others = (other for other in cast.names if other != name)
        residents[name] = replace(
            resident,
            money=shuffled(_MONEY, *luck, "money")[0],
            mood=shuffled(_MOOD, *luck, "mood")[0],
            feelings={other: shuffled(_FEELING, *luck, other)[0] for other in others},
            possessions=tuple(shuffled(cast.goods, *luck)[:1]),
        )
    borrower, lender, *_ = cast.names
    if debt := shuffled(_DEBTS, cast.seed, "drill")[0]:
        for name, lent in ((borrower, -debt), (lender, debt)):
            loans = (Loan(lender, borrower, debt, due=1),)
            residents[name] = replace(residents[name], loans=loans, lent=lent)
    return residents
