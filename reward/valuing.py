"""Values the replies that a week's turns could have had, by living it again with no model."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from reward.candidates import score_of
from reward.credit import Alternative
from reward.rewards import Reward
from reward.screening import trainable_turns, words_heard
from runtime.llm.conversation import TurnKey
from sim.environment import Environment, WorldState
from sim.record import Week
from sim.siblings import Change, Sibling
from sim.stand_in import StandIn
from sim.worlds.casts import Cast

# By the resident and the turn's key. The reply as it was given comes first.
Values = dict[tuple[str, TurnKey], list[Alternative]]


@dataclass(frozen=True)
class Valuer:
    """Holds what is the same for all the weeks of a rollout."""

    environment: Environment
    reward: Reward
    others: float  # the setting `accept.others`
    stand_in: StandIn

    async def values(
        self,
        cast: Cast,
        before: WorldState,
        window: Sequence[Week],
        variations: Sequence[Change | Sibling],
    ) -> Values:
        """Varies the last week of the `window`, which began in `before`, and scores the window."""
        *earlier, week = window
        by_turn = defaultdict(list)
        for variation in variations:
            by_turn[variation.resident, variation.key].append(variation)
        as_lived = self.reward(window)
        values: Values = {}
        for (name, key), of_the_turn in by_turn.items():
            replies = [next(t.reply for t in week.lives[name].thread.turns if t.key == key)]
            weeks = [week]
            rewards: list[Mapping[str, float]] = [as_lived]
            for variation in of_the_turn:
                reply, replaying = self._replaying(week, variation)
                varied, _ = await replaying.step(cast, week.node, before)
                if isinstance(variation, Sibling) and not _passes_screening(varied, variation):
                    continue
                replies.append(reply)
                weeks.append(varied)
                rewards.append(self.reward([*earlier, varied]))
            scores = score_of(name, [[each] for each in weeks], rewards, self.others)
            values[name, key] = list(map(Alternative, replies, scores))
        return values

    def _replaying(self, week: Week, variation: Change | Sibling) -> tuple[str, Environment]:
        """Returns the variation's reply, and the environment in which that is given."""
        if isinstance(variation, Sibling):
            return variation.changed.reply, self.environment.replaying(variation.laid_over(week))
        assert variation.reply is not None, "only a sibling is sampled"
        changes = {(variation.resident, variation.key): variation.reply}
        return variation.reply, self.environment.replaying(week, changes, self.stand_in)


def _passes_screening(week: Week, sibling: Sibling) -> bool:
    """Whether the changed reply could be trained on, as the one that it is compared with can."""
    life = week.lives[sibling.resident]
    numbers, _ = trainable_turns(life.thread, words_heard(life), labels="judged")
    return any(life.thread.turns[number].key == sibling.key for number in numbers)
