"""The contact stage: invitations, their answers, and the meetings that result."""

from collections import defaultdict
from dataclasses import dataclass

from runtime.seeds import derive, shuffled
from runtime.tasks import together
from sim.casts import Cast
from sim.stage import Stage
from sim.state import OUTINGS, WEEKDAYS, Event, Resident
from sim.worlds import NOBODY


@dataclass(frozen=True)
class Meeting:
    host: str
    guest: str
    what: str
    day: int


def circle(cast: Cast, name: str, resident: Resident, week: int, size: int) -> list[str]:
    """Whom a resident thinks of this week: the strongest ties, and always a few others by luck."""
    strongest = sorted(resident.feelings, key=lambda other: (-abs(resident.feelings[other]), other))
    chosen = dict.fromkeys(strongest[: size * 2 // 3])
    draws = 0
    while len(chosen) < min(size, len(cast.names) - 1):
        other = cast.names[derive(cast.seed, week, name, "circle", draws) % len(cast.names)]
        draws += 1
        if other != name:
            chosen[other] = None
    return shuffled(chosen, cast.seed, week, name, "order")


async def make_plans(stage: Stage, circles: dict[str, list[str]]) -> list[Meeting]:
    """Each resident invites one other at most. Who is heard first is down to luck."""
    hosts = shuffled(circles, stage.cast.seed, stage.week, "contact")
    proposed = await together(_invite(stage, host, circles[host]) for host in hosts)
    invitations = [meeting for meeting in proposed if meeting]
    inboxes = defaultdict(list)
    for meeting in invitations:
        inboxes[meeting.guest].append(meeting)
    answers: dict[Meeting, str] = {}
    for inbox in await together(_answer(stage, inbox) for inbox in inboxes.values()):
        answers |= inbox

    meetings = []
    booked: set[tuple[str, int]] = set()
    for meeting in invitations:
        host, guest = meeting.host, meeting.guest
        stage.tell(Event(0, "invite", host, guest, meeting.what, text=WEEKDAYS[meeting.day - 1]))
        stage.tell(Event(0, "answer", guest, host, meeting.what, answers[meeting]))
        needed = {(host, meeting.day), (guest, meeting.day)}
        if answers[meeting] == "decline":
            verdict = await stage.referee.refusal(stage.party(host, 0), stage.party(guest, 0))
            stage.enact(verdict, host, guest)
        elif needed & booked:
            stage.tell(Event(0, "clash", host, guest, meeting.what))
        else:
            booked |= needed
            meetings.append(meeting)
    return meetings


async def _invite(stage: Stage, host: str, others: list[str]) -> Meeting | None:
    mind = stage.minds[host]
    guest = await mind.choose("invite", (NOBODY, *others))
    if guest == NOBODY:
        return None
    days = WEEKDAYS[: stage.settings.days]
    plan = await mind.decide("arrange", {"outings": OUTINGS, "when": days}, guest=guest, days=days)
    return Meeting(host, guest, plan["outings"], days.index(plan["when"]) + 1)


async def _answer(stage: Stage, inbox: list[Meeting]) -> dict[Meeting, str]:
    return {
        meeting: await stage.minds[meeting.guest].choose(
            "answer",
            ("decline", "accept"),
            host=meeting.host,
            what=meeting.what,
            day=WEEKDAYS[meeting.day - 1],
        )
        for meeting in inbox
    }
