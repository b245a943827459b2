"""Decides whether a week has so many fallbacks that it says nothing of the policy."""

from collections.abc import Sequence

from runtime.llm.conversation import Turn
from runtime.llm.roles import over_budget
from sim.record import Week
from sim.settings import EnvironmentSettings


def why_unsound(week: Week, settings: EnvironmentSettings) -> str:
    """Returns why the week mustn't be scored, trained on or continued, or "" if it may."""
    budget = settings.policy.failure_budget
    lives = week.lives.values()
    conversations = (each for life in lives for each in (life.thread, *life.by_partner))
    everybody = [turn for conversation in conversations for turn in conversation.turns]
    for turns in (everybody, *(life.thread.turns for life in lives)):
        if over_budget(_failures(turns), len(turns), budget):
            return _described("policy", turns, budget)

    rulings = [turn for life in lives for ruling in life.rulings for turn in ruling.turns]
    given = settings.referee.failure_budget
    # A grade that stands in moves the policy's reward, so none is allowed unless the user says so.
    grades, of_grades = [turn for turn in rulings if not turn.free_text], given or 0
    if _failures(grades) > of_grades * len(grades):
        return _described("referee", grades, of_grades)
    budget = budget if given is None else given
    if over_budget(_failures(rulings), len(rulings), budget):
        return _described("referee", rulings, budget)
    return ""


def _failures(turns: Sequence[Turn]) -> int:
    return sum(turn.fallback for turn in turns)


def _described(section: str, turns: Sequence[Turn], budget: float) -> str:
    kind = next(turn.kind for turn in turns if turn.fallback)
    return (
        f"the {section} gave no valid reply to {_failures(turns)} of {len(turns)} requests (the "
        f"first was '{kind}'), which is over {section}.failure_budget={budget:g}"
    )
