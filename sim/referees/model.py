"""The `model` referee: a frozen model grades what residents really wrote.

A grade has fixed ends, and the rules turn it into effects. So neither a boast nor an instruction
can do more than earn the top grade. The referee's narration changes no state.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import ClassVar

from sim.mind import Mind
from sim.referees.grading import MERIT, Grader
from sim.referees.rules import Deed, Party, Referee, Utterance, Verdict, received
from sim.referees.weighing import WeighingGrader
from sim.repetition import echoes
from sim.state.resident import Meeting
from sim.worlds.world import Occasion, World

_NEW_SKILL, _NO_SKILL = "something else", "nothing"


class ModelReferee(Referee):
    """Has a model grade the words of each activity and utterance, and narrate what happens.

    It is told of one scene: what was done and said, and no diary, note or reasoning.
    """

    reads_words = True
    grader_class: ClassVar[type[Grader]] = WeighingGrader  # `referee.grading` sets it

    def __init__(self, world: World, mind: Mind | None = None) -> None:
        super().__init__(world, mind)
        assert mind, "a model referee is always given a model"
        self._mind = mind
        self._grader = self.grader_class(mind, world.setting)

    async def activity(self, party: Party, deed: Deed) -> Verdict:
        """Grades the resident's account, and scales the rules' effects by that grade."""
        if not deed.words:
            return await super().activity(party, deed)
        merit, flagged = await self._grader.merit(party, deed)
        if deed.stale:
            merit = min(merit, MERIT["fairly"])
        if deed.what in ("study", "hobby"):
            deed = replace(deed, skill=await self._skill(party, deed))
        verdict = await super().activity(replace(party, merit=merit), deed)
        grade = min(MERIT, key=lambda each: abs(MERIT[each] - merit))
        narration = await self._narrate(
            "referee_outcome", party=party, deed=deed, verdict=verdict, grade=grade
        )
        return replace(verdict, narration=narration, out_of_character=flagged)

    async def outing(self, parties: Sequence[Party], meeting: Meeting) -> Verdict:
        """Narrates the setting, and leaves the effects to the rules."""
        about = self._about(meeting.place)
        # The model hasn't been told of anybody yet, so its narration can give no secret away.
        narration = await self._narrate("referee_scene", meeting=meeting, about=about)
        return replace(await super().outing(parties, meeting), narration=narration)

    async def utterance(self, said: Utterance) -> Verdict:
        """Grades how the words come across to the listener. Repeated words can't please."""
        warmth, flagged = await self._grader.warmth(said)
        if said.stale:
            warmth = min(0, warmth)
        # The declared intent counts for nothing here, or one could declare what pays best.
        verdict = received(said, warmth, freshness=0.7 ** len(said.earlier))
        return replace(verdict, out_of_character=flagged)

    async def next_speaker(self, others: Sequence[str], waiting: str) -> str:
        return await self._mind.choose("referee_speaker", list(dict.fromkeys([waiting, *others])))

    async def occasion(self, usual: Occasion, skills: Sequence[str]) -> Occasion:
        """Has the model invent an event in place of `usual`, and pick a skill that it teaches."""
        title = await self._mind.coin("referee_event", usual=usual)
        if title is None or echoes(title, usual.place):
            return usual
        options = list(dict.fromkeys([_NO_SKILL, *skills]))
        skill = await self._mind.choose("referee_event_skill", options, title=title)
        return usual.model_copy(
            update={"title": title, "skill": "" if skill == _NO_SKILL else skill}
        )

    def _about(self, place_name: str) -> str:
        for place in self.world.places:
            if place.name == place_name:
                return place.about
        return ""

    async def _narrate(self, kind: str, **values: object) -> str:
        """Returns a sentence of narration, or "" if it breaks off or only echoes the prompts."""
        text = await self._mind.write(kind, 1, judged=False, **values)
        turns = self._mind.conversation.turns
        asked = " ".join(turn.asked for turn in turns)
        if not text or turns[-1].cut_off or echoes(text, asked):
            return ""
        return text

    async def _skill(self, party: Party, deed: Deed) -> str:
        """Returns the skill that the deed improves.

        The resident's own skills are offered first, so that one skill doesn't get many names.
        """
        options = list(dict.fromkeys([deed.skill or _NO_SKILL, *party.state.skills, _NEW_SKILL]))
        skill = await self._mind.choose("referee_skill", options, party=party)
        if skill == _NEW_SKILL:
            coined = await self._mind.coin("referee_new_skill")
            skill = coined.lower() if coined else _NO_SKILL
        return deed.skill if skill in (_NO_SKILL, _NEW_SKILL) else skill
