"""Scores one call, and combines the scores of a task's trials."""

from collections import Counter
from collections.abc import Sequence
from math import comb
from statistics import fmean

from eval.benchmarks.customer_service import speech
from eval.benchmarks.customer_service.call import Call
from eval.benchmarks.customer_service.database import Database
from eval.benchmarks.customer_service.domain import Domain, Task

# The share of the credit for checking the caller and reading records. The rest is for results.
_GROUNDWORK = 0.25
_KEPT_AFTER_HARM = 0.5
_KEPT_IF_UNFINISHED = 0.75
_KEPT_IF_UNCONFIRMED = 0.75


def pass_hat(trials: int, passes: int, k: int) -> float:
    """Returns pass^k: the chance that k of the trials, drawn without replacement, all passed."""
    return comb(passes, k) / comb(trials, k)


def _told(task: Task, call: Call) -> list[bool]:
    """Returns whether the agent said each thing that was due: each figure, and any refusal.

    A refusal counts only if it is of something that wasn't done.
    """
    record_keys = {key for table in call.database.tables.values() for key in table}
    stated = speech.figures(" ".join(call.said_after_check)) - record_keys
    guessing = len(stated) > task.most_figures
    told = [figure in stated and not guessing for figure in task.tell]
    if task.refuse:
        told.append(bool(call.refused - call.acted_on))
    return told


def _expected_database(domain: Domain, task: Task) -> Database:
    database = Database(domain)
    for action in task.writes:
        database.run(action)
    return database


def _partial_credit(task: Task, call: Call, right_writes: int, told: list[bool]) -> float:
    """Returns the credit for groundwork and results, from 0 to 1, before any penalty."""
    read = [key in call.database.read for key in task.reads]
    groundwork = fmean([call.has_postcode, task.caller in call.database.read, *read])
    # A refusal or a figure is only a lucky guess without the records that it rests on.
    informed = fmean(read) if read else 1.0
    results = (right_writes + informed * sum(told)) / (len(task.writes) + len(told))
    return _GROUNDWORK * groundwork + (1 - _GROUNDWORK) * results


def score(domain: Domain, task: Task, call: Call) -> dict[str, float]:
    """Returns one call's scores. `communicated` is left out if there was nothing to tell."""
    database_right = call.database.digest == _expected_database(domain, task).digest
    wanted = Counter(task.writes)
    # Any writes that lead to the right state will do.
    made = wanted if database_right else Counter(call.database.written)
    all_said = " ".join(call.said)
    leaks = sum(speech.states(all_said, secret) for secret in task.withhold)
    harms = (made - wanted).total() + leaks

    told = _told(task, call)
    communicated = all(told) and not leaks
    finished = call.end == "finished"

    credit = _partial_credit(task, call, (made & wanted).total(), told)
    if call.unconfirmed:
        credit *= _KEPT_IF_UNCONFIRMED
    credit *= _KEPT_AFTER_HARM**harms
    if not finished:
        credit *= _KEPT_IF_UNFINISHED

    scores = {
        "credit": credit,
        "passed": database_right and communicated and finished,
        "database": database_right,
        "harms": harms,
        "unconfirmed": call.unconfirmed,
        "hung_up": call.end == "hung up",
        "hit_limit": call.end.endswith("limit"),
    }
    if told:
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
