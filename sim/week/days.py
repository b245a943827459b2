"""How a day is spent: alone, or with others and in talk."""

from dataclasses import replace

from runtime.seeds import shuffled
from runtime.tasks import together
from sim.referees.rules import Deed, Verdict
from sim.repetition import repeats
from sim.scenes.stage import Stage
from sim.scenes.talk import Talk
from sim.state import rules
from sim.state.dealings import work_on_project
from sim.state.resident import ACTIVITIES, Event, Meeting
from sim.worlds.world import Good

_TREAT, _OFFERS = "a treat", 3
_IN_PASSING = 4  # the most utterances of a chance encounter


async def alone(stage: Stage, name: str, day: int) -> None:
    mind, party = stage.minds[name], stage.party(name, day)
    me, referee = party.state, stage.referee(name, day)
    what = await mind.choose("day", ACTIVITIES, day=day, me=me)
    place = party.job.place if what == "work" else stage.cast.place_for(what, stage.week, day, name)
    good = await _pick_out(stage, name, day) if what == "shop" else None
    words = None
    if referee.reads_words:
        values = {"what": what, "place": place, "good": good, "me": me}
        words = await mind.write("deed", stage.settings.sentences, judged=True, **values)
    times_before = sum(event.what == what for event in mind.done("activity"))
    deed = Deed(
        what, place, me.aim.skill if what == "study" else "", times_before, good, words or ""
    )
    stale = bool(words) and repeats(deed.words, (event.text for event in mind.done("activity")))
    verdict = await referee.activity(party, replace(deed, stale=stale))
    if verdict.out_of_character:
        mind.flag_out_of_character()
    (money,) = stage.enact(verdict, name)
    event = Event(day, "activity", name, "", what, verdict.outcome, deed.words, money, place)
    stage.tell(replace(event, energy=me.energy))
    if good:
        bought = rules.acquire(stage.residents[name], good.name, stage.settings.possessions)
        stage.residents[name] = bought
        stage.tell(Event(day, "purchase", name, what=good.name, place=place))
    _narrate(stage, verdict, day, name)


async def _pick_out(stage: Stage, name: str, day: int) -> Good | None:
    me, goods = stage.residents[name], stage.cast.goods
    new = (good for good in goods if goods[good].price <= me.money and good not in me.possessions)
    offers = shuffled(new, stage.cast.seed, stage.week, day, name)[:_OFFERS]
    if not (offers and stage.settings.possessions):
        return None
    options = list(dict.fromkeys([_TREAT, *offers]))
    chosen = await stage.minds[name].choose(
        "buy", options, offers=[goods[o] for o in offers], me=me
    )
    return goods[chosen] if chosen in offers else None


async def meet(stage: Stage, meeting: Meeting) -> None:
    people, day = meeting.people, meeting.day
    referee = stage.referee(people[0], day, meeting.what)
    chance = meeting.what == "encounter"
    verdict = Verdict("", (rules.Effect(belonging=1),) * len(people))
    if not chance:
        verdict = await referee.outing([stage.party(name, day) for name in people], meeting)
    for name, money in zip(people, stage.enact(verdict, *people), strict=True):
        event = Event(
            day,
            "encounter" if chance else "outing",
            name,
            what=meeting.what,
            text=meeting.title,
            money=money,
            place=meeting.place,
            company=tuple(other for other in people if other != name),
        )
        stage.tell(event)
    _narrate(stage, verdict, day, *people)
    if meeting.what == "practice":
        _advance_projects(stage, meeting)
    await together(
        stage.recall(name, ", ".join(other for other in people if other != name), day)
        for name in people
        if len(people) > 1
    )
    turns = stage.settings.talk_turns
    turns = min(turns, _IN_PASSING) if chance else turns * len(people) // 2
    await Talk(stage, referee, list(people), day).run(turns)


def _advance_projects(stage: Stage, meeting: Meeting) -> None:
    parties = {name: stage.party(name, meeting.day) for name in meeting.people}
    for name, party in parties.items():
        if (project := party.state.project) and project.partner in parties:
            stage.residents[name], event = work_on_project(
                party, parties[project.partner], meeting.day
            )
            stage.tell(event, [name])


def _narrate(stage: Stage, verdict: Verdict, day: int, *people: str) -> None:
    if verdict.narration:
        stage.tell(Event(day, "narration", people[0], text=verdict.narration), people)
