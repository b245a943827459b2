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
    """Applies what a resident's week, and at its end their year, costs and brings them."""
    mind = stage.minds[name]
    (plan,) = mind.done("plan")
    activities = [event.what for event in mind.done("activity")]
    met: set[str] = set()
    for outing in mind.done("outing"):
        met.update(outing.company)
    upkeep = Upkeep(stage.cast, name, stage.week, stage.settings.days, stage.residents[name])
    upkeep.end_week(Habits(spending=plan.text, focus=plan.what, activities=activities, met=met))
    if ends_year(stage):
        upkeep.end_year()
    stage.residents[name] = upkeep.me
    for event in upkeep.events:
        stage.tell(event, [name])


async def apply_for_jobs(stage: Stage, name: str, vacant: Counter[str]) -> list[str]:
    """Returns the jobs that a resident applies for, best first. One just lost isn't offered."""
    me = stage.residents[name]
    lost = {event.what for event in stage.minds[name].done("dismissal")}
    titles = [title for title in vacant if title not in lost and title != NONE]
    jobs = {job.title: job for job in careers.openings(stage.cast, name, me, titles, stage.week)}
    return await stage.minds[name].choose_some(
        "apply", NONE, list(jobs), careers.WISHES, jobs=jobs, me=me, job=stage.cast.jobs[me.job]
    )


def fill_vacancies(stage: Stage, wishes: Mapping[str, list[str]]) -> None:
    """Hires among the applicants. `wishes` has the jobs that each resident applied for."""
    day = stage.settings.days + 1
    for resident, event in careers.hire(stage.cast, stage.residents, wishes, stage.week, day):
        stage.residents[event.actor] = resident
        stage.tell(event)


async def reflect(stage: Stage, name: str) -> None:
    """Has a resident write their diary and a note, and reflect on their memories.

    At a year's end they also write down their outlook, and revise their goal.
    """
    settings = stage.settings
    entry = await _write(stage, name, "diary")
    if entry:
        stage.residents[name] = rules.remember(stage.residents[name], entry, settings.diaries)
    if settings.notes:
        await _take_note(stage, name)
    if ends_year(stage):
        outlook = await _write(stage, name, "outlook")
        if outlook:
            stage.residents[name] = replace(stage.residents[name], outlook=outlook)
        await _revise_goal(stage, name)
    memory = stage.memories.get(name)
    if memory:
        await memory.reflect(stage.hour(settings.days + 1))
        await memory.settle()


async def _take_note(stage: Stage, name: str) -> None:
    """Lets a resident write a note on their plans, or on somebody from this week's talk."""
    mind = stage.minds[name]
    subjects = [_NO_NOTE, _PLANS]
    for event in mind.events:
        if event.kind in SPEECH:
            subjects += [person for person in (event.actor, event.other) if person != name]
    subject = await mind.choose("note_subject", list(dict.fromkeys(subjects)))
    if subject == _NO_NOTE:
        return
    text = await _write(stage, name, "note", subject)
    if text:
        me = stage.residents[name]
        stage.residents[name] = rules.note(me, subject, text, stage.settings.notes)


async def _write(stage: Stage, name: str, kind: str, subject: str = "") -> str | None:
    """Asks a resident for a text of this kind, and records it as an event if one comes."""
    me, settings = stage.residents[name], stage.settings
    text = await stage.minds[name].write(kind, settings.sentences, subject=subject, me=me)
    if text:
        stage.tell(Event(settings.days + 1, kind, name, what=subject, text=text))
    return text


async def _revise_goal(stage: Stage, name: str) -> None:
    """Lets a resident choose a new goal. One who has reached theirs must."""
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
    stage.tell(Event(stage.settings.days + 1, "goal", name, what=kind, outcome=outcome, text=text))
