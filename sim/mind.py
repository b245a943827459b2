"""One resident's week from the inside: a thread that holds only what they could perceive."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TypeVar

from runtime.asks import Ask, Choice, Fields, Form, Text
from runtime.roles import Role
from runtime.seeds import derive, shuffled
from runtime.threads import Thread
from sim.state import WEEKDAYS, Event
from sim.wording import Prompts

V = TypeVar("V")


@dataclass
class Mind:
    """In each ask, `kind` names the template and `values` fill it."""

    name: str
    thread: Thread
    role: Role
    prompts: Prompts
    seed: int  # for sampling
    luck: int  # the same in every branch
    events: list[Event] = field(default_factory=list)
    _news: list[str] = field(default_factory=list)

    def perceive(self, event: Event) -> None:
        """The resident is told of it with the next ask."""
        self.events.append(event)
        day = WEEKDAYS[event.day - 1] if 1 <= event.day <= len(WEEKDAYS) else ""
        if news := self.prompts.render("news", event=event, name=self.name, day=day):
            self._news.append(news)

    async def choose(self, kind: str, options: Sequence[str], /, **values: object) -> str:
        """The first option stands in if no valid answer comes."""
        return (await self.decide(kind, {"options": options}, **values))["options"]

    async def decide(
        self, kind: str, fields: Mapping[str, Sequence[str]], /, **values: object
    ) -> dict[str, str]:
        """Several choices in one answer.

        Options are capitalised, as a reply would start, and listed in an order drawn by luck.
        Otherwise a small model keeps to the first, and never tries resting.
        """
        spelt = {name: _capitalised(options) for name, options in fields.items()}
        listed = {n: shuffled(spelt[n], self.luck, kind, str(values.get("day"))) for n in fields}
        form = Fields({name: Choice(tuple(labels)) for name, labels in spelt.items()})
        fallback = ", ".join(choice.options[0] for choice in form.fields.values())
        chosen = await self._ask(kind, form, fallback, True, values | listed)
        return {name: spelt[name][label] for name, label in chosen.items()}

    async def write(self, kind: str, sentences: int, /, **values: object) -> str | None:
        """Free text, which the rules can't judge. None if no valid reply came."""
        values["sentences"] = sentences
        text = await self._ask(kind, Text(sentences), '"Hm."', False, values)
        return None if self.thread.turns[-1].fallback else text

    async def _ask(
        self, kind: str, form: Form[V], fallback: str, judged: bool, values: Mapping[str, object]
    ) -> V:
        text = " ".join([*self._news, self.prompts.render(kind, **values)])
        self._news = []
        seed = derive(self.seed, len(self.thread.turns))
        ask = Ask(kind, text, form, fallback, judged)
        self.thread, value = await self.role.ask(self.thread, ask, seed)
        return value


def _capitalised(options: Sequence[str]) -> dict[str, str]:
    labels = {option[0].upper() + option[1:]: option for option in options}
    return labels if len(labels) == len(options) else {option: option for option in options}
