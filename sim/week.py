"""The weekly clock: plan, contact, the days, review."""

import asyncio
from collections.abc import Callable, Mapping
from dataclasses import dataclass

from runtime.roles import Role
from runtime.seeds import derive
from runtime.tasks import together
from runtime.threads import Thread
from sim import rules, scenes
from sim.casts import Cast
from sim.contact import Meeting, circle, make_plans
from sim.mind import Mind
from sim.record import Life
from sim.settings import WorldSettings
from sim.stage import Stage
from sim.state import ACTIVITIES, Event, Resident
from sim.wording import Prompts

_FOCUS = ACTIVITIES[:-1]  # shopping is no plan for a week
_PLANNING, _REVIEW = 0.2, 0.1  # their rough shares of a week's time, for progress bars


@dataclass(frozen=True)
class Society:
    """What stays the same from one week and world to the next."""

    settings: WorldSettings
    prompts: Prompts
    policy: Role
    referee: Role | None = None  # the rules judge alone, if unset

    async def live_week(
        self,
        cast: Cast,
        week: int,
        residents: Mapping[str, Resident],
        seeds: Mapping[str, int],
        on_progress: Callable[[float], None],
    ) -> dict[str, Life]:
        """`seeds` are the residents' sampling seeds. `on_progress` gets shares of an agent-week."""
        circles = {
            name: circle(cast, name, residents[name], week, self.settings.circle)
            for name in cast.names
        }
        minds = {}
        for name, persona in cast.personas.items():
            opening = self.prompts.render(
                "opening",
                setting=cast.world.setting,
                persona=persona,
                job=cast.jobs[name],
                me=residents[name],
                week=week,
                circle=circles[name],
            )
            luck = derive(cast.seed, week, name, "options")
            minds[name] = Mind(name, Thread(opening), self.policy, self.prompts, seeds[name], luck)
        stage = Stage(cast, week, self.settings, dict(residents), minds)

        plans = await together(_plan(stage, name) for name in cast.names)
        on_progress(_PLANNING * len(minds))
        dates: dict[str, dict[int, _Date]] = {name: {} for name in cast.names}
        for meeting in await make_plans(stage, circles):
            date = _Date(meeting, asyncio.Barrier(2))
            dates[meeting.host][meeting.day] = dates[meeting.guest][meeting.day] = date

        async def live(name: str, plan: dict[str, str]) -> Life:
            for day in range(1, self.settings.days + 1):
                await _day(stage, name, day, dates[name].get(day))
                on_progress((1 - _PLANNING - _REVIEW) / self.settings.days)
            life = await _review(stage, name, plan)
            on_progress(_REVIEW)
            return life

        lives = await together(map(live, cast.names, plans))
        return dict(zip(cast.names, lives, strict=True))


@dataclass(frozen=True)
class _Date:
    meeting: Meeting
    both: asyncio.Barrier


async def _plan(stage: Stage, name: str) -> dict[str, str]:
    me = stage.residents[name]
    spending = rules.affordable(me, stage.settings.days)
    plan = await stage.minds[name].decide("plan", {"focus": _FOCUS, "spending": spending}, me=me)
    stage.tell(Event(0, "plan", name, what=plan["focus"], text=plan["spending"]))
    return plan


async def _day(stage: Stage, name: str, day: int, date: _Date | None) -> None:
    """Residents go through the days at their own pace, and wait only for whom they meet."""
    if date:
        await date.both.wait()
        if name == date.meeting.host:
            await scenes.meet(stage, date.meeting)
        await date.both.wait()
    else:
        await scenes.alone(stage, name, day)
    stage.residents[name] = rules.sleep(stage.residents[name])


async def _review(stage: Stage, name: str, plan: dict[str, str]) -> Life:
    mind, settings = stage.minds[name], stage.settings
    done = [event.what for event in mind.events if event.kind == "activity"]
    habits = rules.Habits(
        spending=plan["spending"],
        kept_focus=done.count(plan["focus"]) >= min(2, settings.days),
        worked="work" in done,
        met={event.other for event in mind.events if event.kind == "outing"},
    )
    me, events = rules.end_week(
        stage.cast, name, stage.week, settings.days, stage.residents[name], habits
    )
    for event in events:
        stage.tell(event)
    if entry := await mind.write("diary", settings.sentences):
        stage.tell(Event(settings.days + 1, "diary", name, text=entry))
        me = rules.remember(me, entry, settings.diaries)
    return Life(name, me, tuple(mind.events), mind.thread)
