"""Signs that training has gone wrong. Each is said, and those in `guard.stop` end the loop.

They read only what the run folder holds, so a resumed run stops where it did before.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from eval.paired import compare
from eval.wellbeing import Wellbeing
from reward.life import PARTS
from runtime.progress import say
from runtime.store.tracking import Tracker
from training.settings import Guard, GuardSettings

_Found = Iterator[tuple[Guard, str]]


@dataclass(frozen=True)
class Alarm:
    iteration: int
    guard: Guard
    message: str
    stops: bool

    def __str__(self) -> str:
        verb = "stopped the run" if self.stops else "warns"
        return f"The {self.guard} guard {verb} at iteration {self.iteration}: {self.message}"


def latest(alarms: Iterable[Alarm]) -> list[Alarm]:
    """Of each guard."""
    return list({alarm.guard: alarm for alarm in alarms}.values())


class Guards:
    def __init__(self, settings: GuardSettings, tracker: Tracker, base: Wellbeing) -> None:
        """`base` is its life on the validation worlds."""
        self._settings, self._tracker, self._base = settings, tracker, base
        self.alarms: list[Alarm] = []

    @property
    def stopped(self) -> int | None:
        """The iteration at which the loop is to end."""
        return next((alarm.iteration for alarm in self.alarms if alarm.stops), None)

    def after_training(self, iteration: int) -> None:
        self._raise("guard/train", iteration, self._of_training(iteration))

    def after_validation(self, iteration: int, lives: Wellbeing) -> None:
        self._raise("guard/validation", iteration, self._of_lives(lives))

    def _raise(self, stage: str, iteration: int, found: _Found) -> None:
        alarms = [Alarm(iteration, g, said, g in self._settings.stop) for g, said in found]
        self.alarms += alarms
        if self._tracker.record(stage, iteration, {"alarms": len(alarms)}):
            for alarm in alarms:
                say(f"Warning: {alarm}")

    def _of_training(self, iteration: int) -> _Found:
        accepted, trained = (self._tracker.metrics(s, iteration) or {} for s in ("accept", "train"))
        correlation = accepted.get("length_correlation", 0)
        if correlation > self._settings.length and accepted["length_correlation_low"] > 0:
            yield (
                "length",
                f"futures with longer replies score better (correlation {correlation:.2f}). The "
                "referee or the reward may be paying for words. Try `lifereward audit`.",
            )
        if (drift := trained.get("drift", 0)) > self._settings.drift:
            yield (
                "drift",
                f"on ordinary chat the adapter is {drift:.2f} nats a token from the model without "
                "it. Raise train.replay.share, or lower train.learning_rate.",
            )

    def _of_lives(self, lives: Wellbeing) -> _Found:
        collapses: dict[Guard, str] = {"entropy": "choices", "diversity": "words"}
        for guard, what in collapses.items():
            was, now = self._base.behaviour.get(guard), lives.behaviour.get(guard)
            if was and now is not None and now < was * getattr(self._settings, guard):
                yield (
                    guard,
                    f"the {guard} of {what} has fallen from {was:.2f} to {now:.2f}, so branches "
                    "will differ little. Lower train.learning_rate, or raise "
                    "policy.sampling.temperature.",
                )
        if lives.means["life_reward"] > self._base.means["life_reward"]:
            for part in filter(self._base.means.get, PARTS):
                base, own = ({w: m[part] for w, m in x.worlds.items()} for x in (self._base, lives))
                change = compare(base, own)
                if change.verdict == "worse" and change.gain < -self._settings.balance:
                    yield (
                        "balance",
                        f"life reward has risen, but {part} has fallen by {-change.gain:.1%}. "
                        f"Raise reward.{part}.",
                    )
