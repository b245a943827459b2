"""From a name to a benchmark with its cases: a shipped one, or a user's own."""

import difflib
import importlib
import re
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter, ValidationError
from pydantic_core import to_json

from eval.benchmarks.interface import Benchmark, Case, Metric, Setup
from runtime.config.plugins import UserCode
from runtime.errors import BadInput
from runtime.store.files import text_digest

SHIPPED = sorted(
    module.parent.name.replace("_", "-") for module in Path(__file__).parent.glob("*/benchmark.py")
)
_KEY = "--bench (bench.names)"


@dataclass(frozen=True)
class Entry:
    benchmark: Benchmark[Any]
    cases: dict[str, Case[Any]]  # by the digest of their content
    code: str  # the digest of a plug-in's
    blamed: Callable[[str], AbstractContextManager[None]]  # names a plug-in in what it raises


def load(name: str, setup: Setup) -> Entry:
    if ":" not in name:
        benchmark = _shipped(name)(setup)
        return Entry(benchmark, _by_content(benchmark, setup), "", lambda when: nullcontext())
    code = UserCode(name, _KEY, "class")
    if not (isinstance(code.found, type) and issubclass(code.found, Benchmark)):
        raise code.fault("must be a subclass of lifereward.benchmarks.Benchmark.")
    called = getattr(code.found, "name", "")
    if called in SHIPPED or not re.fullmatch("[a-z][a-z0-9_-]{0,39}", str(called)):
        raise code.fault("needs a `name` of its own, of lower-case letters, digits and hyphens.")
    with code.blamed("while it listed its cases"):
        benchmark = code.found(setup)
        _check_metrics(benchmark.metrics)
        return Entry(benchmark, _by_content(benchmark, setup), code.digest, code.blamed)


def _shipped(name: str) -> type[Benchmark[Any]]:
    if name not in SHIPPED:
        close = difflib.get_close_matches(name.lower(), SHIPPED, n=1)
        guess = f" Did you mean {close[0]}?" if close else ""
        raise BadInput(
            f"{_KEY}: '{name}' is neither FILE.py:CLASS nor one of: {', '.join(SHIPPED)}.{guess}"
        )
    module = importlib.import_module(f"eval.benchmarks.{name.replace('-', '_')}.benchmark")
    classes = (value for value in vars(module).values() if isinstance(value, type))
    return next(found for found in classes if vars(found).get("name") == name)


def _check_metrics(metrics: Sequence[Metric]) -> None:
    if not metrics:
        raise ValueError("there are no metrics")
    for metric in metrics:
        try:
            TypeAdapter(Metric).validate_python(asdict(metric))
        except ValidationError as failure:
            error = failure.errors()[0]
            raise ValueError(f"metric {metric.name}'s {error['loc'][0]}: {error['msg']}") from None


def _by_content(benchmark: Benchmark[Any], setup: Setup) -> dict[str, Case[Any]]:
    cases: Sequence[Case[Any]] = list(benchmark.cases())[: setup.bench.limit]
    if not cases:
        raise BadInput(f"{benchmark.name} has no cases.")
    if not all(isinstance(text, str) for case in cases for text in (case.id, case.unit)):
        raise BadInput(f"{benchmark.name}: a case's id and unit must be text.")
    for twice in (id_ for id_, count in Counter(case.id for case in cases).items() if count > 1):
        raise BadInput(f"{benchmark.name} has two cases with the id '{twice}'.")
    return {text_digest(to_json(case).decode()): case for case in cases}
