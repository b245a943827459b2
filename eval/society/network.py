"""The network of feelings at one moment."""

from collections.abc import Mapping
from typing import Any

from sim.referees.rules import CLOSE, COLD
from sim.state.resident import Resident

_SEED = 0


def network(residents: Mapping[str, Resident]) -> dict[str, Any]:
    feelings = [
        (name, other, feeling)
        for name, resident in residents.items()
        for other, feeling in resident.feelings.items()
    ]
    ties = {(name, other): feeling for name, other, feeling in feelings if feeling >= CLOSE}
    pairs = len(residents) * (len(residents) - 1)
    return {
        "density": len(ties) / pairs,
        "cold_density": sum(feeling < COLD for _, _, feeling in feelings) / pairs,
        "reciprocity": sum(tie[::-1] in ties for tie in ties) / len(ties) if ties else None,
        **_structure(sorted(residents), sorted(ties)),
        "edges": [(*tie, round(feeling)) for tie, feeling in sorted(ties.items())],
    }


def _structure(names: list[str], ties: list[tuple[str, str]]) -> dict[str, Any]:
    import networkx as nx  # a part of a second of start-up that most commands don't need

    # Numbers stand for names, since the order of a set of strings differs between processes.
    numbers = {name: number for number, name in enumerate(names)}
    graph: nx.Graph[int] = nx.Graph()
    for name, other in ties:
        ends = numbers[name], numbers[other]
        graph.add_edge(*ends, weight=1 + graph.has_edge(*ends))
    groups = nx.community.louvain_communities(graph, seed=_SEED) if ties else []
    communities = sorted([names[number] for number in sorted(group)] for group in groups)
    has_triples = any(len(graph[number]) > 1 for number in graph)
    return {
        "clustering": float(nx.transitivity(graph)) if has_triples else None,
        "modularity": nx.community.modularity(graph, groups) if ties else None,
        "communities": sorted(communities, key=len, reverse=True),
        "isolated": [name for name in names if numbers[name] not in graph],
    }
