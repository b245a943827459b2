"""The `rules` referee: it judges kinds of activity and intents of talk, and needs no model.

It can't judge wording. Its verdicts are proposals, which `sim.state.rules` bounds and applies.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from sim.mind import Mind
from sim.state.resident import Meeting, Resident
from sim.state.rules import Effect
from sim.state.upkeep import wage
from sim.worlds.world import Good, Job, Occasion, Persona, World

_SCALE = {"low": 0.7, "medium": 1.0, "high": 1.3}
_SOLITUDE_MOOD = {"low": 1, "medium": -1, "high": -3}  # by sociability
_COMPANY = {"low": (-8, 0), "medium": (-3, 4), "high": (0, 8)}  # energy, mood
_BOND = {"dinner": 10, "walk": 6, "practice": 4, "event": 4}
TIRED, LOW = 40, 40  # energy and mood below these show, and have consequences
FRESH = 70  # energy above which rest is a bore
CLOSE, COLD = 25, -5  # feelings
TREAT = 45  # the price of a day's shopping for nothing in particular


@dataclass(frozen=True)
class Party:
    """Somebody in a scene, as they are at that moment."""

    persona: Persona
    job: Job
    state: Resident
    luck: float  # uniform in [0, 1), and the same in every branch
    goods: tuple[Good, ...] = ()
    merit: float = 1  # of how they go about it, where a model has judged that

    @property
    def name(self) -> str:
        return self.persona.name

    @property
    def form(self) -> float:
        """How much of a day's effort tells: little, when tired, low or ill."""
        vigour = min(1, max(0.15, (self.state.energy - 10) / 45))
        spirits = 0.6 + 0.4 * min(1, self.state.mood / 55)
        fortune = self.merit * (0.75 + 0.5 * self.luck)
        return vigour * spirits * (0.5 if self.state.ill else 1) * fortune

    def toil(self, energy: float) -> float:
        return -energy / _SCALE[self.state.stamina]

    @property
    def strain(self) -> float:
        """What pushing on today will cost later."""
        return max(0, TIRED - self.state.energy) / 4 + (4 if self.state.ill else 0)

    def equipped(self, use: str, skill: str = "") -> float:
        """The factor by which owning the right thing helps."""
        owned = (good.use == use and (use != "skill" or good.skill == skill) for good in self.goods)
        return 1.25 if any(owned) else 1

    def feeling_for(self, other: "Party") -> float:
        return self.state.feelings.get(other.name, 0)


@dataclass(frozen=True)
class Deed:
    """How somebody spends a day alone."""

    what: str
    place: str
    skill: str  # that studying, or a hobby, improves
    times_before: int = 0  # the same activity, earlier this week
    good: Good | None = None  # to be bought
    words: str = ""  # their own account
    stale: bool = False  # they have given it already this week
    span: str = "day"  # how long it takes


@dataclass(frozen=True)
class Utterance:
    speaker: Party
    listener: Party
    intent: str
    words: str
    earlier: Sequence[str] = ()  # the speaker's intents toward this listener, this week
    written: bool = False  # a message, which carries half the weight
    stale: bool = False  # the speaker has used these words already this week


@dataclass(frozen=True)
class Verdict:
    outcome: str  # well, badly, or empty
    effects: tuple[Effect, ...]  # one for each party, in order
    narration: str = ""
    out_of_character: bool = False


class Referee:
    """Judges one scene by the rules. Other referees subclass it, and override what they judge."""

    reads_words = False  # whether wording counts, so that residents' words are trained on

    def __init__(self, world: World, mind: Mind | None = None) -> None:
        """`mind` asks the referee's model, if it has one."""
        self.world = world
        self.mind = mind

    async def activity(self, party: Party, deed: Deed) -> Verdict:
        state, form = party.state, party.form
        mood = _SOLITUDE_MOOD[state.sociability] + 10 * (party.merit - 1)
        novelty = 0.7**deed.times_before
        learning = form * _SCALE[party.persona.aptitude] * party.equipped("skill", deed.skill)
        outcome = "badly" if form < 0.55 else "well" if form > 1.05 else ""
        match deed.what:
            case "work":
                skill = state.skills.get(party.job.skill, 0)
                effect = Effect(
                    energy=party.toil(16 * _SCALE[party.job.effort]),
                    mood=-3,
                    money=round(wage(party.job, state) * min(1, 0.4 + 0.6 * form)),
                    standing=form * (5 + skill / 10),
                    strain=party.strain,
                    esteem=2.5 * form,
                    skills={party.job.skill: form},
                )
            case "study":
                effect = Effect(
                    energy=party.toil(12),
                    mood=mood - 1,
                    strain=party.strain / 2,
                    esteem=2 * form,
                    skills={deed.skill: 5 * learning},
                )
            case "exercise":
                effect = Effect(
                    energy=party.toil(18),
                    mood=mood + 4 * form,
                    fitness=7 * form * novelty * party.equipped("fitness"),
                    strain=party.strain,
                    esteem=form,
                )
            case "rest":
                restless = state.energy > FRESH and not state.ill
                outcome = "badly" if restless else ""
                effect = Effect(
                    energy=0.55 * (100 - state.energy),
                    mood=mood - (5 if restless else 0),
                    health=3 if state.ill else 0,
                    strain=-3,
                )
            case "hobby":
                outcome = ""
                effect = Effect(
                    energy=-5,
                    mood=mood + 0.25 * (100 - state.mood) * novelty,
                    skills={deed.skill: learning} if deed.skill else {},
                )
            case "shop":
                price = deed.good.price if deed.good else TREAT
                outcome = "badly" if state.money < price else ""
                treat = Effect(energy=3, mood=18 * novelty, comfort=3, money=-price)
                effect = Effect(energy=3, mood=-2) if outcome else treat
            case _:
                raise ValueError(f"unknown activity {deed.what}")
        return Verdict(outcome, (effect,))

    async def outing(self, parties: Sequence[Party], meeting: Meeting) -> Verdict:
        return Verdict("", tuple(_outing(party, parties, meeting) for party in parties))

    async def utterance(self, said: Utterance) -> Verdict:
        listener = said.listener
        feeling, low = listener.feeling_for(said.speaker), listener.state.mood < LOW
        warmth: float = {
            "ask": 3,
            "praise": 3 if feeling >= COLD else -2,  # from somebody disliked it is flattery
            "joke": -3 if low else 4,
            "confide": 7 if feeling >= CLOSE else -2,
            "comfort": 9 if low else -1,
            "apologise": 10 if feeling < COLD else -1,
            "criticise": -10,
            "gossip": 2,
            "share news": 2,
            "court": 3 if feeling >= CLOSE else -4,
        }.get(said.intent, 0)  # the other dealings count by what comes of them
        liked = warmth > 0 and said.intent == listener.persona.likes
        return received(
            said,
            warmth * (1.8 if liked else 1),
            freshness=0.4 ** said.earlier.count(said.intent),
            relief={"criticise": 4, "confide": 3, "apologise": -2}.get(said.intent, 0),
            personal=said.intent in ("praise", "criticise"),
        )

    async def next_speaker(self, others: Sequence[str], waiting: str) -> str:
        """`waiting` is the one of `others` who has said least."""
        return waiting

    async def occasion(self, usual: Occasion, skills: Sequence[str]) -> Occasion:
        """A public event, where luck has drawn `usual`."""
        return usual


def received(
    said: Utterance, warmth: float, freshness: float, relief: float = 0, personal: bool = True
) -> Verdict:
    """What an utterance does. Kindness wears thin when repeated, and hurt doesn't.

    `relief` is for the speaker's mood. `personal` words also touch the listener's esteem.
    """
    gain = warmth * (0.5 if said.written else 1) * (freshness if warmth > 0 else 1)
    speaker = said.speaker.name
    heard = Effect(
        mood=gain / 2,
        belonging=gain / 3,
        esteem=gain / 2 if personal else 0,
        feelings={speaker: gain},
        respect={speaker: gain / 3},
    )
    outcome = "badly" if gain < 0 else "well" if gain >= 5 else ""
    return Verdict(outcome, (Effect(mood=relief * 0.4 ** len(said.earlier)), heard))


def _outing(party: Party, parties: Sequence[Party], meeting: Meeting) -> Effect:
    others = [other for other in parties if other is not party]
    energy, mood = _COMPANY[party.state.sociability]
    if any(party.feeling_for(other) < COLD for other in others):
        mood = -4
    # Attention is shared out in a group, and somebody worn out is poor company.
    bond = _BOND[meeting.what] * (0.75 + 0.5 * party.luck) / math.sqrt(len(others) or 1)
    feelings = {o.name: bond * (0.4 if o.state.energy < TIRED else 1) for o in others}
    respect = {o.name: (max(o.state.skills.values(), default=0) - 25) / 15 for o in others}
    effort, extra_mood, price = {
        **{"dinner": (0, 4, 25), "walk": (8, 0, 0)},
        **{"practice": (10, -2, 0), "event": (4, 3, 10)},
    }[meeting.what]
    skills = {meeting.skill: 1.5 * party.form} if meeting.skill else {}
    if meeting.what == "practice":
        teaching = max(_SCALE[other.persona.aptitude] for other in others)
        skills = {party.state.aim.skill: 3 * party.form * teaching}
    return Effect(
        energy=energy + party.toil(effort),
        mood=mood + extra_mood,
        money=-price,
        fitness=3 * party.form if meeting.what == "walk" else 0,
        strain=party.strain / 2 if effort else 0,
        belonging=4 if others else 2,
        skills=skills,
        feelings=feelings,
        respect=respect,
    )
