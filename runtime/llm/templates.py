"""A folder of prompt templates, any of which a user can replace. A user's run in a sandbox."""

from collections.abc import Callable, Collection, Mapping
from pathlib import Path, PurePath
from typing import Any, ClassVar

from jinja2 import DictLoader, Environment, StrictUndefined, Template, TemplateSyntaxError
from jinja2.runtime import Context
from jinja2.sandbox import SandboxedEnvironment
from pydantic import BaseModel

from runtime.errors import BadInput
from runtime.store.files import read_text, text_digest

_PHRASES = "phrases.jinja"  # its macros are `say.NAME` in the other templates
_OF_PYDANTIC = frozenset(dir(BaseModel))


class _Sandbox(SandboxedEnvironment):
    """A stricter sandbox. Jinja's allows any public method, such as pydantic's `parse_file`."""

    _is_safe: ClassVar[dict[tuple[type, str], bool]] = {}

    def is_safe_attribute(self, obj: Any, attr: str, value: Any) -> bool:
        """Remembers the answer, which is slow to find and depends only on the type and the name."""
        key = (type(obj), attr)
        if key not in self._is_safe:
            self._is_safe[key] = self._check_attribute(obj, attr, value)
        return self._is_safe[key]

    def _check_attribute(self, obj: Any, attr: str, value: Any) -> bool:
        if isinstance(obj, PurePath) or (attr in _OF_PYDANTIC and isinstance(obj, BaseModel)):
            return False
        return super().is_safe_attribute(obj, attr, value)


class _DirectCalls(Context):
    """Calls a function without first looking whether it wants Jinja's context passed to it."""

    def call(self, function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
        kwargs.pop("_loop_vars", None)  # Jinja adds them for such functions
        return function(*args, **kwargs)


class _Trusted(Environment):
    """For templates that are all our own. It fills them in as the sandbox does, but faster."""

    context_class = _DirectCalls


class Templates:
    """Named Jinja templates. A fault in one is raised as bad input, with the name of its file."""

    def __init__(
        self,
        shipped: list[Path],
        overrides: Path | None,
        key: str,
        constants: Mapping[str, object] = {},
        trusted: bool = False,
    ) -> None:
        """Loads the templates in the `shipped` folders.

        `key` is the setting that names the folder of `overrides`. Every template can read the
        `constants`. If the shipped ones are `trusted` and none is overridden, they skip the
        sandbox, which is slow.
        """
        self._files = _shipped_files(shipped)
        if overrides is not None:
            self._files.update(_overriding_files(overrides, self._files, key))
        self._sources = {name: read_text(path) for name, path in self._files.items()}
        self.digest = text_digest(repr(self._sources))
        environment_class = _Trusted if trusted and overrides is None else _Sandbox
        environment = environment_class(
            loader=DictLoader(self._sources),
            undefined=StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
            auto_reload=False,
        )
        environment.globals |= constants
        self._templates = {name: self._compile(environment, name) for name in self._sources}
        if _PHRASES in self._sources:
            try:
                environment.globals["say"] = self._templates[_PHRASES].module
            except Exception as error:
                raise self._unfillable(_PHRASES, error) from error

    def _compile(self, environment: Environment, name: str) -> Template:
        try:
            return environment.get_template(name)
        except TemplateSyntaxError as error:
            raise BadInput(f"{self._files[name]}, line {error.lineno}: {error}") from error
        except (RecursionError, SyntaxError) as error:  # Python's own limits
            raise BadInput(f"{self._files[name]}: is nested too deeply.") from error

    def digest_of(self, templates: Collection[str]) -> str:
        """Returns a digest of just these templates. Of all of them, that is `digest`."""
        files = {f"{template}.jinja" for template in templates}
        sources = {name: source for name, source in self._sources.items() if name in files}
        return text_digest(repr(sources))

    def render(self, template: str, /, **values: object) -> str:
        """Fills a template in. It is named without `.jinja`."""
        name = f"{template}.jinja"
        try:
            return _filled(self._templates[name], values).strip()
        except Exception as error:  # a template is a user's program, and can fail in any way
            raise self._unfillable(name, error) from error

    def _unfillable(self, name: str, error: Exception) -> BadInput:
        return BadInput(f"{self._files[name]}: can't be filled in: {error}.")


def _filled(template: Template, values: dict[str, object]) -> str:
    """Returns what `template.render(values)` does, without its three copies of the names."""
    environment = template.environment
    names = environment.globals | values
    context = environment.context_class(environment, names, template.name, template.blocks)
    return "".join(template.root_render_func(context))


def _shipped_files(folders: list[Path]) -> dict[str, Path]:
    files = {}
    for folder in folders:
        for path in sorted(folder.glob("*.jinja")):
            files[path.name] = path
    return files


def _overriding_files(folder: Path, shipped: Mapping[str, Path], key: str) -> dict[str, Path]:
    """Returns a user's templates by name. There must be some, and each must replace one of ours."""
    files = {path.name: path for path in folder.glob("*.jinja")}
    if not files or files.keys() - shipped.keys():
        raise BadInput(
            f"{key}: {folder} must be a folder with some of these templates, "
            f"and no others: {', '.join(shipped)}."
        )
    return files
