"""What a question asks for: its terms, in any script, and whether it is about a failure or a time."""

import re
import unicodedata
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby, pairwise

from .clean import folded

MAX_TERMS = 48

_COMMON = frozenset(
    """a about after all also an and any anything are as at be been before being but by can could describe did do
    does doing done each explain file files find for from get give got had happen happened happens has have here how
    i if in into is it its line lines list look me mention mentioned mentions many much my no not of on or our please
    s said say says should show so some something summarise summarize summary t tell text than that the their them then
    there these they this those to us was we were what when where whether which while who whom whose why will with
    would you your
    das dem den der des die ein eine ist mit und von wann warum was welche wer wie wo wurde zu
    dans de du en est et la le les où pourquoi quand que quel quelle qui un une
    cuál cuándo del dónde el es las los por qué se una
    в где и как какой когда кто на почему с что""".split()  # noqa: SIM905
)
_FAILURE = re.compile(
    r"\b(?:fail\w*|errors?|errored|exceptions?|crash\w*|broken?|breaks?|breaking|wrong|panic\w*|traceback|fatal|red"
    r"|problems?|died?|abort\w*|flaky|root cause|(?:not|n't) (?:work|pass|build|compile|start)\w*|fehl\w+|absturz"
    r"|échec|échou\w+|erreurs?|fall[óoa]\w*|falh\w+|errore?s?|erros?|ошибк\w+|упал\w*|сбо\w+)\b"
    r"|n't (?:it |this )?(?:work|pass|build|compile|start)|失敗|失败|错误|錯誤|报错|エラー|실패|오류|에러"
)
# In a question about a failure these say nothing, and would match every other line.
_JOB_WORDS = frozenset(
    "ci run runs build job log logs pipeline workflow test tests step go went cause caused reason root output".split()  # noqa: SIM905
)
_TIME = re.compile(
    r"\b(?:when|times?|timestamps?|dates?|how long|wann|quand|cuándo|когда)\b|\d:\d\d|\d{4}-\d\d|いつ|何时|时间"
)
_UNSPACED = re.compile("[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\uf900-\ufaff]+")
_COMPOUND = re.compile(r"[^\W_]+(?:[-_./:@]+[^\W_]+)+", re.ASCII)
_QUOTED = re.compile(r"[\"`“«「]([^\"`”»」\n]{2,200})[\"`”»」]")
_HUMP = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_SUFFIX = re.compile(r"(?<=\w{3})(?:ations?|ions?|ments?|ies|ied|ing|ers?|ed|es|ly|s|e|y)$")


@dataclass(frozen=True)
class Term:
    text: str
    """Case-folded. It is looked for anywhere in a line, unless it is short enough to occur by chance."""
    weight: float = 1.0
    is_stem: bool = False

    @cached_property
    def bounded(self) -> re.Pattern[str] | None:
        """Begins with the literal text, which lets the regex engine skip ahead to it."""
        word = re.escape(self.text)
        if self.text[0].isdigit() and self.text[-1].isdigit():
            return re.compile(rf"{word}(?<!\d{word})(?!\d)")
        if len(self.text) <= 4 and not _UNSPACED.match(self.text):
            return re.compile(rf"{word}(?<![^\W\d_]{word})" + ("" if self.is_stem else r"(?![^\W\d_]{3})"))
        return None

    @cached_property
    def hump(self) -> re.Pattern[str] | None:
        """A short word inside a camelCase name, which case-folding hides."""
        word = self.text.capitalize()
        return re.compile(rf"{word}(?<=[a-z]{word})") if self.bounded and word.isascii() and word.isalpha() else None

    def find(self, folded_text: str) -> int | None:
        if self.bounded:
            return found.start() if (found := self.bounded.search(folded_text)) else None
        return index if (index := folded_text.find(self.text)) >= 0 else None


@dataclass(frozen=True)
class Intent:
    text: str
    terms: tuple[Term, ...]
    about_failure: bool
    about_time: bool

    @classmethod
    def parse(cls, text: str, *, of_a_run: bool = True) -> "Intent":
        """Unless it is asked of a run's output, "error" and "crash" are words like any other."""
        lower = folded(text)
        words = list(_words(lower))
        # `make 2>&1 | llm-gateway read "why?" -`
        is_bare_why = bool({"why", "happened"} & set(words)) and set(words) <= _COMMON | _JOB_WORDS
        about_failure = of_a_run and (is_bare_why or bool(_FAILURE.search(lower)))

        def is_telling(word: str) -> bool:
            is_empty = about_failure and (word in _JOB_WORDS or _FAILURE.fullmatch(word))
            return word not in _COMMON and not is_empty and (len(word) > 1 or word.isdigit() or not word.isascii())

        terms: dict[str, Term] = {}
        for term in sorted(_terms(text, words, is_telling), key=lambda term: -term.weight):
            terms.setdefault(term.text, term)
        return cls(text, tuple(terms.values())[:MAX_TERMS], about_failure, bool(_TIME.search(lower)))


def _words(text: str) -> Iterator[str]:
    # Not \w, which takes the vowel signs of Indic scripts for separators.
    spaced = _UNSPACED.sub(r" \g<0> ", text)
    for is_word, letters in groupby(spaced, lambda letter: unicodedata.category(letter)[0] in "LMN"):
        if is_word:
            yield "".join(letters)


def _terms(text: str, words: list[str], is_telling: Callable[[str], bool]) -> Iterator[Term]:
    for literal in (*_QUOTED.findall(text), *_COMPOUND.findall(text)):
        if literal.strip():
            yield Term(folded(literal))
    for word in filter(is_telling, words):
        if _UNSPACED.fullmatch(word):  # With no spaces to go by, any two neighbours may be a word.
            yield from (Term("".join(pair), 0.6) for pair in pairwise(word))
            yield Term(word, 0.6)
        elif (stem := _stem(word)) != word:
            yield from (Term(stem, 0.7, is_stem=True), Term(word, 0.4))
        else:
            yield Term(word)
    for name in re.findall(r"\w*[a-z][A-Z]\w*", text):
        yield from (Term(part, 0.4) for part in map(str.lower, _HUMP.findall(name)) if is_telling(part))
    for pair in pairwise(words):
        if all(map(is_telling, pair)):
            yield Term(" ".join(pair), 0.35)


def _stem(word: str) -> str:
    """Crude, and enough: a stem is only ever looked for inside longer words."""
    if not word.isalpha():
        return word
    if word.isascii():
        return re.sub(r"(?<=\w\w)([^aeiousl])\1$", r"\1", stem) if (stem := _SUFFIX.sub("", word)) != word else word
    return word[:-2] if len(word) > 6 else word[:-1] if len(word) > 4 else word
