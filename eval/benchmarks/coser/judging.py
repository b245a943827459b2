"""A judge lists a performance's flaws in four dimensions, and the flaws give the scores."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean

from eval.benchmarks.coser.acting import shared_context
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
    """One fault that the judge found in a performance."""

    instance: str  # the judge's description of it
    type: str
    severity: int


@dataclass(frozen=True)
class Verdict:
    """The flaws found in one dimension. With a `failure`, the dimension has no score."""

    flaws: Sequence[Flaw]
    failure: str | None = None


def score(severities: Iterable[int], acted: int) -> float:
    """Returns a dimension's score, from 0 to 100, given the severities of its flaws.

    `acted` counts the messages that aren't the environment's.
    """
    return min(100.0, max(0.0, 100 - 5 * sum(severities) + 1.5 * acted))


def _score_flaws(flaws: Iterable[Flaw], acted: int) -> float:
    return score([flaw.severity for flaw in flaws], acted)


async def judge(
    scene: Scene, messages: Sequence[Message], table: Table, prompts: Templates, max_flaws: int
) -> Outcome:
    """Scores a performance in each dimension, and overall if every dimension has a score."""
    acted = sum(message.character != ENVIRONMENT for message in messages)
    material = prompts.render(
        "judge",
        **shared_context(scene),
        summary=scene.plot.summary,
        original=conversation(scene.dialogues),
        played=conversation(messages),
    )

    async def judge_dimension(dimension: str) -> Verdict:
        # It all goes in the opening, which no engine shortens. The rubric comes last, so that the
        # dimensions share a prefix.
        rubric = prompts.render(dimension, majors=scene.majors)
        speaker = table.speaker(dimension, f"{material}\n\n{rubric}", "judge")
        verdict = await _list_flaws(speaker, DIMENSIONS[dimension], acted, prompts, max_flaws)
        if speaker.conversation.segment:  # the context overflowed, and its earlier flaws are gone
            return Verdict(verdict.flaws, "The judge's context had no room for its flaws.")
        return verdict

    results = await together(judge_dimension(dimension) for dimension in DIMENSIONS)
    verdicts = dict(zip(DIMENSIONS, results, strict=True))
    scored = {
        dimension: _score_flaws(verdict.flaws, acted)
        for dimension, verdict in verdicts.items()
        if not verdict.failure
    }
    scores = {OVERALL: fmean(scored.values()) if len(scored) == len(DIMENSIONS) else None}
    for dimension in DIMENSIONS:
        scores[dimension] = scored.get(dimension)
    return Outcome(scores, verdicts)


async def _list_flaws(
    speaker: Speaker,
    max_severities: Mapping[str, int],
    acted: int,
    prompts: Templates,
    max_flaws: int,
) -> Verdict:
    """Asks the judge for one flaw after another: its type, a description, and its severity."""
    flaws: list[Flaw] = []
    kinds = Choice((*max_severities, NO_MORE))
    # At zero, no further flaw can change the score.
    while len(flaws) < max_flaws and _score_flaws(flaws, acted) > 0:
        prompt = prompts.render("flaw", found=len(flaws), options=kinds.options)
        kind = await speaker.ask(prompt, kinds, "flaw")
        if kind is None:
            return Verdict(flaws, "No valid reply named a type of flaw.")
        if kind == NO_MORE:
            break

        instance = await speaker.ask(prompts.render("instance"), _INSTANCE, "instance")
        if instance is None:
            return Verdict(flaws, "No valid reply described the flaw.")
        if any(flaw.instance == instance and flaw.type == kind for flaw in flaws):
            break  # the judge has nothing new to say, and one flaw mustn't count twice

        prompt = prompts.render("severity", most=max_severities[kind])
        severity = await speaker.ask(prompt, Number(1, max_severities[kind]), "severity")
        if severity is None:
            return Verdict(flaws, "No valid reply gave the flaw's severity.")
        flaws.append(Flaw(instance, kind, int(severity)))
    return Verdict(flaws)
