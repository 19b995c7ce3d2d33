"""Whether a text that was to be translated is still in its old language. Pure."""

import re

# As an order, and so not in "Correct this translation" or "Do not translate names".
_ORDER = re.compile(
    r"(?:^|[.;:!\n]|\b(?:please|and|then|bitte)\b)\s*"
    r"(?:translate\b|übersetze|tradui[rs]|tradu[cz]|vertaal|переве[дс])|翻译|翻訳|번역",
    re.IGNORECASE,
)
_NOT_WORDS = re.compile(r"`[^`\n]*`|<[^<>\n]*+>|(?<!\S)[^\s/_=@]*+[/_=@]\S*")
_WORD = re.compile(r"[^\W\d_]{2,}")
_LEAST_WORDS = 12  # Fewer may be a name or a command, which no translation changes.
_OLD_WORDS = 0.7  # Names and terms leave a translation up to half of them, and a paraphrase keeps more.


def is_undone(instruction: str, old: str, new: str) -> bool:
    """It goes by the words that the two share, and so needs to know neither language."""
    if not _ORDER.search(instruction):
        return False
    before, after = set(_words(old)), _words(new)
    return len(after) >= _LEAST_WORDS and sum(word in before for word in after) > _OLD_WORDS * len(after)


def _words(text: str) -> list[str]:
    return _WORD.findall(_NOT_WORDS.sub(" ", text).casefold())
