"""The rules of passing time: what the end of a week, and of a year, does to one resident."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

from runtime.frozen import replace
from runtime.seeds import uniform
from sim.state.resident import Event, Loan, Resident
from sim.state.rules import TOP_RANK, Effect, apply
from sim.worlds.casts import Cast
from sim.worlds.world import Job

LIVING_COST = {"frugal": 12, "modest": 20, "lavish": 34}  # a day
# What a week of each way of living does to health, mood and comfort.
_LIVING = {"frugal": (-1.5, -5, 2.5), "modest": (0, 0, 5.5), "lavish": (1, 8, 9)}
_ALLOWANCE = 9  # a day: the least that anyone is paid, a little short of a frugal life
_INTEREST = 0.02  # a week, on a negative balance
_BANKRUPT = -600  # a year that ends with less money than this ends in bankruptcy
_DISMISSED_BELOW = 15  # standing
_WRITTEN_OFF_AFTER = 10  # weeks overdue
_NEED_DECAY = 0.12
_SKILLS_KEPT = 12
_NEWS_WEEKS = 10  # after which news is forgotten
_LEVELS = ("low", "medium", "high")


def wage(job: Job, resident: Resident) -> float:
    """Returns what a good day's work pays, at the resident's rank."""
    return job.wage * (1 + 0.15 * resident.rank)


def affordable(resident: Resident, days: int) -> tuple[str, ...]:
    """Returns the ways of living that a resident can pay for. A frugal one is open on credit."""
    return tuple(
        spending
        for spending, cost in LIVING_COST.items()
        if spending == "frugal" or cost * days <= resident.money
    )


@dataclass(frozen=True)
class Habits:
    """What a resident's week amounted to, for the effects that come at its end."""

    spending: str
    focus: str
    activities: Sequence[str]
    met: Collection[str]


@dataclass
class Upkeep:
    """Ends a week or a year for one resident: it updates `me`, and collects the `events`.

    It reads and changes no other resident, so each one's week can end in its own time.
    """

    cast: Cast
    name: str
    week: int
    days: int
    me: Resident
    events: list[Event] = field(default_factory=list)

    def end_week(self, habits: Habits) -> None:
        self._settle_accounts(habits.spending)
        self._wear(habits)
        self._fall_ill_or_recover(habits.activities.count("rest"))
        self._promote()
        self._meet_deadlines()
        self._forget()

    def end_year(self) -> None:
        """Ages the resident and lets their traits shift. They may be dismissed or go bankrupt."""
        me = self.me
        persona = self.cast.personas[self.name]
        self.me = replace(
            me,
            age=me.age + 1,
            stamina=self._shifted_trait("stamina", me.stamina, persona.stamina, me.health),
            sociability=self._shifted_trait(
                "company", me.sociability, persona.sociability, me.belonging
            ),
        )
        if me.job and me.standing < _DISMISSED_BELOW:
            self.me = replace(self.me, job="", rank=max(0, me.rank - 1))
            self._happen("dismissal", Effect(mood=-12, esteem=-15), what=me.job)
        if me.money < _BANKRUPT:
            aim = me.aim
            if aim.kind == "savings":  # a debt that is forgiven mustn't count as money saved
                aim = replace(aim, start=aim.start - me.money)
            self.me = replace(self.me, money=0, possessions=(), aim=aim)
            self.me = apply(self.me, Effect(mood=-15, esteem=-15, comfort=-15))
            self.events.append(Event(self.days + 1, "bankruptcy", self.name, money=-me.money))

    def _happen(self, kind: str, effect: Effect, other: str = "", what: str = "") -> None:
        """Applies an effect, and records it as an event at the week's end."""
        before = self.me.money
        self.me = apply(self.me, effect)
        money = self.me.money - before
        self.events.append(Event(self.days + 1, kind, self.name, other, what, money=money))

    def _luck(self, *purpose: str) -> float:
        return uniform(self.cast.seed, self.week, self.name, *purpose)

    def _settle_accounts(self, spending: str) -> None:
        """Pays the resident, and charges their living costs and the interest on any debt."""
        me = self.me
        retainer = wage(self.cast.jobs[me.job], me) * self.days / 5 if me.job else 0
        self._happen("pay", Effect(money=round(max(retainer, _ALLOWANCE * self.days))))
        bill = round(LIVING_COST[spending] * self.days * (0.85 if me.partner else 1))
        health, mood, comfort = _LIVING[spending]
        goods = (self.cast.goods[name] for name in me.possessions)
        comfort += min(4, sum(good.price / 100 for good in goods if good.use == "comfort"))
        effect = Effect(health=health, mood=mood, comfort=comfort, money=-bill)
        self._happen("bill", effect, what=spending)
        if self.me.money < 0:
            self._happen("interest", Effect(mood=-6, money=round(_INTEREST * self.me.money)))

    def _wear(self, habits: Habits) -> None:
        """Applies the delayed effects: fitness and strain, needs, and what fades if neglected."""
        me = self.me
        kept_focus = habits.activities.count(habits.focus) >= min(2, self.days)
        needs = (me.belonging + me.esteem + me.comfort) / 3
        ageing = (me.age - 40) / 60

        def fading(levels: dict[str, float], share: float) -> dict[str, float]:
            """Returns the fall in each level: by `share`, or less for those they have seen."""
            changes = {}
            for other, level in levels.items():
                in_touch = other in habits.met or other == me.partner
                changes[other] = -level * (0.02 if in_touch else share)
            return changes

        effect = Effect(
            health=0.5 * me.fitness - 0.4 * me.strain + 0.05 * (45 - me.health) - ageing,
            energy=0.25 * (100 - me.energy),
            mood=(4 if kept_focus else -4) + 0.2 * (needs - me.mood),
            standing=-me.standing * (0.06 if "work" in habits.activities else 0.25),
            belonging=me.feelings.get(me.partner, 0) / 20 - _NEED_DECAY * me.belonging,
            esteem=-_NEED_DECAY * me.esteem,
            comfort=-_NEED_DECAY * me.comfort,
            skills={skill: -0.01 * level for skill, level in me.skills.items()},
            feelings=fading(me.feelings, 0.1),
            respect=fading(me.respect, 0.05),
        )
        self.me = apply(me, effect)

    def _fall_ill_or_recover(self, rests: int) -> None:
        me = self.me
        risk = 0.02 + me.strain / 50 + max(0, 45 - me.health) / 120
        if me.ill:  # an illness tends to linger, and less so with each day of rest
            risk += 0.3 * 0.3**rests
        ill = self._luck("illness") < risk
        self.me = replace(me, ill=ill, fitness=me.fitness / 2, strain=me.strain / 2)
        if ill and not me.ill:
            self._happen("illness", Effect(health=-5, mood=-5))
        elif me.ill and not ill:
            self._happen("recovery", Effect(mood=3))

    def _promote(self) -> None:
        me = self.me
        qualified = me.skills.get(self.cast.jobs[me.job].skill, 0) >= 30 + 12 * me.rank
        if me.job and me.standing >= 75 and qualified and me.rank < TOP_RANK:
            self.me = replace(me, rank=me.rank + 1, standing=20)
            self._happen("promotion", Effect(mood=12, esteem=12), what=me.job)

    def _meet_deadlines(self) -> None:
        """Deals with loans and a project that are due. Each of the two sides does its own part."""
        for loan in self.me.loans:
            if loan.due <= self.week:
                self._chase(loan)
        project = self.me.project
        if project and project.due <= self.week:
            self.me = replace(self.me, project=None)
            self._happen("abandonment", Effect(esteem=-4), project.partner, project.skill)

    def _chase(self, loan: Loan) -> None:
        """Sours the lender of a loan that is due, and in the end writes the loan off."""
        is_lender = loan.lender == self.name
        if is_lender:
            grudge = {loan.borrower: -3.0}
            self.me = apply(self.me, Effect(feelings=grudge, respect=grudge))
        weeks_overdue = self.week - loan.due
        if weeks_overdue == 0:
            self._record_loan("overdue", loan)
        elif weeks_overdue == _WRITTEN_OFF_AFTER:
            self._record_loan("write-off", loan)
            owed_to_me = loan.amount if is_lender else -loan.amount
            loans = tuple(other for other in self.me.loans if other != loan)
            self.me = replace(self.me, loans=loans, lent=self.me.lent - owed_to_me)

    def _record_loan(self, kind: str, loan: Loan) -> None:
        amount = f"${loan.amount}"
        self.events.append(Event(self.days + 1, kind, loan.borrower, loan.lender, amount))

    def _forget(self) -> None:
        """Drops what is weak, worn out or past, so that state doesn't grow with the years."""
        me = self.me
        strongest = sorted(me.skills, key=lambda skill: -me.skills[skill])[:_SKILLS_KEPT]
        self.me = replace(
            me,
            skills={skill: level for skill, level in me.skills.items() if skill in strongest},
            feelings=_without_faint(me.feelings),
            respect=_without_faint(me.respect),
            possessions=tuple(good for good in me.possessions if self._luck("wear", good) > 0.03),
            plans=tuple(plan for plan in me.plans if plan.week > self.week),
            news=tuple(fact for fact in me.news if fact.week > self.week - _NEWS_WEEKS),
        )

    def _shifted_trait(self, trait: str, now: str, born: str, level: float) -> str:
        """Returns a trait after a year, in which it may follow a high or a low `level` by a step.

        It stays within one step of `born`, the persona's own.
        """
        if self._luck(trait) >= 1 / 3:
            return now
        index = _LEVELS.index(now)
        if level > 65:
            index = min(index + 1, len(_LEVELS) - 1)
        elif level < 35:
            index = max(index - 1, 0)
        return _LEVELS[index] if abs(index - _LEVELS.index(born)) <= 1 else now


def _without_faint(levels: dict[str, float]) -> dict[str, float]:
    return {other: level for other, level in levels.items() if abs(level) >= 1}
