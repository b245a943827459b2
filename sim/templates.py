"""The society's prompt templates, and which of them a run depends on."""

import functools
from pathlib import Path

from runtime.llm.templates import Templates
from runtime.store.files import text_digest
from sim.referees import rules
from sim.scenes.catalogue import shipped_digest
from sim.settings import RefereeSettings, WorldSettings
from sim.state.resident import WEEKDAYS
from sim.state.rules import goal_progress
from sim.town.times import spoken

_FOLDERS = [Path(__file__).parent / "prompts", Path(__file__).parent / "town" / "prompts"]
_CONSTANTS = {
    "TIRED": rules.TIRED,
    "LOW": rules.LOW,
    "CLOSE": rules.CLOSE,
    "COLD": rules.COLD,
    "WEEKDAYS": WEEKDAYS,
    "goal_progress": goal_progress,
    "spoken": spoken,
}

# A run's digest covers the lists that it uses, and not the folders. Give the templates of a new
# feature a list of their own, which counts only where it is on, so that stored runs still resume.
_OF_RESIDENTS = """
    address answer apply arrange attend buy confirm consent day deed diary goal goal_skill
    goal_words intent invite memory_event memory_evidence memory_importance memory_insight
    memory_question memory_recall message message_intent news note note_subject opening outlook
    phrases plan status subject words
""".split()  # noqa: SIM905
_OF_A_MODEL_REFEREE = """
    referee_deed referee_event referee_event_skill referee_new_skill referee_opening
    referee_outcome referee_people referee_scene referee_skill referee_speaker referee_words
""".split()  # noqa: SIM905
_OF_THE_TOWN = """
    town_doing town_interview town_item town_memory town_new_state town_notice town_object
    town_opening town_phrases town_place town_plan_memory town_query town_react town_room
    town_share town_state town_talk town_tie town_visit town_words
""".split()  # noqa: SIM905
_OF_WEIGHING = "weigh_opening weigh_deed weigh_words weigh_told".split()  # noqa: SIM905
_OF_SCENES = "scene_answer scene_brief scene_choice scene_offer scene_words".split()  # noqa: SIM905

# The first release stored one digest of all its templates, and folder names and results hold it.
# A run whose own templates are still as they were then keeps that digest.
_FIRST_RELEASE = "cdcdde297d4ff7b7"
_AS_IN_THE_FIRST_RELEASE = {
    "94fd6ba8ad93457d",  # the residents' alone
    "7b6ce8bff2cde1fa",  # with a model referee's
    "6f6455e048064f10",  # with the town's
}


class Prompts(Templates):
    def __init__(self, overrides: Path | None) -> None:
        super().__init__(_FOLDERS, overrides, "world.prompts", _CONSTANTS, trusted=True)
        self._overridden = [path.stem for path in overrides.glob("*.jinja")] if overrides else []

    def digest_for(self, world: WorldSettings, referee: RefereeSettings) -> str:
        """Returns a digest of the templates, and the shipped scenes, that these settings use."""
        digest = self._digest_of_first_features(world, referee)
        if referee.has_model and referee.grading == "probabilities":
            digest = text_digest(f"{digest} {self.digest_of(_OF_WEIGHING)}")
        if world.scenes:
            return text_digest(" ".join([digest, self.digest_of(_OF_SCENES), shipped_digest()]))
        return digest

    def _digest_of_first_features(self, world: WorldSettings, referee: RefereeSettings) -> str:
        if self._overridden:  # a user's template can include any of these
            listed = [*_OF_RESIDENTS, *_OF_A_MODEL_REFEREE, *_OF_THE_TOWN]
            return self.digest_of(listed + self._overridden)
        used = list(_OF_RESIDENTS)
        if referee.has_model:
            used += _OF_A_MODEL_REFEREE
        if world.clock == "town":
            used += _OF_THE_TOWN
        digest = self.digest_of(used)
        return _FIRST_RELEASE if digest in _AS_IN_THE_FIRST_RELEASE else digest


def load_prompts(overrides: Path | None = None) -> Prompts:
    """Returns the shipped templates, with those in the folder `overrides` in their place."""
    return Prompts(overrides) if overrides else _shipped_prompts()


@functools.cache
def _shipped_prompts() -> Prompts:
    return Prompts(None)
