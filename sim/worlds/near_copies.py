"""Finds personas who are near copies of each other, in about linear time.

Similar text alone proves nothing, since generators and spreadsheets fill in templates. So two
personas are near copies if any of these holds:

1. Their own words, those outside any template, are mostly the same.
2. Their words are mostly the same, and their traits agree beyond chance.
3. Their descriptions are the same, and their traits don't tell them apart.
"""

import math
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, combinations, pairwise
from typing import TypeVar

from sim.authoring.generator import without_stock_sentences
from sim.worlds.world import Persona

# The least Dice coefficient of two sets of words. Among the shipped personas, different people
# reach 0.46, and a copy with one word changed has at least 0.8.
_SIMILAR = 0.65
_FEWEST_OWN_WORDS = 5  # fewer may be a template's slots, which two people can fill alike
_LONG = 20  # words, in a description that different people hardly share
_CHANCE = 0.01  # that any pair agrees in its traits by luck

# Thai, Lao, Tibetan, Burmese, Khmer, kana and Han.
_UNSPACED = "\u0e00-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\U00020000-\U0003ffff"
_RUNS = re.compile(f"([{_UNSPACED}]+)|([^ {_UNSPACED}]+)")

_Phrase = tuple[str, str]  # two words in a row
_Pair = tuple[int, int]
_Key = TypeVar("_Key", bound=Hashable)


def near_copy_pairs(pools: Sequence[Sequence[Persona]]) -> list[_Pair]:
    """Returns pairs of near copies, by their positions in the pools joined end to end.

    Of many equal personas, each is paired only with the first.
    """
    templates = _template_phrases(pools)
    people = []
    for pool in pools:
        names = set(chain.from_iterable(_words(persona.name) for persona in pool))
        people += [_Profile.of(persona, templates, names) for persona in pool]
    return sorted({*_by_own_words(people), *_by_traits(people), *_by_description(people)})


def first_leak(
    pools: Sequence[tuple[str, Sequence[Persona]]],
) -> tuple[tuple[str, str], tuple[str, str]] | None:
    """Returns the label and name of two near copies in pools with different labels, if any."""
    people = [(label, persona.name) for label, personas in pools for persona in personas]
    for one, other in near_copy_pairs([personas for _, personas in pools]):
        if people[one][0] != people[other][0]:
            return people[one], people[other]
    return None


def near_copy_groups(pools: Sequence[Sequence[Persona]]) -> list[list[Persona]]:
    """Returns all the personas in groups of near copies. One who has none is a group of one."""
    personas = list(chain.from_iterable(pools))
    groups = [{number} for number in range(len(personas))]
    for one, other in near_copy_pairs(pools):
        groups[one] |= groups[other]
        for member in groups[other]:
            groups[member] = groups[one]
    return [
        [personas[member] for member in sorted(group)]
        for number, group in enumerate(groups)
        if number == min(group)
    ]


@dataclass(frozen=True)
class _Profile:
    """A persona in the terms that are compared."""

    words: tuple[str, ...]
    sentences: frozenset[tuple[str, ...]]
    unnamed_words: frozenset[str]
    own_words: frozenset[str]
    own_phrases: frozenset[_Phrase]
    traits: tuple[Hashable, ...]

    @classmethod
    def of(cls, persona: Persona, templates: set[_Phrase], names: set[str]) -> "_Profile":
        words = _words(persona.about)
        written = _words(without_stock_sentences(persona.about))
        in_template: set[int] = set()
        for position, phrase in enumerate(pairwise(written)):
            if phrase in templates:
                in_template.update((position, position + 1))
        own_words = {word for position, word in enumerate(written) if position not in in_template}
        sentences = re.split("[.!?\u3002\uff01\uff1f]", persona.about)
        return cls(
            words=words,
            sentences=frozenset(filter(None, map(_words, sentences))),
            unnamed_words=frozenset(words) - names,
            own_words=frozenset(own_words - names),
            own_phrases=frozenset(pairwise(written)) - templates,
            traits=(
                persona.age,
                _words(persona.job),
                _words(persona.goal.text),
                persona.savings,
                frozenset(persona.skills.items()),
                (persona.sociability, persona.stamina, persona.aptitude, persona.likes),
            ),
        )


def _by_own_words(people: Sequence[_Profile]) -> Iterator[_Pair]:
    # Few hold any phrase that isn't a template's, so few pairs are compared.
    candidates: set[_Pair] = set()
    for holders in _holders(person.own_phrases for person in people).values():
        candidates.update(combinations(holders, 2))
    for one, other in candidates:
        mine, theirs = people[one].own_words, people[other].own_words
        if _dice(mine, theirs) >= _SIMILAR and _length(mine & theirs) >= _FEWEST_OWN_WORDS:
            yield one, other


def _by_traits(people: Sequence[_Profile]) -> Iterator[_Pair]:
    counts = Counter(chain.from_iterable(enumerate(person.traits) for person in people))
    for traits, holders in _holders([person.traits] for person in people).items():
        if len(holders) == 1:
            continue
        # A trait's frequency is taken from the other people, and smoothed.
        others = (counts[trait] - len(holders) for trait in enumerate(traits))
        chance = math.prod((count + 0.25) / (len(people) - len(holders) + 0.25) for count in others)
        if chance * math.comb(len(people), 2) < _CHANCE:
            for one, other in combinations(holders, 2):
                if _dice(people[one].unnamed_words, people[other].unnamed_words) >= _SIMILAR:
                    yield one, other


def _by_description(people: Sequence[_Profile]) -> Iterator[_Pair]:
    def keys(person: _Profile) -> list[Hashable]:
        texts = (person.words, person.sentences)  # the latter may be in any order
        if _length(person.words) < _LONG:
            return [(text, person.traits) for text in texts]
        halves = list(combinations(enumerate(person.traits), len(person.traits) // 2))
        return [(text, half) for text in texts for half in halves]

    for first, *rest in _holders(map(keys, people)).values():
        yield from ((first, other) for other in rest)


def _holders(keys_of_each: Iterable[Iterable[_Key]]) -> dict[_Key, list[int]]:
    """Returns the positions of the people who have each key."""
    holders = defaultdict(list)
    for position, keys in enumerate(keys_of_each):
        for key in keys:
            holders[key].append(position)
    return holders


def _template_phrases(pools: Sequence[Sequence[Persona]]) -> set[_Phrase]:
    """Returns the phrases that are repeated within pools more than once in all."""
    repeats: Counter[_Phrase] = Counter()
    for pool in pools:
        phrases = (set(pairwise(_words(persona.about))) for persona in pool)
        holders = Counter(chain.from_iterable(phrases))
        repeats.update({phrase: count - 1 for phrase, count in holders.items()})
    return {phrase for phrase, count in repeats.items() if count > 1}


def _words(text: str) -> tuple[str, ...]:
    """Returns the words without case and punctuation. Without spaces, two characters are a word."""
    folded = unicodedata.normalize("NFKC", text).casefold()
    # Not \w, which leaves out the vowel signs of Indic scripts.
    blanks = {ord(sign): " " for sign in set(folded) if unicodedata.category(sign)[0] not in "LMN"}
    plain = folded.translate(blanks | {ord("'"): "", ord("\u2019"): ""})
    plain = re.sub(f"(?<=[{_UNSPACED}]) +(?=[{_UNSPACED}])", "", plain)
    words = []
    for unspaced, word in _RUNS.findall(plain):
        words += list(map("".join, pairwise(unspaced))) or [unspaced or word]
    return tuple(words)


def _length(words: Iterable[str]) -> float:
    """Returns a number of words. Pairs of characters overlap, so each counts for half."""
    return sum(0.5 if re.match(f"[{_UNSPACED}]", word) else 1 for word in words)


def _dice(one: frozenset[str], other: frozenset[str]) -> float:
    return 2 * len(one & other) / (len(one) + len(other) or 1)
