"""The network of feelings at one moment."""

from collections.abc import Mapping
from typing import Any

from sim.referees.rules import CLOSE, COLD
from sim.state.resident import Resident

_SEED = 0


def network(residents: Mapping[str, Resident]) -> dict[str, Any]:
    """Returns the measures of the network. A tie is one resident's close feeling for another."""
    ties: dict[tuple[str, str], float] = {}
    cold = 0
    for name, resident in residents.items():
        for other, feeling in resident.feelings.items():
            if feeling >= CLOSE:
                ties[name, other] = feeling
            elif feeling < COLD:
                cold += 1
    pairs = len(residents) * (len(residents) - 1)
    returned = sum((other, name) in ties for name, other in ties)
    return {
        "density": len(ties) / pairs,
        "cold_density": cold / pairs,
        "reciprocity": returned / len(ties) if ties else None,
        **_structure(sorted(residents), sorted(ties)),
        "edges": [(name, other, round(ties[name, other])) for name, other in sorted(ties)],
    }


def _structure(names: list[str], ties: list[tuple[str, str]]) -> dict[str, Any]:
    """Returns the clustering and the communities of the ties, taken as an undirected graph."""
    import networkx as nx  # a part of a second of start-up that most commands don't need

    # Numbers stand for names, since the order of a set of strings differs between processes.
    numbers = {name: number for number, name in enumerate(names)}
    graph: nx.Graph[int] = nx.Graph()
    for name, other in ties:
        source, target = numbers[name], numbers[other]
        mutual = graph.has_edge(source, target)
        graph.add_edge(source, target, weight=2 if mutual else 1)
    groups = nx.community.louvain_communities(graph, seed=_SEED) if ties else []
    communities = []
    for group in groups:
        communities.append([names[number] for number in sorted(group)])
    communities.sort()  # so that those of one size come in a fixed order
    has_triples = any(len(graph[number]) > 1 for number in graph)
    return {
        "clustering": float(nx.transitivity(graph)) if has_triples else None,
        "modularity": nx.community.modularity(graph, groups) if ties else None,
        "communities": sorted(communities, key=len, reverse=True),
        "isolated": [name for name in names if numbers[name] not in graph],
    }
