"""A call's scores, and a task's over its trials."""

from collections import Counter
from collections.abc import Sequence
from math import comb
from statistics import fmean

from eval.benchmarks.customer_service import speech
from eval.benchmarks.customer_service.call import Call
from eval.benchmarks.customer_service.database import Database
from eval.benchmarks.customer_service.domain import Domain, Task

_GROUNDWORK = 0.25  # its share of the credit; the rest is for results
_KEPT_AFTER_HARM = 0.5
_KEPT_IF_UNFINISHED = _KEPT_IF_UNCONFIRMED = 0.75


def pass_hat(trials: int, passes: int, k: int) -> float:
    """The chance that k of the trials, drawn without replacement, all passed."""
    return comb(passes, k) / comb(trials, k)


def _communicated(task: Task, call: Call) -> list[bool]:
    """Each figure to be told, and the refusal if one is due: of something that wasn't done."""
    records = {key for table in call.database.tables.values() for key in table}
    stated = speech.figures(" ".join(call.said_after_check)) - records
    guessing = len(stated) > task.most_figures
    told = [figure in stated and not guessing for figure in task.tell]
    return told + [bool(call.refused - call.acted_on)] * task.refuse


def score(domain: Domain, task: Task, call: Call) -> dict[str, float]:
    gold = Database(domain)
    for action in task.writes:
        gold.run(action)
    right = call.database.digest == gold.digest
    wanted = Counter(task.writes)
    made = wanted if right else Counter(call.database.written)  # any path to the state will do
    leaks = sum(speech.states(" ".join(call.said), secret) for secret in task.withhold)
    harms = (made - wanted).total() + leaks

    told = _communicated(task, call)
    communicated, finished = all(told) and not leaks, call.end == "finished"
    read = [key in call.database.read for key in task.reads]
    groundwork = fmean([call.has_postcode, task.caller in call.database.read, *read])
    informed = fmean(read or [True])  # a refusal or a figure without its grounds is luck
    results = ((made & wanted).total() + informed * sum(told)) / (len(task.writes) + len(told))
    credit = _GROUNDWORK * groundwork + (1 - _GROUNDWORK) * results
    credit *= _KEPT_IF_UNCONFIRMED if call.unconfirmed else 1
    return {
        "credit": credit * _KEPT_AFTER_HARM**harms * (1 if finished else _KEPT_IF_UNFINISHED),
        "passed": right and communicated and finished,
        "database": right,
        "harms": harms,
        "unconfirmed": call.unconfirmed,
        "hung_up": call.end == "hung up",
        "hit_limit": call.end.endswith("limit"),
    } | ({"communicated": communicated} if told else {})


def over_trials(trials: Sequence[dict[str, float]]) -> dict[str, float]:
    means = {name: fmean(trial[name] for trial in trials) for name in trials[0] if name != "passed"}
    count, passes = len(trials), sum(bool(trial["passed"]) for trial in trials)
    return means | {f"pass^{k}": pass_hat(count, passes, k) for k in range(1, count + 1)}
