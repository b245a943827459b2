"""A benchmark with every kind of seat, loaded as a plug-in."""

from lifereward.benchmarks import Benchmark, Case, Choice, Metric, Number, Outcome

MOODS = Choice(("Work", "Rest", "Play"))


class Quiz(Benchmark):
    name = "quiz"
    metrics = (
        Metric("grade", seats=("judge",)),
        Metric("works"),
        Metric("echoed", "neither", ("opponent",)),
    )
    note = "A <b>test</b> | only."

    def cases(self):
        return [Case(f"../day {day}", day) for day in range(8)]

    async def play(self, case, table):
        said = await table.speaker("me", "You are you.").ask(f"Day {case.data}?", MOODS)
        echo = await table.speaker("other", "You echo.", "opponent").ask(f"{said}?", MOODS)
        return Outcome({"works": said == "Work", "echoed": echo == said}, {"said": said})

    async def judge(self, case, details, table):
        judge = table.speaker("judge", "You grade.", "judge")
        grade = await judge.ask(f"Grade '{details['said']}'.", Number(1, 5))
        return Outcome({"grade": grade and int(grade)})

    async def baselines(self, cases):
        return {"idle": [{"works": 0} for _ in cases]}


class Careless(Quiz):
    async def play(self, case, table):
        return Outcome({"works": 1 / (3 - case.data)}, {"said": ""})


class Misnamed(Quiz):
    async def play(self, case, table):
        return Outcome({"wroks": 1})


class Confused(Quiz):
    metrics = (Metric("works", "high"),)
