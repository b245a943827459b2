"""Reads Python source by its syntax tree: what it imports, and a digest of what it does."""

import ast
import warnings
from collections.abc import Iterator
from functools import cache
from itertools import groupby

from runtime.store.files import text_digest


@cache
def syntax_digest(source: bytes) -> str:
    """Returns a digest that ignores comments, docstrings and formatting, or "" if that is all.

    What doesn't parse, such as a compiled module, is digested byte for byte.
    """
    tree = _parse(source)
    if tree is None:
        return text_digest(source.hex())
    if all(map(_is_docstring, tree.body)):
        return ""
    return text_digest(ascii(list(_tokens(tree))))


@cache
def imported_names(source: bytes) -> frozenset[str]:
    """Returns whatever may be a module that the source imports.

    Relative names keep their dots. `*` stands for any module of a package, as a computed name may.
    """
    tree = _parse(source)
    names: set[str] = set()
    for node in ast.walk(tree) if tree else ():
        match node:
            case ast.Import(names=aliases):
                names.update(alias.name for alias in aliases)
            case ast.ImportFrom(module=module, names=aliases, level=level):
                prefix = "." * level + (f"{module}." if module else "")
                names.update(prefix + alias.name for alias in aliases)
            case ast.Call(
                func=ast.Name(id=function) | ast.Attribute(attr=function),
                args=[name, *_],
            ) if function in ("import_module", "__import__"):
                names.add(str(name.value) if isinstance(name, ast.Constant) else ".*")
    return frozenset(names)


def _parse(source: bytes) -> ast.Module | None:
    try:
        with warnings.catch_warnings(action="ignore"):  # they are shown when the code is run
            return ast.parse(source)
    except (SyntaxError, ValueError, RecursionError):
        return None


def _tokens(tree: ast.AST) -> Iterator[object]:
    """Flattens the tree. Unlike `ast.dump`, this gives the same in every version of Python."""
    pending: list[object] = [tree]
    while pending:
        item = pending.pop()
        if isinstance(item, ast.Constant):
            yield (item.value,)
        elif isinstance(item, ast.JoinedStr):
            yield "f-string"
            pending.append(_merged_parts(item))
        elif isinstance(item, ast.AST):
            # A new version adds fields, which older syntax leaves empty.
            fields = {name: value for name, value in ast.iter_fields(item) if value}
            yield [type(item).__name__, *fields]
            pending += fields.values()
        elif isinstance(item, list):
            kept = [member for member in item if not _is_docstring(member)]
            yield len(kept)
            pending += kept
        else:
            yield item


def _merged_parts(string: ast.JoinedStr) -> list[object]:
    """Returns an f-string's parts with its plain texts joined, as versions cut them differently."""
    merged: list[object] = []
    for is_text, parts in groupby(string.values, lambda part: isinstance(part, ast.Constant)):
        if not is_text:
            merged += parts
        elif text := "".join(map(ast.literal_eval, parts)):
            merged.append(text)
    return merged


def _is_docstring(node: object) -> bool:
    match node:
        case ast.Expr(value=ast.Constant(value=str())):
            return True
    return False
