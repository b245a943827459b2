"""A user's own code, named by a setting. What goes wrong in it becomes one message."""

import importlib
import inspect
import sys
import traceback
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any, Literal

from pydantic import AfterValidator

from runtime.errors import BadInput, Stop, first_line
from runtime.store.files import read_text, text_digest

_KINDS = {"function": ("functions", FunctionType), "class": ("classes", type)}


def full_path_if_file(name: str) -> str:
    """Makes a plug-in's path absolute, so that stored settings hold from any working folder."""
    source, _, attribute = name.rpartition(":")
    return f"{Path(source).expanduser().resolve()}:{attribute}" if source.endswith(".py") else name


class UserCode:
    """Loads a plug-in. `name` is `path/to/file.py:attribute` or `package.module:attribute`."""

    def __init__(self, name: str, key: str, kind: Literal["function", "class"]) -> None:
        self._name, self._key = name, key
        source, _, attribute = name.rpartition(":")
        self._file, self._code = "", ""
        module = self._run_file(Path(source)) if source.endswith(".py") else self._import(source)
        self.found: Any = getattr(module, attribute, None)
        if not callable(self.found):
            plural, wanted = _KINDS[kind]
            members = inspect.getmembers(module, lambda member: isinstance(member, wanted))
            own = [key for key, value in members if value.__module__ == module.__name__]
            raise self.fault(
                f"there is no {kind} '{attribute}'. Its {plural} are: {', '.join(own) or 'none'}."
            )
        self.digest = text_digest(f"{attribute}\n{self._code}")

    def _run_file(self, path: Path) -> ModuleType:
        """Runs the very text that is digested, and never cached bytecode."""
        try:
            self._file, self._code = str(path), read_text(path)
        except BadInput as error:
            raise BadInput(f"{self._key}: {error}") from error
        module = ModuleType(f"_lifereward_plugin_{text_digest(self._file)}")
        module.__file__ = self._file
        sys.modules[module.__name__] = module  # where dataclasses and pickle look for it
        with self.blamed("on import"):
            exec(compile(self._code, self._file, "exec"), vars(module))
        return module

    def _import(self, name: str) -> ModuleType:
        with self.blamed("on import"):
            try:
                module = importlib.import_module(name)
            except ModuleNotFoundError as error:
                if not f"{name}.".startswith(f"{error.name}."):
                    raise
                raise self.fault(
                    f"there is no module '{error.name}'. Install it, or give a .py file's path."
                ) from error
        self._file = module.__file__ or ""
        if Path(self._file).is_file():
            self._code = Path(self._file).read_text("latin-1")  # any bytes, even compiled ones
        return module

    @contextmanager
    def blamed(self, when: str) -> Iterator[None]:
        """Turns what the user's code raises into one message, with its line."""
        try:
            yield
        except Stop:
            raise
        except (Exception, SystemExit) as error:
            frames = traceback.extract_tb(error.__traceback__)
            lines = [frame.lineno for frame in frames if frame.filename == self._file]
            line = f" at line {lines[-1]}" if lines else ""
            raised = f"{type(error).__name__}{line}: {first_line(error).rstrip('.')}"
            raise self.fault(f"{when}, it raised {raised}.") from error

    def fault(self, problem: str) -> BadInput:
        return BadInput(f"{self._key}: {self._name}: {problem}")


def shipped_or_plugin(shipped: Sequence[str], kind: str) -> AfterValidator:
    """Returns the check for a setting that names one of `shipped`, or a user's own code."""

    def check(name: str) -> str:
        if name in shipped:
            return name
        source, _, attribute = name.rpartition(":")
        is_module = all(part.isidentifier() for part in source.split("."))
        if attribute.isidentifier() and (source.endswith(".py") or is_module):
            return full_path_if_file(name)
        raise ValueError(
            f"{name!r} is none of {', '.join(shipped)}, path/to/file.py:{kind} and "
            f"package.module:{kind}."
        )

    return AfterValidator(check)


def is_plugin(name: str) -> bool:
    return ":" in name


class UserClass(UserCode):
    """A user's subclass of one of the classes in `lifereward.plugins`."""

    def __init__(self, name: str, key: str, base: type) -> None:
        super().__init__(name, key, "class")
        if not (isinstance(self.found, type) and issubclass(self.found, base)):
            raise self.fault(f"must be a subclass of lifereward.plugins.{base.__name__}.")
        if inspect.isabstract(self.found):
            missing = ", ".join(sorted(vars(self.found)["__abstractmethods__"]))
            raise self.fault(f"must define {missing}.")
