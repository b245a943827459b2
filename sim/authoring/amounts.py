"""Reads numbers as people type them, and the units that headings give them."""

import re
import unicodedata

# A currency is a sign, which `_plain_spelling` turns into $, or one of the common ISO 4217 codes.
# Any three capitals wouldn't do: `2 MIL` would be read as 2.
_CURRENCY = r"(?:US|[ACR])?\$|USD|EUR|GBP|CHF|CAD|AUD|NZD|JPY|CNY|INR|SEK|NOK|DKK|PLN"
# The words and signs that may stand beside a number, by field.
_UNITS = {
    "age": r"(?:years?|yrs?\.?|y)(?:[ -]old)?|y/?o|ans|años|jahre|岁",
    "savings": _CURRENCY,
    "wage": rf"{_CURRENCY}|(?:/|a |per ) ?day",
}
_SCIENTIFIC = re.compile(r"-?\d(\.\d+)?[eE][-+]?[01]?\d")  # as in 3.4E+01
_AMOUNT = (
    # Digits in groups, as in 1,200 or 1'200 or 1,20,000,
    r"(?:(?P<grouped>[1-9]\d{0,2}(?P<by>[,.'\u2019 ])(?:\d{2,3}(?P=by))*\d{3})"
    # or plain digits;
    r"|(?P<plain>\d{1,15}))"
    # then decimals, and a k for thousands.
    r"(?:[.,](?P<fraction>\d+))?(?P<kilo> ?k\b)?"
)
# By field, what a word of a heading's unit multiplies a number by. A working day has eight hours.
_PLAIN = {rf"{_CURRENCY}|dollars?|euros?|pounds?|gold|coins|credits|gross|net": 1.0}
_THOUSANDS = {r"k|thousands?|1?,?000s?": 1e3, "millions?": 1e6}
_FACTORS = {
    "age": {r"years?|yrs?|y|old|ans|años|jahre|岁": 1, r"months?": 1 / 12},
    "savings": _PLAIN | _THOUSANDS,
    "wage": _PLAIN
    | _THOUSANDS
    | {
        r"hour(ly)?|hr?": 8,
        r"day|daily": 1,
        r"week(ly)?|wk": 1 / 5,
        r"month(ly)?|mo": 12 / 260,
        r"year(ly)?|yr|annual(ly)?|annum|pa": 1 / 260,
    },
}
_FILLER = re.compile(r"in|as|of|per|an?|approx|optional|required|(19|20)\d\d")


def with_minus(text: str) -> str:
    """Returns the text with a plain minus where a word processor put a dash before a number."""
    return re.sub(r"[\u2212\u2012-\u2014](?=\W?\d)", "-", text)


def _plain_spelling(cell: str) -> str:
    """Returns the cell with $ for any currency sign, and with plain digits, spaces and minuses."""
    # Signs go first, because NFKC spells some of them out in letters.
    text = "".join("$" if unicodedata.category(char) == "Sc" else char for char in cell)
    text = unicodedata.normalize("NFKC", text)
    return with_minus(text.replace("\u2212", "-"))


def number(cell: str, of: str) -> float:
    """Returns the number in a cell of the field `of`, or raises ValueError.

    It reads `34.0`, `34 years`, `$1,200`, `1.200,50 €`, `2k` and `(50)`, which is a debt. Nothing
    here has three decimals, so a separator before three digits groups thousands. A word that is no
    unit of this field may change the meaning, as in `5 grand`, and is refused.
    """
    text = _plain_spelling(cell)
    if _SCIENTIFIC.fullmatch(text):
        return float(text)
    before = rf"(?P<before>(?:[-+(~ ]|{_UNITS[of]}){{0,6}})"
    after = rf"(?P<after>(?:[-.,) ]|{_UNITS[of]}){{0,8}})"
    found = re.fullmatch(before + _AMOUNT + after, text, re.IGNORECASE)
    if not found:
        raise ValueError(
            f"'{cell:.60}' is not a number. Write it in digits alone, as in 34 or -1200."
        )
    whole = re.sub(r"\D", "", found["grouped"] or found["plain"])
    fraction = found["fraction"] or "0"
    value = float(f"{whole}.{fraction}")
    if found["kilo"]:
        value *= 1000
    is_negative = "-" in found["before"] or "(" in found["before"] or found["after"] == "-"
    return -value if is_negative else value


def unit_factor(unit: str, of: str) -> float:
    """Returns what turns a number in a heading's unit, such as `$k a year`, into ours.

    Raises ValueError if the unit is unknown.
    """
    factor = 1.0
    for word in re.findall(
        r"(?:us|[acr])?\$|[\w,]*\w", _plain_spelling(unit).casefold().replace(".", "")
    ):
        known = [by for pattern, by in _FACTORS[of].items() if re.fullmatch(pattern, word, re.I)]
        if known:
            factor *= known[0]
        elif not _FILLER.fullmatch(word):
            raise ValueError(
                f"'{word:.40}' is no unit of {of} that is known. Remove it, or convert."
            )
    return factor
