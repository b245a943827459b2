import json

import pytest

from runtime.config.parsing import DEEPEST, parse_json, parse_yaml
from runtime.errors import BadInput


def nested(levels):
    return "[" * levels + "]" * levels


def aliased(first, wrap, levels, copies):
    lines = (f"a{n + 1}: &a{n + 1} {wrap % ', '.join([f'*a{n}'] * copies)}" for n in range(levels))
    return "\n".join([f"a0: &a0 {first}", *lines])


@pytest.mark.parametrize("parse", [parse_yaml, parse_json])
def test_the_limit_of_nesting(parse):
    assert parse(nested(DEEPEST), "f") == json.loads(nested(DEEPEST))
    for levels in (DEEPEST + 1, 100_000):
        with pytest.raises(BadInput, match="f: is nested more than 50 levels"):
            parse(nested(levels), "f")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        pytest.param(aliased("x", "[%s]", 30, 10), "aliases repeat", id="lists"),
        pytest.param(aliased("{k: v}", "{<<: [%s]}", 20, 10), "aliases repeat", id="merges"),
        pytest.param(aliased("x" * 100_000, "[%s]", 1, 300), "aliases repeat", id="text"),
        pytest.param(aliased("x", "[%s]", 60, 1), "is nested", id="chain"),
        pytest.param("a: &a [*a, *a]", "is nested", id="itself"),
    ],
)
def test_aliases_cannot_blow_a_file_up(text, cause):
    with pytest.raises(BadInput, match=cause):
        parse_yaml(text, "f")


def test_a_thousand_personas_can_share_a_long_description():
    text = f"- &usual {{about: {'a' * 10_000}, age: 30}}\n" + "- {<<: *usual, age: 40}\n" * 1000
    assert parse_yaml(text, "f")[-1] == {"about": "a" * 10_000, "age": "40"}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (" \n", "line 2.*Expecting value at column 1"),
        ("```json\n[]\n```", "line 1.*Expecting value at column 1"),
        ("[\n// mine\n1]", "line 2.*Expecting value at column 1"),
        ('{"a": 1,}', "line 1: not valid JSON.*at column"),
        ('["cut', "Unterminated string starting at column 2"),
        pytest.param("9" * 100_000, "thousands of digits", id="number"),
    ],
)
def test_bad_json_is_named_by_line_and_column(text, cause):
    with pytest.raises(BadInput, match=cause):
        parse_json(text, "f")


@pytest.mark.parametrize(
    ("parse", "text"),
    [(parse_yaml, "a: hunter2: b"), (parse_yaml, 'a: "hunter2'), (parse_json, '["hunter2" 1]')],
)
def test_the_line_at_fault_is_not_quoted(parse, text):
    with pytest.raises(BadInput, match="column") as refusal:
        parse(text, "f")
    assert "hunter2" not in str(refusal.value)
