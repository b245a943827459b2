"""YAML and JSON that users write: limits of nesting, and errors that name the slip."""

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
_NO_BREAK = "a no-break space, as in text copied from a page. Type a plain space"
_FENCE = "a code fence. Delete the lines with ```"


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
                if key.value in seen or key.value.startswith("\xa0"):
                    problem = f"'{key.value}' is given twice" if key.value in seen else _NO_BREAK
                    raise yaml.MarkedYAMLError(problem=problem, problem_mark=key.start_mark)
                seen.add(key.value)
        return super().construct_mapping(node, deep)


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
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        raise BadInput(f"{source}{line}: not valid YAML: {_yaml_slip(text, error)}.") from error
    except RecursionError:
        raise BadInput(f"{source}: {_TOO_DEEP}") from None
    except OverflowError:
        raise BadInput(
            f"{source}: its aliases repeat more than {_MOST_REPEATED:,} characters. Use fewer."
        ) from None
    except (yaml.YAMLError, ValueError, LookupError, AttributeError) as error:  # as for `!!bool 2`
        raise BadInput(f"{source}: not valid YAML: {first_line(error)}.") from error


def _yaml_slip(text: str, error: yaml.MarkedYAMLError) -> str:
    """The line isn't quoted, since it may hold a key."""
    at, problem = error.problem_mark.index if error.problem_mark else 0, str(error.problem)
    line = text[text.rfind("\n", 0, at) + 1 :].partition("\n")[0]
    near = "\n".join(text[:at].rsplit("\n", 2)[-2:])  # a slip may show only in the next line
    if text.startswith("\t", at):
        return "a tab. Indent with spaces"
    if line.startswith("```") or near.startswith("```"):
        return _FENCE
    if re.search(r"(?m)^[ -]*(?:[\w.]+:)?\xa0", near):
        return _NO_BREAK
    if problem.startswith("mapping values"):
        return "a colon out of place. Put text that holds ': ' in quotes, or mend the indentation"
    if "escape" in problem or "hexdecimal" in problem:
        return "a backslash in double quotes. Use single quotes, as for a Windows path"
    return problem


def parse_json(text: str, source: str, name_line: bool = True) -> Any:
    """Each accent gets one spelling, so that names match and texts have one length."""
    try:
        return _composed(json.loads(text), 0)
    except json.JSONDecodeError as error:
        line = f", line {error.lineno}" if name_line else ""
        raise BadInput(f"{source}{line}: not valid JSON: {_json_slip(text, error)}.") from error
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


def _json_slip(text: str, error: json.JSONDecodeError) -> str:
    if not text.strip():
        return "it is empty"
    if text.startswith("```", error.pos):
        return _FENCE
    if text.startswith(("//", "/*", "#"), error.pos):
        return "a comment. Delete it"
    if text.startswith(("]", "}"), error.pos) and text[: error.pos].rstrip().endswith(","):
        return "a comma after the last item. Delete it"
    return f"{error.msg.removesuffix(' at')} at column {error.colno}"
