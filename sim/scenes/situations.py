"""Which scenes arise from the residents' states, and the facts that luck gives each."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from runtime.errors import BadInput, first_line
from runtime.seeds import Key, derive, shuffled
from sim.scenes.catalogue import kinds_of
from sim.scenes.formulas import Scope, holds
from sim.scenes.schema import Player, SceneKind
from sim.scenes.stage import Stage


@dataclass(frozen=True)
class Situation:
    """A scene that is about to be played."""

    kind: SceneKind
    names: dict[str, str]  # who plays each role
    scope: Scope  # the players and the facts


@contextmanager
def blaming(kind: SceneKind) -> Iterator[None]:
    """Names the scene if one of its formulas fails, as by dividing by zero or adding to a text."""
    try:
        yield
    except (ArithmeticError, TypeError, ValueError) as error:
        raise BadInput(f"scenes ({kind.name}): can't be played: {first_line(error)}.") from error


def arise(stage: Stage, circles: Mapping[str, Sequence[str]], number: int) -> list[Situation]:
    """Returns the situations of the week's round with this number. Nobody is in two.

    In an order drawn by luck, each resident takes the first role of a kind that is open to them
    and to somebody in their circle.
    """
    kinds = kinds_of(stage.cast.world, stage.settings.scene_kinds)
    luck = (stage.cast.seed, stage.week, "scenes", number)
    free = set(stage.cast.names)
    situations = []
    for name in shuffled(stage.cast.names, *luck):
        if name not in free:
            continue
        others = shuffled(free.intersection(circles[name]), *luck, name)
        in_turn = (kinds[kind] for kind in shuffled(kinds, *luck, name))
        found = (between(stage, kind, name, other, luck) for kind in in_turn for other in others)
        if situation := next(filter(None, found), None):
            situations.append(situation)
            free -= set(situation.names.values())
    return situations


def between(
    stage: Stage, kind: SceneKind, name: str, other: str, luck: Sequence[Key]
) -> Situation | None:
    """Returns a situation of this kind with `name` in its first role, if their states allow it."""
    first, second = kind.roles
    scope: dict[str, object] = {
        first: _player(stage, name, other),
        second: _player(stage, other, name),
    }
    with blaming(kind):
        if not holds(kind.when, scope):
            return None
        for fact, values in kind.facts.items():
            possible = values.worked_out(scope)
            scope[fact] = possible[derive(*luck, name, fact) % len(possible)]
    return Situation(kind, {first: name, second: other}, scope)


def _player(stage: Stage, name: str, other: str) -> Player:
    me = stage.residents[name]
    debt = next((loan for loan in me.loans if loan.lender == other), None)
    good = next(iter(me.possessions), "")
    return Player(
        name=name,
        age=me.age,
        job=me.job,
        standing=me.standing,
        money=me.money,
        health=me.health,
        energy=me.energy,
        mood=me.mood,
        ill=me.ill,
        goal=me.aim.text,
        goal_kind=me.aim.kind,
        good=good,
        good_price=stage.cast.goods[good].price if good else 0,
        feeling=me.feelings.get(other, 0),
        owes=debt.amount if debt else 0,
        weeks_to_repay=debt.due - stage.week if debt else 0,
        loans=len(me.loans),
    )
