"""How people write numbers, dates and gaps. The patterns suit both `re` and Arrow."""

import re
from enum import Enum
from functools import lru_cache

SPREADSHEET_ERRORS = ("#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!", "#NV", "#WERT!")
GAPS_IN_TEXT = ("", "?", "n/a", "N/A", "NaN", "nan", "<NA>", "NULL", "\\N", *SPREADSHEET_ERRORS)
# Among words, these may be the names of classes.
GAPS_IN_NUMBERS = (
    *GAPS_IN_TEXT,
    *("NA", "na", "n.a.", "N.A.", "NAN", "None", "none", "null", "Null", "missing", "Missing"),
    *("-", "--", "---", "–", "—", ".", "..", "...", "…", ":", ": c", ": u", ": z", "*"),
)
NOT_DETECTED = r"(?i)^(n\.?d\.?|b\.?d\.?l?\.?|<? ?l?lo[dq]|< ?(m?dl|rl)|not detected|n\.n\.)$"

BOUND = "(?:[<>]=?|[≤≥]) ?"
FLAG = r" ?[*†‡#!?]{1,3}| ?[A-Za-z]{1,2}| ?[(\[][\w.,]{1,6}[)\]]| ?± ?[\d.,]+"
NOT_FLAGS = r"[kKMGmghlLVW]|[kKMGTmcdnu][mgslLVAWJNBb]|[ap]m|[AP]M|st|nd|rd|th|bn|mn|Hz|Pa|lb|oz|ft|in|mi|hr|yr|mo|wk"
"""Units and multipliers: without them the number would be another."""

SYMBOL = "[%‰$€£¥]"
GROUPING = "[ '’]"
EXPONENT = r"([eE][+-]?\d+)?"


def _unsigned(decimal: str, thousands: str) -> str:
    in_threes = rf"[1-9]\d{{0,2}}(({thousands}|{GROUPING})\d{{3}})+"
    indian = rf"[1-9]\d?({thousands}\d\d)+{thousands}\d{{3}}"
    whole = rf"(\d+|{in_threes}|{indian})"
    return rf"({whole}({decimal}\d*)?|{decimal}\d+){EXPONENT}"


UNSIGNED = {".": _unsigned(r"\.", ","), ",": _unsigned(",", r"\.")}
EITHER_WAY = r"[1-9]\d{0,2}[.,]\d{3}"
"""1,234 and 1.234 are numbers under both decimal marks, a thousand times apart."""

_MONTHS = (
    "january jan januar enero ene janvier janv",
    "february feb febr februar febrero février févr",
    "march mar märz mär mrz marzo mars",
    "april apr abril abr avril avr",
    "may mai mayo",
    "june jun juni junio juin",
    "july jul juli julio juillet juil",
    "august aug agosto ago août",
    "september sep sept septiembre septembre",
    "october oct oktober okt octubre octobre",
    "november nov noviembre novembre",
    "december dec dezember dez diciembre dic décembre déc",
)
MONTH_NAMES = {name: month for month, names in enumerate(_MONTHS, 1) for name in names.split()}
_MONTH = f"({'|'.join(MONTH_NAMES)})"
_CLOCK = r"\d{1,3}[:.]\d\d([:.]\d\d([.,]\d+)?)?( ?[ap]m)? ?(z|utc|gmt|[+-]\d\d:?\d\d)?"
_DAY = (
    r"(\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.](\d\d|\d{4})|(19|20)\d\d[-/ ]?(q[1-4]|[-/mw]\d\d)"
    rf"|\d\d?[-/ .]*{_MONTH}([-/ .,]*\d{{2,4}})?|([a-z]{{3}},? )?{_MONTH}[-/ .]+\d{{1,4}}(,? \d{{4}})?"
    rf"|\d{{4}}[-/ ]{_MONTH}([-/ ]\d\d?)?|q[1-4][-/ ]\d{{4}}|\d\d?/(19|20)\d\d)"
)
DATE = re.compile(rf"{_DAY}([t ,_:]+{_CLOCK}( \d{{4}})?)?|(?=\d+:){_CLOCK}", re.IGNORECASE)
ADDRESS = re.compile(r"(\d{1,3}\.){3}\d{1,3}(:\d+)?|([0-9a-f]{0,4}:){3,7}[0-9a-f]{1,4}", re.IGNORECASE)
NUMBER = re.compile(
    rf"({BOUND}|~ ?)?[(+−-]?{SYMBOL}? ?-?({UNSIGNED['.']}|{UNSIGNED[',']}|inf|Inf|Infinity) ?{SYMBOL}?[)-]?"
    rf"((?<=\d)(?! ?({NOT_FLAGS})$)(?=[^A-Za-z])({FLAG})|(?<=[.,]\d)[a-f]|(?<=[.,]\d\d)[a-f])?"
)

UNIT = re.compile(
    r"[(\[].*[)\]]|.{0,8}[°%/^²³µμΩ].{0,8}|:?-+:?|1|[dD]eg ?\w?|[CFKh]|EUR|USD|[$€£]|TS|RN"
    r"|[kMGmcdnuh]?(m|g|s|l|L|V|A|W|J|N|Pa|Hz|bar|mol|Wh)[23]?"
    r"|min|sec|ppm|ppb|rpm|psi|dB|mmHg|units?|counts?|years?|days?|seconds|[Vv]olts|\d+[sdn]"
)

FORMULA_START = r"'*[=+@\t\r-]."
"""Text that a spreadsheet would run as a formula, unless an apostrophe is put before it."""


class Kind(Enum):
    GAP = 0
    VALUE = 1  # a number or a date
    WORD = 2


@lru_cache(maxsize=4096)
def kind_of(cell: str) -> Kind:
    if cell in GAPS_IN_NUMBERS:
        return Kind.GAP
    spaced = cell.replace("\xa0", " ").replace("\u202f", " ")
    is_value = len(cell) < 60 and (NUMBER.fullmatch(spaced) or DATE.fullmatch(spaced))
    return Kind.VALUE if is_value else Kind.WORD
