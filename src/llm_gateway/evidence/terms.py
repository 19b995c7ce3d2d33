"""A question's terms, and where a text has them: in any script, in any form of the word, and inside names."""

import re
import unicodedata
from collections.abc import Iterator
from functools import cache
from itertools import groupby, pairwise

from .clean import folded
from .language import Language

MAX_TERMS = 64

_TOKEN = re.compile(r"[^\s\0-/:-@\[-^`{-\x7f]+")
_PART = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+")
_UNSPACED = re.compile("[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\uf900-\ufaff]+")
_HIRAGANA = re.compile("[\u3041-\u309f]+")
_COMPOUND = re.compile(r"[^\W_]+(?:[-./:@]+\w+)+", re.ASCII)
_QUOTED = re.compile(r"[\"`“«「]([^\"`”»」\n]{2,200})[\"`”»」]")
_INSIDE = 5  # A stem of this length is not in a longer word by chance.
_SHORTEST = 3  # Of an abbreviation.
_ID_DIGITS = 5  # A shorter number may be a year, a status or a count.
# The frame of a question is not in the code, though it may tell what sort of name the answer has.
_FRAMES = {
    r"how (?:often|frequently)": "interval",
    r"how long": "timeout",
    r"how many(?: times)?": "max",
    r"how (?:big|large)": "size",
    r"how (?:does|do) (?:it|they|we) (?:decide|determine|know|tell|choose|pick|(?:work|figure) out)": "",
}


def as_in_code(question: str) -> str:
    """With "how often" and its like in the words that source has for them."""
    for frame, word in _FRAMES.items():
        question = re.sub(rf"\b{frame}\b", word, question, flags=re.IGNORECASE)
    return question


def words_of(text: str) -> list[str]:
    """Case-folded, with names such as `parseUser_v2` taken apart."""
    return [word for token in _TOKEN.findall(text) for word in _parts(token)]


def _parts(token: str) -> list[str]:
    if token.isascii():
        return [part.lower() for part in _PART.findall(token)]
    # Not \w, which takes the vowel signs of Indic scripts for separators.
    letters = groupby(_UNSPACED.sub(r" \g<0> ", folded(token)), lambda each: unicodedata.category(each)[0] in "LMN")
    return ["".join(word) for is_word, word in letters if is_word]


class Terms:
    """Each term is known by its index."""

    def __init__(self, question: str, language: Language) -> None:
        self._stem = language.stem
        self._joins_words = language.joins_words
        words = words_of(question)
        telling = [word for word in words if word not in language.stopwords and not _is_letter(word)]
        self.names = set(map(folded, filter(_is_name, _TOKEN.findall(question))))
        """Long numbers and words of several parts, which are surely meant as they are written."""
        phrases = [*map(folded, _QUOTED.findall(question) + _COMPOUND.findall(question)), *_unspaced(telling)]
        stems = {self._stem(word): word for word in telling if not _UNSPACED.match(word)}
        if self._joins_words:  # The text may have the parts apart.
            compounds = (word[: len(stem)] for stem, word in stems.items() if len(stem) > 2 * _INSIDE)
            phrases += [part for word in compounds for part in (word[:_INSIDE], word[-_INSIDE:])]
        literals = [
            phrase for phrase in phrases if (phrase.strip() and phrase not in telling) or _UNSPACED.match(phrase)
        ]
        keys = list(dict.fromkeys([*sorted(self.names), *stems, *literals]))[:MAX_TERMS]
        self._index = {key: index for index, key in enumerate(keys)}
        self._literals = [(key, index) for key, index in self._index.items() if key not in {*stems, *self.names}]
        self._long_stems = [(key, index) for key, index in self._index.items() if key in stems and len(key) >= _INSIDE]
        self.roots = [_root(key, stems.get(key, key)) for key in keys]
        """For each term, what a case-folded text that has it is all but sure to contain."""
        self._any_start = re.compile("|".join(re.escape(start[:_SHORTEST]) for start in (*keys, *self.roots)))
        self._abbreviations = {
            word[:length]: self._index[stem]
            for stem, word in stems.items()
            for length in range(_SHORTEST, len(word) - 2)
            if stem in self._index and word.isalpha() and word[:length] not in language.stopwords
        }
        self._in_token = cache(self._of_token)

    def __len__(self) -> int:
        return len(self.roots)

    def is_named_in(self, text: str) -> bool:
        lower = folded(text)
        return any(name in lower for name in self.names)

    def found_in(self, text: str) -> tuple[list[int], int]:
        """A term for each occurrence, and the text's length in words."""
        tokens = _TOKEN.findall(text)
        found = [term for terms in filter(None, map(self._in_token, tokens)) for term in terms]
        if self._literals:
            lower = folded(text)
            found += [
                index for literal, index in self._literals if literal in lower for _ in range(lower.count(literal))
            ]
        unspaced = 0 if text.isascii() else sum(map(len, _UNSPACED.findall(text)))
        return found, len(tokens) + unspaced

    def _of_token(self, token: str) -> tuple[int, ...]:
        lower = folded(token)
        if token.isascii() and not self._any_start.search(lower):
            return ()
        parts = _parts(token)
        forms = {lower, lower.strip("_"), *map(self._stem, ["".join(parts), *parts])}
        found = {self._index[form] for form in forms if form in self._index}
        if parts[1:]:  # Names are shortened: `str_to_bool`, `tmpDir`.
            found |= {self._abbreviations[part] for part in parts if part in self._abbreviations}
        if self._joins_words:
            found |= {index for stem, index in self._long_stems if stem.isalpha() and stem in self._stem(lower)}
        return tuple(found.difference(index for _, index in self._literals))


def _is_name(token: str) -> bool:
    return token.isascii() and (len(_parts(token)) > 1 or (token.isdigit() and len(token) >= _ID_DIGITS))


def _is_letter(word: str) -> bool:
    return len(word) == 1 and word.isascii() and word.isalpha()


def _unspaced(words: list[str]) -> Iterator[str]:
    """With no spaces to go by, any two neighbours may be a word."""
    runs = list(filter(_UNSPACED.match, words))
    # Hiragana is mostly grammar. That of a question is rare in a text, and would pass for its most telling words.
    for run in _HIRAGANA.sub(" ", " ".join(runs)).split() or runs:
        yield from map("".join, pairwise(run))
        yield run


def _root(stem: str, word: str) -> str:
    """As the word spells it. A stemmer may change letters, as in "retry" to "retri"."""
    return word[: len(stem)] if word.startswith(stem) or len(stem) < _SHORTEST else word[: len(stem) - 1]
