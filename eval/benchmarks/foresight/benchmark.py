"""Predicting, from a recorded situation, what another resident did next."""

import itertools
from statistics import fmean

from eval.benchmarks.foresight.pairs import Pair, in_turn
from eval.benchmarks.foresight.recorded import recorded
from eval.benchmarks.foresight.scripted import scripted
from eval.benchmarks.foresight.situations import KINDS, Situation
from eval.benchmarks.interface import SHARE, Benchmark, Case, Metric, Outcome
from eval.benchmarks.table import Table
from runtime.errors import BadInput
from runtime.llm.requests import Choice
from runtime.seeds import shuffled
from runtime.tasks import together

_CASES = 200


class Foresight(Benchmark[Pair]):
    name = "foresight"
    metrics = (
        Metric("above_chance", span=(-1, 1)),
        *(Metric(name, span=SHARE) for name in ("accuracy", *(f"accuracy_{k}" for k in KINDS))),
    )
    tokens = 320

    def cases(self) -> list[Case[Pair]]:
        run = self.setup.bench.foresight.run
        pairs = in_turn(recorded(run) if run else scripted(self.seed), self.seed)
        cases = [
            Case(f"{pair[0].kind}-{number}", pair, world)
            for number, (world, pair) in enumerate(itertools.islice(pairs, _CASES), 1)
        ]
        if not cases:
            raise BadInput(
                f"bench.foresight.run: in no world of {run} was a question answered both ways "
                "after the first week. Record more weeks or more residents."
            )
        return cases

    async def play(self, case: Case[Pair], table: Table) -> Outcome:
        # In one order for both, or a liking for the first option wouldn't cancel.
        options = tuple(o.capitalize() for o in shuffled(case.data[0].options, table.seed))

        async def guess(number: int, it: Situation) -> str | None:
            observer = table.speaker(f"observer {number}", self.prompts.render("opening"))
            text = self.prompts.render("situation", it=it, me=it.me, options=options)
            said = await observer.ask(text, Choice(options), it.kind)
            return said and said.lower()

        guesses = await together(itertools.starmap(guess, enumerate(case.data, 1)))
        answers = [it.answer for it in case.data]
        right = fmean(said == answer for said, answer in zip(guesses, answers, strict=True))
        wrong = fmean(said is not None for said in guesses) - right
        scores = {"above_chance": right - wrong, "accuracy": right}
        scores[f"accuracy_{case.data[0].kind}"] = right
        return Outcome(scores, {"guesses": guesses, "answers": answers})
