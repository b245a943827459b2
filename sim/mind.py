"""One resident's week from the inside: a thread that holds only what they could perceive."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TypeVar

from runtime.llm.conversation import Conversation
from runtime.llm.requests import Begun, Choice, Fields, OutputFormat, Phrase, Request, Text
from runtime.llm.roles import Role
from runtime.seeds import derive, shuffled
from sim.state.resident import Event
from sim.templates import Prompts

V = TypeVar("V")

# These are recalled for a year, so their first words are given, lest a small model stray.
_STARTS = {"goal_words": "I want", "outlook": "I"}
# Choices on which no state that is scored depends.
_UNJUDGED = ("note_subject", "town_object", "town_state")


@dataclass
class Mind:
    """In each ask, `kind` names the template and `values` fill it. A model referee has one too."""

    name: str
    conversation: Conversation
    role: Role
    prompts: Prompts
    seed: int  # for sampling
    luck: int  # the same in every branch
    events: list[Event] = field(default_factory=list)
    _news: list[str] = field(default_factory=list)

    def perceive(self, event: Event) -> None:
        """The resident is told of it with the next ask."""
        self.events.append(event)
        if news := self.prompts.render("news", event=event, name=self.name):
            self._news.append(news)

    def bring_up(self, text: str) -> None:
        """Something that is no event, such as a memory. It too comes with the next ask."""
        self._news.append(text)

    def done(self, kind: str) -> list[Event]:
        """This week's events of a kind, in which the resident was the actor."""
        return [event for event in self.events if event.kind == kind and event.actor == self.name]

    async def choose(self, kind: str, options: Sequence[str], /, **values: object) -> str:
        """The first option stands in if no valid answer comes."""
        return (await self.decide(kind, {"options": options}, **values))["options"]

    async def decide(
        self,
        kind: str,
        fields: Mapping[str, Sequence[str]],
        /,
        **values: object,
    ) -> dict[str, str]:
        """Several choices in one answer.

        Options are capitalised, as a reply would start, and listed in an order drawn by luck.
        Otherwise a small model keeps to the first, and never tries resting.
        """
        spelt = {name: _capitalised(options) for name, options in fields.items()}
        moment = f"{values.get('day')} {values.get('turn')}"
        listed = {name: shuffled(spelt[name], self.luck, kind, moment) for name in fields}
        form = Fields({name: Choice(tuple(labels)) for name, labels in spelt.items()})
        fallback = ", ".join(choice.options[0] for choice in form.fields.values())
        chosen = await self._ask(kind, form, fallback, kind not in _UNJUDGED, values | listed)
        return {name: spelt[name][label] for name, label in chosen.items()}

    async def choose_some(
        self, kind: str, none: str, options: Sequence[str], most: int, /, **values: object
    ) -> list[str]:
        """One after another, until the answer is `none`."""
        chosen: list[str] = []
        while len(chosen) < most and (left := [o for o in options if o not in chosen]):
            option = await self.choose(kind, (none, *left), chosen=tuple(chosen), **values)
            if option == none:
                break
            chosen.append(option)
        return chosen

    async def numbers(
        self, kind: str, count: int, highest: int, /, **values: object
    ) -> list[int] | None:
        """So many from 1 to `highest`, or None. They are bookkeeping, and never trained on."""
        number = Choice(tuple(str(n) for n in range(1, highest + 1)))
        form = Fields({str(place): number for place in range(count)})
        chosen = await self._ask(kind, form, ", ".join("1" * count), False, values)
        *earlier, last = self.conversation.turns
        spans = tuple(replace(span, trainable=False) for span in last.spans)
        self.conversation = replace(self.conversation, turns=(*earlier, replace(last, spans=spans)))
        return None if last.fallback else [int(n) for n in chosen.values()]

    async def write(
        self,
        kind: str,
        sentences: int,
        /,
        judged: bool = False,
        start: object = "",
        **values: object,
    ) -> str | None:
        """None if no valid reply came. One that ran into its bound trails off.

        `start` is a value like the others, and also gives its first words, in letters and spaces.
        With no `sentences`, nothing is asked.
        """
        if not sentences:
            return ""
        start = str(start) or _STARTS.get(kind, "")
        values |= {"sentences": sentences, "start": start}
        form = Begun(start, Text(sentences)) if start else Text(sentences)
        lead = f"{start} " if start else ""
        text = lead + await self._ask(kind, form, f'"{lead}Hm."', judged, values)
        turn = self.conversation.turns[-1]
        if turn.fallback:
            return None
        return text[:-1] + "..." if turn.cut_off else text

    async def coin(self, kind: str, /, **values: object) -> str | None:
        """A short name for something. None if no whole one came."""
        name = await self._ask(kind, Phrase(), '"Hm"', False, values)
        last = self.conversation.turns[-1]
        return None if last.fallback or last.cut_off else name

    def flag_out_of_character(self, kind: str = "") -> None:
        """The latest reply, or the latest judged one of `kind`, stands but is never trained on."""
        turns = list(self.conversation.turns)
        at = max(n for n, t in enumerate(turns) if not kind or (t.kind == kind and t.judged))
        turns[at] = replace(turns[at], out_of_character=True)
        self.conversation = replace(self.conversation, turns=tuple(turns))

    async def _ask(
        self,
        kind: str,
        form: OutputFormat[V],
        fallback: str,
        judged: bool,
        values: Mapping[str, object],
    ) -> V:
        text = " ".join([*self._news, self.prompts.render(kind, **values)])
        self._news = []
        seed = derive(self.seed, len(self.conversation.turns))
        request = Request(kind, text, form, fallback, judged)
        self.conversation, value = await self.role.ask(self.conversation, request, seed)
        return value


def _capitalised(options: Sequence[str]) -> dict[str, str]:
    labels = {option[0].upper() + option[1:]: option for option in options}
    return labels if len(labels) == len(options) else {option: option for option in options}
