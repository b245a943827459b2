"""The contact stage: plans are kept or cancelled, proposed, answered, and clashes are settled."""

from collections import defaultdict
from collections.abc import Iterable

from runtime.frozen import replace
from runtime.seeds import derive, shuffled
from runtime.tasks import together
from sim.scenes.stage import Stage
from sim.state.resident import OUTINGS, WEEKDAYS, Event, Meeting, Resident
from sim.state.rules import Effect
from sim.worlds.casts import Cast
from sim.worlds.names import NOBODY

_WEEKS = ("this week", "next week", "in two weeks", "in three weeks", "in four weeks")


def circle(cast: Cast, name: str, me: Resident, week: int, size: int) -> list[str]:
    """Returns whom a resident thinks of this week: commitments, strong ties, and a few by luck."""
    committed = [me.partner, me.project.partner if me.project else ""]
    committed += [loan.lender for loan in me.loans if loan.borrower == name]
    strongest = sorted(me.feelings, key=lambda other: (-abs(me.feelings[other]), other))
    known = [other for other in dict.fromkeys(committed + strongest) if other]
    chosen = dict.fromkeys(known[: size * 2 // 3])
    draws = 0
    while len(chosen) < min(size, len(cast.names) - 1):
        other = cast.names[derive(cast.seed, week, name, "circle", draws) % len(cast.names)]
        draws += 1
        if other != name:
            chosen[other] = None
    return list(chosen)


def plan_on(me: Resident, week: int, day: int) -> Meeting | None:
    """Returns the resident's plan for that day, if they have one."""
    return next((plan for plan in me.plans if (plan.week, plan.day) == (week, day)), None)


def book(stage: Stage, meeting: Meeting) -> None:
    """Adds the meeting to the plans of each of its people."""
    for name in meeting.people:
        me = stage.residents[name]
        plans = sorted([*me.plans, meeting], key=lambda plan: (plan.week, plan.day))
        stage.residents[name] = replace(me, plans=tuple(plans))


def _about(meeting: Meeting, kind: str, actor: str, other: str = "", outcome: str = "") -> Event:
    """Returns an event that concerns a meeting, and happens before the week's first day."""
    when = (meeting.week, meeting.day)
    return Event(0, kind, actor, other, meeting.what, outcome, place=meeting.place, when=when)


async def confirm_plans(stage: Stage) -> None:
    """Has each resident keep or cancel the plans that earlier weeks made for this one."""

    async def cancelled_days(name: str) -> list[int]:
        mind = stage.minds[name]
        days = []
        for plan in stage.residents[name].plans:
            if plan.week == stage.week:
                mind.enter(plan.day, "planning")
                answer = await mind.choose("confirm", ("keep", "cancel"), plan=plan, name=name)
                if answer == "cancel":
                    days.append(plan.day)
        return days

    names = stage.cast.names
    cancellations = await together(cancelled_days(name) for name in names)
    for name, days in zip(names, cancellations, strict=True):
        for day in days:
            plan = plan_on(stage.residents[name], stage.week, day)
            if plan:  # it is gone if the others have all cancelled already
                _cancel(stage, name, plan)


def _cancel(stage: Stage, name: str, plan: Meeting) -> None:
    """Takes a resident out of a plan, which the others resent. It goes on if two are left in it."""
    rest = tuple(other for other in plan.people if other != name)
    for other in plan.people:
        me = stage.residents[other]
        kept = tuple(each for each in me.plans if each != plan)
        stage.residents[other] = replace(me, plans=kept)
    for other in rest:
        stage.affect(other, Effect(mood=-3, feelings={name: -5}, respect={name: -3}))
    stage.tell(replace(_about(plan, "cancel", name), company=rest), plan.people)
    if len(rest) > 1:
        book(stage, replace(plan, people=rest))


async def make_plans(stage: Stage, circles: dict[str, list[str]]) -> None:
    """Has each resident propose at most one outing, and books those that a guest accepts.

    Where plans clash, one from an earlier week wins. Among this week's, luck decides.
    """
    hosts = shuffled(circles, stage.cast.seed, stage.week, "contact")
    proposed = await together(_propose(stage, host, circles[host]) for host in hosts)
    proposals = [meeting for meeting in proposed if meeting]
    inboxes = defaultdict(list)
    for meeting in proposals:
        for guest in meeting.people[1:]:
            inboxes[guest].append(meeting)
    answered = await together(_answer(stage, guest, inbox) for guest, inbox in inboxes.items())
    answers = dict(zip(inboxes, answered, strict=True))
    for meeting in proposals:
        _settle(stage, meeting, answers)


def _settle(stage: Stage, meeting: Meeting, answers: dict[str, dict[Meeting, str]]) -> None:
    """Tells the host each guest's answer, and books the meeting with those who can come."""
    host, *guests = meeting.people
    coming = []
    for guest in guests:
        answer = answers[guest][meeting]
        stage.tell(_about(meeting, "invite", host, guest))
        if answer == "decline":
            stage.affect(host, Effect(mood=-3 / len(guests), feelings={guest: -4}))
        elif _booked(stage, meeting, (host, guest)):
            stage.tell(_about(meeting, "clash", host, guest, answer))
            continue
        else:
            coming.append(guest)
        stage.tell(_about(meeting, "answer", guest, host, answer))
    if coming:
        book(stage, replace(meeting, people=(host, *coming)))


def _booked(stage: Stage, meeting: Meeting, names: Iterable[str]) -> bool:
    """Returns whether any of these residents already has a plan on the meeting's day."""
    return any(plan_on(stage.residents[name], meeting.week, meeting.day) for name in names)


async def _propose(stage: Stage, host: str, others: list[str]) -> Meeting | None:
    """Asks the host whom to invite, to what and when. Returns None if they invite nobody."""
    mind, settings = stage.minds[host], stage.settings
    guests = await mind.choose_some("invite", NOBODY, others, settings.group - 1)
    if not guests:
        return None
    days = WEEKDAYS[: settings.days]
    weeks = _WEEKS[: settings.weeks_ahead + 1]
    fields = {"outings": OUTINGS, "when": days}
    if len(weeks) > 1:
        fields["weeks"] = weeks
    plan = await mind.decide("arrange", fields, guests=guests, days=days)
    week = stage.week + weeks.index(plan.get("weeks", weeks[0]))
    place = stage.cast.place_for(plan["outings"], stage.week, host)
    day = days.index(plan["when"]) + 1
    return Meeting((host, *guests), plan["outings"], week, day, place)


async def _answer(stage: Stage, guest: str, inbox: list[Meeting]) -> dict[Meeting, str]:
    """Returns the guest's answer to each invitation. They aren't asked if that day is taken."""
    mind = stage.minds[guest]
    answers = {}
    for meeting in inbox:
        if _booked(stage, meeting, [guest]):
            answers[meeting] = "clash"
        else:
            mind.face(meeting.people[0])
            answers[meeting] = await mind.choose(
                "answer", ("decline", "accept"), plan=meeting, week=stage.week, name=guest
            )
    return answers
