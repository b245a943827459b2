"""A resident's memory at work: what a clock calls to observe, plan, recall and reflect.

    memory = Recollection(mind, stream, faculties)  # for one conversation
    memory.observe("Ann told me of her party.", now, 5, about=["Ann"], source="Ann")
    await memory.recall("Ann", now)  # comes with the mind's next request
    await memory.reflect(now)  # if it is due
    growth = await memory.growth()  # for the `Trajectory`

Times are game hours. Whatever is awaited may ask the mind, so await one thing at a time.
"""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import cycle, islice
from typing import Self

from runtime.config.settings import RoleSettings
from runtime.models.encoders import Encoder, LexicalEncoder, SentenceEncoder
from sim.memory import importance
from sim.memory.settings import MindSettings
from sim.memory.stream import Growth, Kind, Memory, Stream
from sim.mind import Mind
from sim.repetition import repeats

_RATED_AT_ONCE = 4  # memories in one request
_CITED = 2  # memories that an insight cites
_LOOK_BACK = 200  # the latest memories, whose insights a new one mustn't repeat
# First words, which hold a small model to the task and keep its answers apart.
_QUESTIONS = ("What", "Who", "Why", "How")
_INSIGHTS = ("I think", "I have learned that", "I care about", "I should", "I feel")


@dataclass(frozen=True)
class Faculties:
    """The settings and the encoder that all residents' memories share."""

    settings: MindSettings
    encoder: Encoder = field(default_factory=LexicalEncoder)
    room: int = 1280  # the most bytes of memories in one request

    @classmethod
    def of(cls, settings: MindSettings, policy: RoleSettings) -> Self:
        """Returns the faculties for these settings, without loading the encoder's model yet.

        Memories get a byte for each token of the context, which is about a quarter of it.
        """
        without_model = settings.relevance == "auto" and policy.engine == "random"
        lexical = without_model or settings.relevance == "lexical"
        encoder = LexicalEncoder() if lexical else SentenceEncoder(settings.encoder)
        return cls(settings, encoder, policy.context)


class Recollection:
    """Connects a resident's memory stream to their mind, for the length of one conversation."""

    def __init__(self, mind: Mind, stream: Stream, faculties: Faculties) -> None:
        self.mind = mind
        self.stream = stream
        self.settings = faculties.settings
        self._faculties = faculties
        self._earlier_count = len(stream)  # memories from before this conversation
        self._unrated: list[Memory] = []
        self._told: dict[int, int] = {}  # by a memory's id, the segment that it was told in

    def observe(
        self,
        text: str,
        now: float,
        rating: int,
        *,
        about: Iterable[str] = (),
        source: str = "",
        facts: Iterable[str] = (),
    ) -> None:
        """Remembers an observation, unless `mind.observation` is off.

        `rating` is its importance by the rules (see `importance.of_event`).
        """
        if self.settings.observation:
            id = len(self.stream)  # usually right, and then `Stream.add` needs no copy
            self.keep(
                Memory("observation", text, now, rating, tuple(about), source, tuple(facts), id=id)
            )

    def plan(
        self, text: str, now: float, *, about: Iterable[str] = (), facts: Iterable[str] = ()
    ) -> None:
        """Remembers a plan, unless `mind.planning` is off."""
        if self.settings.planning:
            self.keep(Memory("plan", text, now, importance.PLAN, tuple(about), facts=tuple(facts)))

    def keep(self, memory: Memory) -> None:
        """Remembers a memory, even if observation or planning is switched off.

        If the model rates importance, it joins the stream only at `settle`. To add a memory whose
        importance is final, as a scenario does, use `stream.add`.
        """
        if self.settings.importance == "model":
            self._unrated.append(memory)
        else:
            self.stream.add(memory)

    async def settle(self) -> None:
        """Has the model rate the new memories. The rules' rating stands if it gives none."""
        while self._unrated:
            texts = self._texts_that_fit(self._unrated[:_RATED_AT_ONCE])
            ratings = await self.mind.numbers("memory_importance", len(texts), 10, memories=texts)
            for place in range(len(texts)):
                memory = self._unrated.pop(0)
                if ratings:
                    memory = replace(memory, importance=ratings[place])
                self.stream.add(memory)

    async def growth(self) -> Growth:
        """Returns what this conversation did to the stream, once every new memory is rated."""
        await self.settle()
        return self.stream.growth

    async def retrieve(
        self,
        query: str,
        now: float,
        count: int | None = None,
        *,
        hidden: Collection[Kind] = (),
        touch: bool = True,
    ) -> list[Memory]:
        """Returns the best memories for a query, as `Stream.retrieve` does, but doesn't `tell`.

        `count` is `mind.recall` by default.
        """
        count = self.settings.recall if count is None else count
        if count:
            await self.settle()
        encoder = self._faculties.encoder
        return await self.stream.retrieve(query, now, count, encoder, hidden=hidden, touch=touch)

    async def recall(
        self,
        query: str,
        now: float,
        count: int | None = None,
        *,
        hidden: Collection[Kind] = (),
        touch: bool = True,
    ) -> list[Memory]:
        """Retrieves memories, tells the mind of them, and returns them."""
        memories = await self.retrieve(query, now, count, hidden=hidden, touch=touch)
        self.tell(memories)
        return memories

    async def recall_earlier(self, query: str, now: float) -> None:
        """Recalls only memories from before this conversation.

        It is for a clock whose conversation already holds everything that came since.
        """
        memories = await self.stream.retrieve(
            query, now, self.settings.recall, self._faculties.encoder, first=self._earlier_count
        )
        self.tell(memories)

    def tell(self, memories: Iterable[Memory]) -> None:
        """Adds memories to the mind's next request: as many as fit, and none that it still has."""
        segment = self.mind.conversation.segment
        new = _distinct(memory for memory in memories if self._told.get(memory.id) != segment)
        texts = self._texts_that_fit(new)
        if not texts:
            return
        for memory in new[: len(texts)]:
            self._told[memory.id] = segment
        self.mind.bring_up(self.mind.prompts.render("memory_recall", memories=texts))

    async def reflect(self, now: float) -> list[Memory]:
        """Reflects if `mind.reflection` is on and enough was observed. Returns the new insights."""
        settings, stream = self.settings, self.stream
        if not settings.reflection:
            return []
        await self.settle()
        if stream.unreflected <= settings.threshold:
            return []
        stream.unreflected = 0
        known = len(stream)
        starts = cycle(_rotated(_INSIGHTS, known))
        for question in await self._questions():
            found = await self.retrieve(question, now, settings.evidence)
            await self._conclude(question, found, islice(starts, settings.insights), now)
        await self.settle()
        return [memory for memory in stream.since(known) if memory.kind == "reflection"]

    async def _questions(self) -> list[str]:
        """Has the resident ask themselves questions about their latest memories."""
        latest = self._texts_that_fit(self._latest(self.settings.latest))
        latest.reverse()  # into the order in which they happened
        starts = cycle(_rotated(_QUESTIONS, len(self.stream)))
        questions: list[str] = []
        for start in islice(starts, self.settings.questions):
            question = await self.mind.write("memory_question", 1, start=start, memories=latest)
            latest = []  # the conversation has them now
            if question and not repeats(question, questions):
                questions.append(question)
        return questions

    async def _conclude(
        self, question: str, found: Sequence[Memory], starts: Iterable[str], now: float
    ) -> None:
        """Asks for one insight for each of `starts`, and keeps the new ones that cite evidence."""
        found = _distinct(found)
        texts = self._texts_that_fit(found)
        latest = self._latest(_LOOK_BACK)
        earlier = [memory.text for memory in latest if memory.kind == "reflection"] + texts
        to_list = texts
        for start in starts:
            text = await self.mind.write(
                "memory_insight", 1, start=start, question=question, memories=to_list
            )
            to_list = []  # the conversation has them now
            if not text or self.mind.conversation.turns[-1].cut_off or repeats(text, earlier):
                continue
            count = min(_CITED, len(texts))
            numbers = await self.mind.numbers("memory_evidence", count, len(texts), count=count)
            if numbers:
                earlier.append(text)
                cited = [found[number - 1] for number in dict.fromkeys(numbers)]
                self.keep(_insight(text, now, cited))

    def _latest(self, count: int) -> list[Memory]:
        """Returns the latest `count` memories, the newest first."""
        return self.stream.since(max(0, len(self.stream) - count))[::-1]

    def _texts_that_fit(self, memories: Sequence[Memory]) -> list[str]:
        """Returns the texts of the first memories, as many as fit one request.

        A text that would take more than a third of the room is cut, and trails off.
        """
        room = self._faculties.room
        longest = room // 3
        texts = []
        for memory in memories:
            text = memory.text
            encoded = text.encode()
            if len(encoded) > longest:
                text = encoded[:longest].decode(errors="ignore") + "..."
            room -= len(text.encode())
            if room < 0:
                break
            texts.append(text)
        return texts


def _distinct(memories: Iterable[Memory]) -> list[Memory]:
    """Returns one memory for each text: the last that has it, in the place of the first."""
    by_text = {memory.text: memory for memory in memories}
    return list(by_text.values())


def _rotated(starts: tuple[str, ...], by: int) -> tuple[str, ...]:
    first = by % len(starts)
    return starts[first:] + starts[:first]


def _insight(text: str, now: float, cited: Sequence[Memory]) -> Memory:
    """Returns an insight as a memory. It is about those people of its evidence whom it names."""
    named = []
    for memory in cited:
        named += [name for name in memory.about if name in text]
    about = tuple(dict.fromkeys(named))
    evidence = tuple(memory.id for memory in cited)
    return Memory("reflection", text, now, importance.of_insight(cited), about, evidence=evidence)
