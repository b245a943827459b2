"""The credit rules that accept whole trajectories, and the choice among all rules."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from reward.advantage import top_quarter
from reward.candidates import Candidate
from reward.counterfactual import CounterfactualRule, ShuffledRule
from reward.credit import TIE, CreditRule, ScoredRollout, Selection
from reward.settings import AcceptSettings
from runtime.config.plugins import UserClass, is_plugin
from runtime.seeds import derive


class ForkRule(CreditRule):
    """Best-of-N: accepts each resident's best branch at a fork, if it stands out."""

    def assign(self) -> Selection:
        selection = self.screen(winners(self.rollout.groups, self.settings.margin))
        return self._with_contrast(selection, worst_by=lambda candidate: candidate.score)

    def _with_contrast(
        self, selection: Selection, worst_by: Callable[[Candidate], float]
    ) -> Selection:
        """Under `accept.contrast`, also trains against the worst sibling of each accepted one."""
        if not self.settings.contrast:
            return selection
        accepted = {credit.candidate.key for credit in selection.credits}
        worst = []
        for group in self.rollout.groups:
            others = [candidate for candidate in group if candidate.key not in accepted]
            if len(others) < len(group):
                worst.append(min(others, key=worst_by))
        rejected = self.screen(worst, limit=len(selection.credits)).credits
        against = [replace(credit, weight=-self.settings.contrast) for credit in rejected]
        return Selection(selection.credits + against, selection.dropped)


class RandomRule(ForkRule):
    """The control: accepts and rejects as many weeks as `ForkRule`, but ignores the scores."""

    def assign(self) -> Selection:
        as_fork = self.screen(winners(self.rollout.groups, self.settings.margin))
        picks = blind(self.rollout.groups, self.seed)
        selection = self.screen(picks, limit=len(as_fork.credits))
        return self._with_contrast(
            selection, worst_by=lambda candidate: derive(self.seed, "rejected", *candidate.key)
        )


class AdvantageRule(CreditRule):
    """Agentopia's rule: accepts the top quarter of each world's residents in each year."""

    def assign(self) -> Selection:
        chosen = []
        for year in self.rollout.groups:
            top = top_quarter({candidate.resident: candidate.advantage for candidate in year})
            chosen += [candidate for candidate in year if candidate.resident in top]
        return self.screen(_best_first(chosen))


_SHIPPED: dict[str, type[CreditRule]] = {
    "counterfactual": CounterfactualRule,
    "fork": ForkRule,
    "advantage": AdvantageRule,
}
_CONTROLS: dict[str, type[CreditRule]] = {"counterfactual": ShuffledRule, "fork": RandomRule}


def assign_credit(rollout: ScoredRollout, settings: AcceptSettings, seed: int) -> Selection:
    """Applies the rule that `accept.rule` names."""
    if not is_plugin(settings.rule):
        rules = _CONTROLS if settings.rule == "random" else _SHIPPED
        return rules[settings.method](rollout, settings, seed).assign()
    code = load_rule_plugin(settings.rule)
    with code.blamed("while it assigned credit"):
        selection = code.found(rollout, settings, seed).assign()
        if not isinstance(selection, Selection):
            raise code.fault(f"assign must return a Selection, not {type(selection).__name__}.")
        for credit in selection.credits:
            if fault := credit.fault():
                raise code.fault(fault)
    kept = [credit for credit in selection.credits if credit.teaches]
    selection.dropped["no_labels"] += len(selection.credits) - len(kept)
    return Selection(kept, selection.dropped)


def load_rule_plugin(name: str) -> UserClass:
    return UserClass(name, "accept.rule", CreditRule)


def winners(groups: Iterable[Sequence[Candidate]], margin: float) -> list[Candidate]:
    """Returns each group's best, if it has no tie and beats the group's mean by the margin."""
    chosen = []
    for group in groups:
        best, second, *_ = sorted(group, key=lambda candidate: -candidate.score)
        if best.score - second.score > TIE and best.advantage > margin:
            chosen.append(best)
    return _best_first(chosen)


def blind(groups: Iterable[Sequence[Candidate]], seed: int) -> list[Candidate]:
    """Returns one candidate of each group, picked and ordered by chance."""

    def luck(candidate: Candidate) -> int:
        return derive(seed, *candidate.key)

    picks = [min(group, key=luck) for group in groups]
    return sorted(picks, key=lambda candidate: derive(luck(candidate)))


def _best_first(chosen: Iterable[Candidate]) -> list[Candidate]:
    return sorted(chosen, key=lambda candidate: (-candidate.advantage, candidate.key))
