"""A town that runs a step at a time, and that a user can look into and interfere with.

Calls that change the town run one after another. If one fails or is cancelled, the town is as it
was before, and the call can be made again.
"""

import asyncio
from collections.abc import Collection, Mapping, Sequence
from itertools import islice
from typing import Any, NamedTuple

from runtime.errors import BadInput
from runtime.llm.conversation import Conversation
from runtime.seeds import derive
from sim.memory.stream import KINDS, Kind, Memory, Stream
from sim.record import Node
from sim.state.resident import Event, Resident
from sim.state.rules import settle_in
from sim.town.clock import TownClock
from sim.town.frames import Camera, Frame, Step, utterance
from sim.town.person import Intention, Person
from sim.town.planning import known_buildings
from sim.town.portrait import portrait
from sim.town.stage import TODAY, TownStage
from sim.town.undo import all_or_nothing
from sim.worlds.casts import Cast
from sim.worlds.names import LONGEST_NAME

INNER_VOICE = "inner voice"  # the source of a whispered memory
LONGEST_TEXT = 400  # characters, so that it fits a small context
_WHISPER_IMPORTANCE = 9
_VISIT_IMPORTANCE = 5
_INTERVIEW_RECALL = 5  # the fewest memories that an interview retrieves


class Answer(NamedTuple):
    """A resident's answer in an interview, with the memories and the conversation behind it."""

    text: str  # empty if the model gave none
    recalled: tuple[Memory, ...]
    conversation: Conversation


class Snapshot(NamedTuple):
    """A resident at one moment, from which they can be described later."""

    state: Resident
    plan: dict[str, Sequence[Intention]]  # by its level of detail
    memories: int  # how many they had


class Town:
    """A running town. `frame` is its latest picture."""

    def __init__(
        self,
        clock: TownClock,
        cast: Cast,
        day: int = 1,
        residents: Mapping[str, Resident] | None = None,
        streams: Mapping[str, Stream] | None = None,
    ) -> None:
        """Opens the town at the dawn of `day`. It leaves `residents` and `streams` as they are."""
        self.cast = cast
        self.atlas = clock.atlas(cast)
        self._clock = clock
        self._lock = asyncio.Lock()
        self._shown: dict[str, int] = {}  # how many of each one's events have been in a frame
        streams = streams or {name: Stream() for name in cast.names}
        self._dawn(day, residents or settle_in(cast), streams)
        self._camera = Camera(self.atlas, self._stage.objects)
        self.frame: Frame = self._frame_since(self._stage.now.minute)

    async def step(self) -> Frame:
        """Takes one step, and returns its frame. After a day's last step comes the next's first."""
        async with self._lock:
            with all_or_nothing(self):
                if self._day.over:
                    await self._night()
                start = self._stage.now.minute
                await self._day.step()
            self.frame = self._frame_since(start)
            return self.frame

    def resident(self, name: str) -> dict[str, Any]:
        """Returns a resident's portrait, with the buildings they know and the objects they saw."""
        person, now = self._person(name), self.snapshot(name)
        described = self.portrait(name, now)
        described["buildings"] = known_buildings(self._stage, person)
        described["seen"] = {path: state for path, (state, _) in now.state.seen.items()}
        return described

    def snapshot(self, name: str) -> Snapshot:
        person = self._person(name)
        plan = {"items": person.items, "blocks": person.blocks, "actions": person.actions}
        return Snapshot(
            self._stage.residents[name],
            {level: tuple(parts) for level, parts in plan.items()},
            len(person.memory.stream),
        )

    def portrait(self, name: str, then: Snapshot) -> dict[str, Any]:
        """Returns a resident as they were at a snapshot."""
        person = self._person(name)
        memories = islice(person.memory.stream, then.memories)
        return portrait(self.cast.personas[name], then.state, person.home, then.plan, memories)

    async def interview(
        self,
        name: str,
        question: str,
        hidden: Collection[Kind] = (),
        sentences: int | None = None,
        seed: int = 0,
    ) -> Answer:
        """Asks a resident a question, which they answer from the memories that it brings up.

        It is a new conversation, and leaves no trace. Memories of the `hidden` kinds are left out.
        """
        person, stage = self._person(name), self._stage
        question = _line(question, "question")
        if isinstance(hidden, str) or not isinstance(hidden, Collection):
            raise BadInput(f"hidden: must be a list, as in ['reflection'], not {hidden!r}.")
        for kind in hidden:
            if kind not in KINDS:
                raise BadInput(f"hidden: {kind} is none of {', '.join(KINDS)}.")
        now, stream = stage.now, person.memory.stream.fork()
        seed = derive(self.cast.seed, name, question, seed)
        memory = self._clock.recollection(
            self.cast, now.day, name, stage.residents[name], stream, seed
        )
        count = max(_INTERVIEW_RECALL, memory.settings.recall)
        recalled = await memory.recall(question, now.hour, count, hidden=hidden, touch=False)
        sentences = sentences or stage.settings.sentences
        text = await memory.mind.write(
            "town_interview", sentences, question=question, minute=now.minute
        )
        return Answer(text or "", tuple(recalled), memory.mind.conversation)

    async def visit(self, name: str, visitor: str, words: str) -> str:
        """Says something to a resident, who answers and remembers. A sleeper then sleeps on."""
        words = _line(words, "words")
        visitor = _line(visitor, "visitor", LONGEST_NAME)
        if visitor in self.cast.personas:
            raise BadInput(f"visitor: {visitor} lives here. Take another name.")
        if visitor.casefold() == INNER_VOICE:
            raise BadInput(f"visitor: '{INNER_VOICE}' is what whispers. Take another name.")
        async with self._lock:
            person, stage = self._person(name), self._stage
            with all_or_nothing(self):
                await person.memory.recall(f"{visitor}: {words}", stage.now.hour)
                self._exchange(person, Event(TODAY, "say", visitor, name, "visit", text=words))
                reply = await person.mind.write(
                    "town_visit", stage.settings.sentences, visitor=visitor, words=words
                )
                if reply:
                    self._exchange(person, Event(TODAY, "say", name, visitor, "visit", text=reply))
                person.unsettled = True
                await person.memory.settle()
            said = [utterance(event, stage.now.minute) for event in self._take_new_events(name)]
            self.frame = self.frame | {"utterances": self.frame["utterances"] + said}
            return reply or ""

    async def whisper(self, name: str, thought: str) -> None:
        """Gives a resident a thought as their inner voice. They remember it, and may replan."""
        thought = _line(thought, "thought")
        async with self._lock:
            person, stage = self._person(name), self._stage
            with all_or_nothing(self):
                memory = Memory(
                    "observation", thought, stage.now.hour, _WHISPER_IMPORTANCE, source=INNER_VOICE
                )
                person.memory.keep(memory)
                await person.memory.settle()
                person.mind.bring_up(stage.phrase("notice", kind="thought", thought=thought))
                person.unsettled = True

    async def change(self, path: str, state: str) -> None:
        """Puts an object in any state. Nobody knows until they see it."""
        state = _line(state, "state", LONGEST_NAME)
        if not isinstance(path, str) or path not in self.atlas.things:
            example = next(iter(self.atlas.things), "building:room:object")
            raise BadInput(f"object: there is no '{path}'. Name one by its path, as in {example}.")
        async with self._lock:
            self._stage.objects[path] = state
            self._camera.change(path, state)
            self.frame = self.frame | {"objects": dict(self._stage.objects)}

    @property
    def _stage(self) -> TownStage:
        return self._day.stage

    def _frame_since(self, start: int) -> Frame:
        """Returns the frame of all that has happened since this minute of the day."""
        now, people = self._stage.now, self._stage.people
        events = {name: self._take_new_events(name) for name in people}
        remembered = {(name, fact) for name, person in people.items() for fact in person.knows}
        return self._camera.frame(Step(now.day, start, now.minute, events, remembered))

    def _take_new_events(self, name: str) -> list[Event]:
        """Returns a resident's events that no frame has had yet, and counts them as shown."""
        events = self._stage.minds[name].events
        new = events[self._shown[name] :]
        self._shown[name] = len(events)
        return new

    def _dawn(
        self, day: int, residents: Mapping[str, Resident], streams: Mapping[str, Stream]
    ) -> None:
        forks = {name: stream.fork() for name, stream in streams.items()}
        seeds = Node(self.cast.name, day).seeds(self.cast)
        self._day = self._clock.dawn(self.cast, day, residents, forks, seeds)
        self._shown = dict.fromkeys(self.cast.names, 0)

    async def _night(self) -> None:
        """Closes the day, and begins the next."""
        before = self._stage
        await self._day.close()
        streams = {name: person.memory.stream for name, person in before.people.items()}
        self._dawn(before.now.day + 1, before.residents, streams)
        self._stage.objects.update(before.objects)  # with changes that nobody has seen yet

    def _exchange(self, person: Person, event: Event) -> None:
        """Records an utterance of a visit, and has the resident remember it."""
        self._stage.note(person, event)
        self._stage.remember(person, event, _VISIT_IMPORTANCE)

    def _person(self, name: str) -> Person:
        if not isinstance(name, str) or name not in self._stage.people:
            raise BadInput(f"resident: '{name}' is none of {', '.join(self.cast.names)}.")
        return self._stage.people[name]


def _line(text: object, what: str, longest: int = LONGEST_TEXT) -> str:
    """Returns a user's text on one line. Refuses it, by the name `what`, if empty or too long."""
    if not isinstance(text, str):
        raise BadInput(f"{what}: must be a str, not {text!r}.")
    line = " ".join(text.encode(errors="ignore").decode().split())
    if not 0 < len(line) <= longest:
        raise BadInput(f"{what}: must have 1 to {longest} characters, not {len(line)}.")
    return line
