"""Bargaining over a swap, a split or a sale, scored by what the deal is worth."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from eval.benchmarks.bargains import skill_in_a_deal, skill_metrics
from eval.benchmarks.interface import SHARE, Benchmark, Case, Metric, Outcome, Scores, Setup
from eval.benchmarks.negotiation.baselines import BASELINES
from eval.benchmarks.negotiation.games import ORIGINALS, RED, SIDES, Party, Variation, variation
from eval.benchmarks.negotiation.negotiators import CHARACTERS, Negotiator, with_tastes
from eval.benchmarks.negotiation.players import ModelPlayer, SilentPlayer, TalkingPlayer
from eval.benchmarks.negotiation.rules import Move, Player, Talks, negotiate
from eval.benchmarks.table import Seat, Table


@dataclass(frozen=True)
class Match:
    """A case's data: a game, the side that the policy takes, and its opponent."""

    variation: Variation
    side: int  # the policy's
    opponent: str  # a character's name, or "model"

    @property
    def parties(self) -> tuple[Party, Party]:
        """The policy's party, and then the opponent's."""
        return self.variation.party(self.side), self.variation.party(1 - self.side)

    def script(self) -> Negotiator:
        """Returns the scripted opponent."""
        return Negotiator(CHARACTERS[self.opponent], self.parties[1])

    def attainable(self) -> int:
        """Returns the policy's payoff from the best deal that the opponent could be brought to."""
        own, other = self.parties
        if self.opponent == "model":
            tastes = with_tastes(other)
            acceptable = [deal for deal in own.game.deals if tastes.payoff(deal) >= 0]
        else:
            script = self.script()
            acceptable = [deal for deal in own.game.deals if script.could_accept(deal)]
        return max(own.payoff(deal) for deal in acceptable)

    async def between(self, policy: Player, opponent: Player) -> Talks:
        """Plays the game, with each player on their side."""
        if self.side == RED:
            return await negotiate(self.variation.game, red=policy, blue=opponent)
        return await negotiate(self.variation.game, red=opponent, blue=policy)

    def scores(self, talks: Talks) -> Scores:
        """Returns the policy's scores for a finished game. A tie has no `win_rate`."""
        own, other = self.parties
        own_payoff = own.payoff(talks.deal)
        other_payoff = other.payoff(talks.deal)
        moves = self._unforced_moves(talks)
        scores = {
            # Bounded, or one ruinous deal would outweigh ten good ones.
            "payoff": max(-1, min(1, own_payoff / self.attainable())),
            f"{talks.game.kind}_payoff": own_payoff,
            "deal_rate": talks.deal is not None,
            "invalid_moves": sum(move.act == "invalid" for move in moves) / len(moves),
        }
        if own_payoff != other_payoff:
            scores["win_rate"] = own_payoff > other_payoff
        if talks.deal is not None:
            scores |= self.skill(own_payoff, other_payoff)
        return {name: float(score) for name, score in scores.items()}

    def skill(self, own_payoff: int, other_payoff: int) -> dict[str, float]:
        own, other = self.parties
        best_joint = max(own.payoff(deal) + other.payoff(deal) for deal in own.game.deals)
        return skill_in_a_deal(own_payoff, other_payoff, best_joint)

    def _unforced_moves(self, talks: Talks) -> list[Move]:
        """Returns the policy's moves on the turns when it had something to decide."""
        moves = []
        for turn in range(self.side, len(talks.moves), 2):
            before = Talks(talks.game, talks.moves[:turn])
            if not before.forced:
                moves.append(talks.moves[turn])
        return moves


class Negotiation(Benchmark[Match]):
    """Has the policy bargain with a scripted opponent or a model, and scores its payoff."""

    name = "negotiation"

    def __init__(self, setup: Setup) -> None:
        super().__init__(setup)
        self._settings = setup.bench.negotiation
        self._against_model = self._settings.opponent == "model"
        seats: tuple[Seat, ...] = ("opponent",) if self._against_model else ()
        self.tokens = 2000 if self._against_model else 700
        self.metrics = [
            Metric("payoff", "higher", seats, (-1, 1)),
            *(Metric(f"{kind}_payoff", "higher", seats) for kind in ORIGINALS),
            Metric("deal_rate", "neither", seats, SHARE),
            Metric("win_rate", "higher", seats, SHARE),
            Metric("invalid_moves", "lower", seats, SHARE),
            *skill_metrics(seats),
        ]

    def cases(self) -> Sequence[Case[Match]]:
        """Returns the matches with games, sides and opponents each in rotation.

        With three games, two sides and five characters, every 30 cases hold each combination once.
        """
        chosen = self._settings.opponent
        opponents = list(CHARACTERS) if chosen == "mix" else [chosen]
        kinds = list(ORIGINALS)
        cases = []
        for index in range(6 * self._settings.variations):
            kind = kinds[index % 3]
            side = index % 2
            number = index // 6
            opponent = opponents[index % len(opponents)]
            match = Match(variation(kind, number, self.seed), side, opponent)
            cases.append(Case(f"{kind}-{number}-{SIDES[side]}", match, unit=f"{kind}-{number}"))
        return cases

    async def play(self, case: Case[Match], table: Table) -> Outcome:
        match, messages = case.data, self._settings.messages
        own, other = match.parties
        opponent: Player
        if self._against_model:
            opponent = ModelPlayer(other, table, "opponent", self.prompts, messages)
        elif messages:
            opponent = TalkingPlayer(match.opponent, other, self.prompts)
        else:
            opponent = SilentPlayer(match.script().move)
        # A script can't be talked round, so words to it would cost tokens and change nothing.
        speaks = messages and self._against_model
        policy = ModelPlayer(own, table, "policy", self.prompts, speaks)
        talks = await match.between(policy, opponent)
        details = {
            "side": SIDES[match.side],
            "opponent": match.opponent,
            "moves": talks.moves,
            "payoffs": {SIDES[party.side]: party.payoff(talks.deal) for party in match.parties},
            "attainable": match.attainable(),
        }
        return Outcome(match.scores(talks), details)

    def migrated(self, case: Case[Match], scores: Scores, details: Mapping[str, Any]) -> Scores:
        """Version 0.1.0 didn't score skill, but it stored both payoffs."""
        if not scores.get("deal_rate") or "share_won" in scores:
            return scores
        payoffs = (details["payoffs"][SIDES[party.side]] for party in case.data.parties)
        return {**scores, **case.data.skill(*payoffs)}

    def conditions(self) -> Mapping[str, Any]:
        return {
            "bench.negotiation.opponent": self._settings.opponent,
            "bench.negotiation.messages": self._settings.messages,
        }

    async def baselines(self, cases: Sequence[Case[Match]]) -> Mapping[str, Sequence[Scores]]:
        if self._against_model:
            return {}
        scores: dict[str, list[Scores]] = {name: [] for name in BASELINES}
        for case in cases:
            match = case.data
            for name, decide in BASELINES.items():
                policy = SilentPlayer(partial(decide, match.parties[0]))
                talks = await match.between(policy, SilentPlayer(match.script().move))
                scores[name].append(match.scores(talks))
        return scores
