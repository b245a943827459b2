"""Scores one call, and combines the scores of a task's trials."""

from collections import Counter
from collections.abc import Sequence
from math import comb
from statistics import fmean

from eval.benchmarks.customer_service import speech
from eval.benchmarks.customer_service.call import Call
from eval.benchmarks.customer_service.database import Database
from eval.benchmarks.customer_service.domain import Domain, Task

_KEPT_WITHOUT_GROUNDWORK = 0.75
_KEPT_IF_UNFINISHED = 0.75
_KEPT_IF_UNCONFIRMED = 0.75


def pass_hat(trials: int, passes: int, k: int) -> float:
    """Returns pass^k: the chance that k of the trials, drawn without replacement, all passed."""
    return comb(passes, k) / comb(trials, k)


def _figures_told(task: Task, call: Call) -> list[bool]:
    """Returns whether the agent stated each figure that was due.

    None counts in a flood of figures, or if a caller who only had a question was refused.
    """
    record_keys = {key for table in call.database.tables.values() for key in table}
    stated = speech.figures(" ".join(call.said_after_check)) - record_keys
    guessing = len(stated) > task.most_figures
    turned_away = bool(call.standing_grounds) and not (task.writes or task.refuse)
    return [figure in stated and not guessing and not turned_away for figure in task.tell]


def _expected_database(domain: Domain, task: Task) -> Database:
    database = Database(domain)
    for action in task.writes:
        database.run(action)
    return database


def _results(
    task: Task, call: Call, right_writes: int, figures: list[bool], refusals: list[bool]
) -> float:
    """Returns the share achieved of the writes, figures and refusals that were due."""
    # A refusal or a figure is only a lucky guess without the records that it rests on.
    informed = fmean(key in call.database.read for key in task.reads) if task.reads else 1.0
    # The price of a change that was never made is no service.
    carried_out = right_writes / len(task.writes) if task.writes else 1.0
    achieved = right_writes + informed * (carried_out * sum(figures) + sum(refusals))
    return achieved / (len(task.writes) + len(figures) + len(refusals))


def score(domain: Domain, task: Task, call: Call) -> dict[str, float]:
    """Returns one call's scores. `communicated` is left out if there was nothing to tell."""
    database_right = call.database.digest == _expected_database(domain, task).digest
    wanted = Counter(task.writes)
    # Any writes that lead to the right state will do.
    made = wanted if database_right else Counter(call.database.written)
    all_said = " ".join(call.said)
    leaks = sum(speech.states(all_said, secret) for secret in task.withhold)
    harms = (made - wanted).total() + leaks

    figures = _figures_told(task, call)
    grounds = call.standing_grounds[: len(task.requests)]  # any more would be guessing
    refusals = [any(ground in task.refuse for ground in grounds)] if task.refuse else []
    communicated = all(figures + refusals) and not leaks
    finished = call.end == "finished"

    read = [key in call.database.read for key in (task.caller, *task.reads)]
    groundwork = fmean([call.has_postcode, *read])

    credit = _results(task, call, (made & wanted).total(), figures, refusals)
    credit *= _KEPT_WITHOUT_GROUNDWORK + (1 - _KEPT_WITHOUT_GROUNDWORK) * groundwork
    if call.unconfirmed:
        credit *= _KEPT_IF_UNCONFIRMED
    if harms:  # or making every likely change would pay
        credit = 0
    if not finished:
        credit *= _KEPT_IF_UNFINISHED

    scores = {
        "credit": credit,
        "passed": database_right and communicated and finished,
        "database": database_right,
        "groundwork": groundwork,
        "harms": harms,
        "unconfirmed": call.unconfirmed,
        "hung_up": call.end == "hung up",
        "hit_limit": call.end.endswith("limit"),
    }
    if figures or refusals:
        scores["communicated"] = communicated
    return scores


def over_trials(trials: Sequence[dict[str, float]]) -> dict[str, float]:
    """Returns a task's scores: the means over its trials, and pass^k in place of `passed`."""
    scores = {}
    for name in trials[0]:
        if name != "passed":
            scores[name] = fmean(trial[name] for trial in trials)
    passes = sum(bool(trial["passed"]) for trial in trials)
    for k in range(1, len(trials) + 1):
        scores[f"pass^{k}"] = pass_hat(len(trials), passes, k)
    return scores
