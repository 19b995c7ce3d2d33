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
_COMPOUND = re.compile(r"[^\W_]+(?:[-./:@]+\w+)+", re.ASCII)
_QUOTED = re.compile(r"[\"`“«「]([^\"`”»」\n]{2,200})[\"`”»」]")
_INSIDE = 5  # A stem of this length is not in a longer word by chance.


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
        self._joins_words = not language.is_english
        words = words_of(question)
        telling = [word for word in words if word not in language.stopwords and not _is_letter(word)]
        self.names = {folded(token) for token in _TOKEN.findall(question) if token.isascii() and _parts(token)[1:]}
        """Of several parts, and so surely meant as they are written."""
        phrases = [*map(folded, _QUOTED.findall(question) + _COMPOUND.findall(question)), *_unspaced(telling)]
        stems = {self._stem(word): word for word in telling if not _UNSPACED.match(word)}
        literals = [phrase for phrase in phrases if (phrase.strip() and phrase not in words) or _UNSPACED.match(phrase)]
        keys = list(dict.fromkeys([*sorted(self.names), *stems, *literals]))[:MAX_TERMS]
        self._index = {key: index for index, key in enumerate(keys)}
        self._literals = [(key, index) for key, index in self._index.items() if key not in {*stems, *self.names}]
        self._long_stems = [(key, index) for key, index in self._index.items() if key in stems and len(key) >= _INSIDE]
        self.roots = [_shared_start(key, stems.get(key, key)) for key in keys]
        """For each term, what a case-folded text that has it is all but sure to contain."""
        self._any_root = re.compile("|".join(map(re.escape, self.roots)))
        self._in_token = cache(self._of_token)

    def __len__(self) -> int:
        return len(self.roots)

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
        if not self._any_root.search(lower := folded(token)):
            return ()
        forms = {lower, lower.strip("_"), self._stem(lower), *map(self._stem, _parts(token))}
        found = {self._index[form] for form in forms if form in self._index}
        if self._joins_words:
            found |= {index for stem, index in self._long_stems if stem.isalpha() and stem in lower}
        return tuple(found.difference(index for _, index in self._literals))


def _is_letter(word: str) -> bool:
    return len(word) == 1 and word.isascii() and word.isalpha()


def _unspaced(words: list[str]) -> Iterator[str]:
    """With no spaces to go by, any two neighbours may be a word."""
    for word in filter(_UNSPACED.match, words):
        yield from map("".join, pairwise(word))
        yield word


def _shared_start(stem: str, word: str) -> str:
    """A stemmer may change a letter, as in "retry" to "retri"."""
    length = next((at for at, (one, other) in enumerate(zip(stem, word, strict=False)) if one != other), len(stem))
    return word[: max(length, 1)].removesuffix("i") or word
