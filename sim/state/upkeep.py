"""The rules of passing time: what the end of a week, and of a year, does to one resident."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace

from runtime.seeds import uniform
from sim.state.resident import Event, Resident
from sim.state.rules import TOP_RANK, Effect, apply
from sim.worlds.casts import Cast
from sim.worlds.world import Job

LIVING_COST = {"frugal": 12, "modest": 20, "lavish": 34}  # a day
_LIVING = {"frugal": (-1.5, -5, 2.5), "modest": (0, 0, 5.5), "lavish": (1, 8, 9)}
_ALLOWANCE = 9  # a day: the least that anyone is paid, a little short of a frugal life
_INTEREST, _BANKRUPT = 0.02, -600
_DISMISSED_BELOW = 15  # standing
_WRITTEN_OFF_AFTER = 10  # weeks overdue
_NEED_DECAY = 0.12
_SKILLS_KEPT, _NEWS_WEEKS = 12, 10
_LEVELS = ("low", "medium", "high")


def wage(job: Job, resident: Resident) -> float:
    """For a good day's work."""
    return job.wage * (1 + 0.15 * resident.rank)


def affordable(resident: Resident, days: int) -> tuple[str, ...]:
    """The ways of living open to a resident. A frugal one is there even on credit."""
    return tuple(
        s for s, cost in LIVING_COST.items() if s == "frugal" or cost * days <= resident.money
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
    """Reads and changes only `me`, so each resident's week can end in its own time."""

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
        me = self.me
        persona = self.cast.personas[self.name]
        self.me = replace(
            me,
            age=me.age + 1,
            stamina=self._drift("stamina", me.stamina, persona.stamina, me.health),
            sociability=self._drift("company", me.sociability, persona.sociability, me.belonging),
        )
        if me.job and me.standing < _DISMISSED_BELOW:
            self.me = replace(self.me, job="", rank=max(0, me.rank - 1))
            self._happen("dismissal", Effect(mood=-12, esteem=-15), what=me.job)
        if me.money < _BANKRUPT:
            # What is forgiven isn't saved.
            aim = replace(me.aim, start=me.aim.start - me.money * (me.aim.kind == "savings"))
            self.me = replace(self.me, money=0, possessions=(), aim=aim)
            self.me = apply(self.me, Effect(mood=-15, esteem=-15, comfort=-15))
            self.events.append(Event(self.days + 1, "bankruptcy", self.name, money=-me.money))

    def _happen(self, kind: str, effect: Effect, other: str = "", what: str = "") -> None:
        before, self.me = self.me.money, apply(self.me, effect)
        money = self.me.money - before
        self.events.append(Event(self.days + 1, kind, self.name, other, what, money=money))

    def _luck(self, *purpose: str) -> float:
        return uniform(self.cast.seed, self.week, self.name, *purpose)

    def _settle_accounts(self, spending: str) -> None:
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
        """The delayed effects: fitness and strain, needs, and whatever fades if it is neglected."""
        me = self.me
        kept_focus = habits.activities.count(habits.focus) >= min(2, self.days)
        needs = (me.belonging + me.esteem + me.comfort) / 3
        ageing = (me.age - 40) / 60

        def fading(levels: dict[str, float], share: float) -> dict[str, float]:
            return {
                other: -level * (0.02 if other in habits.met or other == me.partner else share)
                for other, level in levels.items()
            }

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
        me, luck = self.me, self._luck("illness")
        risk = 0.02 + me.strain / 50 + max(0, 45 - me.health) / 120
        ill = luck < risk + (0.3 * 0.3**rests if me.ill else 0)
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
        """Both sides hold a loan or a project, and each works out its own part."""
        for loan in (loan for loan in self.me.loans if loan.due <= self.week):
            if loan.lender == self.name:
                grudge = {loan.borrower: -3.0}
                self.me = apply(self.me, Effect(feelings=grudge, respect=grudge))
            kind = {0: "overdue", _WRITTEN_OFF_AFTER: "write-off"}.get(self.week - loan.due)
            if kind:
                amount = f"${loan.amount}"
                self.events.append(Event(self.days + 1, kind, loan.borrower, loan.lender, amount))
            if kind == "write-off":
                lent = self.me.lent - (loan.amount if loan.lender == self.name else -loan.amount)
                loans = tuple(other for other in self.me.loans if other != loan)
                self.me = replace(self.me, loans=loans, lent=lent)
        if (project := self.me.project) and project.due <= self.week:
            self.me = replace(self.me, project=None)
            self._happen("abandonment", Effect(esteem=-4), project.partner, project.skill)

    def _forget(self) -> None:
        """Keeps a resident's tenth year as small as their second."""
        me = self.me
        strongest = sorted(me.skills, key=lambda skill: -me.skills[skill])[:_SKILLS_KEPT]
        self.me = replace(
            me,
            skills={skill: level for skill, level in me.skills.items() if skill in strongest},
            feelings=dict(_felt(me.feelings)),
            respect=dict(_felt(me.respect)),
            possessions=tuple(good for good in me.possessions if self._luck("wear", good) > 0.03),
            plans=tuple(plan for plan in me.plans if plan.week > self.week),
            news=tuple(fact for fact in me.news if fact.week > self.week - _NEWS_WEEKS),
        )

    def _drift(self, trait: str, now: str, born: str, level: float) -> str:
        """A trait may follow the life that is led, to one step from the persona's own."""
        step = (level > 65) - (level < 35) if self._luck(trait) < 1 / 3 else 0
        moved = max(0, min(2, _LEVELS.index(now) + step))
        return _LEVELS[moved] if abs(moved - _LEVELS.index(born)) <= 1 else now


def _felt(levels: dict[str, float]) -> Iterator[tuple[str, float]]:
    return ((other, level) for other, level in levels.items() if abs(level) >= 1)
