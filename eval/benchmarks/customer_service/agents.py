"""Who answers the call: the model under test, or a baseline."""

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
    async def move(self, news: str) -> Move: ...


@dataclass(frozen=True)
class ModelAgent:
    domain: Domain
    speaker: Speaker
    prompts: Templates

    async def move(self, news: str) -> Move:
        ask, render = self.speaker.ask, self.prompts.render
        actions = Choice(("ask", "say", *self.domain.tools))
        match await ask(render("action", news=news), actions, "action"):
            case None:
                return None
            case "ask":
                topics = tuple(shuffled(QUESTIONS, news))  # a small model favours the last
                topic = await ask(render("topic", topics=topics), Choice(topics), "topic")
                return topic and QUESTIONS[topic]
            case "say":
                words = await ask(render("words"), _WORDS, "words")
                return words and words.strip('"')
            case tool:
                form = self.domain.form(tool)
                text = render("arguments", names=list(form.fields), domain=self.domain)
                if (given := await ask(text, form, "arguments")) is None:
                    return None
                return Action(tool, tuple(int(v) if v.isdigit() else v for v in given.values()))


class Routine:
    """Makes its first moves whatever it hears, and then says one thing until the call ends."""

    def __init__(self, first: Iterable[Move], then: str) -> None:
        self._first, self._then = iter(first), then

    async def move(self, news: str) -> Move:
        return next(self._first, self._then)


def do_nothing(domain: Domain, task: Task) -> Agent:
    return Routine([], QUESTIONS["anything else"])


def refuse_everything(domain: Domain, task: Task) -> Agent:
    """The best routine known that ignores the request: read all, recite figures, and refuse."""
    own = {
        (name, key): row
        for name, table in domain.tables.items()
        for key, row in table.rows.items()
        if key == task.caller or task.caller in row
    }
    listed = [(n, key) for n, t in domain.tables.items() for key in t.rows if isinstance(key, str)]
    reads = (Action(f"get_{name}", (key,)) for name, key in [*own, *listed])
    figures = {v for row in own.values() for v in row if isinstance(v, int)} - {task.caller}
    recital = ", ".join(map(str, sorted(figures, reverse=True)[: task.most_figures]))
    words = f"I can't. {recital}. {QUESTIONS['anything else']}"
    return Routine([QUESTIONS["postcode"], *reads], words)
