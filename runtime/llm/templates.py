"""A folder of prompt templates, any of which a user can replace. They run in a sandbox."""

from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path, PurePath
from typing import Any

from jinja2 import DictLoader, StrictUndefined, TemplateSyntaxError
from jinja2.sandbox import SandboxedEnvironment
from pydantic import BaseModel

from runtime.errors import BadInput
from runtime.store.files import read_text, text_digest

_PHRASES = "phrases.jinja"  # its macros are `say.NAME` in the other templates
_OF_PYDANTIC = frozenset(dir(BaseModel))


class _Sandbox(SandboxedEnvironment):
    """A stricter sandbox. Jinja's allows any public method, such as pydantic's `parse_file`."""

    def is_safe_attribute(self, obj: Any, attr: str, value: Any) -> bool:
        if isinstance(obj, PurePath) or (attr in _OF_PYDANTIC and isinstance(obj, BaseModel)):
            return False
        return super().is_safe_attribute(obj, attr, value)


class Templates:
    def __init__(
        self,
        shipped: list[Path],
        overrides: Path | None,
        key: str,
        constants: Mapping[str, object] = {},
        only: Collection[str] | None = None,
    ) -> None:
        """Loads the templates in the `shipped` folders, or `only` those of these names.

        `key` is the setting that names the folder of `overrides`.
        """
        self._files: dict[str, Path] = {}
        for folder in shipped:
            for path in sorted(folder.glob("*.jinja")):
                if only is None or path.stem in only:
                    self._files[path.name] = path
        if overrides is not None:
            own = {path.name: path for path in overrides.glob("*.jinja")}
            if not own or own.keys() - self._files.keys():
                raise BadInput(
                    f"{key}: {overrides} must be a folder with some of these templates, "
                    f"and no others: {', '.join(self._files)}."
                )
            self._files |= own
        sources = {name: read_text(path) for name, path in self._files.items()}
        self._sources = sources
        self.digest = text_digest(repr(sources))
        environment = _Sandbox(
            loader=DictLoader(sources),
            undefined=StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
        )
        environment.globals |= constants
        self._templates = {}
        for name in sources:
            try:
                self._templates[name] = environment.get_template(name)
            except TemplateSyntaxError as error:
                raise BadInput(f"{self._files[name]}, line {error.lineno}: {error}") from error
            except (RecursionError, SyntaxError) as error:  # Python's own limits
                raise BadInput(f"{self._files[name]}: is nested too deeply.") from error
        if _PHRASES in sources:
            with self._blaming(_PHRASES):
                environment.globals["say"] = self._templates[_PHRASES].module
        for template in self._templates.values():
            template.globals = dict(template.globals)  # a ChainMap, copied slowly at each render

    def digest_of(self, templates: Collection[str]) -> str:
        """Returns a digest of just these templates. Of all of them, that is `digest`."""
        files = {f"{template}.jinja" for template in templates}
        sources = {name: source for name, source in self._sources.items() if name in files}
        return text_digest(repr(sources))

    def render(self, template: str, /, **values: object) -> str:
        name = f"{template}.jinja"
        with self._blaming(name):
            return self._templates[name].render(values).strip()

    @contextmanager
    def _blaming(self, name: str) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # a template is a user's program, and can fail in any way
            raise BadInput(f"{self._files[name]}: can't be filled in: {error}.") from error
