"""Reads a goal's kind and a persona's age from imported free text."""

import re

from runtime.llm.sentences import TITLES, first_sentence

# The English keywords of each kind of goal. The first kind that matches counts.
_GOAL_KINDS = {
    "savings": r"sav(e|ing) (up|for|money|enough|more|some|\W?\d\w*)|save$|savings|buy(ing)?|afford"
    "|pay(ing)? (back|off|for)|money|debts?|retire(ment)?",
    "fitness": "fit(?! in)|fitter|fitness|health(y|ier)|(my|your|good|better) health|marathon"
    "|run (a|the) race|weight|strong(er)?|climb (a |the )?(mountain|stairs)",
    "skill": "learn(ing)?|master(ing)?|stud(y|ying|ies)|practi[cs]e|better at|improve",
}
_WANTS = re.compile(r"(?i)^((i |he |she )?wants? )?to ")  # as in "I want to" or just "To"
# A common verb at the start, unless it is the subject, as in "Travel is all I want".
_VERB = re.compile(
    r"(Afford|Be|Become|Build|Buy|Climb|Earn|Find|Finish|Get|Go|Have|Help|Improve|Keep|Learn|Leave"
    r"|Live|Lose|Make|Marry|Master|Move|Open|Own|Pay|Play|Put|Raise|Retire|Run|Save|See|Sell|Start"
    r"|Stay|Stop|Study|Teach|Travel|Visit|Win|Write)\b(?! (is|was)\b)"
)
_FIRST_PERSON = re.compile(r"\b(I|i|me|myself|mine)\b")


def goal_from(words: str) -> dict[str, str]:
    """Returns a goal's kind, and a text that reads after "Your goal is to".

    Words that wouldn't read well there are introduced, and not changed.
    """
    words = words.rstrip(".。")
    text = _WANTS.sub("", words)
    starts_with_verb = text != words or text[:1].islower() or _VERB.match(text)
    if starts_with_verb and not _FIRST_PERSON.search(text):
        text = text[:1].lower() + text[1:]
        text = re.sub(r"\bmy\b", "your", text)
    else:
        text = f"achieve this, as you put it: {words}"
    return {"kind": _goal_kind(words), "text": text}


def _goal_kind(words: str) -> str:
    for kind, keywords in _GOAL_KINDS.items():
        if re.search(rf"\b({keywords})\b", words, re.IGNORECASE):
            return kind
    return "career"


def stated_age(name: str, about: str) -> int | None:
    """Returns the age that a description opens with. A later age may be a son's or a dog's."""
    subjects = [*name.split(), *TITLES, "I", "you", "he", "she", "they"]
    any_subject = "|".join(re.escape(word) for word in subjects)
    subject = rf"(?:(?:{any_subject})\.? ?){{1,6}}"
    verb = r"(?:is |am |are |['\u2019](?:s|m|re) (?=an? |\d+ years old))"
    openings = (
        # "Ann is 40 years old" or "A shy 19-year-old", but not "A 3-year-old's mother".
        rf"(?:{subject}(?:{verb}|, ))?(?:an? (?:\w+,? )?)?(\d{{1,3}})[- ]years?[- ]old\b"
        r"(?!['\u2019])",
        # "Ann, 41, ...", "Ann (41)" or "Aged 41 and ...".
        rf"(?:{subject}(?:{verb}|, |\())?(?:aged? )?(\d{{1,3}})(?:[,;)]|\.?$| and )",
        # The same in Chinese.
        rf"(?:{subject}|[我你他她])?[\uff0c,是今年一位名个 ]*(\d{{1,3}})岁",
    )
    sentence = first_sentence(about)
    for opening in openings:
        found = re.match(opening, sentence, re.IGNORECASE)
        if found:
            return int(found[1])
    return None
