"""Strict schemas for what users write, with errors that name the file, the key and the fix."""

import ast
import difflib
import json
import re
import warnings
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from decimal import Decimal
from typing import Annotated, Any, NamedTuple, TypeVar, get_args, get_origin

from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    ValidationError,
    create_model,
    model_validator,
)

from runtime.config.credentials import without_keys
from runtime.config.parsing import parse_yaml
from runtime.errors import BadInput

_POWER = re.compile(r"\d{1,9}(\.\d{1,9})?[eE]\+?[01]?\d")


class Strict(BaseModel):
    """A frozen section of settings that refuses unknown keys."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _as_people_write(cls, data: Any) -> Any:
        """Takes null for an empty section, as YAML reads one, and 2e9 for a whole number."""
        if not isinstance(data, dict):
            return {} if data is None else data
        written_out = dict(data)
        for key, value in data.items():
            if isinstance(value, str) and _POWER.fullmatch(value):
                field = cls.model_fields.get(key)
                if field and field.annotation in (int, int | None):
                    written_out[key] = format(Decimal(value), "f")
        return written_out


S = TypeVar("S", bound=Strict)


def is_section(annotation: Any) -> bool:
    return isinstance(annotation, type) and issubclass(annotation, Strict)


def with_optional_fields(
    schema: type[Strict], base: type[Strict] = Strict, leave_out: str = ""
) -> type[Strict]:
    """Returns a schema with the same keys and limits, in which every key is unset by default."""
    fields: dict[str, Any] = {}
    for name, field in schema.model_fields.items():
        if name == leave_out:
            continue
        annotation: Any = field.annotation
        default = None
        if is_section(annotation):
            annotation = with_optional_fields(annotation)
            default = annotation()
        # Validators go inside the union with None, so that they never see an unset key.
        for item in field.metadata:
            if isinstance(item, AfterValidator):
                annotation = Annotated[annotation, item]
        if default is None:
            annotation = annotation | None
        for item in field.metadata:
            if not isinstance(item, AfterValidator):
                annotation = Annotated[annotation, item]
        fields[name] = (annotation, default)
    return create_model(f"Optional{schema.__name__}", __base__=base, **fields)


def known_version(current: int, what: str) -> AfterValidator:
    """Returns the check for the `version` field of a format."""

    def check(version: int) -> int:
        if version != current:
            raise ValueError(f"this lifereward reads {what} of version {current}.")
        return version

    return AfterValidator(check)


class Fault(NamedTuple):
    location: tuple[str | int, ...]
    problem: str

    @property
    def key(self) -> str:
        return ".".join(map(str, self.location))


def validate(schema: type[S], data: dict[str, Any], source: Callable[[str], str]) -> S:
    """Returns the settings, or raises their first fault. `source` says where a key came from."""
    try:
        return schema.model_validate(data)
    except ValidationError as failure:
        fault = faults_in(schema, failure)[0]
        parts = [source(fault.key), fault.key, fault.problem]
        raise BadInput(": ".join(filter(None, parts))) from None


def faults_in(schema: type[BaseModel], failure: ValidationError) -> list[Fault]:
    faults = []
    # A misspelt key is also a missing one, and the spelling is the cause.
    for error in sorted(failure.errors(), key=lambda error: error["type"] != "extra_forbidden"):
        if error["type"] == "extra_forbidden":
            problem = "unknown key. " + _suggest(schema, error["loc"])
        elif error["type"] == "missing":
            problem = "is missing."
        elif error["type"] == "value_error":
            problem = str(error["ctx"]["error"])
        elif error["type"] == "too_long" and isinstance(error["input"], str):
            length, most = len(error["input"]), error["ctx"]["max_length"]
            problem = f"has {length:,} characters, and can have at most {most:,}."
        elif error["type"] == "model_type":
            problem = f"is a section and takes keys, not {_shown(error['input'])}."
        elif error["type"] == "tuple_type":
            problem = f"takes a list, as in [a, b], not {_shown(error['input'])}."
        else:
            problem = f"{error['msg']}, not {_shown(error['input'])}."
        faults.append(Fault(error["loc"], problem))
    return faults


def _shown(value: object) -> str:
    """Quotes a value briefly. API keys are hidden first, since a cut one isn't recognised."""
    return without_keys(repr(value)[:1000])[:60]


def _suggest(schema: type[BaseModel], location: Sequence[str | int]) -> str:
    *parents, unknown = location
    section: Any = schema
    for part in parents:
        if get_origin(section) is dict:  # the part is one of its keys
            section = get_args(section)[1]
        elif isinstance(part, str):
            annotation = section.model_fields[part].annotation
            is_wrapped = get_args(annotation) and get_origin(annotation) is not dict
            section = get_args(annotation)[0] if is_wrapped else annotation
    close = difflib.get_close_matches(str(unknown).lower()[:100], section.model_fields, n=1)
    if close:
        return f"Did you mean {'.'.join(map(str, [*parents, close[0]]))}?"
    return f"The keys here are: {', '.join(section.model_fields)}."


def override(data: dict[str, Any], overrides: Sequence[str]) -> dict[str, Any]:
    """Returns `data` with `dotted.key=value` arguments laid over it."""
    for argument in overrides:
        key, equals, text = argument.partition("=")
        if not equals or not key:
            raise BadInput(f"'{argument}' is not a setting. Write KEY=VALUE, as in seed=3.")
        text = _python_as_yaml(text)
        # Only lists, mappings and null are YAML here: a path or a template stays as typed.
        structured = text.startswith(("[", "{")) and not text.startswith(("{%", "{{", "{#"))
        value = parse_yaml(text, f"command line: {key}") if structured or text == "null" else text
        data = with_value(data, key, value)
    return data


def _python_as_yaml(text: str) -> str:
    """Rewrites None, a list or a dict as JSON, if it stands just as a W&B sweep prints it."""
    if text == "None" or text.startswith(("[", "{")):
        with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            with warnings.catch_warnings(action="ignore"):  # of escapes that only YAML knows
                value = ast.literal_eval(text)
            if repr(value) == text:
                return json.dumps(value, ensure_ascii=False)
    return text


def with_value(data: dict[str, Any], dotted_key: str, value: Any) -> dict[str, Any]:
    for part in reversed(dotted_key.split(".")):
        value = {part: value}
    return dict(_merged(data, value))


def _merged(under: Any, over: Any) -> Any:
    if isinstance(under, dict) and isinstance(over, dict):
        return under | {key: _merged(under.get(key), value) for key, value in over.items()}
    return over


def is_under(key: str, sections: Iterable[str]) -> bool:
    """Whether a dotted key is one of `sections`, or lies within one."""
    return any(key == section or key.startswith(f"{section}.") for section in sections)


def flatten(data: dict[str, Any], prefix: str = "") -> dict[str, Any]:
    """Returns nested settings by their dotted keys."""
    flat: dict[str, Any] = {}
    for key, value in data.items():
        if isinstance(value, dict):
            flat |= flatten(value, f"{prefix}{key}.")
        else:
            flat[prefix + key] = value
    return flat
