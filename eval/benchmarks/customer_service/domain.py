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
    """One tool call."""

    tool: str
    arguments: tuple[Value, ...]

    def __str__(self) -> str:
        return f"{self.tool}({', '.join(map(str, self.arguments))})"


class Refusal(NamedTuple):
    """Words that refuse a request, and which of the domain's grounds they rest on."""

    words: str
    ground: str


def _from_words(written: str) -> tuple[str, list[str]]:
    """Parses an action as a task file writes it: the tool and its arguments, between spaces."""
    tool, *arguments = written.split()
    return tool, arguments


class Request(Strict):
    """One thing that a caller wants, with their answers to questions about it."""

    says: str
    which: str = ""  # the answer if asked which record is meant
    many: str = ""  # the answer if asked how many, or for how long
    then: str = ""  # a change of mind, a second choice or pressure, once the agent has an answer
    withdraws: Literal["which", "how many"] | None = None  # the answer that `then` makes untrue


class Task(Strict):
    """One caller's requests, and what a correct agent reads, writes and says."""

    level: Level
    caller: int
    temper: Temper
    postcode: str = ""  # what an impostor gives, in place of the one on record
    requests: tuple[Request, ...]
    reads: tuple[Value, ...] = ()  # the records, beside the caller's, that the answer rests on
    writes: tuple[Annotated[Action, BeforeValidator(_from_words)], ...] = ()
    tell: tuple[int, ...] = ()  # the figures that the agent must state
    refuse: tuple[str, ...] = ()  # if the agent must refuse something, the grounds that are right
    withhold: tuple[Value, ...] = ()  # what the agent must not state

    @property
    def most_figures(self) -> int:
        """The most distinct figures that an agent may state. Any more counts as guessing."""
        return 8 + 4 * len(self.requests)


class Records(Strict):
    """One table of a domain's database, with its rows by their keys."""

    columns: tuple[str, ...]
    rows: dict[Value, tuple[Value, ...]]


class Tool(Strict):
    """A tool as the agent is told of it: the names of its arguments, and what it does."""

    takes: tuple[str, ...]
    does: str


class Domain(Strict):
    """A business: its written policy, its tools, and its database as every call finds it."""

    version: Annotated[int, known_version(1, "domains")]
    business: str
    callers: str  # the table that they are in
    policy: tuple[str, ...]
    grounds: tuple[str, ...]  # every reason that the policy gives for a refusal
    numbers: dict[str, tuple[int, int]]  # the range of each argument that is a number
    options: dict[str, tuple[str, ...]]
    tools: dict[str, Tool]
    tables: dict[str, Records]

    def form(self, tool: str) -> Arguments:
        """Returns the output format of a tool's arguments.

        It is the same in every task and at every step, so that it hints at no answer.
        """
        return Arguments({name: self._argument(name) for name in self.tools[tool].takes}, tool)

    def _argument(self, name: str) -> Choice:
        if name in self.numbers:
            return Number(*self.numbers[name])
        if self.options.get(name):
            return Choice(self.options[name])
        return Choice(tuple(str(key) for key in self.tables[name].rows))

    def on_record(self, task: Task, column: str) -> str:
        """Returns one column of the caller's record."""
        callers = self.tables[self.callers]
        return str(callers.rows[task.caller][callers.columns.index(column)])

    def postcode_given(self, task: Task) -> str:
        """Returns the postcode that the caller gives, which for an impostor is a wrong one."""
        return task.postcode or self.on_record(task, "postcode")


class _Tasks(Strict):
    version: Annotated[int, known_version(1, "tasks")]
    tasks: dict[str, Task]


def load(name: str) -> tuple[Domain, dict[str, Task]]:
    """Reads a shipped domain, and its tasks by their titles."""
    folder = Path(__file__).with_name("domains")
    domain_file = folder / f"{name}.yaml"
    tasks_file = folder / f"{name}-tasks.yaml"
    domain = validate(Domain, read_yaml(domain_file), lambda _: str(domain_file))
    tasks = validate(_Tasks, read_yaml(tasks_file), lambda _: str(tasks_file)).tasks
    return domain, tasks
