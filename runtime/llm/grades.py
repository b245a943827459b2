"""Finds the grade in a judge's reply, which may have its reasons before or after it.

A number counts only where it is marked as the grade, or stands alone at the reply's start or end.
All that count have to agree, and any scale that the reply names has to be the one asked for.
"""

import json
import re
import unicodedata

from runtime.llm.options import chosen_option

_LABEL = (
    r"(?:(?:my|the|its|final|overall|severity|believability|flaw(?:'s)?) )*"
    r"(?:score|severity|rating|grade|answer|verdict|believability|type|flaw|评分|得分|分数|評価)"
)
_TOP_KEY = r"out of|max(?:imum)?(?: score)?"
_CLAUSE_START = (
    r"(?:^|(?<=[.!?;,(\u2013\u2014\u3002\u3001])|(?<= -))[ \t#-]*"
    r"(?:(?:so|thus|hence|therefore|overall|and),? )*"
)
_SAYS = (
    r"i(?:'d|'ll| would| will)? (?:say|(?:rate|give|score|grade|assign)"
    r"(?: (?:it|this|that)| (?:the|this) \w+)?(?: an? \w+ of| as| at)?)(?: an?)?"
    r"|(?:it|this|that)(?:'s| is) an?"
)
_LEAD_IN = (
    rf"{_CLAUSE_START}(?:{_LABEL}(?: ?\([^()\n]*\))?(?: is| would be)?(?: ?[:=]\s*| - | )(?:an? )?"
    rf"|(?:{_SAYS}):? )"
)
_NUMBER = r"[-+]?\d{1,9}(?:\.\d{1,9})?"
_OUT_OF = r" ?(?:/|out of|of) ?"
_GRADE = rf"(?P<grade>{_NUMBER})(?: points?| stars?|分|点)?(?:{_OUT_OF}(?P<top>{_NUMBER}))?"
# What follows a grade, unlike a count ("3 times"), a range ("3-4") or a list ("3, 4").
_END = (
    r"(?=[ \t]*(?:$|[!;)\u3002\u3001]|\.(?!\d)|[,:\u2013\u2014](?! ?\d))"
    r"| ?\([^()\n]*\)(?! (?!because|since)(?-i:[a-z]))"  # not as in "5 (ruinous) would be harsh"
    r"| - (?!\d)| (?:because|since|on a)\b)"
)
_FLAGS = re.IGNORECASE | re.MULTILINE
_STATED = re.compile(rf"{_LEAD_IN}\[?{_GRADE}\]?{_END}", _FLAGS)
_STATED_WORDS = re.compile(rf"{_LEAD_IN}(?P<words>[^.;:(\n]+)", _FLAGS)
# These labels also number things, as in "Flaw 1", "type 2" and "the answer is 2, but she said".
_NUMBERED_THING = re.compile(r"(?:(?:flaw|type)\W*|answer |answer is (?=\d+,))\d", _FLAGS)
_OPENING = re.compile(rf"\A[\s#(\[]*{_GRADE}\]?{_END}", _FLAGS)
_ABBREVIATED = "".join(rf"(?<!\b{word})" for word in ("p", "no", "ch", "vs", "cf", r"e\.g"))
_CLOSING = re.compile(
    rf"(?:(?:{_ABBREVIATED}\.|[!)])\s+|\u3002\s*|[^:\s][ \t]*\n\s*\n\s*){_GRADE}"
    r"(?: \([^()]*\))?[.!\u3002]?\Z",
    _FLAGS,
)
# A number that the judge wavers towards. It is never the grade, but can make that unclear.
_SECOND_THOUGHT = re.compile(
    rf"{_CLAUSE_START}(?:(?:or|maybe|perhaps|possibly|actually|rather|wait|no|make (?:it|that))"
    rf",? )+(?:an? )?{_GRADE}{_END}",
    _FLAGS,
)
_SCALE = re.compile(
    rf"(?:scale (?:of |from )?|(?:{_LABEL}|\d) ?\()(?P<bottom>\d+) ?(?:to|[-\u2013]) ?(?P<top>\d+)"
    r"|(?P<from>\d+) ?(?:to|[-\u2013]) ?(?P<to>\d+) scale"
    r"|\(out of (?P<out_of>\d+)\)|(?P<points>\d+)-point scale",
    _FLAGS,
)
_BOXED = re.compile(
    rf"\$*\\boxed\{{(?:\\\w+\{{)?([^{{}}]*)\}}+\$*|\[\[([^\[\]]*)\]\]|<{_LABEL}>([^<>]*)</\w+>",
    _FLAGS,
)
_QUOTED = re.compile(r'"[^"\n]*"|^>.*', _FLAGS)
_LIST_MARKER = re.compile(r"^[ \t]*\(?(\d+)([.):]| -) +(?=\S)", _FLAGS)
_MARKS = str.maketrans(
    {
        "*": "",
        "`": "",
        "\r": "",
        "_": " ",
        "\u2212": "-",
        "\u2019": "'",
        "\u201c": '"',
        "\u201d": '"',
    }
)


def read_grade(options: tuple[str, ...], said: str, finished: bool) -> str:
    """Returns the option that a judge's reply gives, or "" if that isn't clear or was cut off."""
    if not finished:  # its reasons might have come to another end
        return ""
    if said in options:
        return said
    is_scale = all(re.fullmatch(r"-?\d{1,9}", option) for option in options)
    read = _number if is_scale else _word
    grades = {read(options, text) for text in _json_grades(said) or [said]}
    return grades.pop() if len(grades) == 1 else ""


def _json_grades(said: str) -> list[str]:
    """Returns the values in the reply's JSON object, if it has one, whose keys name a grade."""
    try:
        json_text = said[said.index("{") : said.rindex("}") + 1]
        pairs = json.loads(json_text, object_pairs_hook=tuple)  # a dict would hide a repeated key
    except (ValueError, RecursionError):
        return []
    fields = [(_plain(key), value) for key, value in pairs if isinstance(value, str | int | float)]
    scale = "".join(f"/{top}" for key, top in fields if re.fullmatch(_TOP_KEY, key, _FLAGS))
    return [f"{value}{scale}" for key, value in fields if re.fullmatch(_LABEL, key, _FLAGS)]


def _number(options: tuple[str, ...], said: str) -> str:
    text = _without_list_markers(_own_words(said))
    given = [found for form in (_STATED, _OPENING, _CLOSING) for found in form.finditer(text)]
    given = [
        found for found in given if not _NUMBERED_THING.search(text, found.start(), found.end() + 1)
    ]
    if not given:
        return ""
    given += _SECOND_THOUGHT.finditer(text, min(found.end() for found in given))
    numbers = {int(option): option for option in options}
    grades = {float(found["grade"]) for found in given}
    tops = {float(found["top"]) for found in given if found["top"]}
    bottoms = set()
    for scale in _SCALE.finditer(text):
        tops.add(float(scale["top"] or scale["to"] or scale["out_of"] or scale["points"]))
        bottoms.add(float(scale["bottom"] or scale["from"] or min(numbers)))
    if len(grades) > 1 or tops - {max(numbers)} or bottoms - {min(numbers)}:
        return ""
    grade = grades.pop()
    return numbers.get(int(grade), "") if grade.is_integer() else ""


def _word(options: tuple[str, ...], said: str) -> str:
    """Returns the option after a label, or else the one that the reply as a whole chooses."""
    by_spelling = {_plain(option): option for option in options}
    stated = set()
    for found in _STATED_WORDS.finditer(_own_words(said)):
        if spelling := chosen_option(tuple(by_spelling), found["words"], finished=True):
            stated.add(by_spelling[spelling])
    if not stated:
        return chosen_option(options, said, finished=True)
    return stated.pop() if len(stated) == 1 else ""


def _plain(text: str) -> str:
    """Returns the text without Markdown's marks, and with full-width characters in ASCII."""
    return unicodedata.normalize("NFKC", text).translate(_MARKS).strip()


def _own_words(said: str) -> str:
    """Returns the plain reply without what it quotes, and with a label in place of each box."""
    text = _plain(said)
    if re.fullmatch(r'"[^"]*"\.?', text):
        text = text.replace('"', "")

    def unless_a_word(quoted: re.Match[str]) -> str:
        word = re.fullmatch(r'"([\w./-]+)"', quoted[0])
        return word[1] if word else '""'

    text = _QUOTED.sub(unless_a_word, text)
    text = _BOXED.sub(lambda box: f"\nscore: {''.join(box.groups('')).strip()}\n", text)
    return re.sub(rf"\n\s*(?=/ ?{_NUMBER}|out of \d)", " ", text).strip()  # a box's scale


def _without_list_markers(text: str) -> str:
    """Takes the numbers off a list of reasons. A lone "4." is no list, but a lone "1." may be."""
    markers = _LIST_MARKER.findall(text)
    is_list = markers and markers[0][0] == "1" and (len(markers) > 1 or markers[0][1] in ".)")
    return _LIST_MARKER.sub("- ", text) if is_list else text
