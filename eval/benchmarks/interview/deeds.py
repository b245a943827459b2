"""Deeds to ask a resident about, each with others that common sense finds just as likely."""

from collections.abc import Iterator, Set

from eval.benchmarks.interview.likeness import names
from eval.benchmarks.interview.questions import DISTRACTORS, Wording
from eval.benchmarks.interview.records import Deed, Past, Record

Places = tuple[str, list[str]]  # an activity, and where it might be done


class Deeds:
    """Pairs one resident's deeds with foils: deeds that only other residents did or planned."""

    def __init__(self, record: Record, name: str, wording: Wording) -> None:
        past = record.pasts[name]
        self._shuffled = wording.shuffled
        # A home would give away whose deed it is, and so would a haunt that the persona names.
        self.places = [place for place in record.public if not names(past.opening, place)]
        self._own = _done_or_planned(past)
        # Once for each who did it, so that what is common as a fact is common as a foil.
        self._others: list[tuple[str, Deed]] = []
        for other, their_past in record.pasts.items():
            if other != name:
                deeds = _done_or_planned(their_past)
                self._others += [(other, deed) for deed in deeds if self._is_fair(deed)]

    def matched(self, mine: Set[Deed], key: str) -> Iterator[tuple[Deed, Deed]]:
        """Yields deeds of `mine`, each with the same activity at a place where only others did it.

        No foil is used twice.
        """
        foils = self._foils(key)
        for deed in self._facts(mine, key):
            same_activity = [foil for foil in foils if foil[0] == deed[0]]
            if same_activity:
                foils.remove(same_activity[0])
                yield deed, same_activity[0]

    def placed(self, mine: Set[Deed], key: str) -> Iterator[tuple[Places, Places]]:
        """Yields activities of `mine`, true place first, each with an activity that isn't in it.

        Each of the two has places that suit it, and both have equally many.
        """
        elsewhere: dict[str, list[str]] = {}
        for what, place in self._foils(key):
            elsewhere.setdefault(what, []).append(place)
        own = {what for what, _ in mine}
        foils = [what for what, places in elsewhere.items() if what not in own and len(places) > 1]
        facts = [(what, place) for what, place in self._facts(mine, key) if what in elsewhere]
        for (what, true_place), foil in zip(facts, foils, strict=False):
            places = [true_place, *elsewhere[what]]
            count = min(DISTRACTORS + 1, len(places), len(elsewhere[foil]))
            yield (what, places[:count]), (foil, elsewhere[foil][:count])

    def _facts(self, mine: Set[Deed], key: str) -> list[Deed]:
        return self._shuffled([deed for deed in mine if self._is_fair(deed)], key)

    def _foils(self, key: str) -> list[Deed]:
        """Returns the others' deeds that aren't true of this resident, shuffled and each once."""
        # Whoever went to a place for anything has visited it.
        true = self._own | {("visit", place) for _, place in self._own}
        deeds = [deed for _, deed in self._shuffled(self._others, key) if deed not in true]
        return list(dict.fromkeys(deeds))

    def _is_fair(self, deed: Deed) -> bool:
        """Returns whether the persona leaves a deed open. A job tells where somebody works."""
        what, place = deed
        return what != "work" and place in self.places


def _done_or_planned(past: Past) -> frozenset[Deed]:
    return past.done | {deed for _, deed in past.planned}
