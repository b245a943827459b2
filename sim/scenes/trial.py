"""Finds a kind's faults before it is played, by working each formula out with made-up players."""

from collections.abc import Callable, Iterator
from dataclasses import fields

from runtime.config.schema import Fault
from runtime.errors import first_line
from sim.scenes.formulas import Scope, amount, as_text, filled, holds, value_of
from sim.scenes.schema import DEAL, Player, SceneKind, Step, Values
from sim.scenes.slips import Names

_EXAMPLES = {str: "some words", int: 50, float: 50.0, bool: True}
_ANYBODY = Player(**{field.name: _EXAMPLES[field.type] for field in fields(Player)})  # type: ignore[index, arg-type]

_Where = tuple[str | int, ...]


def first_fault(kind: SceneKind) -> Fault | None:
    """Returns the first fault in the order of play. Later ones would often only follow from it."""
    return next(_Trial(kind).faults(), None)


class _Trial:
    def __init__(self, kind: SceneKind) -> None:
        self._kind = kind
        self._scope: dict[str, object] = dict.fromkeys(kind.roles, _ANYBODY)
        self._texts: dict[str, list[str]] = {}
        self._names = Names(kind.roles, self._scope, self._texts)  # it sees both grow

    def faults(self) -> Iterator[Fault]:
        kind = self._kind
        yield from self._formula(("when",), kind.when, holds)
        for name, values in kind.facts.items():
            yield from self._values(("facts", name), values)
            yield from self._define(("facts",), name, values)
        for role, brief in kind.roles.items():
            yield from self._text(("roles", role), brief)
        for number, step in enumerate(kind.steps):
            yield from self._step(("steps", number), step)
        yield from self._payoffs_and_picks()
        for number, outcome in enumerate(kind.outcomes):
            where = ("outcomes", number)
            yield from self._formula((*where, "when"), outcome.when, holds)
            yield from self._text((*where, "tell"), outcome.tell)
            for role, stakes in outcome.effects.items():
                yield from self._role((*where, "effects"), role)
                for field, value in stakes:
                    if isinstance(value, str):
                        yield from self._formula((*where, "effects", role, field), value, amount)

    def _step(self, where: _Where, step: Step) -> Iterator[Fault]:
        if talk := step.talk:
            yield from self._role(where, talk.first)
            yield from self._lines()
        if choose := step.choose:
            yield from self._role(where, choose.by)
            yield from self._text(where, choose.ask)
            yield from self._values(where, choose.options)
            script = self._kind.script.get(choose.by)
            if script and (pick := script.picks.get(choose.name)):
                yield from self._formula(("script", choose.by, "picks"), pick, value_of)
            yield from self._define(where, choose.name, choose.options)
            yield from self._text(where, choose.tell or "")
        if bargain := step.bargain:
            yield from self._role(where, bargain.first)
            yield from self._text(where, bargain.ask)
            for values in bargain.terms.values():
                yield from self._values(where, values)
            for name, values in bargain.terms.items():
                yield from self._define(where, name, values)
            yield from self._text(where, bargain.offer)
            yield from self._lines()
            self._scope[DEAL] = True

    def _lines(self) -> Iterator[Fault]:
        for role, script in self._kind.script.items():
            for number, line in enumerate(script.says):
                where = ("script", role, "says", number)
                yield from self._formula(where, line.when, holds)
                for text in line.one_of:
                    yield from self._text(where, text)

    def _payoffs_and_picks(self) -> Iterator[Fault]:
        choices = [step.choose for step in self._kind.steps if step.choose]
        for role, script in self._kind.script.items():
            yield from self._formula(("script", role, "payoff"), script.payoff, amount)
            for name in script.picks:
                if not any((choice.by, choice.name) == (role, name) for choice in choices):
                    yield Fault(("script", role, "picks"), f"{role} doesn't choose '{name}'.")

    def _role(self, where: _Where, role: str) -> Iterator[Fault]:
        if role not in self._kind.roles:
            yield Fault(where, f"'{role}' is no role. They are {' and '.join(self._kind.roles)}.")

    def _values(self, where: _Where, values: Values) -> Iterator[Fault]:
        for text in values.one_of:
            yield from self._text(where, text)
        for formula in filter(None, (values.low, values.high, values.step)):
            yield from self._formula(where, formula, amount)

    def _define(self, where: _Where, name: str, values: Values) -> Iterator[Fault]:
        if name in self._scope:
            yield Fault(where, f"'{name}' is there twice. Rename one.")
        self._scope[name] = _EXAMPLES[int if values.are_numbers else str]
        if not values.are_numbers:
            vary = any("{{" in text for text in values.one_of)
            self._texts[name] = [] if vary else [filled(text, {}) for text in values.one_of]

    def _text(self, where: _Where, text: str) -> Iterator[Fault]:
        yield from (Fault(where, slip) for slip in self._names.slips_in(text))
        yield from self._works(where, text, filled)

    def _formula(
        self, where: _Where, formula: str, work_out: Callable[[str, Scope], object]
    ) -> Iterator[Fault]:
        slips = self._names.slips_in(as_text(formula), is_condition=work_out is holds)
        yield from (Fault(where, slip) for slip in slips)
        yield from self._works(where, formula, work_out)

    def _works(
        self, where: _Where, source: str, work_out: Callable[[str, Scope], object]
    ) -> Iterator[Fault]:
        try:
            work_out(source, self._scope)
        except TypeError as error:
            yield Fault(where, f"can't be worked out: {first_line(error)}.")
        except ZeroDivisionError:  # only these made-up numbers may be to blame
            return
