"""The weekly clock: plan, contact, the days, review."""

import asyncio
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import partial

from runtime.llm.conversation import Conversation
from runtime.llm.roles import Role
from runtime.seeds import derive
from runtime.tasks import together
from sim.memory.recollection import Faculties, Recollection
from sim.memory.stream import Growth, Stream
from sim.mind import Mind
from sim.record import Node, Trajectory, Week
from sim.referees.model import ModelReferee
from sim.referees.rules import Referee
from sim.scenes.stage import Stage
from sim.scenes.talk import exchange_messages
from sim.settings import WorldSettings
from sim.state import careers, rules
from sim.state.resident import ACTIVITIES, Event, Meeting, Resident
from sim.state.upkeep import affordable
from sim.templates import Prompts
from sim.week import contact, days, public, review
from sim.worlds.casts import Cast

_FOCUS = ACTIVITIES[:-1]  # shopping is no plan for a week
_CONTACT, _REVIEW = 0.2, 0.1  # their rough shares of a week's time, for progress bars


@dataclass(frozen=True)
class Society:
    """What stays the same from one week and world to the next."""

    settings: WorldSettings
    prompts: Prompts
    policy: Role
    referee: Role | None = None  # the rules judge alone, if unset
    faculties: Faculties | None = None  # nobody has a memory stream, if unset

    def admission(self) -> asyncio.Semaphore:
        return self.policy.admission(conversations=self.settings.agents)

    async def live(
        self,
        cast: Cast,
        step: int,
        residents: Mapping[str, Resident],
        streams: Mapping[str, Stream],
        seeds: Mapping[str, int],
        on_progress: Callable[[float], None],
    ) -> dict[str, Trajectory]:
        """As a `Clock`, whose step is a week."""
        return await self.live_week(cast, step, residents, seeds, on_progress, streams)

    async def live_week(
        self,
        cast: Cast,
        week: int,
        residents: Mapping[str, Resident],
        seeds: Mapping[str, int],
        on_progress: Callable[[float], None] = lambda share: None,
        streams: Mapping[str, Stream] | None = None,
    ) -> dict[str, Trajectory]:
        """`seeds` are the residents' sampling seeds. `on_progress` gets shares of an agent-week.

        `streams` are changed in place. Without them, the residents remember nothing yet.
        """
        settings, names = self.settings, cast.names
        circles = {n: contact.circle(cast, n, residents[n], week, settings.circle) for n in names}
        minds = {n: self.mind(cast, week, n, residents[n], circles[n], seeds[n]) for n in names}
        memories = {
            name: Recollection(mind, streams[name] if streams else Stream(), self.faculties)
            for name, mind in minds.items()
            if self.faculties
        }
        judge = partial(self.judge, cast)
        stage = Stage(cast, week, settings, dict(residents), minds, judge, memories)

        await together(_plan(stage, name) for name in names)
        await contact.confirm_plans(stage)
        for turn in range(settings.messages):
            await exchange_messages(stage, circles, turn)
        await contact.make_plans(stage, circles)
        await public.sign_up(stage, await public.announce(stage))
        on_progress(_CONTACT * len(names))

        schedule = _Days(stage)

        async def live(name: str) -> None:
            for day in range(1, settings.days + 1):
                await schedule.live(name, day)
                on_progress((1 - _CONTACT - _REVIEW) / settings.days)
            review.keep_up(stage, name)
            if not review.ends_year(stage):
                await review.reflect(stage, name)
            on_progress(_REVIEW)

        await together(map(live, names))
        if review.ends_year(stage):
            vacant = careers.vacancies(cast, stage.residents)
            wishes = await together(review.apply_for_jobs(stage, name, vacant) for name in names)
            review.fill_vacancies(stage, dict(zip(names, wishes, strict=True)))
            await together(review.reflect(stage, name) for name in names)
        return {
            name: Trajectory(
                name,
                stage.residents[name],
                (*mind.events,),
                mind.conversation,
                stage.rulings(name),
                memories[name].stream.growth if memories else Growth(),
            )
            for name, mind in minds.items()
        }

    async def live_weeks(
        self, cast: Cast, nodes: Iterable[Node], residents: Mapping[str, Resident]
    ) -> list[Week]:
        """One after another, from empty memory streams and without writing a record."""
        weeks, streams = [], {name: Stream() for name in cast.names}
        for node in nodes:
            streams = {name: stream.fork() for name, stream in streams.items()}
            seeds = node.seeds(cast)
            lives = await self.live_week(cast, node.week, residents, seeds, streams=streams)
            weeks.append(Week(node, lives))
            residents = weeks[-1].residents
        return weeks

    def mind(
        self, cast: Cast, week: int, name: str, me: Resident, circle: list[str], seed: int
    ) -> Mind:
        opening = self.prompts.render(
            "opening",
            setting=cast.world.setting,
            world=self.settings,
            persona=cast.personas[name],
            me=me,
            week=week,
            circle=circle,
        )
        luck = derive(cast.seed, week, name, "options")
        return Mind(name, Conversation(opening), self.policy, self.prompts, seed, luck)

    def judge(self, cast: Cast, seed: int) -> Referee:
        """The referee of one scene."""
        if self.referee is None:
            return Referee()
        return ModelReferee(self.referee, self.prompts, cast.world, seed)


async def _plan(stage: Stage, name: str) -> None:
    me = stage.residents[name]
    await stage.recall(name, " ".join([*me.diary[-1:], me.aim.text]), 0)
    spending = affordable(me, stage.settings.days)
    plan = await stage.minds[name].decide("plan", {"focus": _FOCUS, "spending": spending}, me=me)
    stage.tell(Event(0, "plan", name, what=plan["focus"], text=plan["spending"]))


class _Days:
    """Residents go through the days at their own pace, and wait only for whom they meet."""

    def __init__(self, stage: Stage) -> None:
        self._stage = stage
        self._gates: dict[Meeting, asyncio.Barrier] = {}
        self._evenings: dict[int, dict[str, Meeting]] = defaultdict(dict)
        for day in range(1, stage.settings.days + 1):
            for meeting in public.encounters(stage, day):
                self._evenings[day] |= dict.fromkeys(meeting.people, meeting)

    async def live(self, name: str, day: int) -> None:
        stage = self._stage
        if meeting := contact.plan_on(stage.residents[name], stage.week, day):
            await self._attend(name, meeting)
        else:
            await days.alone(stage, name, day)
        if meeting := self._evenings[day].get(name):
            await self._attend(name, meeting)
        stage.residents[name] = rules.sleep(stage.residents[name])

    async def _attend(self, name: str, meeting: Meeting) -> None:
        gate = self._gates.setdefault(meeting, asyncio.Barrier(len(meeting.people)))
        await gate.wait()
        if name == meeting.people[0]:
            await days.meet(self._stage, meeting)
        await gate.wait()
