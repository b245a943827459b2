"""Predicting, from a recorded situation, what another resident did next."""

import itertools
from statistics import fmean

from eval.benchmarks.foresight.pairs import Pair, balanced_pairs
from eval.benchmarks.foresight.recorded import recorded
from eval.benchmarks.foresight.scripted import scripted
from eval.benchmarks.foresight.situations import KINDS, Situation
from eval.benchmarks.interface import SHARE, Benchmark, Case, Metric, Outcome
from eval.benchmarks.table import Table
from runtime.errors import BadInput
from runtime.llm.requests import Choice
from runtime.seeds import shuffled
from runtime.tasks import together

_MAX_CASES = 200


class Foresight(Benchmark[Pair]):
    """Has the policy guess a resident's choice in two like situations with opposite answers."""

    name = "foresight"
    metrics = (
        Metric("above_chance", span=(-1, 1)),
        Metric("accuracy", span=SHARE),
        *(Metric(f"accuracy_{kind}", span=SHARE) for kind in KINDS),
    )
    tokens = 320

    def cases(self) -> list[Case[Pair]]:
        run = self.setup.bench.foresight.run
        by_world = recorded(run) if run else scripted(self.seed)
        pairs = itertools.islice(balanced_pairs(by_world, self.seed), _MAX_CASES)
        cases = [
            Case(f"{pair[0].kind}-{number}", pair, unit=world)
            for number, (world, pair) in enumerate(pairs, 1)
        ]
        if not cases:
            raise BadInput(
                f"bench.foresight.run: in no world of {run} was a question answered both ways "
                "after the first week. Record more weeks or more residents."
            )
        return cases

    async def play(self, case: Case[Pair], table: Table) -> Outcome:
        pair = case.data
        # In one order for both, or a liking for the first option wouldn't cancel.
        options = tuple(option.capitalize() for option in shuffled(pair[0].options, table.seed))

        async def guess(number: int, situation: Situation) -> str | None:
            observer = table.speaker(f"observer {number}", self.prompts.render("opening"))
            text = self.prompts.render("situation", it=situation, me=situation.me, options=options)
            reply = await observer.ask(text, Choice(options), situation.kind)
            return None if reply is None else reply.lower()

        guesses = await together([guess(1, pair[0]), guess(2, pair[1])])
        answers = [situation.answer for situation in pair]
        right = fmean(said == answer for said, answer in zip(guesses, answers, strict=True))
        wrong = fmean(said is not None for said in guesses) - right  # an invalid reply is neither
        scores = {
            "above_chance": right - wrong,
            "accuracy": right,
            f"accuracy_{pair[0].kind}": right,
        }
        return Outcome(scores, {"guesses": guesses, "answers": answers})
