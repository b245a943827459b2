"""The `rules` referee, which is also the class that every other referee subclasses.

It judges the kind of an activity and the intent of an utterance, and needs no model. It can't judge
wording. Its verdicts are proposals, which `sim.state.rules` bounds and applies.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from sim.mind import Mind
from sim.state.resident import Meeting, Resident
from sim.state.rules import Effect
from sim.state.upkeep import wage
from sim.worlds.world import Good, Job, Occasion, Persona, World

_SCALE = {"low": 0.7, "medium": 1.0, "high": 1.3}  # the factor for a level of a trait
_SOLITUDE_MOOD = {"low": 1, "medium": -1, "high": -3}  # by sociability
# What company does to a resident's energy and mood, by their sociability.
_COMPANY = {"low": (-8, 0), "medium": (-3, 4), "high": (0, 8)}
# What an utterance does to its own speaker's mood, by its intent.
_RELIEF = {"criticise": 4, "confide": 3, "apologise": -2}

TIRED = 40  # energy below this shows, and has consequences
LOW = 40  # so does mood below this
FRESH = 70  # energy above which rest is a bore
CLOSE = 25  # a feeling of at least this makes somebody close
COLD = -5  # a feeling below this is dislike
TREAT = 45  # the price of a day's shopping for nothing in particular


class _OutingKind(NamedTuple):
    bond: float  # the rise in feeling between two who are alone together
    effort: float
    mood: float
    price: int


_OUTINGS = {
    "dinner": _OutingKind(bond=10, effort=0, mood=4, price=25),
    "walk": _OutingKind(bond=6, effort=8, mood=0, price=0),
    "practice": _OutingKind(bond=4, effort=10, mood=-2, price=0),
    "event": _OutingKind(bond=4, effort=4, mood=3, price=10),
}


@dataclass(frozen=True)
class Party:
    """A resident who takes part in a scene, as they are at that moment."""

    persona: Persona
    job: Job
    state: Resident
    luck: float  # uniform in [0, 1), and the same in every branch
    goods: tuple[Good, ...] = ()  # what they own
    merit: float = 1  # a factor for how well they go about the activity, if a model has judged that

    @property
    def name(self) -> str:
        return self.persona.name

    @property
    def form(self) -> float:
        """The factor by which their effort pays off: about 1, and less if tired, low or ill."""
        vigour = min(1, max(0.15, (self.state.energy - 10) / 45))
        spirits = 0.6 + 0.4 * min(1, self.state.mood / 55)
        fortune = self.merit * (0.75 + 0.5 * self.luck)
        return vigour * spirits * (0.5 if self.state.ill else 1) * fortune

    def toil(self, energy: float) -> float:
        """Returns the (negative) change in energy from an effort. With more stamina it is less."""
        return -energy / _SCALE[self.state.stamina]

    @property
    def strain(self) -> float:
        """The strain of an effort while tired or ill. It costs health at the week's end."""
        return max(0, TIRED - self.state.energy) / 4 + (4 if self.state.ill else 0)

    def equipped(self, use: str, skill: str = "") -> float:
        """Returns a factor above 1 if they own a good with this use, and else 1.

        A good whose use is "skill" helps only with its own `skill`.
        """
        for good in self.goods:
            if good.use == use and (use != "skill" or good.skill == skill):
                return 1.25
        return 1

    def feeling_for(self, other: "Party") -> float:
        """Returns what this resident feels for the other: above 0 is liking, below 0 dislike."""
        return self.state.feelings.get(other.name, 0)


@dataclass(frozen=True)
class Deed:
    """What a resident does alone, for a day or, in town, for a block of their plan."""

    what: str  # one of ACTIVITIES
    place: str
    skill: str  # the one that studying, or a hobby, improves
    times_before: int = 0  # how often they have already done the same activity this week
    good: Good | None = None  # what they mean to buy, when shopping
    words: str = ""  # their own account of it
    stale: bool = False  # whether they have already given that account this week
    span: str = "day"  # how long it takes: "day", or in town "hour"


@dataclass(frozen=True)
class Utterance:
    """One thing that a resident says or writes to another."""

    speaker: Party
    listener: Party
    intent: str  # what the speaker chose to do, such as "praise": one of INTENTS, or a dealing
    words: str
    earlier: Sequence[str] = ()  # the speaker's earlier intents toward this listener, this week
    written: bool = False  # whether it is a message, which carries half the weight
    stale: bool = False  # whether the speaker has already used these words this week
    heard: str = ""  # the listener's last words that day, which these may answer


@dataclass(frozen=True)
class Verdict:
    """A referee's ruling on an activity, an outing or an utterance."""

    outcome: str  # how it went: "well", "badly", or "" for neither
    effects: tuple[Effect, ...]  # one for each party, in order
    narration: str = ""  # told to those at an activity or outing; it changes no state
    out_of_character: bool = False  # if so, the reply that was judged isn't trained on


class Referee:
    """Judges what residents do and say, by fixed rules.

    To write your own referee, subclass this and override the methods that you want to judge in
    another way. A new instance is made for each scene, so it remembers nothing from other scenes.
    """

    # Set this if verdicts depend on wording. Residents then describe their activities in words,
    # and their words are trained on.
    reads_words = False

    def __init__(self, world: World, mind: Mind | None = None) -> None:
        """Makes the referee of one scene. `mind` asks the referee's model, if it has one."""
        self.world = world
        self.mind = mind

    async def activity(self, party: Party, deed: Deed) -> Verdict:
        """Judges an activity that one resident does alone. The verdict has one effect, on them."""
        state, form = party.state, party.form
        mood = _SOLITUDE_MOOD[state.sociability] + 10 * (party.merit - 1)
        novelty = 0.7**deed.times_before
        learning = form * _SCALE[party.persona.aptitude] * party.equipped("skill", deed.skill)
        outcome = _outcome(badly=form < 0.55, well=form > 1.05)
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
                if state.money < price:
                    outcome = "badly"
                    effect = Effect(energy=3, mood=-2)
                else:
                    outcome = ""
                    effect = Effect(energy=3, mood=18 * novelty, comfort=3, money=-price)
            case _:
                raise ValueError(f"unknown activity {deed.what}")
        return Verdict(outcome, (effect,))

    async def outing(self, parties: Sequence[Party], meeting: Meeting) -> Verdict:
        """Judges a day that residents spend together, apart from what they say during it.

        The verdict has an effect for each of the `parties`, in their order. On the town clock,
        outings are always judged by this class, and never by a subclass.
        """
        return Verdict("", tuple(_outing(party, parties, meeting) for party in parties))

    async def utterance(self, said: Utterance) -> Verdict:
        """Judges an utterance by whether its intent suits the listener's mood and feelings.

        The verdict has two effects: the speaker's, and then the listener's. An override can
        decide just how warm the words are, and leave the rest to `received`.
        """
        listener = said.listener
        feeling = listener.feeling_for(said.speaker)
        low = listener.state.mood < LOW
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
            relief=_RELIEF.get(said.intent, 0),
            personal=said.intent in ("praise", "criticise"),
        )

    async def next_speaker(self, others: Sequence[str], waiting: str) -> str:
        """Returns which of `others` speaks next. It is asked only where there are several.

        `waiting` is the one of them who has said least.
        """
        return waiting

    async def occasion(self, usual: Occasion, skills: Sequence[str]) -> Occasion:
        """Returns the public event to hold, given that luck has drawn `usual` from the world's.

        `skills` are some of the skills of the world's jobs, one of which the event may teach.
        """
        return usual


def received(
    said: Utterance, warmth: float, freshness: float, relief: float = 0, personal: bool = True
) -> Verdict:
    """Returns the verdict on an utterance, given how it comes across to the listener.

    `warmth` is the change in the listener's feeling, from about -10 to 10. If it is positive, it is
    multiplied by `freshness`, since kindness wears thin when repeated and hurt doesn't. `relief` is
    the change in the speaker's own mood. `personal` words also move the listener's esteem.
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
    spoken = Effect(mood=relief * 0.4 ** len(said.earlier))
    return Verdict(_outcome(badly=gain < 0, well=gain >= 5), (spoken, heard))


def _outcome(badly: bool, well: bool) -> str:
    if badly:
        return "badly"
    return "well" if well else ""


def _outing(party: Party, parties: Sequence[Party], meeting: Meeting) -> Effect:
    """Returns an outing's effect on one of its parties."""
    kind = _OUTINGS[meeting.what]
    others = [other for other in parties if other is not party]
    energy, mood = _COMPANY[party.state.sociability]
    if any(party.feeling_for(other) < COLD for other in others):
        mood = -4

    # Attention is shared out in a group, and somebody worn out is poor company.
    bond = kind.bond * (0.75 + 0.5 * party.luck) / math.sqrt(len(others) or 1)
    feelings, respect = {}, {}
    for other in others:
        feelings[other.name] = bond * (0.4 if other.state.energy < TIRED else 1)
        best_skill = max(other.state.skills.values(), default=0)
        respect[other.name] = (best_skill - 25) / 15

    skills = {meeting.skill: 1.5 * party.form} if meeting.skill else {}
    if meeting.what == "practice":
        teaching = max(_SCALE[other.persona.aptitude] for other in others)
        skills = {party.state.aim.skill: 3 * party.form * teaching}
    return Effect(
        energy=energy + party.toil(kind.effort),
        mood=mood + kind.mood,
        money=-kind.price,
        fitness=3 * party.form if meeting.what == "walk" else 0,
        strain=party.strain / 2 if kind.effort else 0,
        belonging=4 if others else 2,
        skills=skills,
        feelings=feelings,
        respect=respect,
    )
