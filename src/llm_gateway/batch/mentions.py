"""Whether a text gives a value, in any usual spelling. Pure."""

import re
import unicodedata
from collections.abc import Iterator
from decimal import Decimal
from functools import cached_property
from itertools import accumulate

# Latin, Greek and Cyrillic words stand apart. Other scripts have no spaces or join particles on, so go by the letter.
_TOKEN = re.compile(r"\d+|(?:(?!\d)(?=[^\W_])[a-\u052f])+|[^\W_]")
_SHORTEST_PHONE = 7
_NUMERAL = re.compile(r"[-+]?\d{1,30}(?:\.\d{1,30})?")
_DATE = re.compile(r"(\d{4})-(0[1-9]|1[0-2])-(\d\d)(?:[T ]\d\d:.*)?")
_TIME = re.compile(r"(\d\d):(\d\d)(?::[\d.]+)?(?:Z|[-+][\d:]+)?")
_SPELLINGS = (
    (re.compile(r"\d{1,3}(?:(?:[, '’]\d{3}|,\d\d(?=,)){1,9})(?!\d)(?:\.\d+)?|\d*\.\d+|\d+"), "."),  # 1,234.5
    (re.compile(r"\d{1,3}(?:[. '’]\d{3}){1,9}(?!\d)(?:,\d+)?|\d+(?:,\d+)?"), ","),  # 1.234,5
)
_SUFFIX = re.compile(r" ?(%|[a-z]+)")
_SCALES = {"hundred": 100, "thousand": 10**3, "million": 10**6, "billion": 10**9}
_SUFFIXES = {**_SCALES, "k": 1e3, "m": 1e6, "bn": 1e9, "b": 1e9, "%": 0.01, "cents": 0.01}
_UNITS = "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen"
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_NUMBER_WORDS = {word: n for n, word in enumerate(f"{_UNITS} seventeen eighteen nineteen".split())}
_NUMBER_WORDS |= {word: 10 * n for n, word in enumerate(_TENS.split(), 2)} | {"dozen": 12}
MONTHS = "jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"
_CURRENCIES = {
    "usd": r"\$|dollar",
    "cad": r"\$|dollar",
    "aud": r"\$|dollar",
    "eur": r"€|\beuros?\b",
    "gbp": r"£|\bpounds?\b",
    "jpy": r"¥|円|\byen\b",
    "cny": r"¥|元|\byuan\b",
    "inr": r"₹|rupee",
}


class Mentions:
    def __init__(self, text: str) -> None:
        self._text = _plain(text)
        self._tokens: list[str] = _TOKEN.findall(self._text)

    def has(self, value: str | float) -> bool:
        if not isinstance(value, str):
            return abs(Decimal(str(value))) in self._numbers
        value = value.strip()
        if date := _DATE.fullmatch(value):
            return self._has_date(*map(int, date.groups())) or self._has_words(value[:10])
        if time := _TIME.fullmatch(value):
            hour, minute = map(int, time.groups())
            return not self._wholes.isdisjoint({hour, hour % 12 or 12}) and (not minute or minute in self._wholes)
        if _NUMERAL.fullmatch(value):
            # Digits may also be a phone or card number, grouped in any way.
            is_code = "." not in value and len(value) >= _SHORTEST_PHONE
            return abs(Decimal(value)) in self._numbers or (is_code and self._has_words(value))
        sign = _CURRENCIES.get(value.casefold())
        return self._has_words(value) or bool(sign and re.search(sign, self._text))

    def _has_words(self, value: str) -> bool:
        """Whole words, in a row, whatever stands between them: "US" is in "U.S." and not in "status"."""
        if not (wanted := "".join(_TOKEN.findall(plain := _plain(value)))):
            return plain in self._text
        joined, edges = self._joined
        start = joined.find(wanted)
        while start >= 0 and not (start in edges and start + len(wanted) in edges):
            start = joined.find(wanted, start + 1)
        return start >= 0

    def _has_date(self, year: int, month: int, day: int) -> bool:
        named = {MONTHS.index(token[:3]) + 1 for token in self._tokens if token[:3] in MONTHS}
        is_in_another_language = not named and re.search(rf"(?<!\d)0?{day}\W+[^\W\d]{{2}}", self._text)
        has_month = month in self._wholes or month in named or bool(is_in_another_language)
        return has_month and day in self._wholes and not self._wholes.isdisjoint({year, year % 100})

    @cached_property
    def _joined(self) -> tuple[str, set[int]]:
        return "".join(self._tokens), {0, *accumulate(map(len, self._tokens))}

    @cached_property
    def _wholes(self) -> set[int]:
        return {int(token) for token in self._tokens if token.isdecimal() and len(token) <= 4}

    @cached_property
    def _numbers(self) -> set[Decimal | int]:
        """Every reading, where there are several: 1.200 may be either."""
        numbers: set[Decimal | int] = set(_spelt_out(self._tokens))
        for pattern, point in _SPELLINGS:
            for found in pattern.finditer(self._text):
                number = Decimal(re.sub(rf"[^\d{point}]", "", found[0]).replace(point, "."))
                suffix = _SUFFIX.match(self._text, found.end())
                numbers |= {number, *map(Decimal, re.findall(r"(?<![^ ])\d+(?![^ ])", found[0]))}  # 3 100: two?
                if suffix and suffix[1] in _SUFFIXES and len(found[0]) < 30:
                    numbers.add(number * Decimal(str(_SUFFIXES[suffix[1]])))
        return numbers


def _plain(text: str) -> str:
    """Without letter case, accents or variant forms."""
    return re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text).casefold())


def _spelt_out(tokens: list[str]) -> Iterator[int]:
    """English numbers, and each on the way to one: "two hundred and five" gives 2, 200 and 205."""
    total = group = 0
    for token in tokens:
        if token in _NUMBER_WORDS:
            group += _NUMBER_WORDS[token]
            yield _NUMBER_WORDS[token]
        elif token == "hundred":
            group = (group % 100 or 1) * 100
        elif token in _SCALES:
            total, group = total + (group or 1) * _SCALES[token], 0
        else:
            if token != "and":
                total = group = 0
            continue
        yield total + group
