"""Reads a cell that lists skills or people, each perhaps with a number and a remark."""

import re
from collections.abc import Callable
from typing import NamedTuple

from sim.authoring.amounts import with_minus

_LONGEST = 10_000  # characters in one cell
_LONGEST_ITEM = 300
_BULLET = re.compile(r"(?:[-*\u2022]|\d{1,2}[.)])\s+")
_SEMICOLON, _COMMA = "[;|\uff1b]", r"(?:(?<!\d),|,(?!\d)|[\uff0c\u3001])"
_OUTSIDE_BRACKETS = r"(?![^()]*\))"
_SIGN_AFTER_NAME = r"[:=(\uff1a]| [-\u2013\u2014] "
_NUMBER_AFTER_NAME = r"(?: [-+]?|-)(?:100|\d\d?)(?:[.,]\d+)?(?: ?%| ?/ ?\d+)?$"
_AFTER_NAME = re.compile(f"{_SIGN_AFTER_NAME}|{_NUMBER_AFTER_NAME}")
_BETWEEN_PARTS = re.compile(r"[:=()\uff1a]|,(?!\d)")
# A part that is a weight. It has no words, as "10 years" has, unless it has a sign: "-50 rival".
_WEIGHT = re.compile(
    r"(?P<dash>[-\u2013\u2014] )?(?P<number>(?P<sign>[-+])?\d+(?:[.,]\d+)?)"
    r"(?: ?%| ?/ ?(?P<out_of>[1-9]\d*))?(?(sign)(?P<words> .*)?)"
)


class Item(NamedTuple):
    """One thing in a list, as in `Bo (rival): -20`."""

    name: str
    weight: float | None = None
    remark: str = ""
    after_dash: bool = False  # as in `Bo - 20`, where the dash may be a minus


def items_in(cell: str, is_name: Callable[[str], bool] = lambda _: False) -> list[Item]:
    """Returns a cell's items, or raises ValueError.

    What `is_name` knows stays whole, such as `Lee, Ann` or `Agent 47`.
    """
    if len(cell) > _LONGEST:
        raise ValueError(f"has more than {_LONGEST:,} characters. List fewer.")
    if cell.startswith(("[", "{")):
        raise ValueError("is a list in code that can't be read. Write it as in `Ann; Bo: 20`.")
    texts = []
    for line in with_minus(cell).split("\n"):
        line = " ".join(line.split())
        if bullet := _BULLET.match(line):
            line = line[bullet.end() :]
        if re.search(_SEMICOLON + _OUTSIDE_BRACKETS, line):  # then commas are text
            texts += re.split(_SEMICOLON + _OUTSIDE_BRACKETS, line)
        else:
            texts += _between_commas(line, is_name)
    return [_item(text.strip(), is_name) for text in texts if text.strip(" .")]


def _between_commas(line: str, is_name: Callable[[str], bool]) -> list[str]:
    texts: list[str] = []
    for piece in re.split(_COMMA + _OUTSIDE_BRACKETS, line):
        may_go_on = texts and not _AFTER_NAME.search(texts[-1])
        joined = f"{texts[-1].strip()}, {piece.strip()}" if may_go_on else ""
        if joined and is_name(_AFTER_NAME.split(joined)[0].strip()):
            texts[-1] = joined
        else:
            texts.append(piece)
    return texts


def _item(text: str, is_name: Callable[[str], bool]) -> Item:
    if len(text) > _LONGEST_ITEM:
        raise ValueError(f"'{text:.60}' is too long for one item. Put semicolons between items.")
    name_end = _AFTER_NAME.search(text.rstrip("."))
    if not name_end or is_name(text):
        return Item(text)
    name, rest = text[: name_end.start()].strip(), text[name_end.start() :].rstrip(".")
    if rest.startswith("-"):  # as in `Bo-20`
        rest = f"- {rest[1:]}"
    weights, remarks = [], []
    for part in map(str.strip, _BETWEEN_PARTS.split(rest)):
        weight = _WEIGHT.fullmatch(part)
        if weight:
            weights.append(weight)
        remarks.append((weight["words"] or "" if weight else part).strip(" -\u2013\u2014"))
    # The first may be `Formula 1`, and the second two items.
    may_be_in_the_name = re.fullmatch(r" \d", rest) or (
        rest[0] == " " and re.search(r" \d+ ", name)
    )
    if len(weights) > 1 or not name or may_be_in_the_name:
        raise ValueError(f"'{text:.60}' is unclear. Write a name and one number, as in `Bo: 20`.")
    remark = ", ".join(filter(None, remarks))
    if not weights:
        return Item(name, None, remark)
    return Item(name, _out_of_100(weights[0], text), remark, bool(weights[0]["dash"]))


def _out_of_100(weight: re.Match[str], item: str) -> float:
    number = float(weight["number"].replace(",", "."))
    if weight["out_of"]:
        return round(100 * number / float(weight["out_of"]), 2)
    if 0 < abs(number) < 1:
        raise ValueError(f"'{item:.60}' may be a share of 1. Write it out of 100, as 80 for 0.8.")
    return number
