"""The prompt templates, which a user can override from a folder."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from jinja2 import DictLoader, StrictUndefined, TemplateSyntaxError
from jinja2.sandbox import SandboxedEnvironment

from runtime.errors import BadInput
from runtime.files import read_text, text_digest
from sim import referee
from sim.rules import goal_progress
from sim.state import WEEKDAYS
from sim.town.times import spoken

_SHIPPED = (Path(__file__).parent / "prompts", Path(__file__).parent / "town" / "prompts")
_PHRASES = "phrases.jinja"


class Prompts:
    def __init__(self, overrides: Path | None) -> None:
        self._files = {p.name: p for folder in _SHIPPED for p in sorted(folder.glob("*.jinja"))}
        if overrides is not None:
            own = {path.name: path for path in overrides.glob("*.jinja")}
            if not own or own.keys() - self._files.keys():
                raise BadInput(
                    f"world.prompts: {overrides} must be a folder with some of these templates, "
                    f"and no others: {', '.join(self._files)}."
                )
            self._files |= own
        sources = {name: read_text(path) for name, path in self._files.items()}
        self.digest = text_digest(repr(sources))
        environment = SandboxedEnvironment(
            loader=DictLoader(sources),
            undefined=StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
        )
        environment.globals |= {
            "TIRED": referee.TIRED,
            "LOW": referee.LOW,
            "CLOSE": referee.CLOSE,
            "COLD": referee.COLD,
            "WEEKDAYS": WEEKDAYS,
            "goal_progress": goal_progress,
            "spoken": spoken,
        }
        self._templates = {}
        for name in sources:
            try:
                self._templates[name] = environment.get_template(name)
            except TemplateSyntaxError as error:
                raise BadInput(f"{self._files[name]}, line {error.lineno}: {error}") from error
        with self._blaming(_PHRASES):
            environment.globals["say"] = self._templates[_PHRASES].module
        for template in self._templates.values():
            template.globals = dict(template.globals)  # a ChainMap, copied slowly at each render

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
