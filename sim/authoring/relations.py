"""What English words for a relationship say about it."""

import re
from typing import NamedTuple

_KIN = frozenset(
    """aunt auntie brother child children cousin dad daughter family father grandchild granddaughter
    grandfather grandma grandmother grandpa grandparent grandson kid kin mom mother mum nephew niece
    parent relative sibling sister son stepbrother stepdaughter stepfather stepmother stepsister
    stepson stepchild stepparent twin uncle granny nana grandad mama papa daddy mommy mummy
    grandchildren""".split()  # noqa: SIM905
)
_PARTNER = frozenset(
    """boyfriend fiance fiancee fiancé fiancée girlfriend husband married partner spouse
    wife""".split()  # noqa: SIM905
)
_HOSTILE = frozenset(
    """adversary antagonist bully despises dislikes distrusts enemies enemy estranged fears feud foe
    grudge dislike negative hate hated hates hostile nemesis resents rival rivalry""".split()  # noqa: SIM905
)
_FRIENDLY = frozenset(
    """acquaintance admires ally apprentice boss buddy classmate colleague confidant coworker crush
    employee flatmate friend likes loves mentor neighbor neighbour pal roommate student teacher
    teammate trusts""".split()  # noqa: SIM905
)
# Words that change nothing. "Former", "not" and their like are missing on purpose.
_NEUTRAL = frozenset(
    """a an and arch best big bitter childhood close dear elder eldest good great half her him his
    in law little my old older oldest step sworn the their them younger youngest
    your""".split()  # noqa: SIM905
)
_WHERE_THEY_MET = re.compile(r"(?<=\w) (from|at|since) (the )?\w+$")
_KIN_IN_CHINESE = re.compile("[父母爸妈哥姐弟妹兄孙叔姨舅姑侄爷奶]|儿子|女儿")


class Relation(NamedTuple):
    """What a remark such as `older brother` or `rival` says."""

    is_clear: bool  # every word of it is known
    hostile: bool
    kin: bool
    partner: bool


def relation_in(remark: str) -> Relation:
    words = {_singular(word) for word in _words(_WHERE_THEY_MET.sub("", remark))} - _NEUTRAL
    hostile = bool(words & _HOSTILE)
    is_known = words <= _KIN | _PARTNER | _HOSTILE | _FRIENDLY
    is_mixed = hostile and bool(words & {"friend", "likes", "loves", "ally"})
    return Relation(
        is_clear=is_known and not is_mixed,
        hostile=hostile,
        kin=speaks_of_kin(remark),
        partner=bool(words) and words <= _PARTNER,
    )


def is_only_a_relation(text: str) -> bool:
    """Returns whether this is a label such as `Enemies`, and no person such as `her mother`."""
    relation = relation_in(text)
    is_a_person = re.match(r"(?i)(my|your|his|her|their|an?|the) ", text)
    says_much = relation.hostile or relation.kin or relation.partner
    return relation.is_clear and says_much and not is_a_person


def speaks_of_kin(text: str) -> bool:
    words = map(_singular, _words(text))
    return not _KIN.isdisjoint(words) or bool(_KIN_IN_CHINESE.search(text))


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W\d_]+", text.casefold())


def _singular(word: str) -> str:
    stem = word.removesuffix("s")
    return stem if stem in _KIN or stem in _FRIENDLY or stem in _HOSTILE else word
