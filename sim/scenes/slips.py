"""Finds what is legal in a scene's formula or text, but can't do what its author meant."""

import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, fields

from jinja2 import nodes

from sim.scenes.formulas import syntax_tree
from sim.scenes.schema import Player

_OF_A_PLAYER = [field.name for field in fields(Player)]


@dataclass(frozen=True)
class Names:
    """What can be named at one point of a scene."""

    roles: Collection[str]
    known: Collection[str]  # the roles, and the facts, choices and terms so far
    texts: Mapping[str, Collection[str]]  # the options of those that are texts; none if they vary

    def slips_in(self, text: str, is_condition: bool = False) -> Iterator[str]:
        tree = syntax_tree(text)
        yield from self._unknown(tree)
        for literal in tree.find_all(nodes.TemplateData):
            for name in re.findall(r"\{ *(\w+)[\w. ]*\}", literal.data):
                if name in self.known:
                    yield f"has {name} in single braces. Double them."
        for comparison in tree.find_all(nodes.Compare):
            for operand in comparison.ops:
                yield from self._never_equal(comparison.expr, operand.expr)
                yield from self._never_equal(operand.expr, comparison.expr)
        if is_condition:
            (output,) = tree.find_all(nodes.Output)
            yield from self._always_true(*output.nodes)

    def _unknown(self, tree: nodes.Node) -> Iterator[str]:
        for name in tree.find_all(nodes.Name):
            if name.name not in self.known:
                yield f"'{name.name}' isn't known there. It can name: {', '.join(self.known)}."
        for dotted in tree.find_all(nodes.Getattr):
            owner = _name_of(dotted.node)
            if owner not in self.roles or dotted.attr not in _OF_A_PLAYER:
                yield f"'{owner}.{dotted.attr}' isn't known. A role has: {', '.join(_OF_A_PLAYER)}."

    def _never_equal(self, named: nodes.Node, other: nodes.Node) -> Iterator[str]:
        name = _name_of(named)
        listed = other.items if isinstance(other, nodes.List) else [other]
        constants = [item.value for item in listed if isinstance(item, nodes.Const)]
        if name in self.roles:
            yield f"compares the role {name}. Write {name}.name."
        options = self.texts.get(name)
        for constant in constants:
            if options and constant not in options:
                yield f"{name} is never {constant!r}. It is one of the texts: {', '.join(options)}."
            is_said = isinstance(named, nodes.Getattr) and named.attr == "said"
            if is_said and str(constant) != str(constant).casefold():
                yield f"`said` is in lower case, so write {str(constant).casefold()!r}."

    def _always_true(self, condition: nodes.Node) -> Iterator[str]:
        if isinstance(condition, nodes.And | nodes.Or | nodes.Not):
            for part in condition.iter_child_nodes():
                yield from self._always_true(part)
        elif (name := _name_of(condition)) in self.texts:
            yield f"{name} is a text, and so always true. Compare it with one of its options."


def _name_of(node: nodes.Node) -> str:
    return node.name if isinstance(node, nodes.Name) else ""
