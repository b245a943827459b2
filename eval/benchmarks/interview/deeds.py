"""Deeds to ask a resident about, each with others that common sense finds just as likely."""

from collections.abc import Iterator, Set

from eval.benchmarks.interview.likeness import names
from eval.benchmarks.interview.questions import DISTRACTORS, Wording
from eval.benchmarks.interview.records import Deed, Record

Places = tuple[str, list[str]]  # an activity, and where it might be done


class Deeds:
    def __init__(self, record: Record, name: str, wording: Wording) -> None:
        past, self._mixed = record.pasts[name], wording.mixed
        # A home would give away whose deed it is, and so would a haunt that the persona names.
        self.places = [place for place in record.public if not names(past.opening, place)]
        self._ever = past.done | {deed for _, deed in past.planned}
        # Once for each who did it, so that what is common as a fact is common as a foil.
        self._theirs = [
            (other, deed)
            for other, theirs in record.pasts.items()
            for deed in theirs.done | {deed for _, deed in theirs.planned}
            if other != name and self._fair(deed)
        ]

    def matched(self, mine: Set[Deed], key: str) -> Iterator[tuple[Deed, Deed]]:
        """A deed of theirs, and the same activity at a place where only others went for it."""
        foils = self._foils(key)
        for deed in self._facts(mine, key):
            if foil := next((foil for foil in foils if foil[0] == deed[0]), None):
                foils.remove(foil)
                yield deed, foil

    def placed(self, mine: Set[Deed], key: str) -> Iterator[tuple[Places, Places]]:
        """An activity of theirs with its true place first, and one that isn't theirs.

        Each has places that suit it, and both have equally many.
        """
        elsewhere: dict[str, list[str]] = {}
        for what, place in self._foils(key):
            elsewhere.setdefault(what, []).append(place)
        own = {what for what, _ in mine}
        foils = [what for what, places in elsewhere.items() if what not in own and len(places) > 1]
        facts = [deed for deed in self._facts(mine, key) if deed[0] in elsewhere]
        for (what, place), foil in zip(facts, foils, strict=False):
            places = [place, *elsewhere[what]][: DISTRACTORS + 1][: len(elsewhere[foil])]
            yield (what, places), (foil, elsewhere[foil][: len(places)])

    def _facts(self, mine: Set[Deed], key: str) -> list[Deed]:
        return self._mixed(filter(self._fair, mine), key)

    def _foils(self, key: str) -> list[Deed]:
        """Whoever went to a place for anything has visited it."""
        true = self._ever | {("visit", place) for _, place in self._ever}
        deeds = (deed for _, deed in self._mixed(self._theirs, key) if deed not in true)
        return [*dict.fromkeys(deeds)]

    def _fair(self, deed: Deed) -> bool:
        """A job tells where somebody works."""
        return deed[0] != "work" and deed[1] in self.places
