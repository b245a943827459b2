"""Talk, turn by turn, and messages: each utterance is an addressee, an intent, and then words."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from runtime.tasks import together
from sim.referees.rules import CLOSE, COLD, LOW, Referee, Utterance, Verdict
from sim.repetition import repeats
from sim.scenes.stage import Stage
from sim.state.dealings import DEALINGS, Approach, Dealing
from sim.state.resident import INTENTS, Event
from sim.state.rules import Effect
from sim.worlds.names import NOBODY

_LEAVE = "leave"
# Without its first words, a small model answers the news instead of telling it.
_STARTS = {"share news": "Have you heard that"}


@dataclass
class Talk:
    stage: Stage
    referee: Referee
    present: list[str]
    day: int
    _said: list[Event] = field(default_factory=list)
    _next: str = ""

    async def run(self, turns: int) -> None:
        """Until the turns run out, or fewer than two are left. Who only repeats drops out.

        Another call goes on where this one stopped.
        """
        speaker = self._next or self.present[0]
        for _ in range(turns):
            if len(self.present) < 2:
                return
            if not await self._turn(speaker):
                self.present.remove(speaker)
            spoken = Counter(event.actor for event in self._said)
            others = [name for name in self.present if name != speaker]
            addressed = self._said[-1].other if self._said else ""
            speaker = min(others, key=lambda name: (spoken[name], name != addressed))
            if len(others) > 1:
                speaker = await self.referee.next_speaker(others, speaker)
            self._next = speaker

    def _dealings(self) -> Mapping[str, Dealing]:
        return DEALINGS if self.stage.settings.dealings else {}

    def _approach(self, speaker: str, listener: str) -> Approach:
        return _approach(self.stage, speaker, listener, self.day)

    async def _turn(self, speaker: str) -> bool:
        """Whether the speaker stays."""
        stage = self.stage
        listener, aside = await self._address(speaker)
        stage.minds[speaker].face(listener)
        at = self._approach(speaker, listener)
        intent, subject = await self._intend(at)
        if intent == _LEAVE:
            stage.tell(Event(self.day, "leave", speaker), self.present)
            return False
        aside |= intent == "gossip" and len(self.present) > 2  # its subject may be there
        hearers = [speaker, listener] if aside else list(self.present)
        dealing = self._dealings().get(intent)
        topic = dealing.topic(subject) if dealing else ""
        uttered = await _utter(stage, self.referee, at, "say", intent, topic)
        if uttered is None:
            return False
        event, verdict = uttered
        event = replace(event, aside=aside)
        _deliver(stage, event, verdict, hearers)
        if dealing:
            await self._deal(at, intent, subject, hearers)
        fresh = not (event.text and repeats(event.text, (earlier.text for earlier in self._said)))
        self._said.append(event)
        return fresh

    async def _address(self, speaker: str) -> tuple[str, bool]:
        others = [name for name in self.present if name != speaker]
        if len(others) == 1:
            return others[0], False
        self.stage.minds[speaker].face("")
        fields = {"others": others, "manners": ("aloud", "aside")}
        chosen = await self.stage.minds[speaker].decide("address", fields, turn=len(self._said))
        return chosen["others"], chosen["manners"] == "aside"

    async def _intend(self, at: Approach) -> tuple[str, str]:
        """An intent, and what it is about if it is a dealing."""
        me, other = at.speaker, at.listener
        mind = self.stage.minds[me.name]
        earlier = [e.what for e in self._said if (e.actor, e.other) == (me.name, other.name)]
        subjects = {
            intent: dealing.subjects(at)
            for intent, dealing in self._dealings().items()
            if intent not in earlier
        }
        if any(event.what == "court" for event in self._said):
            subjects.pop("break up", None)
        dealings = [intent for intent, found in subjects.items() if found]
        feeling = other.feeling_for(me)
        intent = await mind.choose(
            "intent",
            (*INTENTS, *dealings, *([_LEAVE] if self._said else [])),
            day=self.day,
            turn=len(self._said),
            first=not earlier,
            other={"name": other.name, "likes": other.persona.likes},
            low=other.state.mood < LOW,
            cold=feeling < COLD,
            warm=feeling >= CLOSE,
        )
        found = subjects.get(intent, [""])
        if len(found) == 1:
            return intent, found[0]
        return intent, await mind.choose(
            "subject", found, intent=intent, news=at.news, name=me.name
        )

    async def _deal(self, at: Approach, intent: str, subject: str, hearers: list[str]) -> None:
        stage, dealing = self.stage, self._dealings()[intent]
        speaker, listener = at.speaker.name, at.listener.name
        # The words have changed them both, and a quarrel may have crowded out what was told.
        at = replace(self._approach(speaker, listener), news=at.news)
        agreed = dealing.possible(at, subject)
        if agreed and dealing.needs_consent:
            stage.minds[listener].face(speaker)
            values = {"other": speaker, "intent": intent, "subject": subject}
            answer = await stage.minds[listener].choose(
                "consent", ("decline", "accept"), me=at.listener.state, **values
            )
            agreed = answer == "accept"
        if agreed:
            stage.residents[speaker], stage.residents[listener], event = dealing.settle(at, subject)
        else:
            stage.affect(speaker, Effect(mood=-3, feelings={listener: -2}))
            event = Event(at.day, "refusal", listener, speaker, intent)
        stage.tell(event, hearers)


async def exchange_messages(stage: Stage, circles: dict[str, list[str]], turn: int) -> None:
    """One round: everyone may write to one person, and all messages arrive together."""

    async def send(name: str) -> tuple[Event, Verdict] | None:
        mind = stage.minds[name]
        senders = [e.actor for e in mind.events if e.kind == "message" and e.other == name]
        known = dict.fromkeys([NOBODY, *circles[name], *senders])
        other = await mind.choose("message", list(known), turn=turn)
        if other == NOBODY:
            return None
        mind.face(other)
        intent = await mind.choose("message_intent", INTENTS, other=other, turn=turn)
        referee = stage.referee(name, "message", turn)
        return await _utter(stage, referee, _approach(stage, name, other, 0), "message", intent)

    for event, verdict in filter(None, await together(map(send, circles))):
        _deliver(stage, event, verdict, [event.actor, event.other])


def _approach(stage: Stage, speaker: str, listener: str, day: int) -> Approach:
    me, other = stage.party(speaker, day), stage.party(listener, day)
    news = {f.about: f for f in me.state.news if listener not in (f.about, f.detail)}
    return Approach(me, other, stage.week, day, stage.settings, news)


async def _utter(
    stage: Stage, referee: Referee, at: Approach, kind: str, intent: str, subject: str = ""
) -> tuple[Event, Verdict] | None:
    """Puts an intent into words, and has them judged. None if no words came."""
    mind, other, written = stage.minds[at.speaker.name], at.listener.name, kind == "message"
    words = await mind.write(
        "words",
        stage.settings.sentences,
        judged=referee.reads_words,
        start=_STARTS.get(intent, ""),
        intent=intent,
        subject=subject,
        other=other,
        written=written,
        news=at.news,
        name=mind.name,
    )
    if words is None:
        return None
    before = mind.done("say") + mind.done("message")
    earlier = [event.what for event in before if event.other == other]
    stale = referee.reads_words and repeats(words, (event.text for event in before))
    said = Utterance(at.speaker, at.listener, intent, words, earlier, written, stale)
    verdict = await referee.utterance(said)
    if verdict.out_of_character:
        mind.flag_out_of_character()
    return Event(at.day, kind, mind.name, other, intent, verdict.outcome, words), verdict


def _deliver(stage: Stage, event: Event, verdict: Verdict, hearers: Sequence[str]) -> None:
    """Words that turn a listener cold are a quarrel, and words that undo that make it up."""
    speaker, listener = event.actor, event.other
    was_cold = stage.residents[listener].feelings.get(speaker, 0) < COLD
    stage.enact(verdict, speaker, listener)
    stage.tell(event, hearers)
    if was_cold != (stage.residents[listener].feelings.get(speaker, 0) < COLD):
        stage.tell(Event(event.day, "peace" if was_cold else "quarrel", speaker, listener), hearers)
