"""Which language a question is in, as far as its stems and its empty words go."""

import re
from collections import Counter
from collections.abc import Callable
from typing import NamedTuple

import Stemmer  # type: ignore[import-not-found]
from bm25s import stopwords  # type: ignore[import-untyped]

_ASKING = frozenset(
    """also anything could every happen happened happens many mention mentioned much please said say says something us
    whether whose would""".split()  # noqa: SIM905
)
ENGLISH_STOPWORDS = frozenset(stopwords.STOPWORDS_EN_PLUS) | _ASKING
_STOPWORDS = {"english": ENGLISH_STOPWORDS} | {
    name: frozenset(getattr(stopwords, f"STOPWORDS_{name.upper()}"))
    for name in ("german", "french", "spanish", "portuguese", "italian", "dutch", "swedish", "russian", "turkish")
}
_WORD = re.compile(r"[^\W\d_]+")
_LEAST_STOPWORDS = 0.12  # Of the words of running text. In its own language, a list has three times that.
_TELLING_SAMPLE = 50
_PREFIX = 5  # Where there is no stemmer, a word's start does nearly as well.


class Language(NamedTuple):
    name: str | None
    stopwords: frozenset[str]
    stem: Callable[[str], str]

    @property
    def is_english(self) -> bool:
        return self.name == "english"

    @property
    def joins_words(self) -> bool:
        """Whether it may write "kernel module" as one word."""
        return self.name in ("german", "dutch", "swedish", None)


def language_of(question: str, prose: str) -> Language:
    """`prose` is a sample of what is searched. It decides where a question is too short to tell."""
    asked, read = (Counter(_WORD.findall(text.lower())) for text in (question, prose))

    def share(words: Counter[str], name: str) -> float:
        return sum(words[word] for word in words.keys() & _STOPWORDS[name]) / max(1, words.total())

    def in_question(name: str) -> float:
        """One word may be chance: "requests per second" is not Italian."""
        is_telling = name == "english" or not question.isascii() or len(asked.keys() & _STOPWORDS[name]) > 1
        return share(asked, name) * is_telling

    name = max(_STOPWORDS, key=lambda name: in_question(name) + share(read, name))
    is_known = in_question(name) or (
        share(read, name) >= _LEAST_STOPWORDS if read.total() >= _TELLING_SAMPLE else question.isascii()
    )
    if not is_known:
        return Language(None, frozenset(), lambda word: word[:_PREFIX] if word.isalpha() else word)
    return Language(name, _STOPWORDS[name], Stemmer.Stemmer(name).stemWord)
