"""A user's own reward: a function from a stretch's stored rows to a number for each resident."""

import importlib
import inspect
import sys
import traceback
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from numbers import Real
from pathlib import Path
from types import ModuleType
from typing import Any

from runtime.errors import BadInput, first_line
from runtime.files import read_text, text_digest
from sim.record import Week, week_rows


def rows(weeks: Sequence[Week]) -> list[dict[str, Any]]:
    return [row for week in weeks for row in week_rows(week, threads=False)]


def _is_number(score: object) -> bool:
    try:
        # Larger ones could overflow when they are averaged. NaN fails the comparison too.
        return isinstance(score, Real) and abs(float(score)) < 1e300
    except OverflowError:
        return False


class Plugin:
    """`name` is `path/to/file.py:function` or `package.module:function`."""

    def __init__(self, name: str) -> None:
        self._name = name
        source, _, function = name.rpartition(":")
        self._file, self._code = "", ""
        module = self._run_file(Path(source)) if source.endswith(".py") else self._import(source)
        if not callable(found := getattr(module, function, None)):
            functions = inspect.getmembers(module, inspect.isfunction)
            own = [key for key, value in functions if value.__module__ == module.__name__]
            raise self._fault(
                f"there is no function '{function}'. Its functions are: {', '.join(own) or 'none'}."
            )
        self._function = found
        self.digest = text_digest(f"{function}\n{self._code}")

    def __call__(self, weeks: Sequence[Week]) -> dict[str, float]:
        first, last = weeks[0].node, weeks[-1].node
        where = f"for weeks {first.week} to {last.week} of {first.world}"
        stretch = rows(weeks)
        with self._blamed(where):
            scores = self._function(stretch)
        if not isinstance(scores, Mapping):
            raise self._fault(
                f"{where}, it returned {type(scores).__name__}. Return {{resident: number}}."
            )
        for name in weeks[-1].lives:
            if name not in scores:
                raise self._fault(f"{where}, it left out {name}. Score every resident.")
            if not _is_number(score := scores[name]):
                raise self._fault(f"{where}, it gave {name} {score!r:.60}. Give a finite number.")
        return {name: float(scores[name]) for name in weeks[-1].lives}

    def _run_file(self, path: Path) -> ModuleType:
        """From the very text that is digested, and never from cached bytecode."""
        try:
            self._file, self._code = str(path), read_text(path)
        except BadInput as error:
            raise BadInput(f"reward.name: {error}") from error
        module = ModuleType(f"_lifereward_plugin_{text_digest(self._file)}")
        module.__file__ = self._file
        sys.modules[module.__name__] = module  # where dataclasses and pickle look for it
        with self._blamed("on import"):
            exec(compile(self._code, self._file, "exec"), vars(module))
        return module

    def _import(self, name: str) -> ModuleType:
        with self._blamed("on import"):
            try:
                module = importlib.import_module(name)
            except ModuleNotFoundError as error:
                if not f"{name}.".startswith(f"{error.name}."):
                    raise
                raise self._fault(
                    f"there is no module '{error.name}'. Install it, or give a .py file's path."
                ) from error
        self._file = module.__file__ or ""
        if Path(self._file).is_file():
            self._code = Path(self._file).read_text("latin-1")  # any bytes, even compiled ones
        return module

    @contextmanager
    def _blamed(self, when: str) -> Iterator[None]:
        """Turns what the user's code raises into one message, with its line."""
        try:
            yield
        except BadInput:
            raise
        except (Exception, SystemExit) as error:
            frames = traceback.extract_tb(error.__traceback__)
            lines = [frame.lineno for frame in frames if frame.filename == self._file]
            line = f" at line {lines[-1]}" if lines else ""
            raised = f"{type(error).__name__}{line}: {first_line(error).rstrip('.')}"
            raise self._fault(f"{when}, it raised {raised}.") from error

    def _fault(self, problem: str) -> BadInput:
        return BadInput(f"reward.name: {self._name}: {problem}")
