"""The `rules` referee: it judges kinds of activity and intents of talk, and needs no model.

It can't judge wording. Its verdicts are proposals, which `sim.rules` bounds and applies.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from sim.rules import Effect
from sim.state import Resident
from sim.worlds import Job, Persona

_SCALE = {"low": 0.7, "medium": 1.0, "high": 1.3}
_SOLITUDE_MOOD = {"low": 1, "medium": -1, "high": -3}  # by sociability
_COMPANY = {"low": (-8, 0), "medium": (-3, 4), "high": (0, 8)}  # energy, mood
TIRED, LOW = 40, 40  # energy and mood below these show, and have consequences
CLOSE, COLD = 25, -5  # feelings


@dataclass(frozen=True)
class Party:
    """Somebody in a scene, as they are at that moment."""

    persona: Persona
    job: Job
    state: Resident
    luck: float  # uniform in [0, 1), and the same in every branch

    @property
    def form(self) -> float:
        """How much of a day's effort tells: little, when tired, low or ill."""
        vigour = min(1, max(0.15, (self.state.energy - 10) / 45))
        spirits = 0.6 + 0.4 * min(1, self.state.mood / 55)
        return vigour * spirits * (0.5 if self.state.ill else 1) * (0.75 + 0.5 * self.luck)

    def toil(self, energy: float) -> float:
        return -energy / _SCALE[self.persona.stamina]

    @property
    def strain(self) -> float:
        """What pushing on today will cost later."""
        return max(0, TIRED - self.state.energy) / 4 + (4 if self.state.ill else 0)

    def feeling_for(self, other: "Party") -> float:
        return self.state.feelings.get(other.persona.name, 0)


@dataclass(frozen=True)
class Verdict:
    outcome: str  # well, badly, or empty
    effects: tuple[Effect, ...]  # one for each party, in order


class RulesReferee:
    async def activity(self, party: Party, what: str, times_before: int) -> Verdict:
        """A day alone. `times_before` counts the same activity earlier this week."""
        state, form = party.state, party.form
        alone = _SOLITUDE_MOOD[party.persona.sociability]
        novelty = 0.7**times_before
        outcome = "badly" if form < 0.55 else "well" if form > 1.05 else ""
        match what:
            case "work":
                skill = state.skills.get(party.job.skill, 0)
                effect = Effect(
                    energy=party.toil(16 * _SCALE[party.job.effort]),
                    mood=-3,
                    money=round(
                        party.job.wage * (1 + 0.15 * state.rank) * min(1, 0.4 + 0.6 * form)
                    ),
                    standing=form * (5 + skill / 10),
                    strain=party.strain,
                    skills={party.job.skill: form},
                )
            case "study":
                gain = 5 * form * _SCALE[party.persona.aptitude]
                effect = Effect(
                    energy=party.toil(12),
                    mood=alone - 1,
                    strain=party.strain / 2,
                    skills={state.aim.skill: gain},
                )
            case "exercise":
                effect = Effect(
                    energy=party.toil(18),
                    mood=alone + 4 * form,
                    fitness=7 * form * novelty,
                    strain=party.strain,
                )
            case "rest":
                restless = state.energy > 70 and not state.ill
                outcome = "badly" if restless else ""
                effect = Effect(
                    energy=0.55 * (100 - state.energy),
                    mood=alone - (5 if restless else 0),
                    health=3 if state.ill else 0,
                    strain=-3,
                )
            case "hobby":
                outcome = ""
                effect = Effect(energy=-5, mood=alone + 0.25 * (100 - state.mood) * novelty)
            case "shop":
                outcome = "badly" if state.money < 45 else ""
                treat = Effect(energy=3, mood=18 * novelty, money=-45)
                effect = Effect(energy=3, mood=-2) if outcome else treat
            case _:
                raise ValueError(f"unknown activity {what}")
        return Verdict(outcome, (effect,))

    async def outing(self, host: Party, guest: Party, what: str) -> Verdict:
        return Verdict("", (_outing(host, guest, what), _outing(guest, host, what)))

    async def refusal(self, host: Party, guest: Party) -> Verdict:
        slight = Effect(mood=-3, feelings={guest.persona.name: -4})
        return Verdict("", (slight, Effect()))

    async def utterance(
        self, speaker: Party, listener: Party, intent: str, words: str, earlier: Sequence[str]
    ) -> Verdict:
        """`earlier` holds the speaker's intents so far in this talk."""
        feeling, low = listener.feeling_for(speaker), listener.state.mood < LOW
        warmth = {
            "ask": 3,
            "praise": 3 if feeling >= COLD else -2,  # from somebody disliked it is flattery
            "joke": -3 if low else 4,
            "confide": 7 if feeling >= CLOSE else -2,
            "comfort": 9 if low else -1,
            "apologise": 10 if feeling < COLD else -1,
            "criticise": -10,
        }[intent]
        gain = float(warmth)
        if warmth > 0:
            gain *= (1.8 if intent == listener.persona.likes else 1) * 0.4 ** earlier.count(intent)
        relief = {"criticise": 4, "confide": 3, "apologise": -2}.get(intent, 0)
        return Verdict(
            "badly" if gain < 0 else "well" if gain >= 5 else "",
            (Effect(mood=relief), Effect(mood=gain / 2, feelings={speaker.persona.name: gain})),
        )


def _outing(party: Party, other: Party, what: str) -> Effect:
    energy, mood = _COMPANY[party.persona.sociability]
    if party.feeling_for(other) < COLD:
        mood = -4
    # Somebody worn out is poor company.
    bond = (0.4 if other.state.energy < TIRED else 1) * (0.75 + 0.5 * party.luck)
    name = other.persona.name
    match what:
        case "dinner":
            return Effect(energy=energy, mood=mood + 4, money=-25, feelings={name: 10 * bond})
        case "walk":
            return Effect(
                energy=energy + party.toil(8),
                mood=mood,
                fitness=3 * party.form,
                strain=party.strain / 2,
                feelings={name: 6 * bond},
            )
        case "practice":
            gain = 3 * party.form * _SCALE[other.persona.aptitude]
            return Effect(
                energy=energy + party.toil(10),
                mood=mood - 2,
                strain=party.strain / 2,
                skills={party.state.aim.skill: gain},
                feelings={name: 4 * bond},
            )
    raise ValueError(f"unknown outing {what}")
