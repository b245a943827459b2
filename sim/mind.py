"""One resident's week from the inside: a thread that holds only what they could perceive."""

from typing import TypeVar

from runtime.asks import Ask, Form
from runtime.roles import Role
from runtime.seeds import derive
from runtime.threads import Thread
from sim.state import WEEKDAYS, Event
from sim.wording import Prompts

V = TypeVar("V")


class Mind:
    def __init__(self, name: str, opening: str, role: Role, prompts: Prompts, seed: int) -> None:
        self.name = name
        self.thread = Thread(opening)
        self.events: list[Event] = []
        self._role = role
        self._prompts = prompts
        self._seed = seed
        self._news: list[str] = []

    def perceive(self, event: Event) -> None:
        """The resident is told of it with the next ask."""
        self.events.append(event)
        day = WEEKDAYS[event.day - 1] if 1 <= event.day <= len(WEEKDAYS) else ""
        if news := self._prompts.render("news", event=event, name=self.name, day=day):
            self._news.append(news)

    async def ask(
        self, kind: str, form: Form[V], fallback: str, /, *, judged: bool = True, **values: object
    ) -> V:
        """`kind` names the template, and `values` fill it."""
        text = " ".join([*self._news, self._prompts.render(kind, **values)])
        self._news = []
        seed = derive(self._seed, len(self.thread.turns))
        ask = Ask(kind, text, form, fallback, judged)
        self.thread, value = await self._role.ask(self.thread, ask, seed)
        return value

    @property
    def failed(self) -> bool:
        """Whether the last answer was a stand-in, and not the resident's own."""
        return self.thread.turns[-1].fallback
