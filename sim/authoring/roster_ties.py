"""Reads the ties, partners and families of a persona sheet."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from sim.authoring.cell_lists import Item
from sim.authoring.directory import Directory
from sim.authoring.drafts import sentences
from sim.authoring.kin import add_likely_kin
from sim.authoring.relations import is_only_a_relation, relation_in, speaks_of_kin
from sim.authoring.roster_table import RosterTable

_FOR_A_FRIEND, _FOR_A_PARTNER, _FOR_AN_ENEMY = 35, 65, -35  # feelings, where the sheet gives none
_FIELDS = ("family", "partner", "ties", "enemies")


class _Bond(NamedTuple):
    """What one item of a cell says of another persona."""

    other: str
    feeling: float
    is_stated: bool  # the feeling is the sheet's own number
    kin: bool
    partner: bool
    remark: str


def add_ties(table: RosterTable, personas: dict[int, dict[str, Any]]) -> None:
    """Sets the `ties`, `family` and `partner` of each persona. `personas` are by row."""
    by_name = {persona["name"]: persona for persona in personas.values()}
    directory = Directory(by_name)
    for row, persona in personas.items():
        bonds = [bond for field in _FIELDS for bond in _bonds_in(table, row, field, directory)]
        partners = list(dict.fromkeys(bond.other for bond in bonds if bond.partner))
        if len(partners) > 1:
            table.add_fault(row, "partner", f"names {' and '.join(partners)}. Keep one partner.")
        enemies = {bond.other for bond in bonds if bond.feeling < 0}
        for bond in bonds:
            if bond.other in enemies and bond.is_stated and bond.feeling > 0:
                table.add_fault(row, "ties", f"{bond.other} is both liked and disliked. Keep one.")
        # Where someone is listed twice, a number counts most, then enmity, then a partner's love.
        by_weight = sorted(bonds, key=lambda bond: (bond.is_stated, bond.feeling < 0, bond.partner))
        feelings = {bond.other: bond.feeling for bond in by_weight}
        persona["ties"] = {bond.other: feelings[bond.other] for bond in bonds}
        persona["family"] = list(dict.fromkeys(bond.other for bond in bonds if bond.kin))
        persona["partner"] = partners[0] if partners else ""
        if persona["about"]:
            remarks = (f"{bond.other}: {bond.remark}" for bond in bonds if bond.remark)
            persona["about"] = sentences(persona["about"], *remarks)
    for persona in personas.values():
        _make_mutual(persona, by_name)
    absent = {
        persona["name"]: list(_absent_relatives(table, row, directory))
        for row, persona in personas.items()
    }
    for name in add_likely_kin(by_name, directory, absent):
        table.note("Given `never_partners`, who may be their kin", name)


def _bonds_in(table: RosterTable, row: int, field: str, directory: Directory) -> Iterator[_Bond]:
    """Yields a bond for each persona in a cell. Names of others are left out and noted."""
    for item in table.items(row, field, directory.has):
        for name in _names_in(item.name, directory):
            called = directory.called(name)
            if not called and is_only_a_relation(name):
                problem = f"'{name}' stands for a name. Write it after each, as in `Bo ({name})`."
                table.add_fault(row, field, problem)
            elif not called:
                table.note("Not in the sheet, so left out", f"{name} ({table.where(row)})")
            elif len(called) > 1:
                problem = f"'{name}' may be {' or '.join(called[:3])}. Write the name in full."
                table.add_fault(row, field, problem)
            else:
                try:
                    yield _bond(called[0], item, field)
                except ValueError as error:
                    table.add_fault(row, field, str(error))


def _absent_relatives(table: RosterTable, row: int, directory: Directory) -> Iterator[str]:
    """Yields the names of a row's relatives who aren't in the sheet, and no `Two children`."""
    for field in _FIELDS:
        for item in table.items(row, field, directory.has):
            for name in _names_in(item.name, directory):
                listed = field == "family" and name.istitle() and not speaks_of_kin(name)
                if (listed or relation_in(item.remark).kin) and not directory.called(name):
                    yield name


def _names_in(text: str, directory: Directory) -> list[str]:
    """Returns the names in one item of a list, such as `Bo and Zoë`."""
    if directory.called(text):
        return [text]
    return [name for name in re.split(r"(?:^| )(?:and|&) |, ", text) if name]


def _bond(other: str, item: Item, field: str) -> _Bond:
    """Returns what an item says, or raises ValueError if that could be liking or dislike."""
    relation = relation_in(item.remark)
    hostile = field == "enemies" or (relation.hostile and relation.is_clear)
    partner = field == "partner" or relation.partner
    kin = (field == "family" and not relation.partner) or (relation.kin and not partner)
    if item.weight is not None:
        if item.weight > 0 and (item.after_dash or hostile):
            doubt = "that is a liking for an enemy" if hostile else "the dash may be a minus"
            raise ValueError(
                f"{other} has {item.weight:g}, but {doubt}. Write `{other}: {item.weight:g}` among "
                f"the friends, or `{other}: -{item.weight:g}`."
            )
        feeling = item.weight
    elif hostile:
        feeling = _FOR_AN_ENEMY
    elif relation.is_clear:
        feeling = _FOR_A_PARTNER if partner else _FOR_A_FRIEND
    else:
        raise ValueError(
            f"'{item.remark:.60}' doesn't say how they feel about {other}. Add a number from "
            f"-100 to 100, as in `{other} ({item.remark:.60}): 20`."
        )
    return _Bond(other, feeling, item.weight is not None, kin, partner, item.remark)


def _make_mutual(persona: dict[str, Any], by_name: dict[str, dict[str, Any]]) -> None:
    """Adds a persona to their relatives and partner. A bond is often written in one row only."""
    name = persona["name"]
    for relative in (by_name[other] for other in persona["family"]):
        if name not in relative["family"]:
            relative["family"].append(name)
            relative["ties"].setdefault(name, min(persona["ties"][relative["name"]], _FOR_A_FRIEND))
    if persona["partner"]:
        partner = by_name[persona["partner"]]
        if not partner["partner"]:
            partner["partner"] = name
            partner["ties"].setdefault(name, min(persona["ties"][partner["name"]], _FOR_A_PARTNER))
