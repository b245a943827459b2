"""All that a benchmark of your own needs. See docs/benchmarks.md."""

from eval.benchmarks.interface import Benchmark, Case, Metric, Outcome
from eval.benchmarks.table import Table
from runtime.llm.requests import Choice, Line, Number

__all__ = ["Benchmark", "Case", "Choice", "Line", "Metric", "Number", "Outcome", "Table"]
