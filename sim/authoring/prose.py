"""What can be told from a description or a goal in somebody else's words."""

import re

from runtime.llm.sentences import TITLES, first_sentence

_GOAL_KINDS = {
    "savings": r"sav(e|ing) (up|for|money|enough|more|some|\W?\d\w*)|save$|savings|buy(ing)?|afford"
    "|pay(ing)? (back|off|for)|money|debts?|retire(ment)?",
    "fitness": "fit(?! in)|fitter|fitness|health(y|ier)|(my|your|good|better) health|marathon"
    "|run (a|the) race|weight|strong(er)?|climb (a |the )?(mountain|stairs)",
    "skill": "learn(ing)?|master(ing)?|stud(y|ying|ies)|practi[cs]e|better at|improve",
}
_WANTS = re.compile(r"(?i)^((i |he |she )?wants? )?to ")
_VERB = re.compile(
    r"(Afford|Be|Become|Build|Buy|Climb|Earn|Find|Finish|Get|Go|Have|Help|Improve|Keep|Learn|Leave"
    r"|Live|Lose|Make|Marry|Master|Move|Open|Own|Pay|Play|Put|Raise|Retire|Run|Save|See|Sell|Start"
    r"|Stay|Stop|Study|Teach|Travel|Visit|Win|Write)\b(?! (is|was)\b)"
)


def goal_from(words: str) -> dict[str, str]:
    """Its text reads after 'Your goal is to'. Words that wouldn't are introduced, not changed."""
    words = words.rstrip(".。")
    kinds = (kind for kind, signs in _GOAL_KINDS.items() if re.search(rf"(?i)\b({signs})\b", words))
    text, wanted = _WANTS.subn("", words)
    is_deed = wanted or text[:1].islower() or _VERB.match(text)
    if is_deed and not re.search(r"\b(I|i|me|myself|mine)\b", text):
        text = re.sub(r"\bmy\b", "your", text[:1].lower() + text[1:])
    else:
        text = f"achieve this, as you put it: {words}"
    return {"kind": next(kinds, "career"), "text": text}


def stated_age(name: str, about: str) -> int | None:
    """Only where a description opens with it, since a later age may be a son's or a dog's."""
    called = "|".join(map(re.escape, [*name.split(), *TITLES, "I", "you", "he", "she", "they"]))
    subject = rf"(?:(?:{called})\.? ?){{1,6}}"
    verb = r"(?:is |am |are |['\u2019](?:s|m|re) (?=an? |\d+ years old))"
    openings = (
        rf"(?:{subject}(?:{verb}|, ))?(?:an? (?:\w+,? )?)?(\d{{1,3}})[- ]years?[- ]old\b"
        r"(?!['\u2019])",
        rf"(?:{subject}(?:{verb}|, |\())?(?:aged? )?(\d{{1,3}})(?:[,;)]|\.?$| and )",
        rf"(?:{subject}|[我你他她])?[\uff0c,是今年一位名个 ]*(\d{{1,3}})岁",
    )
    found = re.match("|".join(openings), first_sentence(about), re.IGNORECASE)
    return int(next(filter(None, found.groups()))) if found else None
