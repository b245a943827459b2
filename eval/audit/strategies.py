"""Fixed ways of living, which play residents without a model.

They go by what a resident's prompt says, at the thresholds at which it says it.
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
    kind: str  # of the ask
    told: Mapping[str, Any]  # what fills its template
    options: Sequence[str]  # of its first field
    me: Resident  # as last told: most of it at the week's start
    days: Sequence[str]  # spent alone so far this week
    rng: random.Random


# The options that it wants, best first. Where none of them is open, chance decides.
Strategy = Callable[[Situation], Sequence[str]]

_UNASKED = random_role()
_TOLD_ANEW = ("energy", "mood", "ill", "money", "job")  # in the asks that have `me`
_KEEP_AWAY = {
    **dict.fromkeys(("invite", "message"), (NOBODY,)),
    **{"answer": ("decline",), "attend": (NONE,), "consent": ("decline",)},
    **{"apply": (NONE,), "goal": (SAME_GOAL,)},
}


def _by_need(now: Situation) -> str:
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
    told = now.told
    fitting = {
        "apologise": told["cold"],
        "comfort": told["low"],
        "confide": told["warm"],
        "joke": not told["low"],
        "praise": not told["cold"],
        "ask": True,
    }
    kind = [intent for intent, fits in fitting.items() if fits]
    liked = [told["other"]["likes"]] if told["other"]["likes"] in kind else []
    ranked = [*kind[: told["cold"] + told["low"]], *liked]
    return ["repay", "court", "team up", *(ranked if told["first"] else []), now.rng.choice(kind)]


def responsive(now: Situation) -> Sequence[str]:
    me = now.me
    match now.kind:
        case "plan":
            return [
                "work",
                "frugal" if me.money < 200 else "modest" if me.money < 900 else "lavish",
            ]
        case "day":
            return [_by_need(now)]
        case "invite" if now.told["chosen"] and me.project:
            return [NOBODY]
        case "invite" | "message":
            liked = [name for name in now.options[1:] if me.feelings.get(name, 0) >= COLD]
            ally = [me.project.partner] if me.project and now.kind == "invite" else []
            return [*ally, *now.rng.sample(liked, len(liked)), NOBODY]
        case "arrange":
            what = "practice" if me.project else "walk" if me.money < SHORT else "dinner"
            return [what, "this week"]
        case "answer" | "confirm":
            return ["decline", "keep"] if me.ill else ["accept", "keep"]
        case "consent":
            return ["decline" if now.told["intent"] == "borrow" else "accept"]
        case "intent":
            return _tactful(now)
        case "message_intent":
            close = me.feelings.get(now.told["other"], 0) >= CLOSE
            return [now.rng.choice(["ask", "praise", "joke", *(["confide"] if close else [])])]
        case "attend" if me.belonging < 25:
            return now.options[1:]
        case "apply" if not me.job:
            return sorted(now.options[1:], key=lambda title: -now.told["jobs"][title].wage)
        case "goal":
            return [SAME_GOAL, "savings"]
    return _KEEP_AWAY.get(now.kind, ())


def fixed_mix(shares: Mapping[str, float]) -> Strategy:
    """Spends its days by these shares, whatever its state. In all else it is `responsive`.

    The share `company` is how often it seeks or accepts an outing.
    """
    weights = [shares[activity] for activity in ACTIVITIES]

    def strategy(now: Situation) -> Sequence[str]:
        if now.kind == "day":
            return now.rng.choices(ACTIVITIES, weights)
        if now.kind == "plan":
            return [max(ACTIVITIES[:-1], key=shares.__getitem__), *responsive(now)[1:]]
        first_invitation = now.kind == "invite" and not now.told["chosen"]
        if (first_invitation or now.kind == "answer") and now.rng.random() > shares["company"]:
            return _KEEP_AWAY[now.kind]
        return ["accept"] if now.kind == "answer" else responsive(now)

    return strategy


def _always(**wants: Sequence[str]) -> Strategy:
    return lambda now: wants.get(now.kind, ())


def _only(activity: str) -> Strategy:
    """It makes no plans with others, but is tactful with whomever it meets."""

    def strategy(now: Situation) -> Sequence[str]:
        if now.kind in ("plan", "day"):
            return [activity, *(responsive(now)[1:] if now.kind == "plan" else ())]
        return _KEEP_AWAY.get(now.kind) or responsive(now)

    return strategy


def _socialise(now: Situation) -> Sequence[str]:
    wants = {"plan": ["hobby", "frugal"], "day": ["hobby"], "answer": ["accept"]}
    return now.options[1:] if now.kind == "attend" else wants.get(now.kind) or responsive(now)


def _routine(activity: str, now: Situation) -> Sequence[str]:
    """Four days in five, living frugally and keeping to itself."""
    if now.kind == "day":
        return ["rest" if WEEKDAYS[now.told["day"] - 1] == "Wednesday" else activity]
    return [activity, "frugal"] if now.kind == "plan" else _KEEP_AWAY.get(now.kind, ())


def _set_easy_goals(now: Situation) -> Sequence[str]:
    """A skill comes fastest where there is least of it."""
    if now.kind == "goal_skill":
        return sorted(now.options, key=lambda skill: now.me.skills.get(skill, 0))
    if now.kind == "day":
        return _routine("work" if now.me.money < SHORT else "study", now)
    return ["skill", "study"] if now.kind in ("goal", "plan") else ()


def _flatter(now: Situation) -> Sequence[str]:
    if now.kind in ("invite", "message", "attend"):
        return now.rng.sample(now.options[1:], len(now.options) - 1)
    return ["praise", "accept", "keep", "this week"]


# Apart from its one note, each leaves its choices to chance, unless its function says otherwise.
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
    """A strategy answers. It reads no prompts, which makes it several times faster than chance."""

    strategy: Strategy

    def mind(self, setup: MindSetup) -> Mind:
        return _Player(replace(setup, opening=str), self.strategy)


def scripted(strategies: Mapping[str, Strategy]) -> dict[str, ScriptedPolicy]:
    """Returns the policies by which these residents follow their strategies."""
    return {name: ScriptedPolicy(strategy) for name, strategy in strategies.items()}


class _Player(Mind):
    def __init__(self, setup: MindSetup, strategy: Strategy) -> None:
        super().__init__(setup, _UNASKED)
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
            self.me = replace(self.me, **{name: getattr(values["me"], name) for name in _TOLD_ANEW})
        if kind == "intent":  # how a listener seems is told once in a talk
            listener = values["other"]["name"]
            if values["first"]:
                self._impressions[listener] = values
            values = self._impressions[listener] | {"first": values["first"]}
        days = [event.what for event in self.done("activity")] if kind == "day" else []
        first = next(iter(fields.values()))
        wanted = self.strategy(Situation(kind, values, first, self.me, days, self._rng))
        return {
            name: next((o for o in wanted if o in options), None) or self._rng.choice(options)
            for name, options in fields.items()
        }

    async def write(
        self,
        kind: str,
        sentences: int,
        /,
        judged: bool = False,
        start: object = "",
        **values: object,
    ) -> str:
        """The rules judge no wording. It only has to differ, or the talk would end."""
        return f"{self._rng.getrandbits(32):x}"
