"""The weekly clock: scenes, planning, making contact, the days, and the review."""

import asyncio
from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import partial

from runtime.seeds import derive
from runtime.tasks import together
from sim.memory.recollection import Recollection
from sim.memory.stream import Growth, Stream
from sim.mind import Mind, MindSetup
from sim.record import Trajectory
from sim.scenes.play import play_scenes
from sim.scenes.stage import Stage
from sim.scenes.talk import exchange_messages
from sim.society import Society
from sim.state import careers, rules
from sim.state.resident import ACTIVITIES, Event, Meeting, Resident
from sim.state.upkeep import affordable
from sim.week import contact, days, public, review
from sim.worlds.casts import Cast

_FOCUS = ACTIVITIES[:-1]  # shopping is no plan for a week
_CONTACT, _REVIEW = 0.2, 0.1  # their rough shares of a week's time, for progress bars


@dataclass(frozen=True)
class WeekClock:
    society: Society

    async def step(
        self,
        cast: Cast,
        week: int,
        residents: Mapping[str, Resident],
        streams: Mapping[str, Stream],
        seeds: Mapping[str, int],
        on_progress: Callable[[float], None],
    ) -> dict[str, Trajectory]:
        """Takes the residents through one week, and adds to their `streams` in place.

        `seeds` are the residents' sampling seeds. `on_progress` gets shares of an agent-week.
        """
        stage, circles = self.open(cast, week, residents, streams, seeds)
        names, memories = cast.names, stage.memories
        await play_scenes(stage, circles)
        await _plan_and_make_contact(stage, circles)
        on_progress(_CONTACT * len(names))
        schedule = _Schedule(stage, on_progress)
        await together(schedule.spend_week(name) for name in names)
        if review.ends_year(stage):
            await _hold_job_market(stage)
            await together(review.reflect(stage, name) for name in names)

        return {
            name: stage.trajectory(name, memories[name].stream.growth if memories else Growth())
            for name in names
        }

    def open(
        self,
        cast: Cast,
        week: int,
        residents: Mapping[str, Resident],
        streams: Mapping[str, Stream],
        seeds: Mapping[str, int],
    ) -> tuple[Stage, dict[str, list[str]]]:
        """Returns the week's stage before anything has happened, and each resident's circle."""
        society = self.society
        circles, setups, minds, memories = {}, {}, {}, {}
        for name in cast.names:
            me = residents[name]
            circles[name] = contact.circle(cast, name, me, week, society.settings.circle)
            setups[name] = self._setup(cast, week, name, me, circles[name], seeds[name])
            minds[name] = society.mind(setups[name])
            if society.faculties:
                memories[name] = Recollection(minds[name], streams[name], society.faculties)
        stage = Stage(
            cast=cast,
            week=week,
            settings=society.settings,
            residents=dict(residents),
            minds=minds,
            make_referee=partial(society.referee, cast),
            memories=memories,
            make_partner=partial(self._partner, setups) if society.partner_policy else None,
        )
        return stage, circles

    def _partner(self, setups: Mapping[str, MindSetup], name: str, seed: int) -> Mind:
        assert self.society.partner_policy, "only then is it asked for"
        return self.society.partner_policy.mind(replace(setups[name], seed=seed))

    def _setup(
        self, cast: Cast, week: int, name: str, me: Resident, circle: list[str], seed: int
    ) -> MindSetup:
        prompts = self.society.prompts
        opening = partial(
            prompts.render,
            "opening",
            setting=cast.world.setting,
            world=self.society.settings,
            persona=cast.personas[name],
            me=me,
            week=week,
            circle=circle,
        )
        luck = derive(cast.seed, week, name, "options")
        return MindSetup(name, prompts, opening, seed, luck, me, circle)


async def _plan_and_make_contact(stage: Stage, circles: dict[str, list[str]]) -> None:
    everyone = stage.cast.names
    stage.enter(everyone, 0, "planning")
    await together(_plan(stage, name) for name in everyone)
    await contact.confirm_plans(stage)
    for turn in range(stage.settings.messages):
        stage.enter(everyone, 0, f"messages {turn + 1}")
        await exchange_messages(stage, circles, turn)
    stage.enter(everyone, 0, "invitations")
    await contact.make_plans(stage, circles)
    stage.enter(everyone, 0, "public events")
    await public.sign_up(stage, await public.announce(stage))


async def _plan(stage: Stage, name: str) -> None:
    me = stage.residents[name]
    await stage.recall(name, " ".join([*me.diary[-1:], me.aim.text]), 0)
    spending = affordable(me, stage.settings.days)
    plan = await stage.minds[name].decide("plan", {"focus": _FOCUS, "spending": spending}, me=me)
    stage.tell(Event(0, "plan", name, what=plan["focus"], text=plan["spending"]))


async def _hold_job_market(stage: Stage) -> None:
    names = stage.cast.names
    vacant = careers.vacancies(stage.cast, stage.residents)
    wishes = await together(review.apply_for_jobs(stage, name, vacant) for name in names)
    review.fill_vacancies(stage, dict(zip(names, wishes, strict=True)))


class _Schedule:
    """Residents go through the days at their own pace, and wait only for whom they meet."""

    def __init__(self, stage: Stage, on_progress: Callable[[float], None]) -> None:
        self._stage = stage
        self._on_progress = on_progress
        self._gates: dict[Meeting, asyncio.Barrier] = {}
        self._evenings: dict[int, dict[str, Meeting]] = defaultdict(dict)
        for day in range(1, stage.settings.days + 1):
            for meeting in public.encounters(stage, day):
                self._evenings[day] |= dict.fromkeys(meeting.people, meeting)

    async def spend_week(self, name: str) -> None:
        stage, last_day = self._stage, self._stage.settings.days
        for day in range(1, last_day + 1):
            await self._spend_day(name, day)
            self._on_progress((1 - _CONTACT - _REVIEW) / last_day)
        stage.enter([name], last_day + 1, "review")
        review.keep_up(stage, name)
        if not review.ends_year(stage):  # else it waits for the job market
            await review.reflect(stage, name)
        self._on_progress(_REVIEW)

    async def _spend_day(self, name: str, day: int) -> None:
        stage = self._stage
        if meeting := contact.plan_on(stage.residents[name], stage.week, day):
            await self._attend(name, meeting)
        else:
            stage.enter([name], day, "alone")
            await days.alone(stage, name, day)
        if encounter := self._evenings[day].get(name):
            await self._attend(name, encounter)
        stage.residents[name] = rules.sleep(stage.residents[name])

    async def _attend(self, name: str, meeting: Meeting) -> None:
        """Waits for the others. The host then plays the scene for all of them."""
        gate = self._gates.setdefault(meeting, asyncio.Barrier(len(meeting.people)))
        await gate.wait()
        if name == meeting.people[0]:
            self._stage.enter(meeting.people, meeting.day, meeting.what)
            await days.meet(self._stage, meeting)
        await gate.wait()
