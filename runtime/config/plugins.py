"""A user's own code, named by a setting. What goes wrong in it becomes one message."""

import importlib
import inspect
import sys
import traceback
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from io import BytesIO, TextIOWrapper
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any, Literal

from pydantic import AfterValidator

from runtime.config.own_modules import OwnModule, find_own_modules, pin
from runtime.config.syntax import imported_names, syntax_digest
from runtime.errors import BadInput, Stop, first_line
from runtime.store.files import read_text, text_digest

_KINDS = {"function": ("functions", FunctionType), "class": ("classes", type)}


def full_path_if_file(name: str) -> str:
    """Makes a plug-in's path absolute, so that stored settings hold from any working folder."""
    source, _, attribute = name.rpartition(":")
    return f"{Path(source).expanduser().resolve()}:{attribute}" if source.endswith(".py") else name


class UserCode:
    """Loads a plug-in. `name` is `path/to/file.py:attribute` or `package.module:attribute`.

    `digest` stands for the attribute and its file's text, and `syntax_digest` for the same without
    comments, docstrings and formatting. `modules_digest` is the latter for the user's own modules
    that the file imports, directly or not, and is empty if there are none. `identity` covers both.
    """

    def __init__(self, name: str, key: str, kind: Literal["function", "class"]) -> None:
        self._name, self._key = name, key
        source, _, attribute = name.rpartition(":")
        self._file, self._code, self._bytes = "", "", b""
        self._modules: dict[str, OwnModule] = {}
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
        self.syntax_digest = text_digest(f"{attribute}\n{syntax_digest(self._bytes)}")
        self.modules_digest = self._digest_modules()
        self.identity = text_digest(self.syntax_digest + self.modules_digest)

    def _run_file(self, path: Path) -> ModuleType:
        """Runs the very text that is digested, and never cached bytecode."""
        try:
            self._file, self._code = str(path), read_text(path)
        except BadInput as error:
            raise BadInput(f"{self._key}: {error}") from error
        self._bytes = self._code.encode()

        def run() -> ModuleType:
            module = ModuleType(f"_lifereward_plugin_{text_digest(self._file)}")
            module.__file__ = self._file
            sys.modules[module.__name__] = module  # where dataclasses and pickle look for it
            exec(compile(self._code, self._file, "exec"), vars(module))
            return module

        names = imported_names(self._bytes)
        return self._run_pinned(run, lambda: find_own_modules(names, beside=path.absolute().parent))

    def _import(self, name: str) -> ModuleType:
        def run() -> ModuleType:
            try:
                return importlib.import_module(name)
            except ModuleNotFoundError as error:
                if not f"{name}.".startswith(f"{error.name}."):
                    raise
                raise self.fault(
                    f"there is no module '{error.name}'. Install it, or give a .py file's path."
                ) from error

        package = name.partition(".")[0]
        module = self._run_pinned(run, lambda: find_own_modules([name], package))
        self._file = getattr(module, "__file__", None) or ""
        if name in self._modules:
            self._bytes = self._modules[name].source
        elif Path(self._file).is_file():  # the running script, or a module of ours
            self._bytes = Path(self._file).read_bytes()
            self._modules = find_own_modules(imported_names(self._bytes))
        # Latin-1 reads any bytes, even compiled ones.
        self._code = TextIOWrapper(BytesIO(self._bytes), "latin-1").read()
        return module

    def _run_pinned(
        self, run: Callable[[], ModuleType], find: Callable[[], dict[str, OwnModule]]
    ) -> ModuleType:
        """Runs the plug-in with its own modules as they are digested."""
        with self.blamed("on import"):
            self._modules = find()
            pin(self._modules)
            module = run()
            if (modules := find()) != self._modules:  # it has added a folder to sys.path
                self._modules = modules
                pin(modules)
                module = run()
        return module

    def _digest_modules(self) -> str:
        digests = {
            name: digest
            for name, module in sorted(self._modules.items())
            if module.file != self._file and (digest := syntax_digest(module.source))
        }
        return text_digest(ascii(digests)) if digests else ""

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
