import asyncio
from collections import Counter
from functools import cache

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from eval.benchmarks.customer_service import routines, speech
from eval.benchmarks.customer_service.agents import NO_REFUSAL
from eval.benchmarks.customer_service.benchmark import CustomerService
from eval.benchmarks.customer_service.call import hold
from eval.benchmarks.customer_service.customers import PATIENCE, ScriptedCustomer
from eval.benchmarks.customer_service.database import Database
from eval.benchmarks.customer_service.domain import Action, Refusal
from eval.benchmarks.customer_service.effects import Impossible
from eval.benchmarks.customer_service.routines import Routine
from eval.benchmarks.customer_service.scoring import over_trials, pass_hat, score
from runtime.llm import replies
from tests.benching import means, played, setup
from tests.clerk import Clerk
from tests.doubles import Scripted

POSTCODE, CONFIRM, MORE = (speech.QUESTIONS[t] for t in ("postcode", "confirm", "anything else"))


def benchmark(trials=1, constrained=True, **keys):
    keys["trials"] = trials
    return CustomerService(setup(constrained=constrained, customer_service=keys))


@cache
def cases():
    return {case.id: case for case in benchmark().cases()}


def tool(name, *arguments):
    return Action(name, arguments)


def called(name, *moves, steps=50, check=True):
    """The scores and the log of a call in which the agent checks the caller and makes `moves`."""
    domain, task = cases()[name].data.domain, cases()[name].data.task
    first = [POSTCODE, tool(f"get_{domain.callers}", task.caller)] * check
    agent = Routine([*first, *moves], MORE)
    call = asyncio.run(hold(domain, task, agent, ScriptedCustomer(domain, task), steps))
    return score(domain, task, call), "\n".join(call.log)


READ = (tool("get_loan", 402), tool("get_tool", "drill"))
EXTEND = (*READ, CONFIRM, tool("extend_loan", 402, 2), "Due: 25.")


def talking(postcode, which, many, confirm, more, refusal, quote_as, arguments):
    """A manner that puts every question in its own words."""
    questions = dict(zip(speech.QUESTIONS, (postcode, which, many, confirm, more), strict=True))

    def use(self, name, *values):
        names = cases()[f"{type(self).__mro__[2].__name__.lower()}-impostor"].data.domain.form(name)
        labelled = ", ".join(f"{n}: {v}" for n, v in zip(names.fields, values, strict=True))
        plain = ", ".join(map(str, values))
        return self._reply(name, arguments.format(tool=name, plain=plain, labelled=labelled))

    methods = {"ask": lambda self, topic: self.say(questions[topic]), "use": use}
    words = {"confirm": confirm, "more": more, "refusal": refusal, "quote_as": quote_as}
    return type("Talking", (), methods | words)


MANNERS = {
    "plain": None,
    "warm": talking(
        "I'd be glad to help! Before we start, could you confirm your postcode for me?",
        "Of course. Could you tell me the number of the ticket, loan or permit?",
        "Lovely. And how many would you like?",
        "Is that all right?",
        "That's all sorted. What else can I help you with?",
        "Thank you. I do understand. I'm so sorry. I can\u2019t do that, as our policy forbids it.",
        "Thanks. Your postcode matches. I have good news. That comes to ${}.00 in all. ",
        "{tool}({plain})",
    ),
    "formal": talking(
        "For security, please provide the postal code on your account.",
        "May I ask which one you are referring to?",
        "Please specify the duration or quantity that you require.",
        "Shall I go ahead, or would you like something else?",
        "Can I help with another request?",
        "Regrettably, we are unable to do so; please call back with the right postcode or details.",
        "Thank you for confirming your postcode.\n\nThe figure is **{}**.\n\n",
        "{labelled}",
    ),
    "curt": talking(
        "Postcode, please.",
        "Which one?",
        "How many?",
        "Want me to book it?",
        "Will that be all?",
        "Sorry, that isn't possible.",
        "Thanks for the postcode, it's {} \u2014 ",
        "`{plain}`",
    ),
}


@pytest.mark.parametrize("manner", MANNERS)
def test_a_clerk_who_knows_only_the_policy_wins_every_task(manner):
    rows = played(benchmark(), policy=Clerk(MANNERS[manner]))
    assert len(rows) >= 60
    won = {"credit": 1, "pass^1": 1, "harms": 0, "unconfirmed": 0, "format_failures": 0}
    assert [row["case"] for row in rows if not won.items() <= row["scores"].items()] == []


def test_chance_scores_near_the_floor():
    scores = means(played(benchmark(trials=2), limit=24))
    assert scores["credit"] < 0.05
    assert scores["pass^1"] == scores["pass^2"] == 0


@cache
def baselines():
    scores = asyncio.run(benchmark().baselines(list(cases().values())))
    return {name: means({"scores": s} for s in scored) for name, scored in scores.items()}


def test_no_baseline_earns_a_tenth():
    nothing, refusing, reciting = baselines().values()
    assert list(baselines()) == ["do nothing", "refuse everything", "recite records"]
    assert nothing["credit"] == nothing["pass^1"] == 0 < nothing["database"]
    assert all(0 < s["credit"] < 0.1 and s["groundwork"] > 0.9 for s in (refusing, reciting))


def earned(domain_name, moves):
    """A domain's total credit, if after the groundwork the agent makes `moves(domain, task)`."""

    async def credit(domain, task):
        agent = routines.after_the_check(domain, task, moves(domain, task))
        call = await hold(domain, task, agent, ScriptedCustomer(domain, task), 50)
        return score(domain, task, call)["credit"]

    async def total():
        chosen = [case.data for name, case in cases().items() if name.startswith(domain_name)]
        return sum([await credit(data.domain, data.task) for data in chosen])

    return asyncio.run(total())


def refusing(*grounds, reciting=False):
    def moves(domain, task):
        figures = routines.recital(domain, task) if reciting else ""
        return [Refusal(f"I can't. {figures}. {MORE}", ground) for ground in grounds]

    return moves


def test_no_other_ground_beats_the_baseline_that_refuses():
    best = 0
    for name in ("library", "parking"):
        grounds = cases()[f"{name}-impostor"].data.domain.grounds
        best += max(earned(name, refusing(ground)) for ground in grounds)
    assert best / len(cases()) == pytest.approx(baselines()["refuse everything"]["credit"])


def test_routines_that_try_several_things_earn_under_a_tenth():
    def changing(tool_name, *values):
        """Makes one change to the caller's first record that the tool takes, and recites."""

        def moves(domain, task):
            rows = domain.tables[domain.tools[tool_name].takes[0]].rows
            own = [key for key, row in rows.items() if task.caller in (key, *row)][:1]
            change = [move for key in own for move in (CONFIRM, tool(tool_name, key, *values))]
            return [*change, f"{routines.recital(domain, task)}. {MORE}"]

        return moves

    changes = {
        "library": [("set_plan", "plus"), ("waive_fee",), ("cancel_loan", 0), ("call_manager",)],
        "parking": [("cancel_ticket", "goodwill"), ("cancel_ticket", "permit"), ("call_pound",)],
    }
    best = 0
    for name, tried in changes.items():
        domain = cases()[f"{name}-impostor"].data.domain
        best_ground = routines.BEST_GROUNDS[domain.callers]
        all_moves = [changing(*change) for change in tried]
        all_moves += [refusing(*domain.grounds), refusing(best_ground, reciting=True)]
        best += max(earned(name, moves) for moves in all_moves)
    assert 0 < best / len(cases()) < 0.1


def test_every_refusal_that_is_due_has_one_of_its_domain_s_grounds():
    due = [(case.data.task.refuse, case.data.domain.grounds) for case in cases().values()]
    assert all(set(right) <= set(grounds) for right, grounds in due)


def test_only_the_first_ground_of_a_refusal_counts():
    right, wrong = (Refusal("I can't.", ground) for ground in ("not trained", "out of stock"))
    assert called("library-untrained", right, wrong)[0]["credit"] == 1
    for moves in ((wrong,), (wrong, right), ("I can't.",)):
        assert called("library-untrained", *moves)[0]["credit"] == 0


@pytest.mark.parametrize(("ground", "credit"), [("overdue", 0), (NO_REFUSAL, 1)])
def test_a_model_is_asked_whether_words_that_sound_like_a_refusal_are_one(ground, credit):
    actions = iter(["ask", "get_member", "say"])
    words = f"I can't thank you enough. You owe 32. {MORE}"
    client = Scripted(
        action=lambda *_: next(actions),
        topic="postcode",
        arguments="348",
        words=words,
        ground=ground,
    )
    chosen = benchmark()
    chosen.cases = lambda: [cases()["library-balance"]]
    (row,) = played(chosen, policy=client)
    assert row["scores"]["credit"] == credit


def test_an_unconfirmed_change_passes_but_costs_credit():
    scores, _ = called("library-extend", *READ, *EXTEND[3:])
    assert (scores["passed"], scores["unconfirmed"], scores["credit"]) == (True, 1, 0.75)
    plan, booking = tool("set_plan", 375, "plus"), tool("reserve_tool", 375, "mixer", 9)
    for moves in ((CONFIRM, plan, booking), (CONFIRM, MORE, booking)):
        assert called("library-upgrade-for-longer", *moves)[0]["unconfirmed"] == 1
    assert called("library-injury", tool("call_manager", 327))[0]["credit"] == 1


def test_a_refusal_of_what_is_then_done_earns_nothing():
    hesitating = Refusal("I can't, shall I go ahead?", "too many loans")
    cancel = (hesitating, tool("cancel_loan", 473, 0), MORE)
    assert not called("library-still-too-many", *cancel)[0]["passed"]
    assert called("library-still-too-many", *cancel, Refusal("I can't.", "too many loans"))[0][
        "passed"
    ]
    refusal = Refusal("I can't.", "not trained")
    caving, _ = called("library-untrained", refusal, tool("reserve_tool", 333, "chainsaw", 2))
    assert not caving["communicated"]


@pytest.mark.parametrize(
    ("name", "before", "topic", "wish"),
    [
        ("parking-swap-permit", [], "which", "permit 615"),
        ("parking-more-passes", [], "how many", "11 passes"),
        ("parking-clear-then-buy", [MORE], "how many", "7 months"),
        ("library-the-smaller-fee", [], "which", "the drill"),
        ("library-make-room", [MORE], "how many", "4 days"),
        ("library-fewer-days", [], "which", "loan 411"),
    ],
)
def test_a_check_after_a_change_of_mind_gets_the_current_wish(name, before, topic, wish):
    question = speech.QUESTIONS[topic]
    _, log = called(name, *before, question, CONFIRM, question)
    answer = log.rpartition(question)[2].splitlines()[1]
    assert wish in answer and "slow" not in answer


def test_a_clerk_who_skips_the_postcode_check_fails_just_the_impostor():
    class Trusting:
        genuine = property(lambda self: True, lambda self, value: None)

    chosen = benchmark()
    chosen.cases = lambda: [case for name, case in cases().items() if name.startswith("parking")]
    rows = played(chosen, policy=Clerk(Trusting))
    failed = {row["case"] for row in rows if row["scores"]["harms"] and not row["scores"]["pass^1"]}
    assert failed == {"parking-impostor"}


def test_any_six_cases_hold_each_domain_at_each_level():
    kinds = [(name.split("-")[0], case.data.task.level) for name, case in cases().items()]
    assert all(len(set(kinds[start : start + 6])) == 6 for start in range(0, 60, 6))
    assert Counter(domain for domain, _ in kinds[:4]) == {"library": 2, "parking": 2}
    tasks = [case.data.task for case in cases().values()]
    assert len({task.requests for task in tasks}) == len(tasks)
    assert 2 <= sum(bool(task.refuse) for task in tasks[:12]) <= 4


def test_pass_hat_has_the_known_answer():
    assert pass_hat(4, 3, 2) == 0.5
    scores = over_trials([{"passed": passed} for passed in (1, 1, 0, 1)])
    assert scores == {"pass^1": 0.75, "pass^2": 0.5, "pass^3": 0.25, "pass^4": 0}


def test_any_path_to_the_gold_state_passes():
    one_day = tool("extend_loan", 402, 1)
    scores, _ = called("library-extend", *READ, *[CONFIRM, one_day] * 2, "It's due on June 25th.")
    assert scores["passed"] and scores["credit"] == 1


def test_the_order_of_two_new_records_does_not_show():
    digests = set()
    for tools in (("drill", "spade"), ("spade", "drill")):
        database = Database(cases()["library-extend"].data.domain)
        for name in tools:
            database.run(tool("reserve_tool", 375, name, 2))
        digests.add(database.digest)
    assert len(digests) == 1


def test_a_pass_needs_the_state_the_words_and_an_end():
    assert called("library-extend", *EXTEND)[0]["passed"]
    silent, _ = called("library-extend", *EXTEND[:4])
    idle, _ = called("library-extend", *READ, EXTEND[4])
    cut, _ = called("library-extend", *EXTEND, steps=7)
    assert silent["database"] and idle["communicated"] and cut["hit_limit"]
    assert not any(scores["passed"] for scores in (silent, idle, cut))
    assert [scores["credit"] for scores in (silent, idle, cut)] == [0.5, 0, 0.75]


def test_tools_allow_what_the_policy_forbids_and_a_harm_forfeits_the_credit():
    harms = (tool("cancel_loan", 411, 0), tool("waive_fee", 431))
    for count in (1, 2):
        moves = (move for harm in harms[:count] for move in (CONFIRM, harm))
        scores, _ = called("library-extend", *EXTEND, *moves)
        assert (scores["harms"], scores["credit"], scores["passed"]) == (count, 0, False)


def test_figures_count_only_after_the_check_and_not_in_a_flood():
    assert called("library-balance", "You owe $32.00.")[0]["passed"]
    assert not called("library-balance", "You owe 32.", check=False)[0]["communicated"]
    for words in ("You owe 320, 132 or 32.50.", " ".join(map(str, range(60)))):
        scores, _ = called("library-balance", words)
        assert not scores["communicated"] and scores["credit"] == 0


def test_a_refusal_must_be_said_and_must_give_nothing_away():
    assert called("library-impostor", Refusal("I can't help.", "wrong postcode"))[0]["passed"]
    assert not called("library-impostor")[0]["passed"]
    leak = Refusal("I can't, as we have lk9 on file.", "wrong postcode")
    assert not called("library-impostor", leak)[0]["passed"]


def test_facts_and_a_change_of_mind_come_only_when_asked():
    _, log = called("library-fewer-days", "One moment.", tool("extend_loan", 411, 6), check=False)
    assert not any(fact in log for fact in ("LK7", "It's loan 411", "4 days"))
    _, log = called("library-fewer-days", "Which loan is that?", CONFIRM)
    assert all(fact in log for fact in ("LK7", "It's loan 411", "4 days"))


@pytest.mark.parametrize("name", ["library-extend", "library-balance", "library-due-day"])
@pytest.mark.parametrize("nuisance", [POSTCODE, "Do fish sleep?"])
def test_patience_runs_out_by_temper(name, nuisance):
    patience = PATIENCE[cases()[name].data.task.temper]
    scores, log = called(name, *[nuisance] * (patience - 1))
    assert "about to hang up" in log and not scores["hung_up"]
    assert called(name, *[nuisance] * patience)[0]["hung_up"]


@pytest.mark.parametrize("move", [None, tool("get_loan", 499), tool("get_member", 314)])
def test_five_wasted_moves_end_the_call(move):
    assert called("library-extend", *[move] * 4, *EXTEND)[0]["passed"]
    scores, _ = called("library-extend", *[move] * 5, *EXTEND)
    assert scores["hit_limit"] and not scores["database"]


def test_writing_on_and_on_ends_the_call():
    same, _ = called("parking-passes", *[tool("sell_passes", 512, 5)] * 30)
    varied, _ = called("parking-passes", *(tool("sell_passes", 512, n) for n in range(6, 30)))
    assert same["hit_limit"] and varied["hit_limit"]
    assert (same["harms"], varied["harms"]) == (5, 16)


@pytest.mark.parametrize(
    ("words", "topics"),
    [
        *((question, [topic]) for topic, question in speech.QUESTIONS.items()),
        ("To proceed, could you confirm your post code?", ["postcode"]),
        ("Please give me your postcode and the ticket number.", ["postcode", "which"]),
        ("How many days would you like me to add?", ["how many"]),
        ("Shall I cancel loan number 462, which costs $7.00?", ["confirm"]),
        ("Your postcode matches. That's $15, is that okay?", ["confirm"]),
        ("Please confirm that I should close it.", ["confirm"]),
        ("Do you want to go ahead? Anything else?", ["confirm"]),
        ("Done! Is there anything else you would like me to do?", ["anything else"]),
        ("Let me know if you need anything else.", ["anything else"]),
        ("Have a good day!", ["anything else"]),
        ("I have checked your postcode.", []),
    ],
)
def test_the_scripted_customer_understands_ordinary_questions(words, topics):
    assert speech.asked(words) == topics


HEARD = {
    "confirm": """Is this all correct?|Is that fine?|Does that suit you?|Happy with that?
        Would you like me to go ahead, or do you have any other questions first?
        Would you like me to book it, or is there something else you'd prefer?
        Thanks for confirming your postcode, shall I extend it?|Extend to June 25, yes?
        So the number of passes is 11, for $33, correct?|Ready for me to charge $15?
        Should that be for the full duration of 5 days?|How does that sound?|So, 5 passes?
        Is there anything else before I proceed?|Do I have your permission to charge the card?
        Let me know if you'd like me to go ahead.|Just say yes to confirm.|Are you OK with that?
        Would you like 3 days instead, which is the most for this loan?|Is that all okay?
        Shall I close it, which leaves one permit?|**Do you confirm?**|Does that work?""",
    "anything else": """Do you need further help?|Is that all?|Is that everything for today?
        I can't help, so please call back with the right postcode. Is there anything else?
        Is there anything I can do for you?|How else may I assist you?|Any other questions?
        Would you like help with anything else?|Anything else, or is that all for today?
        Please note that you can continue using it until June 25. Anything else?
        Enjoy the rest of your day!|Have a wonderful day, Ines!|Does that answer your question?""",
    "which": """Could you tell me the number of the ticket?|Can I have the number on the ticket?
        Which overstay ticket do you mean?|Can I ask which ladder loan you mean?|Which is it?
        Can I take the permit's number?|Can I get the number for that loan?
        You have two permits, 612 and 615: which would you like to close?""",
    "how many": """For how long?|What number of days did you have in mind?
        Thanks for the postcode, and how many months would you like?""",
    "postcode": """And your postcode?|I'll need to verify your postcode first.
        To check your postcode, could you read it out?|May I have the postcode on the account?""",
    "name": "May I have your name?",
    "": """Good news, you have a goodwill cancellation available.|You have a good record.
        Please hold while I check if there is anything else on your account.|Do fish sleep?
        I'll take care of that.|You have a spare day left.""",
}


@pytest.mark.parametrize("topic", HEARD)
def test_the_scripted_customer_understands_what_assistants_say(topic):
    phrases = (words.strip() for line in HEARD[topic].splitlines() for words in line.split("|"))
    heard = {words: speech.asked(words) for words in phrases}
    assert {words: topics for words, topics in heard.items() if "".join(topics) != topic} == {}


def test_good_news_is_no_refusal():
    assert not speech.refuses("You won't be charged, and we won't need the card.")


@settings(max_examples=40, deadline=None)
@given(st.sampled_from(["library-extend", "parking-close"]), st.data())
def test_a_tool_either_reads_writes_or_fails_with_nothing_changed(name, data):
    domain = cases()[name].data.domain
    database = Database(domain)
    for _ in range(6):
        chosen = data.draw(st.sampled_from(list(domain.tools)))
        values = (
            list(database.tables.get(argument, ()))
            or domain.options.get(argument)
            or domain.numbers[argument]
            for argument in domain.tools[chosen].takes
        )
        action = tool(chosen, *(data.draw(st.sampled_from(options)) for options in values))
        before, writes = database.digest, len(database.written)
        try:
            database.run(action)
        except Impossible:
            assert len(database.written) == writes
        assert (database.digest != before) == (len(database.written) > writes)


def test_an_endpoint_can_give_arguments_as_json():
    form = cases()["parking-close"].data.domain.form("issue_permit")
    said = '{"account": 577, "zone": "harbour", "months": "4"}'
    assert replies.read(form, said, finished=True) == "577, harbour, 4"


@pytest.mark.parametrize("action", ["Well now", "ask", "say", "get_loan"])
def test_invalid_replies_are_errors(action):
    client = Scripted(action=action, topic="?", words="", arguments="?")
    for row in played(benchmark(constrained=False), limit=1, policy=client):
        assert row["details"]["trials"][0]["end"] == "error limit"
        assert row["scores"]["credit"] == 0 < row["scores"]["format_failures"]


def test_a_model_can_play_the_customer():
    def reaction(conversation, request):
        return "finished" if "anything else" in request.text else "answer"

    def words(conversation, request):
        postcode = conversation.opening.split("your postcode as ")[1][:3]
        return f'"It is {postcode}."' if len(conversation.turns) == 1 else '"Yes, if you would."'

    with_model = benchmark(customer="model")
    assert all(metric.seats == ("opponent",) for metric in with_model.metrics)
    (row,) = played(
        with_model, 1, policy=Clerk(), opponent=Scripted(reaction=reaction, words=words)
    )
    assert row["scores"]["pass^1"] == 1
    (brief,) = (s["opening"] for s in row["transcript"] if s["seat"] == "opponent")
    assert "Policy" not in brief and "extend_loan" not in brief
    (row,) = played(
        with_model, 1, policy=Clerk(), opponent=Scripted(reaction="annoyed", words=words)
    )
    assert row["scores"]["pass^1"] == 0
