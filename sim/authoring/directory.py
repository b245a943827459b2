"""Finds the personas of a sheet by the names that others call them."""

import re
from collections import defaultdict
from collections.abc import Collection

from runtime.llm.sentences import TITLES
from sim.worlds.names import spelling

_NOT_NAMES = {spelling(word) for word in (*TITLES, "Miss", "Sir", "Jr", "Sr", "II", "III", "the")}
_HAN = "[\u4e00-\u9fff]"
_CHINESE_NAME = re.compile(f"{_HAN}{{2,4}}")


def _parts(name: str) -> list[str]:
    """Returns a name's words with the given name first, and without titles."""
    surname, comma, given = name.partition(",")
    words = (given.split() + surname.split()) if comma else name.split()
    return [word for word in map(spelling, words) if word not in _NOT_NAMES]


def given_name(name: str) -> str:
    """Returns a name's first word after any title, as a key to compare by, or "" if it has none."""
    return next(iter(_parts(name)), "")


def _surname_of(name: str) -> str:
    """Returns the part of a name that a family may share, or "" if it has none."""
    if _CHINESE_NAME.fullmatch(name):
        return name[0]
    parts = _parts(name)
    return parts[-1] if len(parts) > 1 else ""


class Directory:
    """Knows each persona in any case, without a title, and by their given name."""

    def __init__(self, names: Collection[str]) -> None:
        self._full = {spelling(name): name for name in names}
        self._short: dict[str, list[str]] = defaultdict(list)
        self.by_surname: dict[str, list[str]] = defaultdict(list)
        for name in names:
            parts = _parts(name)
            for short in dict.fromkeys([" ".join(parts), *parts[:1]]):
                self._short[short].append(name)
            if surname := _surname_of(name):
                self.by_surname[surname].append(name)

    def has(self, name: str) -> bool:
        """Returns whether this is someone's name in full."""
        return spelling(name) in self._full

    def called(self, name: str) -> list[str]:
        """Returns everyone whom this name may mean."""
        if self.has(name):
            return [self._full[spelling(name)]]
        return self._short.get(" ".join(_parts(name)), [])

    def named_in(self, text: str) -> list[str]:
        """Returns everyone whom a text may speak of."""
        called = []
        for word in re.findall(r"[^\W\d_][\w-]*", text):
            if not word[0].islower():
                key = spelling(word)
                called += self._short.get(key) or self.by_surname.get(key, [])
        for length in (2, 3, 4):  # Chinese has no spaces around a name
            for word in re.findall(f"(?=({_HAN}{{{length}}}))", text):
                called += self._short.get(word, [])
        return called
