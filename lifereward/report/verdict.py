"""The first thing on the page: did the model learn, and how sure is that."""

from collections.abc import Iterator, Sequence
from typing import Any

from eval.yardsticks import LIFE
from lifereward.report.scores import Metrics
from runtime.store.folder import RunFolder
from sim.tree import is_complete
from training.guards import Alarm, latest
from training.result import counted_worlds, how_to_narrow
from training.run.checkpoints import checkpoint_name
from training.run.manifest import Manifest
from training.settings import Settings

_HEADLINES = {
    "better": "It learned: the trained model lives better than the base.",
    "worse": "It got worse: the trained model lives less well than the base.",
    "within noise": "No learning is shown beyond noise.",
    "": "No verdict: the test worlds give no interval.",
}
_RESUME = "The command that started the run resumes it."


def tested(
    result: dict[str, Any], manifest: Manifest, blocks: Sequence[dict[str, Any]]
) -> dict[str, Any]:
    """Returns the verdict of a run that has a result.json, which `result` holds."""
    best = checkpoint_name(result["best_iteration"])
    if not result["best_iteration"]:
        summary = "A guard stopped the run at its first iteration."
        return _verdict("No verdict: no adapter is sound.", summary, _alarms(result))
    if not result["test"]:
        summary = f"With `eval.test_worlds=0`, only validation has been seen. It picked {best}."
        return _verdict("No verdict: the test worlds weren't used.", summary, _alarms(result))
    metric = result.get("selected_by", LIFE)
    for block in blocks:
        rows = {row["checkpoint"]: row for row in block["rows"] if row["metric"] == metric}
        if block["benchmark"] == "test-worlds" and {"base", best} <= rows.keys():
            break
    else:
        return _verdict("No verdict: the test's scores are missing.", _RESUME)

    row, worlds = rows[best], rows[best]["cases"]
    name = "life reward" if metric == LIFE else f"score by `{metric}`"
    summary = (
        f"On {counted_worlds(worlds, block['units'], 'test worlds')} that training never saw, "
        f"the {name} of {best} is {row['mean']:.3f}, and the base's is {rows['base']['mean']:.3f}. "
        f"That is {_change(row)}."
    )
    caveats = [*_on_benchmarks(blocks, best), *_caveats(result, manifest, metric)]
    if row["verdict"] not in ("better", "worse"):
        caveats.append(how_to_narrow(worlds, block["units"]))
    caveats.append("The interval is over casts, for this one adapter. Other seeds train others.")
    verdict = _verdict(_HEADLINES[row["verdict"]], summary, caveats, tone=row["verdict"])
    ends = {"low": row["gain_low"], "high": row["gain_high"]}
    return verdict | {"test": {"checkpoint": best, "metric": metric, "gain": row["gain"], **ends}}


def _change(row: dict[str, Any]) -> str:
    """Words a row's gain, or its difference if it has none, with the interval."""
    key, style = ("difference", "+z.3f") if row["gain"] is None else ("gain", "+z.1%")
    value, low, high = row[key], row[f"{key}_low"], row[f"{key}_high"]
    if low is None:
        return format(value, style)
    return f"{value:{style}}, with a 95% interval from {low:{style}} to {high:{style}}"


def stale(summary: str) -> dict[str, Any]:
    """Returns what stands in place of a verdict whose adapters or inputs have changed."""
    return _verdict("No verdict: the run has changed since it was scored.", summary)


def damaged() -> dict[str, Any]:
    """Returns what stands in place of a verdict that can't be read."""
    summary = (
        "The notice below says why. If it is damaged, delete it, and repeat the command that "
        "started the run. That writes it again from the stored lives, and trains nothing."
    )
    return _verdict("No verdict: result.json can't be read.", summary)


def untested(
    folder: RunFolder, manifest: Manifest, metrics: Metrics, blocks: Sequence[dict[str, Any]]
) -> dict[str, Any]:
    """Returns what stands in place of a verdict for a run that has no result.json.

    Without the test worlds nothing is claimed, whatever validation suggests.
    """
    settings = manifest.settings
    if manifest.kind == "training" and metrics["rollout"] and not metrics["validation"]:
        life_reward = metrics["rollout"][-1]["life_reward"]
        summary = (
            f"The latest rollout's mean life reward is {life_reward:.3f}"
            f", and {folder.trained} of {settings.iterations} iterations are trained. `lifereward "
            "iterate --out RUN`, with the same settings, goes on to the held-out worlds."
        )
        return _verdict("No verdict yet: no checkpoint has been evaluated.", summary)
    if manifest.kind == "training":
        summary = (
            f"{folder.trained} of {settings.iterations} iterations are trained. The verdict comes "
            "from the test worlds, which `lifereward iterate` uses once, at its end."
        )
        return _verdict("No verdict yet: the run is unfinished.", summary)
    if manifest.kind == "evaluation":
        names = ", ".join(dict.fromkeys(block["benchmark"] for block in blocks))
        summary = f"Benchmarks: {names}." if names else f"No benchmark is finished. {_RESUME}"
        caveats = ["`lifereward compare` pairs these scores with another model's, case by case."]
        return _verdict("An evaluation of one model: nothing was trained.", summary, caveats)
    return _of_a_simulation(folder, settings, metrics)


def _verdict(
    headline: str, summary: str, caveats: Sequence[str] = (), tone: str = ""
) -> dict[str, Any]:
    return {"headline": headline, "summary": summary, "caveats": caveats, "tone": tone}


def _on_benchmarks(blocks: Sequence[dict[str, Any]], best: str) -> Iterator[str]:
    """Yields a sentence on how `best` did on each benchmark's headline metric, if any."""
    verdicts = []
    for block in blocks:
        if block["benchmark"] in ("validation-worlds", "test-worlds"):
            continue
        for row in block["rows"]:
            is_headline = row["metric"] == block["rows"][0]["metric"]
            if row["checkpoint"] == best and is_headline and row["verdict"]:
                verdicts.append(f"{row['benchmark']} ({row['metric']}) {row['verdict']}")
    if verdicts:
        yield f"Beside the base on benchmarks: {'; '.join(verdicts)}."


def _alarms(result: dict[str, Any]) -> list[str]:
    """Returns the latest alarm of each guard that has tripped, as text."""
    alarms = [Alarm(**alarm) for alarm in result.get("guards", [])]
    return [str(alarm) for alarm in latest(alarms)]


def _caveats(result: dict[str, Any], manifest: Manifest, metric: str) -> Iterator[str]:
    """Yields what a reader should know before trusting the verdict."""
    settings = manifest.settings
    random_baseline, base, *trained = [row[metric] for row in result["validation"]]
    yield from _alarms(result)
    planned = result.get("iterations", len(trained))
    if planned < settings.iterations:
        yield (
            f"This verdict is of the first {planned} iterations. The run has since been "
            f"extended to {settings.iterations}, and is unfinished."
        )
    own = manifest.first_own_iteration
    if own > 1:
        yield (
            f"The checkpoints before iteration {own}, and their rollouts' figures, come from "
            "another run, with its reward, rule and training."
        )
    if settings.warm.source:
        yield "Iteration 1 was a warm start on demonstrations, and every gain includes it."
    best = result["best_iteration"]
    if settings.accept.rule == "random" and best >= own and not settings.is_warm_start(best):
        yield "This run is a control: its credit was given by chance."
    if base > max(trained):
        yield "On the validation worlds, the base scored higher than every adapter."
    if random_baseline >= max(base, *trained):
        yield "On the validation worlds, no checkpoint scored higher than random choices."
    used = result["test"]["checkpoints_tested"]
    if used > 1:
        yield f"The test worlds have now been used on {used} adapters of this run."


def _of_a_simulation(folder: RunFolder, settings: Settings, metrics: Metrics) -> dict[str, Any]:
    world = settings.world
    unit = "day" if world.clock == "town" else "week"
    span = f"{world.weeks} {unit}s" if world.weeks > 1 else f"{world.weeks} {unit}"
    if not (is_complete(folder.rollout(1)) and metrics["rollout"]):
        summary = f"{world.agents} residents are to live {span}. {_RESUME}"
        return _verdict("An unfinished simulation: nothing was trained.", summary)
    means = metrics["rollout"][0]
    summary = (
        f"{world.agents} residents lived {span}. Their mean life reward is "
        f"{means['life_reward']:.3f}, on a scale from 0 to 1: health {means['health']:.3f}, social "
        f"connection {means['social']:.3f} and achievement {means['achievement']:.3f}."
    )
    caveats = ["It is one world, lived once, so its figures have no intervals."]
    if settings.policy.engine == "random":
        caveats.append("No model played: every choice is random, and the words are nonsense.")
    return _verdict("A simulation: nothing was trained.", summary, caveats)
