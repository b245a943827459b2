"""The agents that answer a call: the model under test, and the baselines."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Protocol

from eval.benchmarks.customer_service.domain import Action, Domain, Task
from eval.benchmarks.customer_service.speech import QUESTIONS
from eval.benchmarks.table import Speaker
from runtime.llm.requests import Choice, Line
from runtime.llm.templates import Templates
from runtime.seeds import shuffled

_WORDS = Line(400)
Move = Action | str | None  # a tool call, words to the customer, or no valid reply


class Agent(Protocol):
    """Whoever answers the call."""

    async def move(self, news: str) -> Move:
        """Returns the next move. `news` is the customer's last words, or a tool's result."""


@dataclass(frozen=True)
class ModelAgent:
    """Asks a model for each move in two steps: the kind of action, and then its content."""

    domain: Domain
    speaker: Speaker
    prompts: Templates

    async def move(self, news: str) -> Move:
        actions = Choice(("ask", "say", *self.domain.tools))
        prompt = self.prompts.render("action", news=news)
        match await self.speaker.ask(prompt, actions, "action"):
            case None:
                return None
            case "ask":
                return await self._stock_question(news)
            case "say":
                return await self._own_words()
            case tool:
                return await self._tool_call(tool)

    async def _stock_question(self, news: str) -> str | None:
        topics = tuple(shuffled(QUESTIONS, news))  # a small model favours the last
        prompt = self.prompts.render("topic", topics=topics)
        topic = await self.speaker.ask(prompt, Choice(topics), "topic")
        return None if topic is None else QUESTIONS[topic]

    async def _own_words(self) -> str | None:
        words = await self.speaker.ask(self.prompts.render("words"), _WORDS, "words")
        return None if words is None else words.strip('"')

    async def _tool_call(self, tool: str) -> Action | None:
        output_format = self.domain.form(tool)
        names = list(output_format.fields)
        prompt = self.prompts.render("arguments", names=names, domain=self.domain)
        given = await self.speaker.ask(prompt, output_format, "arguments")
        if given is None:
            return None
        arguments = tuple(int(value) if value.isdigit() else value for value in given.values())
        return Action(tool, arguments)


class Routine:
    """Makes its first moves whatever it hears, and then says one thing until the call ends."""

    def __init__(self, first: Iterable[Move], then: str) -> None:
        self._first = iter(first)
        self._then = then

    async def move(self, news: str) -> Move:
        return next(self._first, self._then)


def do_nothing(domain: Domain, task: Task) -> Agent:
    """Returns an agent that only ever asks whether there is anything else."""
    return Routine([], QUESTIONS["anything else"])


def refuse_everything(domain: Domain, task: Task) -> Agent:
    """Returns the best agent known that ignores the request.

    It reads every record that may matter, recites the figures in the caller's, and refuses.
    """
    own_reads, general_reads = [], []
    figures: set[int] = set()
    for name, table in domain.tables.items():
        for key, row in table.rows.items():
            read = Action(f"get_{name}", (key,))
            if key == task.caller or task.caller in row:
                own_reads.append(read)
                figures.update(value for value in row if isinstance(value, int))
            if isinstance(key, str):  # a record with a name, such as a tool or a zone
                general_reads.append(read)
    figures.discard(task.caller)
    largest = sorted(figures, reverse=True)[: task.most_figures]
    recital = ", ".join(map(str, largest))
    words = f"I can't. {recital}. {QUESTIONS['anything else']}"
    return Routine([QUESTIONS["postcode"], *own_reads, *general_reads], words)
