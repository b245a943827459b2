"""The rules of what two residents can do with each other besides talk. Nothing makes them do it."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from sim.referees.rules import CLOSE, TIRED, Party
from sim.settings import WorldSettings
from sim.state import rules
from sim.state.resident import NEWSWORTHY, Event, Fact, Loan, Project, Resident
from sim.state.rules import Effect, apply
from sim.worlds.world import ADULT

SHORT = 100  # of money
_LOAN_WEEKS, _PROJECT_WEEKS = 4, 10
_SESSIONS, _PRIZE = 2.5, 120  # of practice in good form, to finish a project; and what each earns

Outcome = tuple[Resident, Resident, Event]  # the speaker, the listener, and what happened


@dataclass(frozen=True)
class Approach:
    speaker: Party
    listener: Party
    week: int
    day: int
    settings: WorldSettings
    news: dict[str, Fact] = field(default_factory=dict)  # that the speaker could tell, by person

    def event(self, kind: str, what: str = "", money: int = 0) -> Event:
        return Event(self.day, kind, self.speaker.name, self.listener.name, what, money=money)

    @property
    def loan(self) -> Loan | None:
        """Between the two, either way."""
        loans = self.speaker.state.loans
        return next((x for x in loans if self.listener.name in (x.lender, x.borrower)), None)


class Dealing(ABC):
    needs_consent = False

    @abstractmethod
    def subjects(self, at: Approach) -> Sequence[str]:
        """What the speaker could make it about, by what they know. Empty if it isn't open."""

    def topic(self, subject: str) -> str:
        """What the speaker is asked to put into words."""
        return subject

    def possible(self, at: Approach, subject: str) -> bool:
        """Whether the listener is in a position to agree."""
        return True

    @abstractmethod
    def settle(self, at: Approach, subject: str) -> Outcome: ...


def _regard(other: Party, feeling: float, respect: float = 0, esteem: float = 0) -> Effect:
    return Effect(esteem=esteem, feelings={other.name: feeling}, respect={other.name: respect})


class Gossip(Dealing):
    def subjects(self, at: Approach) -> Sequence[str]:
        return list(at.news)

    def settle(self, at: Approach, subject: str) -> Outcome:
        fact, hearer = at.news[subject], at.listener.state
        if fact not in hearer.news:
            weight = NEWSWORTHY[fact.kind]
            change = Effect(feelings={subject: min(0, weight / 2)}, respect={subject: weight})
            hearer = rules.learn(apply(hearer, change), fact)
        return at.speaker.state, hearer, replace(at.event("news"), fact=fact)


class Give(Dealing):
    def subjects(self, at: Approach) -> Sequence[str]:
        return at.speaker.state.possessions if at.settings.possessions else ()

    def settle(self, at: Approach, subject: str) -> Outcome:
        giver, taker = at.speaker.state, at.listener.state
        price = next(good.price for good in at.speaker.goods if good.name == subject)
        pleasure = 1 if subject in taker.possessions else min(10, 3 + price / 25)
        taker = rules.acquire(taker, subject, at.settings.possessions)
        giver = replace(giver, possessions=tuple(g for g in giver.possessions if g != subject))
        return giver, apply(taker, _regard(at.speaker, pleasure)), at.event("gift", subject)


class Help(Dealing):
    """The helper takes on chores for somebody ill or tired, or teaches the skill they are after."""

    def subjects(self, at: Approach) -> Sequence[str]:
        needy = at.listener.state
        skill = needy.aim.skill
        chores = ["the chores"] if needy.ill or needy.energy < TIRED else []
        ahead = at.speaker.state.skills.get(skill, 0) - needy.skills.get(skill, 0)
        return chores or ([skill] if ahead > 10 else [])

    def settle(self, at: Approach, subject: str) -> Outcome:
        taught = subject == at.listener.state.aim.skill
        relief = Effect(skills={subject: 2}) if taught else Effect(energy=12)
        helped = apply(apply(at.listener.state, relief), _regard(at.speaker, 7, respect=4))
        helper = apply(at.speaker.state, Effect(energy=-10, esteem=3))
        return helper, helped, at.event("help", subject)


def _paid(resident: Resident, amount: int, loans: tuple[Loan, ...]) -> Resident:
    """What a resident pays out is owed to them, or is owed by them no more."""
    return replace(
        resident, money=resident.money - amount, lent=resident.lent + amount, loans=loans
    )


class Borrow(Dealing):
    needs_consent = True

    def subjects(self, at: Approach) -> Sequence[str]:
        me = at.speaker.state
        return ("$50", "$150") if me.money < SHORT and not at.loan and len(me.loans) < 2 else ()

    def possible(self, at: Approach, subject: str) -> bool:
        lender = at.listener.state
        return lender.money >= int(subject[1:]) and len(lender.loans) < 4

    def settle(self, at: Approach, subject: str) -> Outcome:
        borrower, lender = at.speaker.state, at.listener.state
        loan = Loan(at.listener.name, at.speaker.name, int(subject[1:]), at.week + _LOAN_WEEKS)
        borrower = _paid(borrower, -loan.amount, (*borrower.loans, loan))
        event = Event(at.day, "loan", loan.lender, loan.borrower, subject, money=-loan.amount)
        lender = _paid(lender, loan.amount, (*lender.loans, loan))
        return apply(borrower, _regard(at.listener, 6, esteem=-2)), lender, event


class Repay(Dealing):
    def subjects(self, at: Approach) -> Sequence[str]:
        loan, me = at.loan, at.speaker
        # Not in the week of the loan, or to borrow and repay at once would win trust for nothing.
        if loan and loan.borrower == me.name and loan.due < at.week + _LOAN_WEEKS:
            return [f"${loan.amount}"] if loan.amount <= me.state.money else ()
        return ()

    def settle(self, at: Approach, subject: str) -> Outcome:
        amount = int(subject[1:])
        borrower, lender = (
            _paid(party.state, paid, tuple(x for x in party.state.loans if x != at.loan))
            for party, paid in ((at.speaker, amount), (at.listener, -amount))
        )
        lender = apply(lender, _regard(at.speaker, 3, respect=5))
        return borrower, lender, at.event("repayment", subject, -amount)


class TeamUp(Dealing):
    needs_consent = True

    def subjects(self, at: Approach) -> Sequence[str]:
        return () if at.speaker.state.project else [at.speaker.state.aim.skill]

    def possible(self, at: Approach, subject: str) -> bool:
        return at.listener.state.project is None

    def settle(self, at: Approach, subject: str) -> Outcome:
        first, second = (
            replace(me.state, project=Project(other.name, subject, at.week + _PROJECT_WEEKS))
            for me, other in ((at.speaker, at.listener), (at.listener, at.speaker))
        )
        return first, second, at.event("project", subject)


class Court(Dealing):
    needs_consent = True

    def subjects(self, at: Approach) -> Sequence[str]:
        me, other = at.speaker.persona, at.listener.persona
        # By the persona's age and not the current one: a child's description doesn't grow up.
        adults = min(me.age, other.age) >= ADULT
        related = other.name in me.family or me.name in other.family
        free = not at.speaker.state.partner and at.speaker.feeling_for(at.listener) >= CLOSE
        return [""] if adults and free and not related else ()

    def possible(self, at: Approach, subject: str) -> bool:
        return not at.listener.state.partner

    def settle(self, at: Approach, subject: str) -> Outcome:
        first, second = (
            apply(replace(me.state, partner=other.name), Effect(mood=10, belonging=10))
            for me, other in ((at.speaker, at.listener), (at.listener, at.speaker))
        )
        return first, second, at.event("partnership")


class BreakUp(Dealing):
    def subjects(self, at: Approach) -> Sequence[str]:
        return [""] if at.speaker.state.partner == at.listener.name else ()

    def settle(self, at: Approach, subject: str) -> Outcome:
        loss = Effect(mood=-12, belonging=-12)
        leaver, left = (
            apply(replace(p.state, partner=""), loss) for p in (at.speaker, at.listener)
        )
        return leaver, apply(left, _regard(at.speaker, -20, esteem=-6)), at.event("breakup")


DEALINGS: dict[str, Dealing] = {
    **{"gossip": Gossip(), "give": Give(), "help": Help(), "borrow": Borrow(), "repay": Repay()},
    **{"team up": TeamUp(), "court": Court(), "break up": BreakUp()},
}


def work_on_project(me: Party, partner: Party, day: int) -> tuple[Resident, Event]:
    """One side of a day's practice together. Both sides come to the same progress."""
    project = me.state.project
    assert project, "only partners in a project work on it"
    progress = round(project.progress + (me.form + partner.form) / 2 / _SESSIONS, 3)
    if progress < 1:
        state = replace(me.state, project=replace(project, progress=progress))
        return state, Event(day, "progress", me.name, partner.name, project.skill)
    reward = replace(_regard(partner, 8, 10, esteem=12), money=_PRIZE, skills={project.skill: 5})
    event = Event(day, "success", me.name, partner.name, project.skill, money=_PRIZE)
    return apply(replace(me.state, project=None), reward), event
