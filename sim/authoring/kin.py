"""Finds the imported personas who may be related, so that they never become partners."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from sim.authoring.directory import Directory, given_name
from sim.authoring.relations import speaks_of_kin

_Persona = dict[str, Any]
_LARGEST_FAMILY = 200  # more who share a surname are a people, or a numbering, and not a family


def add_likely_kin(
    personas: dict[str, _Persona], directory: Directory, absent_relatives: Mapping[str, list[str]]
) -> list[str]:
    """Sets `never_partners` to whoever else may be kin. Returns the names of those who got any.

    Those are the relatives of relatives and partners, anyone named in a sentence about family, and
    anyone of the same surname. A partner that the sheet gives stays one. Relatives who aren't in
    the sheet link those who are, as a father does his children.
    """
    import networkx as nx  # slow to import

    links: nx.Graph[str] = nx.Graph()
    for name, persona in personas.items():
        relatives = (*persona["family"], *_described_as_kin(persona, directory))
        for absent in (*absent_relatives[name], *_named_as_kin(persona["about"])):
            if (given := given_name(absent)) and not directory.called(absent):
                links.add_edge(name, f"absent {given}")  # by this alone, as people shorten names
        links.add_edges_from((name, relative) for relative in relatives)
        if persona["partner"]:  # who may be the other parent of their children
            links.add_edge(name, persona["partner"])

    families = [*nx.connected_components(links), *map(set, directory.by_surname.values())]
    likely = {name: set(links.adj.get(name, ())) for name in personas}
    for family in families:
        if len(family) <= _LARGEST_FAMILY:
            for name in family & personas.keys():
                likely[name] |= family

    changed = []
    for name, persona in personas.items():
        added = (likely[name] & personas.keys()) - {name, persona["partner"], *persona["family"]}
        if added:
            persona["never_partners"] = sorted(added)
            changed.append(name)
    return changed


def _named_as_kin(about: str) -> Iterator[str]:
    """Yields the names in phrases such as "Olaf's daughter", "your son Olaf" and "Father: Olaf"."""
    for name, relation in re.findall(r"\b(\w+)['\u2019]s (\w+)", about):
        if name.istitle() and speaks_of_kin(relation):
            yield name
    for relation, name in re.findall(r"\b(\w+)(?=(?:[:,]| is)? (\w+))", about):
        if name.istitle() and speaks_of_kin(relation):
            yield name


def _described_as_kin(persona: _Persona, directory: Directory) -> Iterator[str]:
    for sentence in re.split(r"(?<=\w{4}[.!?]) ", persona["about"]):  # and not after "Mrs."
        if speaks_of_kin(sentence):
            yield from directory.named_in(sentence)
