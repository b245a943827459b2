"""Loads a benchmark and its cases by name: a shipped one, or a user's plug-in."""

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
    """A loaded benchmark, with the cases to run."""

    benchmark: Benchmark[Any]
    cases: dict[str, Case[Any]]  # by the digest of their content
    code: str  # the digests of a plug-in's source and modules; empty for a shipped benchmark
    blamed: Callable[[str], AbstractContextManager[None]]  # names a plug-in in what it raises


def load(name: str, setup: Setup) -> Entry:
    """Loads the benchmark `name`, which is a shipped one's name or FILE.py:CLASS."""
    if ":" in name:
        return _load_plugin(name, setup)
    benchmark = _shipped_class(name)(setup)
    cases = _cases_by_digest(benchmark, setup)
    return Entry(benchmark, cases, code="", blamed=lambda when: nullcontext())


def _load_plugin(name: str, setup: Setup) -> Entry:
    code = UserCode(name, _KEY, "class")
    if not (isinstance(code.found, type) and issubclass(code.found, Benchmark)):
        raise code.fault("must be a subclass of lifereward.benchmarks.Benchmark.")
    own_name = getattr(code.found, "name", "")
    if own_name in SHIPPED or not re.fullmatch("[a-z][a-z0-9_-]{0,39}", str(own_name)):
        raise code.fault("needs a `name` of its own, of lower-case letters, digits and hyphens.")
    with code.blamed("while it listed its cases"):
        benchmark = code.found(setup)
        _check_metrics(benchmark.metrics)
        cases = _cases_by_digest(benchmark, setup)
    return Entry(benchmark, cases, code.digest + code.modules_digest, code.blamed)


def _shipped_class(name: str) -> type[Benchmark[Any]]:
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


def _cases_by_digest(benchmark: Benchmark[Any], setup: Setup) -> dict[str, Case[Any]]:
    """Returns the first `bench.limit` cases, checked, by the digest of their content."""
    cases: Sequence[Case[Any]] = list(benchmark.cases())[: setup.bench.limit]
    if not cases:
        raise BadInput(f"{benchmark.name} has no cases.")
    if not all(isinstance(case.id, str) and isinstance(case.unit, str) for case in cases):
        raise BadInput(f"{benchmark.name}: a case's id and unit must be text.")
    for case_id, count in Counter(case.id for case in cases).items():
        if count > 1:
            raise BadInput(f"{benchmark.name} has two cases with the id '{case_id}'.")
    return {text_digest(to_json(case).decode()): case for case in cases}
