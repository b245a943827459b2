"""The scripted player: it plays a role of a scene by the kind's `script`, with no model.

It goes by keywords in what the other role says, so the other's words still decide how a scene ends.
"""

import itertools
import math
import re
from collections.abc import Mapping, Sequence

from runtime.engines.random_engine import random_role
from runtime.llm.conversation import Turn
from runtime.llm.requests import Request
from runtime.llm.roles import turn_for
from runtime.seeds import derive, shuffled
from sim.mind import Mind, MindSetup, capitalised
from sim.scenes.formulas import Scope, amount, filled, holds, value_of
from sim.scenes.schema import DEAL, Bargain, Player, SceneKind

WALK_AWAY, AGREE, COUNTER = "walk away", "agree", "name other terms"
_FIRMNESS = (0.4, 0.6, 0.8)  # a first demand, as a share of what the best terms would pay
_MOST_TERMS = 2000  # sets of terms that are weighed
_SHORTEST_KEYWORD = 4  # letters

Terms = Mapping[str, str | int]


def possible_terms(bargain: Bargain, scope: Scope) -> list[Terms]:
    """Returns the sets of terms that can be named: all, or a fixed sample if they are many."""
    values = {name: each.worked_out(scope) for name, each in bargain.terms.items()}
    if math.prod(map(len, values.values())) <= _MOST_TERMS:
        return [dict(zip(values, row, strict=True)) for row in itertools.product(*values.values())]
    return [
        {name: each[derive(number, name) % len(each)] for name, each in values.items()}
        for number in range(_MOST_TERMS)
    ]


def payoff_of_deal(kind: SceneKind, role: str, scope: Scope, terms: Terms) -> float:
    return amount(kind.script[role].payoff, {**scope, **terms, DEAL: True})


class Script:
    """Decides one role's words and choices. Each method reads the scene as it then stands."""

    def __init__(self, kind: SceneKind, role: str, scope: Scope, luck: int) -> None:
        self._kind, self._role, self._scope, self._luck = kind, role, scope, luck
        self._said: set[int] = set()  # the numbers of its lines

    def words(self) -> str:
        """Says the first line that fits and hasn't been said. With none left, it is silent."""
        for number, line in enumerate(self._kind.script[self._role].says):
            if number not in self._said and holds(line.when, self._scope):
                self._said.add(number)
                return filled(shuffled(line.one_of, self._luck, number)[0], self._scope)
        return ""

    def pick(self, name: str, options: Mapping[str, str | int]) -> str:
        """Takes the option that its formula gives or, if that is empty, the one it has heard of."""
        formula = self._kind.script[self._role].picks.get(name)
        picked = value_of(formula, self._scope) if formula else ""
        if picked == "":
            return self._most_spoken_of(shuffled(options, self._luck, name))
        for label, value in options.items():
            if value == picked:
                return label
        raise ValueError(f"its script picks {picked!r} for {name}, which is no option")

    def terms(self, bargain: Bargain, offers_made: int) -> Terms:
        """Names the most generous terms that meet its demand, and of those the least changed."""
        possible = self._possible(bargain)
        demand = self._demand(bargain, offers_made)
        enough = [terms for terms in possible if self._pays(terms, demand)]
        if not enough:
            return max(possible, key=self._payoff)

        def changes(terms: Terms) -> int:
            return sum(value != self._scope.get(name) for name, value in terms.items())

        return min(enough, key=lambda terms: (self._payoff(terms), changes(terms)))

    def answer(self, bargain: Bargain, offers_made: int) -> str:
        """Agrees to the terms that were named last, if they meet its demand."""
        if self._pays({}, self._demand(bargain, offers_made)):
            return AGREE
        return COUNTER if offers_made < bargain.offers else WALK_AWAY

    def _demand(self, bargain: Bargain, offers_made: int) -> float:
        """It falls with each offer, to nothing at the last."""
        best = max(map(self._payoff, self._possible(bargain)))
        firmness = shuffled(_FIRMNESS, self._luck, "firmness")[0]
        return best * firmness * (1 - offers_made / bargain.offers)

    def _pays(self, terms: Terms, demand: float) -> bool:
        payoff = self._payoff(terms)
        return payoff > 0 and payoff >= demand

    def _payoff(self, terms: Terms) -> float:
        return payoff_of_deal(self._kind, self._role, self._scope, terms)

    def _possible(self, bargain: Bargain) -> list[Terms]:
        possible = possible_terms(bargain, self._scope)
        return [possible[n] for n in shuffled(range(len(possible)), self._luck, "terms")]

    def _most_spoken_of(self, options: Sequence[str]) -> str:
        """An option counts as spoken of if the other role has said a word that only it has."""
        (other,) = (self._scope[role] for role in self._kind.roles if role != self._role)
        assert isinstance(other, Player), "no fact or choice can have a role's name"
        heard = _keywords(other.said)

        def is_spoken_of(option: str) -> bool:
            of_others = _keywords(" ".join(each for each in options if each != option))
            return bool(heard & (_keywords(option) - of_others))

        return max(options, key=is_spoken_of)


def _keywords(text: str) -> set[str]:
    return set(re.findall(rf"\w{{{_SHORTEST_KEYWORD},}}", text.casefold()))


class ScriptedMind(Mind):
    """Replies as the scene tells it to, just before each request."""

    _words = ""
    _options: Sequence[str] = ()

    def will_say(self, words: str) -> None:
        self._words = words

    def will_choose(self, *options: str) -> None:
        """Takes one option for each choice of the next request."""
        self._options = options

    async def _answer(self, request: Request[object]) -> Turn:
        if not request.options:
            return turn_for(request, f'"{self._words}"')
        labels = (
            option if option in labels else capitalised(option)
            for option, labels in zip(self._options, request.options, strict=True)
        )
        return turn_for(request, ", ".join(labels))


class ScriptPolicy:
    """Plays roles of scenes, and nothing else. It needs no record to play a scene again."""

    def __init__(self) -> None:
        self._never_asked = random_role()

    def mind(self, setup: MindSetup) -> Mind:
        return ScriptedMind(setup, self._never_asked)
