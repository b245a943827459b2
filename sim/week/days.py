"""How a day is spent: alone, or with others and in talk."""

from runtime.seeds import shuffled
from runtime.tasks import together
from sim.referees.rules import Deed, Party, Verdict
from sim.repetition import repeats
from sim.scenes.stage import Stage
from sim.scenes.talk import Talk
from sim.state import rules
from sim.state.dealings import work_on_project
from sim.state.resident import ACTIVITIES, Event, Meeting
from sim.worlds.world import Good

_TREAT = "a treat"  # the option of buying nothing in particular
_OFFERS = 3  # how many goods a shopper chooses from
_IN_PASSING = 4  # the most utterances of a chance encounter


async def alone(stage: Stage, name: str, day: int) -> None:
    """Has a resident choose an activity for the day, and applies the referee's verdict on it."""
    party = stage.party(name, day)
    referee = stage.referee(name, day)
    deed = await _choose_deed(stage, party, day, in_words=referee.reads_words)
    verdict = await referee.activity(party, deed)
    if verdict.out_of_character:
        stage.minds[name].flag_out_of_character()
    (money,) = stage.enact(verdict, name)
    event = Event(
        day,
        "activity",
        name,
        what=deed.what,
        outcome=verdict.outcome,
        text=deed.words,
        money=money,
        place=deed.place,
        energy=party.state.energy,
    )
    stage.tell(event)
    if deed.good:
        bought = rules.acquire(stage.residents[name], deed.good.name, stage.settings.possessions)
        stage.residents[name] = bought
        stage.tell(Event(day, "purchase", name, what=deed.good.name, place=deed.place))
    _narrate(stage, verdict, day, name)


async def _choose_deed(stage: Stage, party: Party, day: int, in_words: bool) -> Deed:
    """Asks a resident what they do today and, if `in_words`, how they go about it."""
    name, me = party.name, party.state
    mind = stage.minds[name]
    what = await mind.choose("day", ACTIVITIES, day=day, me=me)
    place = party.job.place if what == "work" else stage.cast.place_for(what, stage.week, day, name)
    good = await _pick_out(stage, name, day) if what == "shop" else None
    words = None
    if in_words:
        words = await mind.write(
            "deed", stage.settings.sentences, judged=True, what=what, place=place, good=good, me=me
        )
    earlier = mind.done("activity")
    return Deed(
        what=what,
        place=place,
        skill=me.aim.skill if what == "study" else "",
        times_before=sum(event.what == what for event in earlier),
        good=good,
        words=words or "",
        stale=repeats(words, (event.text for event in earlier)) if words else False,
    )


async def _pick_out(stage: Stage, name: str, day: int) -> Good | None:
    """Offers a shopper a few goods that they can afford and lack. Returns the one they choose."""
    me, goods = stage.residents[name], stage.cast.goods
    new = [good for good in goods if goods[good].price <= me.money and good not in me.possessions]
    offers = shuffled(new, stage.cast.seed, stage.week, day, name)[:_OFFERS]
    if not (offers and stage.settings.possessions):
        return None
    options = list(dict.fromkeys([_TREAT, *offers]))
    chosen = await stage.minds[name].choose(
        "buy", options, offers=[goods[offer] for offer in offers], me=me
    )
    return goods[chosen] if chosen in offers else None


async def meet(stage: Stage, meeting: Meeting) -> None:
    """Plays an outing or a chance encounter: first its effects, and then the talk."""
    people, day = meeting.people, meeting.day
    referee = stage.referee(people[0], day, meeting.what)
    by_chance = meeting.what == "encounter"
    if by_chance:
        verdict = Verdict("", tuple(rules.Effect(belonging=1) for _ in people))
    else:
        verdict = await referee.outing([stage.party(name, day) for name in people], meeting)
    for name, money in zip(people, stage.enact(verdict, *people), strict=True):
        event = Event(
            day,
            "encounter" if by_chance else "outing",
            name,
            what=meeting.what,
            text=meeting.title,
            money=money,
            place=meeting.place,
            company=_company(meeting, name),
        )
        stage.tell(event)
    _narrate(stage, verdict, day, *people)
    if meeting.what == "practice":
        _advance_projects(stage, meeting)
    if len(people) > 1:
        await together(
            stage.recall(name, ", ".join(_company(meeting, name)), day) for name in people
        )
    turns = stage.settings.talk_turns
    turns = min(turns, _IN_PASSING) if by_chance else turns * len(people) // 2
    await Talk(stage, referee, list(people), day).run(turns)


def _company(meeting: Meeting, name: str) -> tuple[str, ...]:
    return tuple(other for other in meeting.people if other != name)


def _advance_projects(stage: Stage, meeting: Meeting) -> None:
    """Counts a day of practice towards each project whose partners are both there."""
    parties = {name: stage.party(name, meeting.day) for name in meeting.people}
    for name, party in parties.items():
        project = party.state.project
        if project and project.partner in parties:
            after, event = work_on_project(party, parties[project.partner], meeting.day)
            stage.residents[name] = after
            stage.tell(event, [name])


def _narrate(stage: Stage, verdict: Verdict, day: int, *people: str) -> None:
    if verdict.narration:
        stage.tell(Event(day, "narration", people[0], text=verdict.narration), people)
