"""The rules of what two residents can do with each other besides talk. Nothing makes them do it."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field

from runtime.frozen import replace
from sim.referees.rules import CLOSE, TIRED, Party
from sim.settings import WorldSettings
from sim.state import rules
from sim.state.resident import NEWSWORTHY, Event, Fact, Loan, Project, Resident
from sim.state.rules import Effect, apply
from sim.worlds.world import ADULT

SHORT = 100  # a resident with less money than this is short of it
_LOAN_WEEKS = 4
_PROJECT_WEEKS = 10
_SESSIONS = 2.5  # days of practice in good form that finish a project
_PRIZE = 120  # what each partner earns by finishing one

Outcome = tuple[Resident, Resident, Event]  # the speaker, the listener, and what happened


@dataclass(frozen=True)
class Approach:
    """The situation in which a speaker may propose a dealing to a listener."""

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
        """Returns the loan between the two, whichever of them is the lender."""
        for loan in self.speaker.state.loans:
            if self.listener.name in (loan.lender, loan.borrower):
                return loan
        return None


class Dealing(ABC):
    """Something that a speaker can do with a listener, and that changes their states."""

    needs_consent = False

    @abstractmethod
    def subjects(self, at: Approach) -> Sequence[str]:
        """Returns what the speaker can make it about, by what they know; none if it isn't open."""

    def topic(self, subject: str) -> str:
        """Returns what the speaker is asked to put into words."""
        return subject

    def possible(self, at: Approach, subject: str) -> bool:
        """Returns whether the listener is in a position to agree."""
        return True

    @abstractmethod
    def settle(self, at: Approach, subject: str) -> Outcome:
        """Carries the dealing out, and returns both new states and the event."""


def _regard(other: Party, feeling: float, respect: float = 0, esteem: float = 0) -> Effect:
    """Returns a change in what a resident feels for `other`, and in their own esteem."""
    return Effect(esteem=esteem, feelings={other.name: feeling}, respect={other.name: respect})


class Gossip(Dealing):
    """The speaker passes on news of somebody, which moves the listener's regard for them."""

    def subjects(self, at: Approach) -> Sequence[str]:
        return list(at.news)

    def settle(self, at: Approach, subject: str) -> Outcome:
        fact = at.news[subject]
        hearer = at.listener.state
        if fact not in hearer.news:
            weight = NEWSWORTHY[fact.kind]
            change = Effect(feelings={subject: min(0, weight / 2)}, respect={subject: weight})
            hearer = rules.learn(apply(hearer, change), fact)
        return at.speaker.state, hearer, replace(at.event("news"), fact=fact)


class Give(Dealing):
    """The speaker hands over a possession."""

    def subjects(self, at: Approach) -> Sequence[str]:
        return at.speaker.state.possessions if at.settings.possessions else ()

    def settle(self, at: Approach, subject: str) -> Outcome:
        giver, taker = at.speaker.state, at.listener.state
        price = next(good.price for good in at.speaker.goods if good.name == subject)
        pleasure = 1 if subject in taker.possessions else min(10, 3 + price / 25)
        taker = rules.acquire(taker, subject, at.settings.possessions)
        kept = tuple(good for good in giver.possessions if good != subject)
        giver = replace(giver, possessions=kept)
        return giver, apply(taker, _regard(at.speaker, pleasure)), at.event("gift", subject)


class Help(Dealing):
    """The helper takes on chores for somebody ill or tired, or teaches the skill they are after."""

    def subjects(self, at: Approach) -> Sequence[str]:
        needy = at.listener.state
        if needy.ill or needy.energy < TIRED:
            return ["the chores"]
        skill = needy.aim.skill
        ahead = at.speaker.state.skills.get(skill, 0) - needy.skills.get(skill, 0)
        return [skill] if ahead > 10 else []

    def settle(self, at: Approach, subject: str) -> Outcome:
        taught = subject == at.listener.state.aim.skill
        relief = Effect(skills={subject: 2}) if taught else Effect(energy=12)
        helped = apply(at.listener.state, relief)
        helped = apply(helped, _regard(at.speaker, 7, respect=4))
        helper = apply(at.speaker.state, Effect(energy=-10, esteem=3))
        return helper, helped, at.event("help", subject)


def _paid(resident: Resident, amount: int, loans: tuple[Loan, ...]) -> Resident:
    """Returns a resident with these `loans`, after they pay out `amount`, which may be negative.

    Their wealth stays the same: what they pay out is now owed to them, or no longer owed by them.
    """
    return replace(
        resident, money=resident.money - amount, lent=resident.lent + amount, loans=loans
    )


def _amount(subject: str) -> int:
    return int(subject.removeprefix("$"))


class Borrow(Dealing):
    """The speaker, who is short of money, asks the listener for a loan."""

    needs_consent = True

    def subjects(self, at: Approach) -> Sequence[str]:
        me = at.speaker.state
        may_borrow = me.money < SHORT and not at.loan and len(me.loans) < 2
        return ("$50", "$150") if may_borrow else ()

    def possible(self, at: Approach, subject: str) -> bool:
        lender = at.listener.state
        return lender.money >= _amount(subject) and len(lender.loans) < 4

    def settle(self, at: Approach, subject: str) -> Outcome:
        borrower, lender = at.speaker.state, at.listener.state
        loan = Loan(at.listener.name, at.speaker.name, _amount(subject), at.week + _LOAN_WEEKS)
        borrower = _paid(borrower, -loan.amount, (*borrower.loans, loan))
        lender = _paid(lender, loan.amount, (*lender.loans, loan))
        event = Event(at.day, "loan", loan.lender, loan.borrower, subject, money=-loan.amount)
        return apply(borrower, _regard(at.listener, 6, esteem=-2)), lender, event


class Repay(Dealing):
    """The speaker pays back their loan from the listener."""

    def subjects(self, at: Approach) -> Sequence[str]:
        loan = at.loan
        if not loan or loan.borrower != at.speaker.name:
            return ()
        # Not in the week of the loan, or to borrow and repay at once would win trust for nothing.
        is_new = loan.due >= at.week + _LOAN_WEEKS
        if is_new or loan.amount > at.speaker.state.money:
            return ()
        return [f"${loan.amount}"]

    def settle(self, at: Approach, subject: str) -> Outcome:
        def other_loans(resident: Resident) -> tuple[Loan, ...]:
            return tuple(loan for loan in resident.loans if loan != at.loan)

        amount = _amount(subject)
        borrower, lender = at.speaker.state, at.listener.state
        borrower = _paid(borrower, amount, other_loans(borrower))
        lender = _paid(lender, -amount, other_loans(lender))
        lender = apply(lender, _regard(at.speaker, 3, respect=5))
        return borrower, lender, at.event("repayment", subject, -amount)


class TeamUp(Dealing):
    """The two start a project in the skill that the speaker is after."""

    needs_consent = True

    def subjects(self, at: Approach) -> Sequence[str]:
        return () if at.speaker.state.project else [at.speaker.state.aim.skill]

    def possible(self, at: Approach, subject: str) -> bool:
        return at.listener.state.project is None

    def settle(self, at: Approach, subject: str) -> Outcome:
        due = at.week + _PROJECT_WEEKS
        speaker = replace(at.speaker.state, project=Project(at.listener.name, subject, due))
        listener = replace(at.listener.state, project=Project(at.speaker.name, subject, due))
        return speaker, listener, at.event("project", subject)


class Court(Dealing):
    """The two become partners, if both are single adults and they aren't related."""

    needs_consent = True

    def subjects(self, at: Approach) -> Sequence[str]:
        me, other = at.speaker.persona, at.listener.persona
        # By the persona's age and not the current one: a child's description doesn't grow up.
        adults = min(me.age, other.age) >= ADULT
        related = me.may_be_kin_of(other)
        single = not at.speaker.state.partner
        fond = at.speaker.feeling_for(at.listener) >= CLOSE
        return [""] if adults and single and fond and not related else ()

    def possible(self, at: Approach, subject: str) -> bool:
        return not at.listener.state.partner

    def settle(self, at: Approach, subject: str) -> Outcome:
        joy = Effect(mood=10, belonging=10)
        speaker = apply(replace(at.speaker.state, partner=at.listener.name), joy)
        listener = apply(replace(at.listener.state, partner=at.speaker.name), joy)
        return speaker, listener, at.event("partnership")


class BreakUp(Dealing):
    """The speaker ends their partnership with the listener."""

    def subjects(self, at: Approach) -> Sequence[str]:
        return [""] if at.speaker.state.partner == at.listener.name else ()

    def settle(self, at: Approach, subject: str) -> Outcome:
        loss = Effect(mood=-12, belonging=-12)
        speaker = apply(replace(at.speaker.state, partner=""), loss)
        listener = apply(replace(at.listener.state, partner=""), loss)
        listener = apply(listener, _regard(at.speaker, -20, esteem=-6))
        return speaker, listener, at.event("breakup")


DEALINGS: dict[str, Dealing] = {
    "gossip": Gossip(),
    "give": Give(),
    "help": Help(),
    "borrow": Borrow(),
    "repay": Repay(),
    "team up": TeamUp(),
    "court": Court(),
    "break up": BreakUp(),
}


def work_on_project(me: Party, partner: Party, day: int) -> tuple[Resident, Event]:
    """Returns one partner's state and event after a day's practice together.

    It is called for each of the two, and both come to the same progress.
    """
    project = me.state.project
    assert project, "only partners in a project work on it"
    progress = round(project.progress + (me.form + partner.form) / 2 / _SESSIONS, 3)
    if progress < 1:
        state = replace(me.state, project=replace(project, progress=progress))
        return state, Event(day, "progress", me.name, partner.name, project.skill)
    regard = _regard(partner, 8, respect=10, esteem=12)
    reward = replace(regard, money=_PRIZE, skills={project.skill: 5})
    event = Event(day, "success", me.name, partner.name, project.skill, money=_PRIZE)
    return apply(replace(me.state, project=None), reward), event
