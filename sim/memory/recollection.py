"""A resident's memory at work: what a clock calls to observe, plan, recall and reflect.

    memory = Recollection(mind, stream, faculties)  # for one thread
    memory.observe("Ann told me of her party.", now, 5, about=["Ann"], source="Ann")
    await memory.recall("Ann", now)  # comes with the mind's next ask
    await memory.reflect(now)  # if it is due
    growth = await memory.growth()  # for the `Life`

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

_RATED_AT_ONCE, _CITED, _LOOK_BACK = 4, 2, 200
# First words, which hold a small model to the task and keep its answers apart.
_QUESTIONS = ("What", "Who", "Why", "How")
_INSIGHTS = ("I think", "I have learned that", "I care about", "I should", "I feel")


@dataclass(frozen=True)
class Faculties:
    """What all residents' memories share."""

    settings: MindSettings
    encoder: Encoder = field(default_factory=LexicalEncoder)
    room: int = 1280  # the most bytes of memories in one ask

    @classmethod
    def of(cls, settings: MindSettings, policy: RoleSettings) -> Self:
        """Loads no model yet. A byte for each token leaves memories about a quarter of the
        context."""
        without_model = settings.relevance == "auto" and policy.engine == "random"
        lexical = without_model or settings.relevance == "lexical"
        encoder = LexicalEncoder() if lexical else SentenceEncoder(settings.encoder)
        return cls(settings, encoder, policy.context)


class Recollection:
    def __init__(self, mind: Mind, stream: Stream, faculties: Faculties) -> None:
        self.mind = mind
        self.stream = stream
        self.settings = faculties.settings
        self._faculties = faculties
        self._brought = len(stream)  # from before this thread
        self._unrated: list[Memory] = []
        self._told: dict[int, int] = {}  # by a memory's id, the thread's segment that holds it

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
        """Unless `mind.observation` is off. `rating` is the rules' (see `importance.of_event`)."""
        if self.settings.observation:
            self.keep(Memory("observation", text, now, rating, (*about,), source, (*facts,)))

    def plan(
        self, text: str, now: float, *, about: Iterable[str] = (), facts: Iterable[str] = ()
    ) -> None:
        """Unless `mind.planning` is off."""
        if self.settings.planning:
            self.keep(Memory("plan", text, now, importance.PLAN, (*about,), facts=(*facts,)))

    def keep(self, memory: Memory) -> None:
        """Whatever is switched off. If the model rates it, it joins the stream at `settle`.

        To give a memory with an importance that stands, as a scenario does, use `stream.add`.
        """
        if self.settings.importance == "model":
            self._unrated.append(memory)
        else:
            self.stream.add(memory)

    async def settle(self) -> None:
        """Has the model rate what is new. The rules' rating stands if it gives none."""
        while self._unrated:
            texts = self._fitting(self._unrated[:_RATED_AT_ONCE])
            ratings = await self.mind.numbers("memory_importance", len(texts), 10, memories=texts)
            for place in range(len(texts)):
                memory = self._unrated.pop(0)
                self.stream.add(replace(memory, importance=ratings[place]) if ratings else memory)

    async def growth(self) -> Growth:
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
        """As `Stream.retrieve`, and `mind.recall` of them by default. The mind isn't told."""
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
        """Retrieves, and tells the mind."""
        memories = await self.retrieve(query, now, count, hidden=hidden, touch=touch)
        self.tell(memories)
        return memories

    async def recall_earlier(self, query: str, now: float) -> None:
        """Only from before this thread, for a clock whose thread holds all that came since."""
        count, encoder = self.settings.recall, self._faculties.encoder
        self.tell(await self.stream.retrieve(query, now, count, encoder, first=self._brought))

    def tell(self, memories: Iterable[Memory]) -> None:
        """With the next ask: as many as fit, but none that the context has from an earlier time."""
        segment = self.mind.conversation.segment
        new = {m.text: m for m in memories if self._told.get(m.id) != segment}
        if texts := self._fitting([*new.values()]):
            self._told |= {memory.id: segment for memory in islice(new.values(), len(texts))}
            self.mind.bring_up(self.mind.prompts.render("memory_recall", memories=texts))

    async def reflect(self, now: float) -> list[Memory]:
        """If `mind.reflection` is on and enough has been observed. Returns the new insights."""
        settings, stream = self.settings, self.stream
        if not settings.reflection:
            return []
        await self.settle()
        if stream.unreflected <= settings.threshold:
            return []
        stream.unreflected = 0
        known = len(stream)
        starts = cycle(_turned(_INSIGHTS, known))
        for question in await self._questions():
            found = await self.retrieve(question, now, settings.evidence)
            await self._conclude(question, found, islice(starts, settings.insights), now)
        await self.settle()
        return [stream[id] for id in range(known, len(stream)) if stream[id].kind == "reflection"]

    async def _questions(self) -> list[str]:
        latest = self._fitting(self._latest(self.settings.latest))[::-1]
        questions: list[str] = []
        for start in islice(cycle(_turned(_QUESTIONS, len(self.stream))), self.settings.questions):
            question = await self.mind.write("memory_question", 1, start=start, memories=latest)
            latest = []  # the thread has them now
            if question and not repeats(question, questions):
                questions.append(question)
        return questions

    async def _conclude(
        self, question: str, found: Sequence[Memory], starts: Iterable[str], now: float
    ) -> None:
        found = [*{memory.text: memory for memory in found}.values()]
        listed = texts = self._fitting(found)
        earlier = [m.text for m in self._latest(_LOOK_BACK) if m.kind == "reflection"] + texts
        for start in starts:
            text = await self.mind.write(
                "memory_insight", 1, start=start, question=question, memories=listed
            )
            listed = []
            if not text or self.mind.conversation.turns[-1].cut_off or repeats(text, earlier):
                continue
            count = min(_CITED, len(texts))
            numbers = await self.mind.numbers("memory_evidence", count, len(texts), count=count)
            if numbers:
                earlier.append(text)
                self.keep(_insight(text, now, [found[n - 1] for n in dict.fromkeys(numbers)]))

    def _latest(self, count: int) -> list[Memory]:
        """The newest first."""
        return [self.stream[id] for id in range(len(self.stream))[: -count - 1 : -1]]

    def _fitting(self, memories: Sequence[Memory]) -> list[str]:
        """The texts of the first so many. One that is too long by itself trails off."""
        texts, room = [], self._faculties.room
        for memory in memories:
            text = memory.text
            if len(raw := text.encode()) > (most := self._faculties.room // 3):
                text = raw[:most].decode(errors="ignore") + "..."
            if (room := room - len(text.encode())) < 0:
                break
            texts.append(text)
        return texts


def _turned(starts: tuple[str, ...], by: int) -> tuple[str, ...]:
    return starts[by % len(starts) :] + starts[: by % len(starts)]


def _insight(text: str, now: float, cited: Sequence[Memory]) -> Memory:
    """It is about those people of its evidence whom it names."""
    about = dict.fromkeys(name for memory in cited for name in memory.about if name in text)
    evidence = tuple(memory.id for memory in cited)
    rating = importance.of_insight(cited)
    return Memory("reflection", text, now, rating, (*about,), evidence=evidence)
