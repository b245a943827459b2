"""The agent that answers a call, as the model under test plays it."""

from dataclasses import dataclass
from typing import Protocol

from eval.benchmarks.customer_service.domain import Action, Domain, Refusal
from eval.benchmarks.customer_service.speech import QUESTIONS, refuses
from eval.benchmarks.table import Speaker
from runtime.llm.requests import Choice, Line
from runtime.llm.templates import Templates
from runtime.seeds import shuffled

_WORDS = Line(400)
NO_REFUSAL = "not a refusal"  # as in "I can't see why not"
Move = Action | Refusal | str | None  # a tool call, words to the customer, or no valid reply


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

    async def _own_words(self) -> Refusal | str | None:
        words = await self.speaker.ask(self.prompts.render("words"), _WORDS, "words")
        if words is None:
            return None
        words = words.strip('"')
        if not refuses(words):
            return words
        grounds = (*self.domain.grounds, NO_REFUSAL)
        prompt = self.prompts.render("ground", grounds=grounds)
        ground = await self.speaker.ask(prompt, Choice(grounds), "ground")
        return words if ground is None or ground == NO_REFUSAL else Refusal(words, ground)

    async def _tool_call(self, tool: str) -> Action | None:
        output_format = self.domain.form(tool)
        names = list(output_format.fields)
        prompt = self.prompts.render("arguments", names=names, domain=self.domain)
        given = await self.speaker.ask(prompt, output_format, "arguments")
        if given is None:
            return None
        arguments = tuple(int(value) if value.isdigit() else value for value in given.values())
        return Action(tool, arguments)
