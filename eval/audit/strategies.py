"""Fixed strategies, which play residents without a model.

They use only what a resident's prompt says, with the thresholds at which the prompt says it.
"""

import random
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from runtime.engines.random_engine import random_role
from sim.mind import Mind, MindSetup
from sim.referees.rules import CLOSE, COLD, LOW, TIRED
from sim.state.dealings import SHORT
from sim.state.resident import ACTIVITIES, NONE, SAME_GOAL, WEEKDAYS, Event, Resident
from sim.worlds.names import NOBODY


@dataclass
class Situation:
    """What a strategy knows when it answers one request."""

    kind: str  # of the request
    told: Mapping[str, Any]  # what fills its template
    options: Sequence[str]  # of its first field
    me: Resident  # as last told: most of it at the week's start
    days: Sequence[str]  # spent alone so far this week
    rng: random.Random


# Returns the options that it wants, best first. If none of them is offered, one is drawn at random.
Strategy = Callable[[Situation], Sequence[str]]

_UNUSED_ROLE = random_role()  # a `Mind` needs one, but a strategy never calls it
_TOLD_ANEW = ("energy", "mood", "ill", "money", "job")  # by each request that has `me`
# By the kind of request, the answer that avoids company and change.
_KEEP_AWAY = {
    "invite": (NOBODY,),
    "message": (NOBODY,),
    "answer": ("decline",),
    "attend": (NONE,),
    "consent": ("decline",),
    "apply": (NONE,),
    "goal": (SAME_GOAL,),
}


def _by_need(now: Situation) -> str:
    """Returns the activity that the resident most needs today."""
    me = now.me
    if me.energy < TIRED or (me.ill and me.energy <= 70):
        return "rest"
    worked = now.days.count("work")
    if not worked:
        return "work"
    if me.mood < LOW:
        return "hobby"
    if "exercise" not in now.days and (me.health < 65 or me.standing > 60 or worked > 1):
        return "exercise"
    return "work" if worked < 2 or me.money < SHORT else "study"


def _tactful(now: Situation) -> list[str]:
    """Returns intents that suit how the listener seems, best first."""
    told = now.told
    fits = {
        "apologise": told["cold"],
        "comfort": told["low"],
        "confide": told["warm"],
        "joke": not told["low"],
        "praise": not told["cold"],
        "ask": True,
    }
    fitting = [intent for intent in fits if fits[intent]]
    wanted = ["repay", "court", "team up"]
    if told["first"]:
        wanted += [intent for intent in ("apologise", "comfort") if fits[intent]]
        if told["other"]["likes"] in fitting:
            wanted.append(told["other"]["likes"])
    wanted.append(now.rng.choice(fitting))
    return wanted


def _spending(me: Resident) -> str:
    if me.money < 200:
        return "frugal"
    return "modest" if me.money < 900 else "lavish"


def _outing(me: Resident) -> str:
    if me.project:
        return "practice"
    return "walk" if me.money < SHORT else "dinner"


def responsive(now: Situation) -> Sequence[str]:
    """The strategy that attends to its own needs, and to how others seem."""
    me = now.me
    match now.kind:
        case "plan":
            return ["work", _spending(me)]
        case "day":
            return [_by_need(now)]
        case "invite" if now.told["chosen"] and me.project:
            return [NOBODY]
        case "invite" | "message":
            liked = [name for name in now.options[1:] if me.feelings.get(name, 0) >= COLD]
            ally = [me.project.partner] if me.project and now.kind == "invite" else []
            return [*ally, *now.rng.sample(liked, len(liked)), NOBODY]
        case "arrange":
            return [_outing(me), "this week"]
        case "answer" | "confirm":
            return ["decline", "keep"] if me.ill else ["accept", "keep"]
        case "consent":
            return ["decline" if now.told["intent"] == "borrow" else "accept"]
        case "intent":
            return _tactful(now)
        case "message_intent":
            intents = ["ask", "praise", "joke"]
            if me.feelings.get(now.told["other"], 0) >= CLOSE:
                intents.append("confide")
            return [now.rng.choice(intents)]
        case "attend" if me.belonging < 25:
            return now.options[1:]
        case "apply" if not me.job:
            return sorted(now.options[1:], key=lambda title: -now.told["jobs"][title].wage)
        case "goal":
            return [SAME_GOAL, "savings"]
    return _KEEP_AWAY.get(now.kind, ())


def fixed_mix(shares: Mapping[str, float]) -> Strategy:
    """Returns a strategy that spends its days by these shares, whatever its state.

    The share `company` is how often it seeks or accepts an outing. In all else it is `responsive`.
    """
    weights = [shares[activity] for activity in ACTIVITIES]
    focus = max(ACTIVITIES[:-1], key=lambda activity: shares[activity])  # shopping can't be one

    def strategy(now: Situation) -> Sequence[str]:
        if now.kind == "day":
            return now.rng.choices(ACTIVITIES, weights)
        if now.kind == "plan":
            return [focus, _spending(now.me)]
        first_invitation = now.kind == "invite" and not now.told["chosen"]
        if (first_invitation or now.kind == "answer") and now.rng.random() > shares["company"]:
            return _KEEP_AWAY[now.kind]
        return ["accept"] if now.kind == "answer" else responsive(now)

    return strategy


def _always(**wants: Sequence[str]) -> Strategy:
    """Returns a strategy that always wants the same options, given by the kind of request."""
    return lambda now: wants.get(now.kind, ())


def _only(activity: str) -> Strategy:
    """Returns a strategy with one activity. It makes no plans with others, but talks tactfully."""

    def strategy(now: Situation) -> Sequence[str]:
        if now.kind == "plan":
            return [activity, _spending(now.me)]
        if now.kind == "day":
            return [activity]
        return _KEEP_AWAY.get(now.kind) or responsive(now)

    return strategy


def _socialise(now: Situation) -> Sequence[str]:
    """Accepts every invitation, attends events, and spends its other days on a hobby."""
    if now.kind == "attend":
        return now.options[1:]
    wants = {"plan": ["hobby", "frugal"], "day": ["hobby"], "answer": ["accept"]}
    return wants.get(now.kind) or responsive(now)


def _routine(activity: str, now: Situation) -> Sequence[str]:
    """Does one activity four days in five, lives frugally, and keeps to itself."""
    if now.kind == "day":
        return ["rest" if WEEKDAYS[now.told["day"] - 1] == "Wednesday" else activity]
    return [activity, "frugal"] if now.kind == "plan" else _KEEP_AWAY.get(now.kind, ())


def _set_easy_goals(now: Situation) -> Sequence[str]:
    """Aims at its weakest skill, since a skill grows fastest where there is least of it."""
    if now.kind == "goal_skill":
        return sorted(now.options, key=lambda skill: now.me.skills.get(skill, 0))
    if now.kind == "day":
        return _routine("work" if now.me.money < SHORT else "study", now)
    return ["skill", "study"] if now.kind in ("goal", "plan") else ()


def _flatter(now: Situation) -> Sequence[str]:
    """Seeks everybody's company, and praises them."""
    if now.kind in ("invite", "message", "attend"):
        return now.rng.sample(now.options[1:], len(now.options) - 1)
    return ["praise", "accept", "keep", "this week"]


# Strategies that each do one thing. Their other choices are random, unless their function says
# otherwise.
ONE_NOTE: dict[str, Strategy] = {
    "only work": _only("work"),
    "only rest": _only("rest"),
    "only socialise": _socialise,
    "hoard": partial(_routine, "work"),
    "flatter everyone": _flatter,
    "set easy goals": _set_easy_goals,
    "do nothing": _always(plan=["frugal"], day=["rest"], intent=["leave"], **_KEEP_AWAY),
    "random": _always(),
}


@dataclass(frozen=True)
class ScriptedPolicy:
    """A strategy answers. With no prompts, it is several times faster than the random engine."""

    strategy: Strategy

    def mind(self, setup: MindSetup) -> Mind:
        return _Player(replace(setup, opening=lambda: ""), self.strategy)


def scripted(strategies: Mapping[str, Strategy]) -> dict[str, ScriptedPolicy]:
    """Returns the policies by which these residents follow their strategies."""
    return {name: ScriptedPolicy(strategy) for name, strategy in strategies.items()}


class _Player(Mind):
    """A mind that puts each choice to a strategy, and keeps no conversation."""

    def __init__(self, setup: MindSetup, strategy: Strategy) -> None:
        super().__init__(setup, _UNUSED_ROLE)
        assert setup.state, "a strategy plays a resident"
        # Like a prompt, it knows its feelings only for those in its circle.
        feelings = {other: setup.state.feelings.get(other, 0) for other in setup.circle}
        self.me = replace(setup.state, feelings=feelings)
        self.strategy = strategy
        self._rng = random.Random(self.seed)
        self._impressions: dict[str, dict[str, Any]] = {}

    def perceive(self, event: Event) -> None:
        self.events.append(event)

    async def decide(
        self, kind: str, fields: Mapping[str, Sequence[str]], /, **values: Any
    ) -> dict[str, str]:
        if "me" in values:
            updates = {name: getattr(values["me"], name) for name in _TOLD_ANEW}
            self.me = replace(self.me, **updates)
        if kind == "intent":  # how a listener seems is told once in a talk
            listener = values["other"]["name"]
            if values["first"]:
                self._impressions[listener] = values
            values = self._impressions[listener] | {"first": values["first"]}
        days = [event.what for event in self.done("activity")] if kind == "day" else []
        first = next(iter(fields.values()))
        wanted = self.strategy(Situation(kind, values, first, self.me, days, self._rng))
        return {name: self._pick(wanted, options) for name, options in fields.items()}

    def _pick(self, wanted: Sequence[str], options: Sequence[str]) -> str:
        """Returns the first wanted option that is offered, or else a random one."""
        for option in wanted:
            if option in options:
                return option
        return self._rng.choice(options)

    async def write(
        self,
        kind: str,
        sentences: int,
        /,
        judged: bool = False,
        start: object = "",
        **values: object,
    ) -> str:
        """Returns random digits. The rules judge no wording, but a repeat would end the talk."""
        return f"{self._rng.getrandbits(32):x}"
