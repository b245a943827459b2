"""The first thing on the page: did the model learn, and how sure is that."""

from collections.abc import Iterator, Sequence
from typing import Any

from lifereward.report.scores import Metrics
from runtime.store.folder import RunFolder
from sim.tree import is_complete
from training.guards import Alarm, latest
from training.run.checkpoints import checkpoint_name
from training.run.manifest import ORIGIN, Manifest
from training.settings import Settings

_HEADLINES = {
    "better": "It learned: the trained model lives better than the base.",
    "worse": "It got worse: the trained model lives less well than the base.",
    "within noise": "No learning is shown beyond noise.",
}
_RESUME = "The command that started the run resumes it."


def tested(
    result: dict[str, Any], manifest: Manifest, blocks: Sequence[dict[str, Any]]
) -> dict[str, Any]:
    """Returns the verdict of a run that has a result.json, which `result` holds."""
    test = result["test"]
    best = checkpoint_name(result["best_iteration"])
    if not test:
        summary = f"With `eval.test_worlds=0`, only validation has been seen. It picked {best}."
        return _verdict("No verdict: the test worlds weren't used.", summary, _alarms(result))
    low, high = test["interval"]
    summary = (
        f"On {result['worlds']['test']} test worlds that training never saw, the life reward of "
        f"{best} is {test['best']['life_reward']:.3f}, and the base's is "
        f"{test['base']['life_reward']:.3f}. That is {test['gain']:+z.1%}, with a 95% interval "
        f"from {low:+z.1%} to {high:+z.1%}."
    )
    caveats = [*_on_benchmarks(blocks, best), *_caveats(result, manifest)]
    verdict = _verdict(_HEADLINES[test["verdict"]], summary, caveats, tone=test["verdict"])
    verdict["test"] = {"checkpoint": best, "gain": test["gain"], "low": low, "high": high}
    return verdict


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


def _first_own_iteration(manifest: Manifest) -> int:
    """Returns the first iteration that this run trained itself: 1, unless it began `--from` one."""
    if ORIGIN not in manifest.digests:
        return 1
    _, _, iteration = manifest.digests[ORIGIN].rpartition(":")
    return int(iteration)


def _caveats(result: dict[str, Any], manifest: Manifest) -> Iterator[str]:
    """Yields what a reader should know before trusting the verdict."""
    settings = manifest.settings
    random_baseline, base, *trained = [row["life_reward"] for row in result["validation"]]
    yield from _alarms(result)
    planned = result.get("iterations", len(trained))
    if planned < settings.iterations:
        yield (
            f"This verdict is of the first {planned} iterations. The run has since been "
            f"extended to {settings.iterations}, and is unfinished."
        )
    own = _first_own_iteration(manifest)
    if own > 1:
        yield (
            f"The checkpoints before iteration {own}, and their rollouts' figures, come from "
            "another run, with its reward, rule and training."
        )
    if settings.accept.rule == "random" and result["best_iteration"] >= own:
        yield "This run is a control: it trained on futures that were picked blindly."
    if base > max(trained):
        yield "On the validation worlds, the base scored higher than every adapter."
    if random_baseline >= max(base, *trained):
        yield "On the validation worlds, no checkpoint scored higher than random choices."
    used = result["test"]["checkpoints_tested"]
    if used > 1:
        yield f"The test worlds have now been used on {used} adapters of this run."
    if result["test"]["verdict"] == "within noise":
        yield "More `eval.test_worlds` would narrow the interval."
    yield "The interval is over worlds, for this one adapter. Other seeds train other adapters."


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
