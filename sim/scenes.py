"""How a day is spent: alone, or with somebody and in talk."""

from sim.contact import Meeting
from sim.referee import CLOSE, COLD, LOW
from sim.repetition import repeats
from sim.stage import Stage
from sim.state import ACTIVITIES, INTENTS, WEEKDAYS, Event

_LEAVE = "leave"


async def alone(stage: Stage, name: str, day: int) -> None:
    mind, me = stage.minds[name], stage.residents[name]
    what = await mind.choose("day", ACTIVITIES, day=WEEKDAYS[day - 1], me=me)
    times_before = sum(event.kind == "activity" and event.what == what for event in mind.events)
    verdict = await stage.referee.activity(stage.party(name, day), what, times_before)
    (money,) = stage.enact(verdict, name)
    stage.tell(Event(day, "activity", name, what=what, outcome=verdict.outcome, money=money))


async def meet(stage: Stage, meeting: Meeting) -> None:
    host, guest, day = meeting.host, meeting.guest, meeting.day
    verdict = await stage.referee.outing(
        stage.party(host, day), stage.party(guest, day), meeting.what
    )
    costs = stage.enact(verdict, host, guest)
    for name, other, money in zip((host, guest), (guest, host), costs, strict=True):
        stage.minds[name].perceive(Event(day, "outing", name, other, meeting.what, money=money))
    await _talk(stage, host, guest, day)


async def _talk(stage: Stage, speaker: str, listener: str, day: int) -> None:
    """Turn by turn, an intent and then words, until one leaves, repeats, or the turns run out."""
    said: list[Event] = []
    for turn in range(stage.settings.talk_turns):
        mind, other = stage.minds[speaker], stage.party(listener, day)
        feeling = other.state.feelings.get(speaker, 0)
        options = INTENTS if turn == 0 else (*INTENTS, _LEAVE)
        intent = await mind.choose(
            "intent",
            options,
            day=WEEKDAYS[day - 1],
            first=turn < 2,
            other={"name": listener, "likes": other.persona.likes},
            low=other.state.mood < LOW,
            cold=feeling < COLD,
            warm=feeling >= CLOSE,
        )
        if intent == _LEAVE:
            stage.tell(Event(day, "leave", speaker, listener))
            return
        words = await mind.write("words", stage.settings.sentences, intent=intent, other=listener)
        if words is None:
            return
        earlier = [event.what for event in said if event.actor == speaker]
        verdict = await stage.referee.utterance(
            stage.party(speaker, day), other, intent, words, earlier
        )
        stage.enact(verdict, speaker, listener)
        event = Event(day, "say", speaker, listener, intent, verdict.outcome, words)
        stage.tell(event)
        if repeats(words, (line.text for line in said)):
            return
        said.append(event)
        speaker, listener = listener, speaker
