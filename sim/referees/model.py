"""The `model` referee: a frozen model grades what residents really wrote.

It answers only with grades from fixed scales, and the rules turn those into effects. So neither a
boast nor an instruction can do more than earn the top grade. Its narration changes no state.
"""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from sim.mind import Mind
from sim.referees.rules import Deed, Party, Referee, Utterance, Verdict, received
from sim.repetition import echoes
from sim.state.resident import Meeting
from sim.worlds.world import Occasion, World

# The first of each scale is the neutral one, which stands in when the model gives no answer.
MERIT = {"fairly": 1.0, "badly": 0.6, "poorly": 0.8, "well": 1.15, "superbly": 1.3}
WARMTH = {"unmoved": 0, "hurt": -10, "annoyed": -4, "pleased": 4, "touched": 9}
_CHARACTER = ("in character", "out of character")
_NEW_SKILL, _NO_SKILL = "something else", "nothing"


class ModelReferee(Referee):
    """Its conversation holds one scene: what was done and said, and no diary, note or reasoning."""

    reads_words = True

    def __init__(self, world: World, mind: Mind | None = None) -> None:
        super().__init__(world, mind)
        assert mind, "a model referee is always given a model"
        self._mind = mind
        self._introduced: set[str] = set()

    async def activity(self, party: Party, deed: Deed) -> Verdict:
        if not deed.words:
            return await super().activity(party, deed)
        grade, flagged = await self._grade("referee_deed", MERIT, [party], party=party, deed=deed)
        if deed.stale and MERIT[grade] > 1:
            grade = "fairly"
        if deed.what in ("study", "hobby"):
            deed = replace(deed, skill=await self._skill(party, deed))
        verdict = await super().activity(replace(party, merit=MERIT[grade]), deed)
        values = {"party": party, "deed": deed, "verdict": verdict, "grade": grade}
        narration = await self._narrate("referee_outcome", **values)
        return replace(verdict, narration=narration, out_of_character=flagged)

    async def outing(self, parties: Sequence[Party], meeting: Meeting) -> Verdict:
        # Asked before it knows anything of anybody, so that narration can give no secret away.
        about = next(
            (place.about for place in self.world.places if place.name == meeting.place), ""
        )
        narration = await self._narrate("referee_scene", meeting=meeting, about=about)
        return replace(await super().outing(parties, meeting), narration=narration)

    async def utterance(self, said: Utterance) -> Verdict:
        parties = [said.speaker, said.listener]
        grade, flagged = await self._grade("referee_words", WARMTH, parties, said=said)
        warmth = min(0, WARMTH[grade]) if said.stale else WARMTH[grade]
        # The declared intent counts for nothing here, or one could declare what pays best.
        verdict = received(said, warmth, freshness=0.7 ** len(said.earlier))
        return replace(verdict, out_of_character=flagged)

    async def next_speaker(self, others: Sequence[str], waiting: str) -> str:
        return await self._mind.choose("referee_speaker", list(dict.fromkeys([waiting, *others])))

    async def occasion(self, usual: Occasion, skills: Sequence[str]) -> Occasion:
        title = await self._mind.coin("referee_event", usual=usual)
        if title is None or echoes(title, usual.place):
            return usual
        options = list(dict.fromkeys([_NO_SKILL, *skills]))
        skill = await self._mind.choose("referee_event_skill", options, title=title)
        return usual.model_copy(
            update={"title": title, "skill": "" if skill == _NO_SKILL else skill}
        )

    async def _narrate(self, kind: str, **values: object) -> str:
        """Empty if it breaks off, or only gives back what it was asked."""
        text = await self._mind.write(kind, 1, judged=False, **values)
        turns = self._mind.conversation.turns
        asked = " ".join(turn.asked for turn in turns)
        return "" if not text or turns[-1].cut_off or echoes(text, asked) else text

    async def _grade(
        self, kind: str, scale: Iterable[str], parties: Sequence[Party], **values: object
    ) -> tuple[str, bool]:
        new = [party for party in parties if party.name not in self._introduced]
        self._introduced |= {party.name for party in new}
        fields = {"grade": tuple(scale), "character": _CHARACTER}
        answer = await self._mind.decide(kind, fields, new=new, **values)
        return answer["grade"], answer["character"] != _CHARACTER[0]

    async def _skill(self, party: Party, deed: Deed) -> str:
        """A skill that the resident has, if it fits, so that one doesn't go by many names."""
        options = list(dict.fromkeys([deed.skill or _NO_SKILL, *party.state.skills, _NEW_SKILL]))
        skill = await self._mind.choose("referee_skill", options, party=party)
        if skill == _NEW_SKILL:
            skill = (await self._mind.coin("referee_new_skill") or _NO_SKILL).lower()
        return deed.skill if skill in (_NO_SKILL, _NEW_SKILL) else skill
