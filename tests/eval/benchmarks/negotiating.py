"""A negotiator in the policy's seat, who sees only the conversation, as a model does."""

import re

from eval.benchmarks.negotiation.games import RED, Game, Party
from eval.benchmarks.negotiation.negotiators import CHARACTERS, Negotiator, concessions
from eval.benchmarks.negotiation.rules import Move, Talks
from runtime.engines.random_engine import RandomEngine
from runtime.llm.roles import turn_for

TELLS = {"need": "conceder", "hurry": "hardliner", "as far as": "mirror", "final": "bluffer"}


def numbers(pattern, text):
    return tuple(map(int, re.search(pattern, text).groups()))


def ordered(side, mine, theirs):
    return (mine, theirs) if side == RED else (theirs, mine)


def party_in(text):
    side = 1 - numbers(r"Turn (\d+)", text)[0] % 2
    turns, *limits = numbers(r"(\d+) in all. You may propose (\d+) times, and they (\d+)", text)
    if "over a swap" in text:
        kind = "exchange"
        stock = ordered(side, *numbers(r"You have (\d+) .*? They have (\d+)", text))
        values = ordered(side, *numbers(r"score (\d+) for .*? lose (\d+)", text)[::-1])
    elif "over a split" in text:
        kind, stock, values = "ultimatum", (*numbers(r"hold (\d+)", text), 0), (1, 1)
    else:
        kind, stock = "buy_sell", (1, *numbers(r"(?:has|and have) (\d+)", text))
        values = (*numbers(r"(?:cost you|worth) (\d+)", text), 1)
    return Party(Game(kind, ("", ""), stock, turns, ordered(side, *limits)), side, values)


def offers_in(text, party):
    for offer in re.findall(r"They offer: (.*)", text):
        amounts = tuple(map(int, re.findall(r"\d+", offer)))
        if party.game.kind == "exchange":
            yield ordered(party.side, *amounts)
        elif party.game.kind == "ultimatum":
            yield ordered(party.side, *amounts)[1], 0
        else:
            yield 1, *amounts


def aim(text, party, first_offer):
    """The best deal that is safe with everyone who would have opened so."""
    game = party.game
    remark = re.search(r"They say: (.*)", text)[1]
    character = CHARACTERS[next((TELLS[tell] for tell in TELLS if tell in remark), "proud")]
    guesses = {
        "exchange": [ordered(party.other, a, b) for a in range(1, 5) for b in range(a + 1, 9)],
        "ultimatum": [(1, 1)],
        "buy_sell": [(first_offer[1] + gap, 1) for gap in range(-50, 51)],
    }[game.kind]
    before = Talks(game, (Move("propose", concessions(party)[0]),) if party.side == RED else ())
    suspects = [Negotiator(character, Party(game, party.other, values)) for values in guesses]
    suspects = [one for one in suspects if one.move(before).terms == first_offer]
    return next(d for d in concessions(party) if all(one.could_accept(d) for one in suspects))


class Expert(RandomEngine):
    """Knows the characters, and works out the other's values from their opening."""

    def __init__(self):
        self._aims = {}

    async def reply(self, conversation, request, seed):
        text = f"{conversation.transcript}\n{request.text}"
        party = party_in(text)
        offers = list(offers_in(text, party))
        goal = concessions(party)[0]
        if offers:
            key = party, offers[0], re.search(r"They say: .*", text)[0]
            goal = self._aims[key] = self._aims.get(key) or aim(text, party, offers[0])
        if request.kind == "move":
            standing = party.payoff(offers[-1]) if "accept" in request.output_format.options else 0
            if "propose" in request.output_format.options:
                return turn_for(request, "accept" if standing >= party.payoff(goal) else "propose")
            return turn_for(
                request, "accept" if standing > 0 else request.output_format.options[-1]
            )
        if party.side != RED and not any(turn.kind == "terms" for turn in conversation.turns):
            goal = concessions(party)[0]  # an anchor, to make concessions from
        said = {
            "exchange": f"{goal[party.side]}, {goal[party.other]}",
            "ultimatum": party.payoff(goal),
            "buy_sell": goal[1],
        }
        return turn_for(request, str(said[party.game.kind]))
