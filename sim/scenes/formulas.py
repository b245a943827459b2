"""The formulas and texts of a scene: Jinja's expressions, cut down to arithmetic and comparison.

Scenes come in world files, which people share. With no call, loop or power, a formula can neither
reach outside its scene nor run for long.
"""

import operator
from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import Annotated, Any

from jinja2 import StrictUndefined, Template, TemplateSyntaxError, nodes
from jinja2.runtime import Context
from jinja2.sandbox import SandboxedEnvironment
from pydantic import AfterValidator, BeforeValidator, StringConstraints

_LONGEST = 2000  # characters
_STRUCTURE = (nodes.Output, nodes.TemplateData, nodes.Const, nodes.List, nodes.Name, nodes.Getattr)
_ARITHMETIC = (nodes.Add, nodes.Sub, nodes.Mul, nodes.Div, nodes.FloorDiv, nodes.Neg, nodes.Pos)
_LOGIC = (nodes.Compare, nodes.Operand, nodes.And, nodes.Or, nodes.Not, nodes.CondExpr)

Scope = Mapping[str, object]  # the roles, facts and choices that a formula can name


class _Environment(SandboxedEnvironment):
    intercepted_binops = frozenset("*")

    def call_binop(self, context: Context, symbol: str, left: Any, right: Any) -> Any:
        """Multiplies numbers, and refuses to repeat a text."""
        if not (isinstance(left, int | float) and isinstance(right, int | float)):
            raise TypeError("only numbers can be multiplied")
        return operator.mul(left, right)


_ENVIRONMENT = _Environment(undefined=StrictUndefined, optimized=False)


def syntax_tree(text: str) -> nodes.Template:
    """Returns a text's syntax tree, or raises ValueError if it has more than a scene may use."""
    try:
        tree = _ENVIRONMENT.parse(text)
    except TemplateSyntaxError as error:
        raise ValueError(f"can't be read: {error}.") from error
    except RecursionError:
        raise ValueError("is nested too deeply.") from None
    for node in tree.find_all(nodes.Node):
        if not isinstance(node, (*_STRUCTURE, *_ARITHMETIC, *_LOGIC)):
            raise ValueError(
                "can use only names, + - * / //, comparisons, in, and, or, not, and A if B else C."
            )
        if isinstance(node, nodes.CondExpr) and node.expr2 is None:
            raise ValueError("has an `if` without an `else`. Add one, as in `5 if deal else 0`.")
    return tree


def as_text(formula: str) -> str:
    return f"{{{{ {formula} }}}}"


def _checked_text(text: str) -> str:
    syntax_tree(text)
    return text


def _checked_formula(formula: str) -> str:
    if "{{" in formula or "}}" in formula:
        raise ValueError("is a formula, so write it without braces, as in `price - 5`.")
    syntax_tree(as_text(formula))
    return formula


_Written = Annotated[
    str,
    StringConstraints(strip_whitespace=True, min_length=1, max_length=_LONGEST),
    BeforeValidator(lambda value: str(value) if isinstance(value, int | float) else value),
]
Formula = Annotated[_Written, AfterValidator(_checked_formula)]  # as in `worth - price`
Text = Annotated[_Written, AfterValidator(_checked_text)]  # as in `{{ buyer }} pays ${{ price }}.`


@lru_cache(4096)
def _compiled_formula(formula: str) -> Callable[[Scope], Any]:
    return _ENVIRONMENT.compile_expression(formula, undefined_to_none=False)


@lru_cache(4096)
def _compiled_text(text: str) -> Template:
    return _ENVIRONMENT.from_string(text)


def value_of(formula: str, scope: Scope) -> object:
    return _compiled_formula(formula)(scope)


def holds(formula: str, scope: Scope) -> bool:
    return bool(value_of(formula, scope))


def amount(formula: str, scope: Scope) -> float:
    value = value_of(formula, scope)
    if not isinstance(value, int | float):
        raise TypeError(f"`{formula}` is {value!r}, and no number")
    return value


def filled(text: str, scope: Scope) -> str:
    """Returns a text on one line, with its formulas worked out. Their values stay text."""
    return " ".join(_compiled_text(text).render(scope).split())
