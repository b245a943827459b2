"""From `referee.kind` to a referee's class: a shipped one, or a user's own."""

import math
from collections.abc import Sequence
from dataclasses import astuple

from runtime.config.plugins import UserClass, is_plugin
from sim.referees.grading import SamplingGrader
from sim.referees.model import ModelReferee
from sim.referees.rules import Deed, Party, Referee, Utterance, Verdict
from sim.settings import RefereeSettings
from sim.state.resident import Meeting
from sim.worlds.world import Occasion

_SHIPPED = {"rules": Referee, "model": ModelReferee}


def load_referee(settings: RefereeSettings) -> tuple[type[Referee], str]:
    """Returns the class, and what a run knows it by: its name, or a plug-in's digest."""
    if not is_plugin(settings.kind):
        return _graded(_SHIPPED[settings.kind], settings), settings.kind
    code = load_referee_plugin(settings.kind)
    if issubclass(code.found, ModelReferee) and not settings.has_model:
        raise code.fault("is a ModelReferee, so it needs a model. Set referee.model.")
    return _graded(_with_checks(code), settings), code.identity


def _graded(referee: type[Referee], settings: RefereeSettings) -> type[Referee]:
    if settings.grading == "sampled" and issubclass(referee, ModelReferee):
        return type(referee.__name__, (referee,), {"grader_class": SamplingGrader})
    return referee


def load_referee_plugin(name: str) -> UserClass:
    return UserClass(name, "referee.kind", Referee)


def _with_checks(code: UserClass) -> type[Referee]:
    """Returns a subclass of the user's referee that checks its verdicts, and names it in faults."""

    class Checked(code.found):  # type: ignore[misc, name-defined]
        def __init__(self, *arguments: object) -> None:
            with code.blamed("when it was made"):
                super().__init__(*arguments)

        async def activity(self, party: Party, deed: Deed) -> Verdict:
            with code.blamed("in judging an activity"):
                return _checked(code, await super().activity(party, deed), parties=1)

        async def outing(self, parties: Sequence[Party], meeting: Meeting) -> Verdict:
            with code.blamed("in judging an outing"):
                return _checked(code, await super().outing(parties, meeting), len(parties))

        async def utterance(self, said: Utterance) -> Verdict:
            with code.blamed("in judging an utterance"):
                return _checked(code, await super().utterance(said), parties=2)

        async def next_speaker(self, others: Sequence[str], waiting: str) -> str:
            with code.blamed("in choosing who speaks next"):
                speaker: str = await super().next_speaker(others, waiting)
            return speaker

        async def occasion(self, usual: Occasion, skills: Sequence[str]) -> Occasion:
            with code.blamed("in choosing a public event"):
                event: Occasion = await super().occasion(usual, skills)
            return event

    return Checked


def _checked(code: UserClass, verdict: object, parties: int) -> Verdict:
    """The rules would bound a NaN to the largest gain, so that is refused here."""
    if not isinstance(verdict, Verdict):
        raise code.fault(f"it must return a Verdict, not {type(verdict).__name__}.")
    if verdict.outcome not in ("well", "badly", ""):
        raise code.fault(f"an outcome must be 'well', 'badly' or '', not {verdict.outcome!r}.")
    if len(verdict.effects) != parties:
        raise code.fault(f"its verdict needs one effect for each party, so {parties} here.")
    for effect in verdict.effects:
        for change in astuple(effect):
            amounts = change.values() if isinstance(change, dict) else [change]
            if not all(map(math.isfinite, amounts)):
                raise code.fault("an effect must hold finite numbers.")
    return verdict
