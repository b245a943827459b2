"""YAML and JSON that users write: limits of nesting, and errors with a line and a column."""

import json
import re
import unicodedata
from typing import Any

import yaml
from yaml.composer import Composer

from runtime.errors import BadInput, first_line

DEEPEST = 50
_MOST_REPEATED = 20_000_000  # characters, by aliases
_OF_A_VALUE = 10  # characters, beside its text
_TOO_DEEP = f"is nested more than {DEEPEST} levels deep. Flatten it."


class _Loader(Composer, yaml.CSafeLoader):
    """Leaves scalars as text for the schema to type, so `no` can be a name and `1e-4` a number.

    libyaml parses, for speed. Its own composer would crash the process on deep nesting.
    """

    yaml_implicit_resolvers: dict[Any, Any] = {}  # noqa: RUF012

    def __init__(self, text: str) -> None:
        yaml.CSafeLoader.__init__(self, text)
        Composer.__init__(self)
        self._measured: dict[yaml.Node, tuple[int, int]] = {}
        self._repeated = 0

    def construct_document(self, node: yaml.Node) -> Any:
        if self._measure(node, 0)[1] > DEEPEST:
            raise RecursionError
        return super().construct_document(node)

    def _measure(self, node: yaml.Node, depth: int) -> tuple[int, int]:
        """Its size and its levels, as they would be with every alias written out."""
        if known := self._measured.get(node):
            self._repeated += known[0]
            if self._repeated > _MOST_REPEATED:
                raise OverflowError
            return known
        if isinstance(node, yaml.ScalarNode):
            size, levels = len(node.value), 0
        elif depth > DEEPEST:  # or it holds itself
            raise RecursionError
        else:
            pairs = isinstance(node, yaml.MappingNode)
            parts = (part for pair in node.value for part in pair) if pairs else node.value
            measures = [self._measure(part, depth + 1) for part in parts]
            size, levels = sum(m[0] for m in measures), 1 + max((m[1] for m in measures), default=0)
        self._measured[node] = size + _OF_A_VALUE, levels
        return self._measured[node]

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        seen = set()
        for key, _ in node.value:
            if isinstance(key, yaml.ScalarNode) and key.tag != "tag:yaml.org,2002:merge":
                if key.value in seen:
                    raise _key_error(key, f"'{key.value}' is given twice")
                # YAML takes such indentation for part of the key, which lands in the wrong section.
                if key.value.startswith("\xa0"):
                    raise _key_error(key, "a key starts with a no-break space")
                seen.add(key.value)
        return super().construct_mapping(node, deep)


def _key_error(key: yaml.Node, problem: str) -> yaml.MarkedYAMLError:
    return yaml.MarkedYAMLError(problem=problem, problem_mark=key.start_mark)


for _tag, _pattern, _starts in (
    ("null", "~|null|Null|NULL|", ["~", "n", "N", ""]),
    ("merge", "<<", ["<"]),
):
    _Loader.add_implicit_resolver(
        f"tag:yaml.org,2002:{_tag}", re.compile(f"^(?:{_pattern})$"), _starts
    )


def parse_yaml(text: str, source: str) -> Any:
    try:
        return yaml.load(text, _Loader)
    except yaml.MarkedYAMLError as error:
        if "nesting depth" in str(error.problem):  # newer builds of libyaml have a limit too
            raise BadInput(f"{source}: {_TOO_DEEP}") from None
        raise BadInput(_yaml_message(error, source)) from error
    except RecursionError:
        raise BadInput(f"{source}: {_TOO_DEEP}") from None
    except OverflowError:
        raise BadInput(
            f"{source}: its aliases repeat more than {_MOST_REPEATED:,} characters. Use fewer."
        ) from None
    except (yaml.YAMLError, ValueError, LookupError, AttributeError) as error:  # as for `!!bool 2`
        raise BadInput(f"{source}: not valid YAML: {first_line(error)}.") from error


def _yaml_message(error: yaml.MarkedYAMLError, source: str) -> str:
    """Returns the library's problem and its place, but not the line, which may hold an API key."""
    where, problem = source, str(error.problem)
    if error.problem_mark:
        where += f", line {error.problem_mark.line + 1}"
        problem += f" at column {error.problem_mark.column + 1}"
    # A quotation mark or a bracket that is never closed is noticed far below where it opens.
    if error.context and error.context_mark:
        problem += f" ({error.context}, line {error.context_mark.line + 1})"
    return f"{where}: not valid YAML: {problem}."


def parse_json(text: str, source: str, name_line: bool = True) -> Any:
    """Each accent gets one spelling, so that names match and texts have one length."""
    try:
        return _composed(json.loads(text), 0)
    except json.JSONDecodeError as error:
        line = f", line {error.lineno}" if name_line else ""
        problem = f"{error.msg.removesuffix(' at')} at column {error.colno}"
        raise BadInput(f"{source}{line}: not valid JSON: {problem}.") from error
    except RecursionError:
        raise BadInput(f"{source}: {_TOO_DEEP}") from None
    except ValueError as error:
        raise BadInput(f"{source}: has a number with thousands of digits. Shorten it.") from error


def _composed(value: Any, depth: int) -> Any:
    if isinstance(value, str):
        return unicodedata.normalize("NFC", value)
    if not isinstance(value, dict | list):
        return value
    if depth == DEEPEST:
        raise RecursionError
    if isinstance(value, list):
        return [_composed(item, depth + 1) for item in value]
    return {_composed(key, depth): _composed(item, depth + 1) for key, item in value.items()}
