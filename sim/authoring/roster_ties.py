"""Reads the ties, partners and families of a persona sheet."""

import re
from collections import defaultdict
from collections.abc import Collection
from typing import Any

from sim.authoring.roster_table import RosterTable
from sim.worlds.names import spelling

_DEFAULT_FEELING = 35  # where the sheet gives none
_FEELING_FOR_PARTNER = 65


def add_ties(table: RosterTable, personas: dict[int, dict[str, Any]]) -> None:
    """Sets the `ties`, `family` and `partner` of each persona. `personas` are by row."""
    by_name = {persona["name"]: persona for persona in personas.values()}
    directory = _Directory(table, by_name)
    for row, persona in personas.items():
        family = directory.people_in(row, "family", _DEFAULT_FEELING)
        partners = directory.people_in(row, "partner", _FEELING_FOR_PARTNER)
        friends = directory.people_in(row, "ties", _DEFAULT_FEELING)
        persona["ties"] = family | partners | friends
        persona["family"] = list(family)
        persona["partner"] = next(iter(partners), "")
    for persona in personas.values():
        _make_mutual(persona, by_name)


def _make_mutual(persona: dict[str, Any], by_name: dict[str, dict[str, Any]]) -> None:
    """Adds a persona to their relatives and partner. A bond is often written in one row only."""
    name = persona["name"]
    relatives = [by_name[relative] for relative in persona["family"]]
    for relative in relatives:
        if name not in relative["family"]:
            relative["family"].append(name)
            relative["ties"].setdefault(name, _DEFAULT_FEELING)
    if persona["partner"]:
        partner = by_name[persona["partner"]]
        if not partner["partner"]:
            partner["partner"] = name
            partner["ties"].setdefault(name, _FEELING_FOR_PARTNER)


class _Directory:
    """Finds the personas that a cell names: in any case, or by a first name that only one has."""

    def __init__(self, table: RosterTable, names: Collection[str]) -> None:
        self._table = table
        full_names = {spelling(name): [name] for name in names}
        first_names = defaultdict(list)
        for name in names:
            first_names[spelling(name).split(" ")[0]].append(name)
        self._called = first_names | full_names

    def people_in(self, row: int, field: str, default_feeling: int) -> dict[str, float]:
        """Returns the feeling for each persona in a cell. Other names are left out and noted."""
        feelings = {}
        for item, feeling in self._table.weighted_list(row, field, default_feeling).items():
            for name in self._names_in(item, row):
                candidates = self._candidates(name)
                if len(candidates) == 1:
                    feelings[candidates[0]] = feeling
                else:
                    unknown = f"{name} (row {row})"
                    self._table.note("Not one persona of the sheet, so left out", unknown)
        return feelings

    def _candidates(self, name: str) -> list[str]:
        return self._called.get(spelling(name), [])

    def _names_in(self, item: str, row: int) -> list[str]:
        """Returns the names in one item of a list, such as `Bo (brother)` or `Bo and Zoë`."""
        if self._candidates(item):
            return [item]
        bare = re.sub(r"\s*\([^()]*\)", "", item)
        if bare != item:
            self._table.note("Remarks in brackets, left out", f"{item} (row {row})")
        return [name for name in re.split(r"(?:^| )(?:and|&) ", bare) if name]
