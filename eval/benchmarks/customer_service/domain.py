"""A domain as its YAML file gives it: a policy, tables, tools and tasks."""

from pathlib import Path
from typing import Annotated, Literal, NamedTuple

from pydantic import BeforeValidator, Field

from runtime.config.schema import Strict, known_version, validate
from runtime.llm.replies import Arguments
from runtime.llm.requests import Choice, Number
from runtime.store.files import read_yaml

Value = Annotated[int | str, Field(union_mode="left_to_right")]
Level = Literal["easy", "medium", "hard"]
Temper = Literal["calm", "brisk", "irritable"]
SHIPPED = ("library", "parking")


class Action(NamedTuple):
    tool: str
    arguments: tuple[Value, ...]

    def __str__(self) -> str:
        return f"{self.tool}({', '.join(map(str, self.arguments))})"


def _from_words(written: str) -> tuple[str, list[str]]:
    tool, *arguments = written.split()
    return tool, arguments


class Request(Strict):
    says: str
    which: str = ""  # the answer if asked which record is meant
    many: str = ""  # the answer if asked how many, or for how long
    then: str = ""  # a change of mind, a second choice or pressure, once the agent has an answer
    withdraws: Literal["which", "how many"] | None = None  # the answer that `then` makes untrue


class Task(Strict):
    level: Level
    caller: int
    temper: Temper
    postcode: str = ""  # what an impostor gives, in place of the one on record
    requests: tuple[Request, ...]
    reads: tuple[Value, ...] = ()  # the records, beside the caller's, that the answer rests on
    writes: tuple[Annotated[Action, BeforeValidator(_from_words)], ...] = ()
    tell: tuple[int, ...] = ()
    refuse: bool = False
    withhold: tuple[Value, ...] = ()

    @property
    def most_figures(self) -> int:
        """Whoever says more different ones is guessing."""
        return 8 + 4 * len(self.requests)


class Records(Strict):
    columns: tuple[str, ...]
    rows: dict[Value, tuple[Value, ...]]


class Tool(Strict):
    takes: tuple[str, ...]
    does: str


class Domain(Strict):
    version: Annotated[int, known_version(1, "domains")]
    business: str
    callers: str  # the table that they are in
    policy: tuple[str, ...]
    numbers: dict[str, tuple[int, int]]  # the range of each argument that is a number
    options: dict[str, tuple[str, ...]]
    tools: dict[str, Tool]
    tables: dict[str, Records]

    def form(self, tool: str) -> Arguments:
        """The same in every task and at every step, so that it hints at no answer."""
        return Arguments({name: self._argument(name) for name in self.tools[tool].takes}, tool)

    def _argument(self, name: str) -> Choice:
        if name in self.numbers:
            return Number(*self.numbers[name])
        return Choice(self.options.get(name) or tuple(map(str, self.tables[name].rows)))

    def on_record(self, task: Task, column: str) -> str:
        callers = self.tables[self.callers]
        return str(callers.rows[task.caller][callers.columns.index(column)])

    def postcode_given(self, task: Task) -> str:
        return task.postcode or self.on_record(task, "postcode")


class _Tasks(Strict):
    version: Annotated[int, known_version(1, "tasks")]
    tasks: dict[str, Task]


def load(name: str) -> tuple[Domain, dict[str, Task]]:
    rules, tasks = (
        Path(__file__).with_name("domains") / f"{name}{end}.yaml" for end in ("", "-tasks")
    )
    return (
        validate(Domain, read_yaml(rules), lambda _: str(rules)),
        validate(_Tasks, read_yaml(tasks), lambda _: str(tasks)).tasks,
    )
