"""Plays a scene: decides who speaks when, and tells each role what the others have said."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from typing import Protocol, TypeVar

from eval.benchmarks.coser.messages import ENVIRONMENT, Message
from eval.benchmarks.coser.scenes import Scene
from eval.benchmarks.table import Speaker, Table
from runtime.llm.requests import Choice, Line, OutputFormat, Text
from runtime.llm.templates import Templates
from runtime.seeds import shuffled

V = TypeVar("V")
Messages = Sequence[Message]

END, ANYONE = "END", "random"
_EARLIEST_END = 6  # messages
_LINE = Line(500)  # the 60 words that are asked for, with half as much again to spare
_NARRATION = Text(3, 200)


class Director(Protocol):
    """Plays the two roles that aren't under test: the narrator, and the caller of speakers."""

    async def narrate(self, messages: Messages) -> str:
        """Returns the environment's next message."""

    async def call(self, messages: Messages) -> str | None:
        """Returns who should speak next, or END. `perform` may overrule it."""


async def perform(
    scene: Scene,
    act: Callable[[str, Messages], Awaitable[str]],
    director: Director,
    max_messages: int,
    seed: int,
) -> list[Message]:
    """Plays a scene to its end, and returns its messages. `act` gives a character's next line."""
    messages: list[Message] = []
    speaker = scene.speakers[0]
    while True:
        if speaker == ENVIRONMENT:
            text = await director.narrate(messages)
        else:
            text = await act(speaker, messages)
        messages.append(Message(character=speaker, message=text))
        if len(messages) == max_messages:
            return messages
        called = await director.call(messages)
        if called == END and len(messages) >= _EARLIEST_END:
            return messages
        if called is None or called == speaker or called not in scene.speakers:
            others = {*scene.majors, ENVIRONMENT} - {speaker}
            called = shuffled(others, seed, "pick", len(messages))[0]
        speaker = called


@dataclass
class _Listener:
    """A conversation whose every request starts with what the others have said since the last."""

    name: str | None  # the character whose messages are its own
    speaker: Speaker
    prompts: Templates
    messages_seen: int = 0

    async def ask(
        self, kind: str, messages: Messages, output_format: OutputFormat[V], **values: object
    ) -> V | None:
        unseen = messages[self.messages_seen :]
        self.messages_seen = len(messages)
        news = [message.heard for message in unseen if message.character != self.name]
        text = self.prompts.render(kind, news=news, name=self.name, **values)
        return await self.speaker.ask(text, output_format, kind)


class Cast:
    """Has the policy play every character, each in a conversation of its own."""

    def __init__(self, scene: Scene, table: Table, prompts: Templates, motivated: bool) -> None:
        self._actors = {}
        context = shared_context(scene)
        for name in scene.characters:
            motivation = scene.motivation(name) if motivated else ""
            opening = prompts.render("actor", **context, name=name, motivation=motivation)
            self._actors[name] = _Listener(name, table.speaker(f"as {name}", opening), prompts)

    async def act(self, name: str, messages: Messages) -> str:
        """Returns a character's next line. With no valid reply, they use their turn in silence."""
        return await self._actors[name].ask("act", messages, _LINE) or ""


class ModelDirector:
    """Has the opponent model narrate and call the speakers, in two separate conversations."""

    def __init__(self, scene: Scene, table: Table, prompts: Templates) -> None:
        def listener(role: str, name: str | None) -> _Listener:
            opening = prompts.render(role, **shared_context(scene))
            return _Listener(name, table.speaker(role, opening, "opponent"), prompts)

        self._narrator = listener("narrator", ENVIRONMENT)
        self._caller = listener("caller", None)
        distinct_options = dict.fromkeys([*scene.speakers, ANYONE, END])
        self._calls = Choice(tuple(distinct_options))

    async def narrate(self, messages: Messages) -> str:
        return await self._narrator.ask("narrate", messages, _NARRATION) or ""

    async def call(self, messages: Messages) -> str | None:
        return await self._caller.ask("call", messages, self._calls, options=self._calls.options)


class ScriptedDirector:
    """Calls the speakers in the original's order, and narrates lines that suit any scene."""

    def __init__(self, scene: Scene, seed: int, prompts: Templates) -> None:
        self._order = [
            message.character for message in scene.dialogues if message.character in scene.speakers
        ]
        lines = prompts.render("narrations").splitlines() or [""]
        self._lines = shuffled(lines, seed, "narration")

    async def narrate(self, messages: Messages) -> str:
        narrated = sum(message.character == ENVIRONMENT for message in messages)
        return self._lines[narrated % len(self._lines)]

    async def call(self, messages: Messages) -> str:
        waiting = list(self._order)
        for message in messages:
            if waiting and waiting[0] == message.character:
                del waiting[0]
        return waiting[0] if waiting else END


def shared_context(scene: Scene) -> dict[str, object]:
    """Returns what every role may know: nothing of the plot, the original lines or any motives."""
    return {
        "book": scene.book,
        "scenario": scene.scenario,
        "profiles": scene.profiles,
        "majors": scene.majors,
    }
