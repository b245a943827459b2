"""A judge lists a performance's flaws in four dimensions, and the flaws give the scores."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean

from eval.benchmarks.coser.acting import shown
from eval.benchmarks.coser.messages import ENVIRONMENT, Message, conversation
from eval.benchmarks.coser.scenes import Scene
from eval.benchmarks.interface import Outcome
from eval.benchmarks.table import Speaker, Table
from runtime.llm.requests import Choice, Line, Number
from runtime.llm.templates import Templates
from runtime.tasks import together

OVERALL = "score"
# Each dimension's types of flaw, with the highest severity of each.
DIMENSIONS: Mapping[str, Mapping[str, int]] = {
    "storyline_consistency": {"departure": 5},
    "anthropomorphism": {"identity": 5, "emotion": 5, "coherence": 5, "interaction": 5},
    "character_fidelity": {"language": 5, "knowledge": 5, "behaviour": 5, "relationship": 5},
    "storyline_quality": {"flow": 5, "repetition": 10, "logic": 5},
}
NO_MORE = "none"
_INSTANCE = Line(200)


@dataclass(frozen=True)
class Flaw:
    instance: str
    type: str
    severity: int


@dataclass(frozen=True)
class Verdict:
    flaws: Sequence[Flaw]
    failure: str | None = None


def score(severities: Iterable[int], acted: int) -> float:
    """`acted` counts the messages that aren't the environment's."""
    return min(100.0, max(0.0, 100 - 5 * sum(severities) + 1.5 * acted))


async def judge(
    scene: Scene, messages: Sequence[Message], table: Table, prompts: Templates, most: int
) -> Outcome:
    acted = sum(message.character != ENVIRONMENT for message in messages)
    texts = {"original": conversation(scene.dialogues), "played": conversation(messages)}
    material = prompts.render("judge", **shown(scene), summary=scene.plot.summary, **texts)

    async def verdict(dimension: str) -> Verdict:
        # All in the opening, which no engine shortens. The rubric is last, so the rest is shared.
        opening = f"{material}\n\n{prompts.render(dimension, majors=scene.majors)}"
        speaker = table.speaker(dimension, opening, "judge")
        found = await _gather(speaker, DIMENSIONS[dimension], acted, prompts, most)
        if speaker.conversation.segment:  # it has lost sight of its own list
            return Verdict(found.flaws, "The judge's context had no room for its flaws.")
        return found

    verdicts = dict(zip(DIMENSIONS, await together(map(verdict, DIMENSIONS)), strict=True))
    scores = {
        dimension: score((flaw.severity for flaw in found.flaws), acted)
        for dimension, found in verdicts.items()
        if not found.failure
    }
    overall = fmean(scores.values()) if len(scores) == len(DIMENSIONS) else None
    return Outcome({OVERALL: overall} | {name: scores.get(name) for name in DIMENSIONS}, verdicts)


async def _gather(
    speaker: Speaker, types: Mapping[str, int], acted: int, prompts: Templates, most: int
) -> Verdict:
    flaws: list[Flaw] = []
    options = Choice((*types, NO_MORE))
    # At zero, no further flaw can change the score.
    while len(flaws) < most and score((flaw.severity for flaw in flaws), acted):
        asked = prompts.render("flaw", found=len(flaws), options=options.options)
        if (kind := await speaker.ask(asked, options, "flaw")) is None:
            return Verdict(flaws, "No valid reply named a type of flaw.")
        if kind == NO_MORE:
            break
        instance = await speaker.ask(prompts.render("instance"), _INSTANCE, "instance")
        if instance is None:
            return Verdict(flaws, "No valid reply described the flaw.")
        if any((flaw.instance, flaw.type) == (instance, kind) for flaw in flaws):
            break  # it has nothing new to say, and one flaw mustn't count twice
        asked = prompts.render("severity", most=types[kind])
        if (severity := await speaker.ask(asked, Number(1, types[kind]), "severity")) is None:
            return Verdict(flaws, "No valid reply gave the flaw's severity.")
        flaws.append(Flaw(instance, kind, int(severity)))
    return Verdict(flaws)
