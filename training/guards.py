"""Guards: signs that training has gone wrong. Each warns, and those in `guard.stop` end the loop.

They read only what the stages have stored, so a resumed run stops where it did before.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from eval.wellbeing import Wellbeing
from reward.life import PARTS
from runtime.models.adapters import has_diverged
from runtime.progress import say
from runtime.store.folder import RunFolder
from runtime.store.tracking import Tracker
from training.run import stage_results
from training.settings import Guard, GuardSettings

_Name = Guard | Literal["divergence"]  # that one has no threshold to set, and always stops the run
_Findings = list[tuple[_Name, str]]  # the guards that tripped, each with its message

_DIVERGED_KL = 2.0  # nats a token


@dataclass(frozen=True)
class Alarm:
    iteration: int
    guard: _Name
    message: str
    stops: bool

    def __str__(self) -> str:
        verb = "stopped the run" if self.stops else "warns"
        return f"The {self.guard} guard {verb} at iteration {self.iteration}: {self.message}"


def latest(alarms: Iterable[Alarm]) -> list[Alarm]:
    """Returns the latest alarm of each guard that has tripped."""
    return list({alarm.guard: alarm for alarm in alarms}.values())


class Guards:
    def __init__(
        self, settings: GuardSettings, folder: RunFolder, tracker: Tracker, base: Wellbeing
    ) -> None:
        """`base` is how the base model lived on the validation worlds."""
        self._settings, self._folder, self._tracker, self._base = settings, folder, tracker, base
        self.alarms: list[Alarm] = []

    @property
    def stopped_at(self) -> int | None:
        """The iteration at which a guard ended the loop, if one has."""
        return next((alarm.iteration for alarm in self.alarms if alarm.stops), None)

    @property
    def diverged(self) -> bool:
        return any(alarm.guard == "divergence" for alarm in self.alarms)

    def check_training(self, iteration: int) -> None:
        findings = self._length_bias(iteration) + self._drift(iteration)
        findings += self._divergence(iteration)
        self._raise_alarms("guard/train", iteration, findings)

    def check_validation(self, iteration: int, lives: Wellbeing) -> None:
        findings = self._collapse(lives) + self._imbalance(lives)
        self._raise_alarms("guard/validation", iteration, findings)

    def _raise_alarms(self, stage: str, iteration: int, findings: _Findings) -> None:
        alarms = [
            Alarm(iteration, guard, message, stops=guard in ("divergence", *self._settings.stop))
            for guard, message in findings
        ]
        self.alarms += alarms
        is_new = self._tracker.record(stage, iteration, {"alarms": len(alarms)})
        if is_new:
            for alarm in alarms:
                say(f"Warning: {alarm}")

    def _length_bias(self, iteration: int) -> _Findings:
        credit = stage_results.read(self._folder, "accept", iteration)
        correlation = credit.get("length_correlation", 0)
        if correlation <= self._settings.length or credit["length_correlation_low"] <= 0:
            return []
        message = (
            f"futures with longer replies score better (correlation {correlation:.2f}). The "
            "referee or the reward may be paying for words. Try `lifereward audit`."
        )
        return [("length", message)]

    def _drift(self, iteration: int) -> _Findings:
        kl_to_base = stage_results.read(self._folder, "train", iteration).get("drift", 0)
        if kl_to_base <= self._settings.drift:
            return []
        message = (
            f"on ordinary chat the adapter is {kl_to_base:.2f} nats a token from the model without "
            f"it. Raise train.replay.share, or lower {self._rate_of(iteration)}."
        )
        return [("drift", message)]

    def _divergence(self, iteration: int) -> _Findings:
        kl_to_base = stage_results.read(self._folder, "train", iteration).get("drift", 0)
        is_near_base = kl_to_base <= max(_DIVERGED_KL, self._settings.drift)
        if is_near_base and not has_diverged(self._folder.adapter(iteration)):
            return []
        message = f"training diverged. Start a new run with a lower {self._rate_of(iteration)}"
        if self._folder.rollout(iteration).exists():
            message += f", and with --from RUN:{iteration} to keep the rollouts"
        return [("divergence", f"{message}.")]

    def _rate_of(self, iteration: int) -> str:
        """Returns the key of the learning rate that an iteration was trained with."""
        is_warm_start = self._folder.demonstrations(iteration).exists()
        return "warm.learning_rate" if is_warm_start else "train.learning_rate"

    def _collapse(self, lives: Wellbeing) -> _Findings:
        """Finds choices or words that vary far less than the base's."""
        findings: _Findings = []
        measures: dict[Guard, str] = {"entropy": "choices", "diversity": "words"}
        if lives.entropy_as_sampled != self._base.entropy_as_sampled:
            del measures["entropy"]  # they were measured in different ways
        for guard, what in measures.items():
            was, now = self._base.behaviour.get(guard), lives.behaviour.get(guard)
            if was and now is not None and now < was * getattr(self._settings, guard):
                message = (
                    f"the {guard} of {what} has fallen from {was:.2f} to {now:.2f}, so branches "
                    "will differ little. Lower train.learning_rate, or raise "
                    "policy.sampling.temperature."
                )
                findings.append((guard, message))
        return findings

    def _imbalance(self, lives: Wellbeing) -> _Findings:
        """Finds parts of life that have fallen while life reward has risen."""
        if lives.means["life_reward"] <= self._base.means["life_reward"]:
            return []
        findings: _Findings = []
        for part in PARTS:
            gain = lives.over(self._base, part).gain
            if gain and gain.verdict() == "worse" and gain.value < -self._settings.balance:
                message = (
                    f"life reward has risen, but {part} has fallen by {-gain.value:.1%}. "
                    f"Raise reward.{part}."
                )
                findings.append(("balance", message))
        return findings
