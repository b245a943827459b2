"""A scene, played: who speaks when, and what each of them has been told."""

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
    """The two roles that aren't under test."""

    async def narrate(self, messages: Messages) -> str: ...

    async def call(self, messages: Messages) -> str | None:
        """Who should speak next, or END. The call may be overruled."""


async def perform(
    scene: Scene,
    act: Callable[[str, Messages], Awaitable[str]],
    director: Director,
    most: int,
    seed: int,
) -> list[Message]:
    messages: list[Message] = []
    speaker = scene.speakers[0]
    while True:
        said = director.narrate(messages) if speaker == ENVIRONMENT else act(speaker, messages)
        messages.append(Message(character=speaker, message=await said))
        if len(messages) == most:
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
    """A thread that is told, at each ask, what the others have said since the last."""

    name: str | None  # under which its own messages stand
    speaker: Speaker
    prompts: Templates
    told: int = 0

    async def ask(
        self, kind: str, messages: Messages, form: OutputFormat[V], **values: object
    ) -> V | None:
        news = [m.heard for m in messages[self.told :] if m.character != self.name]
        self.told = len(messages)
        text = self.prompts.render(kind, news=news, name=self.name, **values)
        return await self.speaker.ask(text, form, kind)


class Cast:
    """The policy, with a thread for each character."""

    def __init__(self, scene: Scene, table: Table, prompts: Templates, motivated: bool) -> None:
        self._actors = {}
        for name in scene.characters:
            motivation = scene.motivation(name) if motivated else ""
            opening = prompts.render("actor", **shown(scene), name=name, motivation=motivation)
            self._actors[name] = _Listener(name, table.speaker(f"as {name}", opening), prompts)

    async def act(self, name: str, messages: Messages) -> str:
        """With no valid reply, the character has had a turn and said nothing."""
        return await self._actors[name].ask("act", messages, _LINE) or ""


class ModelDirector:
    def __init__(self, scene: Scene, table: Table, prompts: Templates) -> None:
        def seated(role: str, name: str | None) -> _Listener:
            opening = prompts.render(role, **shown(scene))
            return _Listener(name, table.speaker(role, opening, "opponent"), prompts)

        self._narrator, self._caller = seated("narrator", ENVIRONMENT), seated("caller", None)
        self._calls = Choice(tuple(dict.fromkeys([*scene.speakers, ANYONE, END])))

    async def narrate(self, messages: Messages) -> str:
        return await self._narrator.ask("narrate", messages, _NARRATION) or ""

    async def call(self, messages: Messages) -> str | None:
        return await self._caller.ask("call", messages, self._calls, options=self._calls.options)


class ScriptedDirector:
    """Calls the speakers in the original's order, and narrates lines that suit any scene."""

    def __init__(self, scene: Scene, seed: int, prompts: Templates) -> None:
        self._order = [m.character for m in scene.dialogues if m.character in scene.speakers]
        self._lines = shuffled(prompts.render("narrations").splitlines() or [""], seed, "narration")

    async def narrate(self, messages: Messages) -> str:
        earlier = sum(message.character == ENVIRONMENT for message in messages)
        return self._lines[earlier % len(self._lines)]

    async def call(self, messages: Messages) -> str:
        waiting = list(self._order)
        for message in messages:
            if waiting[:1] == [message.character]:
                del waiting[0]
        return waiting[0] if waiting else END


def shown(scene: Scene) -> dict[str, object]:
    """What every role may know: nothing of the plot, the original lines or anyone's motives."""
    return {name: getattr(scene, name) for name in ("book", "scenario", "profiles", "majors")}
