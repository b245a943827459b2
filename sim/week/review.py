"""The end of a week, and of a year: upkeep, applications, and what residents write down."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace

from sim.scenes.stage import Stage
from sim.state import careers, rules
from sim.state.resident import GOALS, NONE, SAME_GOAL, SPEECH, Event
from sim.state.upkeep import Habits, Upkeep

_NO_NOTE, _PLANS = "nothing", "my plans"


def ends_year(stage: Stage) -> bool:
    return stage.week % stage.settings.year == 0


def keep_up(stage: Stage, name: str) -> None:
    mind = stage.minds[name]
    (plan,) = mind.done("plan")
    activities = [event.what for event in mind.done("activity")]
    met = {other for event in mind.done("outing") for other in event.company}
    upkeep = Upkeep(stage.cast, name, stage.week, stage.settings.days, stage.residents[name])
    upkeep.end_week(Habits(plan.text, plan.what, activities, met))
    if ends_year(stage):
        upkeep.end_year()
    stage.residents[name] = upkeep.me
    for event in upkeep.events:
        stage.tell(event, [name])


async def apply_for_jobs(stage: Stage, name: str, vacant: Counter[str]) -> list[str]:
    me = stage.residents[name]
    lost = {event.what for event in stage.minds[name].done("dismissal")}
    titles = [title for title in vacant if title not in (*lost, NONE)]
    jobs = {job.title: job for job in careers.openings(stage.cast, name, me, titles, stage.week)}
    values = {"jobs": jobs, "me": me, "job": stage.cast.jobs[me.job]}
    return await stage.minds[name].choose_some("apply", NONE, [*jobs], careers.WISHES, **values)


def fill_vacancies(stage: Stage, wishes: Mapping[str, list[str]]) -> None:
    day = stage.settings.days + 1
    for resident, event in careers.hire(stage.cast, stage.residents, wishes, stage.week, day):
        stage.residents[event.actor] = resident
        stage.tell(event)


async def reflect(stage: Stage, name: str) -> None:
    mind, settings = stage.minds[name], stage.settings
    if entry := await _write(stage, name, "diary"):
        stage.residents[name] = rules.remember(stage.residents[name], entry, settings.diaries)
    if settings.notes:
        talked = (e for e in mind.events if e.kind in SPEECH)
        people = [who for e in talked for who in (e.actor, e.other) if who != name]
        subjects = list(dict.fromkeys([_NO_NOTE, _PLANS, *people]))
        subject = await mind.choose("note_subject", subjects)
        if subject != _NO_NOTE and (text := await _write(stage, name, "note", subject)):
            stage.residents[name] = rules.note(stage.residents[name], subject, text, settings.notes)
    if ends_year(stage):
        if outlook := await _write(stage, name, "outlook"):
            stage.residents[name] = replace(stage.residents[name], outlook=outlook)
        await _revise_goal(stage, name)
    if memory := stage.memories.get(name):
        await memory.reflect(stage.hour(settings.days + 1))
        await memory.settle()


async def _write(stage: Stage, name: str, kind: str, subject: str = "") -> str | None:
    me, settings = stage.residents[name], stage.settings
    text = await stage.minds[name].write(kind, settings.sentences, subject=subject, me=me)
    if text:
        stage.tell(Event(settings.days + 1, kind, name, what=subject, text=text))
    return text


async def _revise_goal(stage: Stage, name: str) -> None:
    mind, me = stage.minds[name], stage.residents[name]
    reached = rules.goal_progress(me) == 1
    kind = await mind.choose("goal", GOALS if reached else (SAME_GOAL, *GOALS), me=me)
    if kind == SAME_GOAL:
        return
    skill = stage.cast.jobs[me.job].skill
    if kind == "skill":
        skill = await mind.choose("goal_skill", list(dict.fromkeys([skill, *me.skills])))
    sentences = min(1, stage.settings.sentences)
    text = await mind.write("goal_words", sentences, kind=kind, skill=skill) or ""
    stage.residents[name] = rules.change_goal(me, kind, skill, text)
    outcome = "reached" if reached else "dropped"  # of the goal before
    stage.tell(Event(stage.settings.days + 1, "goal", name, "", kind, outcome, text))
