"""The interview of Generative Agents: one record, asked about with kinds of memory hidden."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from itertools import chain, zip_longest
from statistics import fmean
from typing import Any

from eval.benchmarks.interface import SHARE, Benchmark, Case, Metric, Outcome, Scores, Setup
from eval.benchmarks.interview.examiner import Examiner
from eval.benchmarks.interview.hearing import Hearing, chosen, spoken_ask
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
_RATINGS, _SCORES = (1, 5), (-1, 1)
_RATING = Number(*_RATINGS)


@dataclass(frozen=True)
class Interviewee:
    world: str
    name: str
    opening: str
    memories: str  # their digest
    pairs: tuple[Pair, ...]  # to choose from
    rumours: tuple[Question, ...]
    open_questions: dict[str, str]


class Interview(Benchmark[Interviewee]):
    name = "interview"
    reads_data = True
    note = "Residents of one town aren't fully independent, so its intervals may be too narrow."
    tokens = 14_000

    def __init__(self, setup: Setup) -> None:
        super().__init__(setup)
        self._settings = setup.bench.interview
        self._recall = Recall(setup.mind, self._settings.recall, setup.bench.context)
        judged = [
            *(Metric(_of("believability", c), seats=("judge",), span=_RATINGS) for c in HIDDEN),
            *(Metric(f"believability_loss_{c}", "neither", ("judge",)) for c in _ABLATIONS),
        ]
        self.metrics = [
            *(Metric(_of("score", c), span=_SCORES) for c in HIDDEN),
            *(Metric(f"loss_{c}", "neither") for c in _ABLATIONS),
            *(Metric(_of("inventions", c), "lower", span=SHARE) for c in HIDDEN),
            *(Metric(category, span=_SCORES) for category in CATEGORIES),
            *(Metric(_of("retrieved", c), "neither", span=SHARE) for c in list(HIDDEN)[:-1]),
            *(judged if self._settings.believability else ()),
        ]

    def conditions(self) -> Mapping[str, Any]:
        recalled = self._recall.prompts.render("memory_recall", memories=["A.", "B."])
        wording = {"the town's wording": text_digest(recalled + spoken_ask(self._recall, "C?"))}
        own = {f"bench.interview.{key}": value for key, value in self._settings}
        return {**own, **self._recall.conditions, **wording}

    @cached_property
    def _records(self) -> dict[str, Record]:
        records = recorded(self.data) if self.data else [scripted(self.seed)]
        return {record.cast.name: record for record in records}

    def cases(self) -> Sequence[Case[Interviewee]]:
        towns = [
            [
                self._case(record, name, turn)
                for turn, name in enumerate(shuffled(record.pasts, self.seed, world))
            ]
            for world, record in self._records.items()
        ]
        cases = [case for case in chain(*zip_longest(*towns)) if case and case.data.pairs]
        if not cases:
            raise BadInput(
                f"--data (bench.data): {self.data} gives no questions, since their foils come "
                "from other residents' lives. Record a town with more residents."
            )
        return cases

    def _case(self, record: Record, name: str, turn: int) -> Case[Interviewee]:
        world, past = record.cast.name, record.pasts[name]
        examiner = Examiner(record, name, self.prompts, self.seed)
        questions = examiner.pairs(turn), examiner.rumours(), examiner.open_questions()
        data = Interviewee(world, name, past.opening, past.digest, *questions)
        return Case(f"{world}-{name}", data, unit=world if len(self._records) > 1 else "")

    async def play(self, case: Case[Interviewee], table: Table) -> Outcome:
        who = case.data
        stream = self._records[who.world].pasts[who.name].stream
        hearing = Hearing(who.opening, stream, self._recall, self.prompts, table)
        reached = {pair: await hearing.reached(pair) for pair in who.pairs}
        pairs = chosen([pair for pair, conditions in reached.items() if conditions])
        facts = {f"{n} {pair.form}": pair.fact for n, pair in enumerate(pairs, 1)}
        foils = {f"{n} {pair.form} foil": pair.foil for n, pair in enumerate(pairs, 1)}
        foils |= {f"{n} rumour": rumour for n, rumour in enumerate(who.rumours, len(pairs) + 1)}
        asked = facts | foils
        replies = await together(hearing.choose(*each) for each in asked.items())
        said = dict(zip(asked, replies, strict=True))

        def score(condition: str, category: str = "") -> float | None:
            return _mean(
                pair.score(said[fact][condition], said[foil][condition])
                for pair, fact, foil in zip(pairs, facts, foils, strict=False)
                if category in ("", pair.category)
            )

        scores = _with_losses("score", "loss", {c: score(c) for c in HIDDEN})
        scores |= {pair.category: score(FULL, pair.category) for pair in pairs}
        remembered = [conditions for pair, conditions in reached.items() if pair.evidence]
        for c in HIDDEN:
            claims = (said[name][c] != foil.answer for name, foil in foils.items() if said[name][c])
            scores[_of("inventions", c)] = _mean(claims)
        for c in list(HIDDEN)[:-1] if remembered else ():
            scores[_of("retrieved", c)] = fmean(c in conditions for conditions in remembered)
        details = {"checked": {name: asdict(q) | {"said": said[name]} for name, q in asked.items()}}
        if self._settings.believability:
            details["open"] = await self._open(who, hearing)
        return Outcome(scores, details)

    async def _open(self, who: Interviewee, hearing: Hearing) -> dict[str, Any]:
        async def one(category: str, text: str) -> dict[str, Any]:
            said = await hearing.say(category, text)
            return {"text": text, "background": await hearing.background(text), "said": said}

        answered = await together(one(*each) for each in who.open_questions.items())
        return dict(zip(who.open_questions, answered, strict=True))

    async def judge(
        self, case: Case[Interviewee], details: Mapping[str, Any], table: Table
    ) -> Outcome:
        """Each answer is rated alone and once, with no word of its condition."""

        async def rate(number: int, category: str, answer: str | None) -> int | None:
            if answer is None:
                return min(_RATINGS)
            asked, opening = details["open"][category], case.data.opening
            material = self.prompts.render("judge", persona=opening, memories=asked["background"])
            judge = table.speaker(f"{number} {category}", material, "judge")
            text = self.prompts.render("rating", question=asked["text"], answer=answer)
            rating = await judge.ask(text, _RATING, "rating")
            return None if rating is None else int(rating)

        said = {c: [(k, q["said"][c]) for k, q in details["open"].items()] for c in HIDDEN}
        answers = list(dict.fromkeys(chain(*said.values())))
        rated = await together(rate(n, *answer) for n, answer in enumerate(answers, 1))
        ratings = {c: [rated[answers.index(answer)] for answer in said[c]] for c in HIDDEN}
        means = {c: None if None in own else _mean(filter(None, own)) for c, own in ratings.items()}
        return Outcome(_with_losses("believability", "believability_loss", means), ratings)


def _of(metric: str, condition: str) -> str:
    return metric if condition == FULL else f"{metric}_{condition}"


def _mean(values: Iterable[float]) -> float | None:
    listed = list(values)
    return fmean(listed) if listed else None


def _with_losses(metric: str, loss: str, by_condition: Scores) -> dict[str, float | None]:
    full = by_condition[FULL]
    scores = {_of(metric, condition): value for condition, value in by_condition.items()}
    for condition in _ABLATIONS:
        value = by_condition[condition]
        scores[f"{loss}_{condition}"] = None if full is None or value is None else full - value
    return scores
