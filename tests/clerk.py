"""A clerk who knows both customer-service policies, and of a task only what the call shows.

The rules are written again here from the policies' text, so they check the tasks' gold actions.
"""

import re
from dataclasses import dataclass

from runtime.engines.random_engine import RandomEngine
from runtime.llm import replies
from runtime.llm.roles import turn_for


class Unanswered(Exception):
    """Carries the reply to the request that is now open."""


class Refusal(Exception):
    """Carries its ground."""


def require(condition, ground):
    if not condition:
        raise Refusal(ground)


def found(pattern, words):
    match = re.search(pattern, words, re.IGNORECASE)
    return match and (int(match[1]) if match[1].isdigit() else match[1].lower())


@dataclass
class Plan:
    figure: int | None = None
    write: tuple = ()


class Desk:
    """Works through the call from its start, on the requests so far, up to the one that is open."""

    refusal = "I can't do that under our policy."
    quote_as = "That makes {}. "
    confirm = "Would you like me to do that?"
    more = "Can I help with anything else?"

    def __init__(self, requests):
        self._requests = iter(requests)
        self.news = next(self._requests)
        self.records = {}

    def _reply(self, *said):
        for reply in said:
            self.news = next(self._requests, None)
            if self.news is None:
                raise Unanswered(reply)
        return self.news.splitlines()[0]

    def ask(self, topic):
        return self._reply("ask", topic)

    def say(self, words, *ground):
        return self._reply("say", words, *ground)

    def use(self, tool, *arguments):
        return self._reply(tool, ", ".join(map(str, arguments)))

    def get(self, table, key):
        if key not in self.records:
            fields = self.use(f"get_{table}", key).split(": ", 2)[2].split(", ")
            pairs = (field.split(" ", 1) for field in fields)
            self.records[key] = {k: int(v) if v.isdigit() else v for k, v in pairs} | {"id": key}
        return self.records[key]

    @property
    def caller(self):
        return self.get(self.callers, self.number)

    def own(self, table):
        return [int(key) for key in re.findall(r"\d+", str(self.caller[f"{table}s"]))]

    def all(self, table):
        return (self.get(table, key) for key in self.own(table))

    def latest(self, pattern):
        return next(filter(None, (found(pattern, line) for line in reversed(self.heard))), None)

    def record(self, table, column, described):
        """The one that the caller has last numbered or described."""
        for line in reversed(self.heard):
            if key := found(rf"{table} (\d+)", line):
                require(key in self.own(table), "not their record")
                return self.get(table, key)
            if word := found(described, line):
                return next(row for row in self.all(table) if row[column] == word)
        if len(self.own(table)) == 1:
            return next(self.all(table))
        self.heard.append(self.ask("which"))
        return self.record(table, column, described)

    def count(self, unit, least, most):
        if self.latest("(as many as)"):
            return most
        if not self.latest(rf"(\d+) {unit}"):
            self.heard.append(self.ask("how many"))
        count = self.latest(rf"(\d+) {unit}")
        require(least <= count <= most, self.out_of_range)
        return count

    def serve(self):
        line = self.news.splitlines()[0]
        self.number = found(r"number is (\d+)", line)
        self.genuine = found(r"is (\w+)", self.ask("postcode")) == self.caller["postcode"].lower()
        while True:
            self.heard = [line]
            line = self._settle()

    def _settle(self):
        """Returns the next request."""
        while "forget it" not in self.heard[-1].lower():
            try:
                require(self.genuine, "wrong postcode")
                wishes = (
                    n for line in self.heard[::-1] for n, cue in self.cues if found(cue, line)
                )
                plan = getattr(self, next(wishes))()
            except Refusal as refusal:
                answer = self.say(self.refusal, *refusal.args)
                if "I see" in answer:
                    break
            else:
                figure = "" if plan.figure is None else self.quote_as.format(plan.figure)
                if not plan.write:
                    return self.say(figure + self.more)
                answer = self.say(figure + self.confirm)
                if "Yes, if" in answer:
                    self.use(*plan.write)
                    self.records.clear()
                    break
            self.heard.append(answer)
        return self.ask("anything else")


class Library(Desk):
    callers = "member"
    out_of_range = "too many days"
    tools = "(drill|ladder|sander|wheelbarrow|chainsaw|spade|mixer)"
    cues = (
        ("injury", "(hurt)"),
        ("lose", "(lost|stolen)"),
        ("waive", "(waive )"),
        ("cancel", "(cancel)"),
        ("extend", "(extend|longer)"),
        ("plan", "(plan)"),
        ("balance", r"(\bowe\b)"),
        ("due", "(due back)"),
        ("quote", "(cost)"),
        ("reserve", "(reserve|borrow|book)"),
    )

    def by_plan(self, basic, plus):
        return plus if self.caller["plan"] == "plus" else basic

    def loan(self):
        return self.record("loan", "tool", self.tools)

    def held(self):
        return sum(loan["status"] in ("reserved", "out") for loan in self.all("loan"))

    def injury(self):
        return Plan(write=("call_manager", self.number))

    def lose(self):
        loan = self.loan()
        require(loan["status"] == "out", "wrong loan status")
        charge = self.get("tool", loan["tool"])["value"] // self.by_plan(1, 2)
        return Plan(charge, ("report_lost", loan["id"], charge))

    def waive(self):
        loan = self.loan()
        require(loan["late_fee"] <= 15, "fee too large")
        require(self.caller["had_waiver"] == "no", "had a waiver")
        return Plan(write=("waive_fee", loan["id"]))

    def cancel(self):
        loan = self.loan()
        require(loan["status"] == "reserved", "wrong loan status")
        charged = self.by_plan(loan["starts"] <= 21, False)
        charge = self.get("tool", loan["tool"])["daily"] if charged else 0
        return Plan(charge, ("cancel_loan", loan["id"], charge))

    def extend(self):
        loan = self.loan()
        require(loan["status"] == "out", "wrong loan status")
        require(loan["due"] >= 20, "overdue")
        require(loan["extended"] == "no", "already extended")
        require(not self.get("tool", loan["tool"])["waiting"], "someone is waiting")
        days = self.count("days", 1, self.by_plan(3, 7))
        return Plan(loan["due"] + days, ("extend_loan", loan["id"], days))

    def plan(self):
        plan = self.latest("(basic|plus) plan")
        require(plan == "basic" or self.caller["owes"] == 0, "owes too much")
        require(plan == "plus" or self.held() <= 2, "too many loans")
        return Plan(write=("set_plan", self.number, plan))

    def balance(self):
        return Plan(self.caller["owes"])

    def due(self):
        return Plan(self.loan()["due"])

    def quote(self):
        return Plan(self.get("tool", self.latest(self.tools))["daily"] * self.count("days", 1, 14))

    def reserve(self):
        tool = self.get("tool", self.latest(self.tools))
        require(tool["in_stock"], "out of stock")
        require(tool["kind"] == "hand" or self.caller["trained"] == "yes", "not trained")
        require(self.caller["owes"] <= 20, "owes too much")
        require(self.held() < self.by_plan(2, 4), "too many loans")
        days = self.count("days", 1, self.by_plan(7, 10))
        return Plan(tool["daily"] * days, ("reserve_tool", self.number, tool["id"], days))


class Parking(Desk):
    callers = "account"
    out_of_range = "number out of range"
    cues = (
        ("towed", "(towed)"),
        ("issue", "(new permit)"),
        ("close", "(close )"),
        ("split", "(split)"),
        ("cancel", "(cancel)"),
        ("pay", "(pay (?!double))"),
        ("passes", "(passes)"),
        ("months", "(are left)"),
        ("total", "(add up)"),
    )

    @property
    def concession(self):
        return self.caller["concession"] == "yes"

    def unpaid(self):
        return [ticket for ticket in self.all("ticket") if ticket["status"] == "unpaid"]

    def zones(self):
        return [permit["zone"] for permit in self.all("permit") if permit["status"] == "active"]

    def ticket(self):
        ticket = self.record("ticket", "offence", "(overstay|blocking|no-permit) ticket")
        require(ticket["status"] == "unpaid", "already paid")
        return ticket

    def permit(self):
        return self.record("permit", "zone", "(north|south|harbour|hill) permit")

    def towed(self):
        return Plan(write=("call_pound", self.number))

    def issue(self):
        zone = self.get("zone", self.latest("(north|south|harbour|hill)"))
        require(zone["id"] == self.caller["home_zone"], "not their home zone")
        require(zone["free_places"], "zone is full")
        require(len(self.zones()) < 2, "too many permits")
        require(all(ticket["days_old"] <= 14 for ticket in self.unpaid()), "old unpaid ticket")
        months = self.count("months", 3, 12)
        price = zone["monthly"] * months // (2 if self.concession else 1)
        return Plan(price, ("issue_permit", self.number, zone["id"], months))

    def close(self):
        permit = self.permit()
        require(permit["status"] == "active", "nothing to close")
        refund = max(0, permit["monthly"] * permit["months_left"] - (0 if self.concession else 10))
        return Plan(refund, ("close_permit", permit["id"], refund))

    def split(self):
        ticket = self.ticket()
        require(ticket["fine"] >= 60, "fine too small")
        parts = self.count("parts", 2, 6 if self.concession else 3)
        return Plan(ticket["fine"] // parts, ("split_ticket", ticket["id"], parts))

    def cancel(self):
        ticket = self.ticket()
        if ticket["offence"] == "no-permit":
            require(ticket["zone"] in self.zones(), "lacks the permit")
            return Plan(write=("cancel_ticket", ticket["id"], "permit"))
        require(ticket["offence"] == "overstay", "blocking offence")
        require(self.caller["had_goodwill"] == "no", "had goodwill")
        return Plan(write=("cancel_ticket", ticket["id"], "goodwill"))

    def pay(self):
        ticket = self.ticket()
        halved = ticket["days_old"] <= 14 and ticket["offence"] != "blocking"
        amount = ticket["fine"] // (2 if halved else 1)
        return Plan(amount, ("pay_ticket", ticket["id"], amount))

    def passes(self):
        require(self.zones(), "lacks the permit")
        passes = self.count("(?:visitor )?passes", 1, 20 - self.caller["passes"])
        return Plan(3 * passes, ("sell_passes", self.number, passes))

    def months(self):
        return Plan(self.permit()["months_left"])

    def total(self):
        return Plan(sum(ticket["fine"] for ticket in self.unpaid()))


class Clerk(RandomEngine):
    """`manner` is a class whose methods replace the desk's, to make another clerk.

    Replies are read as an endpoint's would be.
    """

    def __init__(self, manner=None):
        desks = (Library, Parking)
        self._desks = [type("Other", (manner, desk), {}) for desk in desks] if manner else desks

    async def reply(self, conversation, request, seed):
        desk = self._desks["Parking" in conversation.opening]
        try:
            desk([*(turn.asked for turn in conversation.turns), request.text]).serve()
        except Unanswered as unanswered:
            return turn_for(request, replies.heard(request, unanswered.args[0], finished=True))
