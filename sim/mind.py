"""One resident's week from the inside: a conversation that holds only what they could perceive."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import TypeVar

from runtime.frozen import replace
from runtime.llm.conversation import Conversation, Turn, TurnKey
from runtime.llm.requests import Begun, Choice, Fields, OutputFormat, Phrase, Request, Text
from runtime.llm.roles import Role
from runtime.llm.templates import Templates
from runtime.seeds import derive, shuffled
from sim.state.resident import Event, Resident

V = TypeVar("V")

# These are recalled for a year, so their first words are given, to keep a small model on track.
_STARTS = {"goal_words": "I want", "outlook": "I"}
# Choices on which no state that is scored depends.
_UNJUDGED = ("note_subject", "town_object", "town_state")
_YES_OR_NO = Choice(("Yes", "No"))
SCENE = "scene"  # in a turn's key, it is followed by the week's round and the scene's kind


def is_in_scene(key: TurnKey | None) -> bool:
    """Returns whether a turn belongs to one of `world.scenes`."""
    return key is not None and key.scene.startswith(f"{SCENE} ")


@dataclass(frozen=True)
class MindSetup:
    """What a policy is given to make one mind, for a resident's week or a referee's scene."""

    name: str  # of the resident; for a referee, of the one who leads the scene
    prompts: Templates
    opening: Callable[[], str]  # renders the system prompt, which not every policy reads
    seed: int  # for sampling
    luck: int  # the same in every branch
    state: Resident | None = None
    circle: Sequence[str] = ()  # whom the resident thinks of this week


class Mind:
    """Puts the society's questions to a model, and keeps the conversation.

    In each request, `kind` names the prompt template and `values` fill it.
    """

    def __init__(self, setup: MindSetup, role: Role) -> None:
        self.name = setup.name
        self.prompts = setup.prompts
        self.seed = setup.seed
        self.luck = setup.luck
        self.role = role
        self.conversation = Conversation(setup.opening())
        self.asides: list[Conversation] = []  # of one question each
        self.events: list[Event] = []
        self._news: list[str] = []
        self._day, self._scene, self._counterpart = 0, "", ""
        self._times_asked: Counter[tuple[int, str, str, str]] = Counter()

    def enter(self, day: int, scene: str) -> None:
        """Sets the day and the scene in the keys of the coming turns."""
        self._day, self._scene, self._counterpart = day, scene, ""

    def face(self, counterpart: str) -> None:
        """Sets the counterpart in the keys of the coming turns."""
        self._counterpart = counterpart

    def perceive(self, event: Event) -> None:
        """Records an event. The resident is told of it with the next request."""
        self.events.append(event)
        news = self.prompts.render("news", event=event, name=self.name)
        if news:
            self._news.append(news)

    def bring_up(self, text: str) -> None:
        """Adds something that is no event, such as a memory, to the next request."""
        self._news.append(text)

    def done(self, kind: str) -> list[Event]:
        """Returns this week's events of a kind in which the resident was the actor."""
        return [event for event in self.events if event.kind == kind and event.actor == self.name]

    async def choose(self, kind: str, options: Sequence[str], /, **values: object) -> str:
        """Asks for one option. The first stands in if no valid answer comes."""
        chosen = await self.decide(kind, {"options": options}, **values)
        return chosen["options"]

    async def decide(
        self, kind: str, fields: Mapping[str, Sequence[str]], /, **values: object
    ) -> dict[str, str]:
        """Asks for several choices in one answer. Options are capitalised, as a reply starts."""
        choices, by_label = {}, {}
        for name, options in fields.items():
            choices[name], by_label[name] = _labelled(tuple(options))
        fallback = ", ".join([choice.options[0] for choice in choices.values()])
        text = self._text(kind, values, choices)
        chosen = await self._ask(kind, text, Fields(choices), fallback, kind not in _UNJUDGED)
        return {name: by_label[name][label] for name, label in chosen.items()}

    async def choose_some(
        self, kind: str, none: str, options: Sequence[str], most: int, /, **values: object
    ) -> list[str]:
        """Asks for one option after another, until the answer is `none`."""
        chosen: list[str] = []
        left = list(options)
        while left and len(chosen) < most:
            option = await self.choose(kind, (none, *left), chosen=tuple(chosen), **values)
            if option == none:
                break
            chosen.append(option)
            left = [other for other in left if other != option]
        return chosen

    async def chance_of_yes(self, kind: str, opening: str, /, **values: object) -> float | None:
        """Asks a question in a conversation of its own. Returns None if no valid answer came.

        On an engine that gives no probabilities, it is the sampled answer's 1 or 0.
        """
        own, news = self.conversation, self._news
        self.conversation, self._news = Conversation(opening), []
        await self._ask(kind, self._text(kind, values), _YES_OR_NO, "No", True, weighs=True)
        (turn,) = self.conversation.turns
        self.asides.append(self.conversation)
        self.conversation, self._news = own, news
        if turn.fallback:
            return None
        return turn.probabilities[0] if turn.probabilities else float(turn.reply == "Yes")

    async def numbers(
        self, kind: str, count: int, highest: int, /, **values: object
    ) -> list[int] | None:
        """Asks for `count` numbers from 1 to `highest`. Returns None if no valid answer came.

        They are bookkeeping, and never trained on.
        """
        number = Choice(tuple(str(n) for n in range(1, highest + 1)))
        output_format = Fields({str(place): number for place in range(count)})
        fallback = ", ".join(["1"] * count)
        chosen = await self._ask(kind, self._text(kind, values), output_format, fallback, False)
        turn = self.conversation.turns[-1]
        spans = tuple(replace(span, trainable=False) for span in turn.spans)
        self._replace_turn(-1, replace(turn, spans=spans))
        return None if turn.fallback else [int(n) for n in chosen.values()]

    async def write(
        self,
        kind: str,
        sentences: int,
        /,
        judged: bool = False,
        start: object = "",
        **values: object,
    ) -> str | None:
        """Asks for free text. Returns None if no valid reply came, and "" with no `sentences`.

        `start` gives the reply's first words, in letters and spaces, and also fills the template.
        A reply that ran into its bound trails off.
        """
        if not sentences:
            return ""
        start = str(start) or _STARTS.get(kind, "")
        output_format = Begun(start, Text(sentences)) if start else Text(sentences)
        lead = f"{start} " if start else ""
        text = self._text(kind, values | {"sentences": sentences, "start": start})
        words = lead + await self._ask(kind, text, output_format, f'"{lead}Hm."', judged)
        turn = self.conversation.turns[-1]
        if turn.fallback:
            return None
        return words[:-1] + "..." if turn.cut_off else words

    async def coin(self, kind: str, /, **values: object) -> str | None:
        """Asks for a short name for something. Returns None if no whole one came."""
        name = await self._ask(kind, self._text(kind, values), Phrase(), '"Hm"', False)
        turn = self.conversation.turns[-1]
        return None if turn.fallback or turn.cut_off else name

    def flag_out_of_character(self, kind: str = "") -> None:
        """Keeps the latest reply, or the latest judged one of `kind`, from being trained on."""
        turns = self.conversation.turns
        place = len(turns) - 1
        while kind and not (turns[place].kind == kind and turns[place].judged):
            place -= 1
        self._replace_turn(place, replace(turns[place], out_of_character=True))

    def _text(
        self, kind: str, values: Mapping[str, object], choices: Mapping[str, Choice] = {}
    ) -> str:
        """Renders a request, behind the news since the last one.

        Options are listed in an order drawn by luck. Otherwise a small model keeps to the first,
        and never tries resting.
        """
        moment = f"{values.get('day')} {values.get('turn')}"
        filling = dict(values)
        for name, choice in choices.items():
            filling[name] = shuffled(choice.options, self.luck, kind, moment)
        news, self._news = self._news, []
        return " ".join([*news, self.prompts.render(kind, **filling)])

    async def _ask(
        self,
        kind: str,
        text: str,
        output_format: OutputFormat[V],
        fallback: str,
        judged: bool,
        weighs: bool = False,
    ) -> V:
        situation = (self._day, self._scene, self._counterpart, kind)
        key = TurnKey(*situation, repeat=self._times_asked[situation])
        self._times_asked[situation] += 1
        request = Request(kind, text, output_format, fallback, judged, key=key, weighs=weighs)
        turn = await self._answer(request)
        self.conversation = self.conversation.then(turn)
        return request.value(turn)

    async def _answer(self, request: Request[object]) -> Turn:
        seed = derive(self.seed, len(self.conversation.turns) + len(self.asides))
        return await self.role.turn(self.conversation, request, seed)

    def _replace_turn(self, place: int, turn: Turn) -> None:
        turns = list(self.conversation.turns)
        turns[place] = turn
        self.conversation = replace(self.conversation, turns=tuple(turns))


def capitalised(option: str) -> str:
    return option[0].upper() + option[1:]


@lru_cache(1024)
def _labelled(options: tuple[str, ...]) -> tuple[Choice, Mapping[str, str]]:
    """Returns the choice among the options' labels, and the option for each label.

    Where capitals would make two labels alike, none is changed.
    """
    by_label = {capitalised(option): option for option in options}
    if len(by_label) != len(options):
        by_label = {option: option for option in options}
    return Choice(tuple(by_label)), by_label
