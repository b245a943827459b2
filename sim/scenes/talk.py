"""Talk, turn by turn, and messages: each utterance is an addressee, an intent, and then words."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from runtime.frozen import replace
from runtime.tasks import together
from sim.mind import Mind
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
    """One talk among the residents who are `present`. The first of them speaks first."""

    stage: Stage
    referee: Referee
    present: list[str]
    day: int
    _said: list[Event] = field(default_factory=list)
    _next: str = ""

    async def run(self, turns: int) -> None:
        """Plays up to `turns` turns, while two or more are left. Whoever only repeats drops out.

        Another call goes on where this one stopped.
        """
        speaker = self._next or self.present[0]
        for _ in range(turns):
            if len(self.present) < 2:
                return
            stays = await self._turn(speaker)
            if not stays:
                self.present.remove(speaker)
            speaker = await self._speaker_after(speaker)
            self._next = speaker

    async def _speaker_after(self, speaker: str) -> str:
        """Returns who speaks next. Unless the referee picks another, it is whoever has said least.

        Of several who have said as little, the one who was just addressed goes first.
        """
        spoken = Counter(event.actor for event in self._said)
        others = [name for name in self.present if name != speaker]
        addressed = self._said[-1].other if self._said else ""
        waiting = min(others, key=lambda name: (spoken[name], name != addressed))
        if len(others) == 1:
            return waiting
        return await self.referee.next_speaker(others, waiting)

    def _dealings(self) -> Mapping[str, Dealing]:
        """Returns the dealings that are open in this talk, by their intent."""
        return DEALINGS if self.stage.settings.dealings else {}

    def _approach(self, speaker: str, listener: str) -> Approach:
        return approach(self.stage, speaker, listener, self.day)

    async def _turn(self, speaker: str) -> bool:
        """Plays one turn. Returns whether the speaker stays in the talk."""
        stage = self.stage
        listener, aside = await self._address(speaker)
        stage.minds[speaker].face(listener)
        at = self._approach(speaker, listener)
        intent, subject = await self._intend(at)
        if intent == _LEAVE:
            stage.tell(Event(self.day, "leave", speaker), self.present)
            return False
        if intent == "gossip" and len(self.present) > 2:
            aside = True  # its subject may be there
        hearers = [speaker, listener] if aside else list(self.present)
        dealing = self._dealings().get(intent)
        topic = dealing.topic(subject) if dealing else ""
        uttered = await _utter(stage, self.referee, at, "say", intent, topic)
        if uttered is None:
            return False
        event, verdict = uttered
        event = replace(event, aside=aside)
        deliver(stage, event, verdict, hearers)
        if dealing:
            await self._deal(at, intent, subject, hearers)
        earlier = [said.text for said in self._said]
        self._said.append(event)
        return not (event.text and repeats(event.text, earlier))

    async def _address(self, speaker: str) -> tuple[str, bool]:
        """Returns whom the speaker addresses, and whether they do it aside, unheard by the rest."""
        others = [name for name in self.present if name != speaker]
        if len(others) == 1:
            return others[0], False
        self.stage.minds[speaker].face("")
        fields = {"others": others, "manners": ("aloud", "aside")}
        chosen = await self.stage.minds[speaker].decide("address", fields, turn=len(self._said))
        return chosen["others"], chosen["manners"] == "aside"

    async def _intend(self, at: Approach) -> tuple[str, str]:
        """Asks for the speaker's intent. Returns it, and its subject if it is a dealing."""
        me, other = at.speaker, at.listener
        mind = self.stage.minds[me.name]
        earlier = [
            event.what
            for event in self._said
            if event.actor == me.name and event.other == other.name
        ]
        subjects = self._open_dealings(at, earlier)
        options = [*INTENTS, *subjects]
        if self._said:
            options.append(_LEAVE)
        feeling = other.feeling_for(me)
        intent = await mind.choose(
            "intent",
            options,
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
        subject = await mind.choose("subject", found, intent=intent, news=at.news, name=me.name)
        return intent, subject

    def _open_dealings(self, at: Approach, earlier: Sequence[str]) -> dict[str, Sequence[str]]:
        """Returns the dealings that the speaker can propose, each with its possible subjects.

        `earlier` has the intents that they have already had toward this listener in this talk.
        """
        subjects = {}
        for intent, dealing in self._dealings().items():
            if intent in earlier:
                continue
            found = dealing.subjects(at)
            if found:
                subjects[intent] = found
        if any(event.what == "court" for event in self._said):
            subjects.pop("break up", None)
        return subjects

    async def _deal(self, at: Approach, intent: str, subject: str, hearers: list[str]) -> None:
        """Carries a dealing out if the listener can and will agree. Otherwise it is refused."""
        stage, dealing = self.stage, self._dealings()[intent]
        speaker, listener = at.speaker.name, at.listener.name
        # The words have changed them both, and a quarrel may have crowded out what was told.
        at = replace(self._approach(speaker, listener), news=at.news)
        agreed = dealing.possible(at, subject)
        if agreed and dealing.needs_consent:
            stage.minds[listener].face(speaker)
            answer = await stage.minds[listener].choose(
                "consent",
                ("decline", "accept"),
                me=at.listener.state,
                other=speaker,
                intent=intent,
                subject=subject,
            )
            agreed = answer == "accept"
        if agreed:
            stage.residents[speaker], stage.residents[listener], event = dealing.settle(at, subject)
        else:
            stage.affect(speaker, Effect(mood=-3, feelings={listener: -2}))
            event = Event(at.day, "refusal", listener, speaker, intent)
        stage.tell(event, hearers)


async def exchange_messages(stage: Stage, circles: dict[str, list[str]], turn: int) -> None:
    """Plays one round of messages. Everyone may write to one person, and all arrive together."""

    async def send(name: str) -> tuple[Event, Verdict] | None:
        mind = stage.minds[name]
        senders = [
            event.actor for event in mind.events if event.kind == "message" and event.other == name
        ]
        known = dict.fromkeys([NOBODY, *circles[name], *senders])
        other = await mind.choose("message", list(known), turn=turn)
        if other == NOBODY:
            return None
        mind.face(other)
        intent = await mind.choose("message_intent", INTENTS, other=other, turn=turn)
        referee = stage.referee(name, "message", turn)
        at = approach(stage, name, other, day=0)
        return await _utter(stage, referee, at, "message", intent)

    for sent in await together(send(name) for name in circles):
        if sent:
            event, verdict = sent
            deliver(stage, event, verdict, [event.actor, event.other])


def approach(stage: Stage, speaker: str, listener: str, day: int) -> Approach:
    me, other = stage.party(speaker, day), stage.party(listener, day)
    news = {fact.about: fact for fact in me.state.news if listener not in (fact.about, fact.detail)}
    return Approach(me, other, stage.week, day, stage.settings, news)


async def _utter(
    stage: Stage, referee: Referee, at: Approach, kind: str, intent: str, subject: str = ""
) -> tuple[Event, Verdict] | None:
    """Has the speaker put an intent into words, and the referee judge them.

    Returns the event and the verdict, or None if no words came.
    """
    mind = stage.minds[at.speaker.name]
    other = at.listener.name
    written = kind == "message"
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
    heard = _last_words(mind.events, kind, at)
    said = Utterance(at.speaker, at.listener, intent, words, earlier, written, stale, heard)
    verdict = await judge(referee, mind, said)
    return Event(at.day, kind, mind.name, other, intent, verdict.outcome, words), verdict


def _last_words(events: Sequence[Event], kind: str, at: Approach) -> str:
    """Returns what the speaker last heard from the listener that day."""
    wanted = (at.day, kind, at.listener.name)
    found = (each.text for each in reversed(events) if (each.day, each.kind, each.actor) == wanted)
    return next(found, "")


async def judge(referee: Referee, speaker: Mind, said: Utterance) -> Verdict:
    """Returns the referee's verdict, and flags the speaker's reply if it is out of character."""
    verdict = await referee.utterance(said)
    if verdict.out_of_character:
        speaker.flag_out_of_character()
    return verdict


def deliver(stage: Stage, event: Event, verdict: Verdict, hearers: Sequence[str]) -> None:
    """Applies an utterance's verdict, and tells the hearers of it."""
    was_cold = stage.residents[event.other].feelings.get(event.actor, 0) < COLD
    stage.enact(verdict, event.actor, event.other)
    stage.tell(event, hearers)
    tell_of_quarrel(stage, event.day, (event.actor, event.other), was_cold, hearers)


def tell_of_quarrel(
    stage: Stage, day: int, pair: tuple[str, str], was_cold: bool, hearers: Sequence[str]
) -> None:
    """Tells of a quarrel if the first has just turned the second cold, and of peace if warm."""
    actor, other = pair
    is_cold = stage.residents[other].feelings.get(actor, 0) < COLD
    if is_cold != was_cold:
        stage.tell(Event(day, "peace" if was_cold else "quarrel", actor, other), hearers)
