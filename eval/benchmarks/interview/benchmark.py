"""The interview of Generative Agents: one record, asked about with kinds of memory hidden."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from statistics import fmean
from typing import Any

from eval.benchmarks.interface import (
    SHARE,
    Benchmark,
    Case,
    Metric,
    Outcome,
    Scores,
    Setup,
    interleave,
)
from eval.benchmarks.interview.examiner import Examiner
from eval.benchmarks.interview.hearing import Hearing, Replies, open_question_prompt, pairs_to_ask
from eval.benchmarks.interview.questions import CATEGORIES, Pair, Question
from eval.benchmarks.interview.recalling import FULL, HIDDEN, Recall
from eval.benchmarks.interview.records import Record, recorded
from eval.benchmarks.interview.scripted import scripted
from eval.benchmarks.table import Table
from runtime.errors import BadInput
from runtime.llm.requests import Number
from runtime.seeds import shuffled
from runtime.store.files import text_digest
from runtime.tasks import together

_ABLATIONS = [condition for condition in HIDDEN if condition != FULL]
_WITH_MEMORY = [condition for condition in HIDDEN if condition != "no_memory"]
_RATING_SPAN = (1, 5)
_SCORE_SPAN = (-1, 1)
_RATING = Number(*_RATING_SPAN)


@dataclass(frozen=True)
class Interviewee:
    """A case's data: one resident, and the questions that may be put to them."""

    world: str
    name: str
    opening: str
    memories: str  # their digest
    pairs: tuple[Pair, ...]  # to choose from
    rumours: tuple[Question, ...]
    open_questions: dict[str, str]  # by category


class Interview(Benchmark[Interviewee]):
    """Asks residents about their own past, with all memories and with some kinds hidden."""

    name = "interview"
    reads_data = True
    note = "Residents of one town aren't fully independent, so its intervals may be too narrow."
    tokens = 14_000

    def __init__(self, setup: Setup) -> None:
        super().__init__(setup)
        self._settings = setup.bench.interview
        self._recall = Recall(setup.mind, self._settings.recall, setup.bench.context)
        self.metrics = _metrics(self._settings.believability)

    def conditions(self) -> Mapping[str, Any]:
        conditions = {f"bench.interview.{key}": value for key, value in self._settings}
        conditions.update(self._recall.conditions)
        # Two prompts are the town's and not this benchmark's, so a sample of each is digested.
        recall_prompt = self._recall.prompts.render("memory_recall", memories=["A.", "B."])
        question_prompt = open_question_prompt(self._recall, "C?")
        conditions["the town's wording"] = text_digest(recall_prompt + question_prompt)
        return conditions

    @cached_property
    def _records(self) -> dict[str, Record]:
        records = recorded(self.data) if self.data else [scripted(self.seed)]
        return {record.cast.name: record for record in records}

    def cases(self) -> Sequence[Case[Interviewee]]:
        """Returns a case for each resident who can be asked anything, from the towns in turn."""
        towns = []
        for world, record in self._records.items():
            residents = shuffled(record.pasts, self.seed, world)
            towns.append([self._case(record, name, index) for index, name in enumerate(residents)])
        cases = [case for case in interleave(towns) if case.data.pairs]
        if not cases:
            raise BadInput(
                f"--data (bench.data): {self.data} gives no questions, since their foils come "
                "from other residents' lives. Record a town with more residents."
            )
        return cases

    def _case(self, record: Record, name: str, index: int) -> Case[Interviewee]:
        world, past = record.cast.name, record.pasts[name]
        examiner = Examiner(record, name, self.prompts, self.seed)
        interviewee = Interviewee(
            world=world,
            name=name,
            opening=past.opening,
            memories=past.digest,
            pairs=examiner.pairs(index),
            rumours=examiner.rumours(),
            open_questions=examiner.open_questions(),
        )
        return Case(f"{world}-{name}", interviewee, unit=world if len(self._records) > 1 else "")

    async def play(self, case: Case[Interviewee], table: Table) -> Outcome:
        who = case.data
        stream = self._records[who.world].pasts[who.name].stream
        hearing = Hearing(who.opening, stream, self._recall, self.prompts, table)
        retrieved_in = {pair: await hearing.retrieving_conditions(pair) for pair in who.pairs}
        answerable = [pair for pair, conditions in retrieved_in.items() if conditions]

        pairs = {}
        for number, pair in enumerate(pairs_to_ask(answerable), 1):
            pairs[f"{number} {pair.form}"] = pair
        facts = {name: pair.fact for name, pair in pairs.items()}
        foils = {_foil_name(name): pair.foil for name, pair in pairs.items()}
        for number, rumour in enumerate(who.rumours, len(pairs) + 1):
            foils[f"{number} rumour"] = rumour

        questions = facts | foils
        results = await together(
            hearing.choose(name, question) for name, question in questions.items()
        )
        replies = dict(zip(questions, results, strict=True))

        scores = _pair_scores(pairs, replies)
        scores.update(_invention_rates(foils, replies))
        scores.update(_retrieval_rates(retrieved_in))
        checked = {
            name: {**asdict(question), "said": replies[name]}
            for name, question in questions.items()
        }
        details = {"checked": checked}
        if self._settings.believability:
            details["open"] = await self._ask_open_questions(who, hearing)
        return Outcome(scores, details)

    async def _ask_open_questions(self, who: Interviewee, hearing: Hearing) -> dict[str, Any]:
        """Returns each category's open question, its answers, and the memories for the judge."""

        async def ask(category: str, text: str) -> dict[str, Any]:
            said = await hearing.say(category, text)
            return {"text": text, "background": await hearing.background(text), "said": said}

        questions = who.open_questions
        answered = await together(ask(category, text) for category, text in questions.items())
        return dict(zip(questions, answered, strict=True))

    async def judge(
        self, case: Case[Interviewee], details: Mapping[str, Any], table: Table
    ) -> Outcome:
        """Rates how believable the open answers are.

        Each distinct answer is rated alone and once, and the judge isn't told its condition.
        """
        questions = details["open"]

        async def rate(number: int, category: str, answer: str | None) -> int | None:
            if answer is None:
                return min(_RATING_SPAN)
            question = questions[category]
            material = self.prompts.render(
                "judge", persona=case.data.opening, memories=question["background"]
            )
            judge = table.speaker(f"{number} {category}", material, "judge")
            text = self.prompts.render("rating", question=question["text"], answer=answer)
            rating = await judge.ask(text, _RATING, "rating")
            return None if rating is None else int(rating)

        distinct: list[tuple[str, str | None]] = []
        for condition in HIDDEN:
            for category, question in questions.items():
                answer = (category, question["said"][condition])
                if answer not in distinct:
                    distinct.append(answer)
        results = await together(
            rate(number, category, said) for number, (category, said) in enumerate(distinct, 1)
        )
        rating_of = dict(zip(distinct, results, strict=True))

        ratings, means = {}, {}
        for condition in HIDDEN:
            ratings[condition] = [
                rating_of[category, question["said"][condition]]
                for category, question in questions.items()
            ]
            means[condition] = _mean_if_all_rated(ratings[condition])
        return Outcome(_with_losses("believability", "believability_loss", means), ratings)


def _metrics(believability: bool) -> list[Metric]:
    metrics = [Metric(name, span=_SCORE_SPAN) for name in _metric_names("score", HIDDEN)]
    metrics += [Metric(name, "neither") for name in _metric_names("loss", _ABLATIONS)]
    metrics += [Metric(name, "lower", span=SHARE) for name in _metric_names("inventions", HIDDEN)]
    metrics += [Metric(category, span=_SCORE_SPAN) for category in CATEGORIES]
    for name in _metric_names("retrieved", _WITH_MEMORY):
        metrics.append(Metric(name, "neither", span=SHARE))
    if believability:
        for name in _metric_names("believability", HIDDEN):
            metrics.append(Metric(name, seats=("judge",), span=_RATING_SPAN))
        for name in _metric_names("believability_loss", _ABLATIONS):
            metrics.append(Metric(name, "neither", seats=("judge",)))
    return metrics


def _metric_name(metric: str, condition: str) -> str:
    return metric if condition == FULL else f"{metric}_{condition}"


def _metric_names(metric: str, conditions: Iterable[str]) -> list[str]:
    return [_metric_name(metric, condition) for condition in conditions]


def _foil_name(fact_name: str) -> str:
    return f"{fact_name} foil"


def _pair_scores(
    pairs: Mapping[str, Pair], replies: Mapping[str, Replies]
) -> dict[str, float | None]:
    """Returns the pairs' mean score in each condition, and by category with full memory."""

    def mean_score(condition: str, category: str | None = None) -> float | None:
        return _mean(
            pair.score(replies[name][condition], replies[_foil_name(name)][condition])
            for name, pair in pairs.items()
            if category is None or pair.category == category
        )

    by_condition = {condition: mean_score(condition) for condition in HIDDEN}
    scores = _with_losses("score", "loss", by_condition)
    for pair in pairs.values():
        scores[pair.category] = mean_score(FULL, pair.category)
    return scores


def _invention_rates(foils: Mapping[str, Question], replies: Mapping[str, Replies]) -> Scores:
    """Returns, for each condition, the share of valid replies to foils that claim something."""
    rates = {}
    for condition in HIDDEN:
        invented = []
        for name, foil in foils.items():
            reply = replies[name][condition]
            if reply:
                invented.append(reply != foil.answer)
        rates[_metric_name("inventions", condition)] = _mean(invented)
    return rates


def _retrieval_rates(retrieved_in: Mapping[Pair, list[str]]) -> Scores:
    """Returns, for each condition, the share of the facts held in memory that were retrieved."""
    in_memory = [conditions for pair, conditions in retrieved_in.items() if pair.evidence]
    if not in_memory:
        return {}
    rates = {}
    for condition in _WITH_MEMORY:
        rate = fmean(condition in conditions for conditions in in_memory)
        rates[_metric_name("retrieved", condition)] = rate
    return rates


def _mean(values: Iterable[float]) -> float | None:
    listed = list(values)
    return fmean(listed) if listed else None


def _mean_if_all_rated(ratings: Sequence[int | None]) -> float | None:
    given = [rating for rating in ratings if rating is not None]
    return _mean(given) if len(given) == len(ratings) else None


def _with_losses(metric: str, loss: str, by_condition: Scores) -> dict[str, float | None]:
    """Returns a metric in each condition, and how far each ablation falls short of full memory."""
    full = by_condition[FULL]
    scores = {_metric_name(metric, condition): value for condition, value in by_condition.items()}
    for condition in _ABLATIONS:
        value = by_condition[condition]
        shortfall = None if full is None or value is None else full - value
        scores[_metric_name(loss, condition)] = shortfall
    return scores
