"""Walks a JSON document of any size, holding one value at a time."""

import json
import re
from collections.abc import Iterator
from typing import Any, TextIO

from ...errors import GatewayError
from . import lines
from .table import Number

DECODER = json.JSONDecoder(parse_float=Number, parse_int=Number, parse_constant=Number, strict=False)

_BLOCK = 1 << 16
_SPACE = re.compile(r"\s*")
_LONGEST_WORD = len("-Infinity")


class Cursor:
    def __init__(self, name: str, text: TextIO) -> None:
        text.seek(0)
        self.name, self._text = name, text
        self._held, self._position, self._lines_passed = "", 0, 0

    def peek(self) -> str:
        """The next character that is not a space, or "" at the end."""
        while True:
            space = _SPACE.match(self._held, self._position)
            self._position = space.end() if space else self._position
            if self._position < len(self._held) or not self._read_more():
                return self._held[self._position : self._position + 1]

    def value(self) -> Any:
        self.peek()
        while True:
            try:
                value, end = DECODER.raw_decode(self._held, self._position)
            except json.JSONDecodeError as error:
                is_cut = error.msg.startswith("Unterminated") or error.pos + _LONGEST_WORD >= len(self._held)
                ahead = error.pos - self._position
                if not (is_cut and self._read_more()):
                    raise self._invalid(error.msg.removesuffix(" at"), self._position + ahead) from error
                continue
            # A number that ends where the block does may go on in the next one.
            if end + _LONGEST_WORD < len(self._held) or not self._read_more():
                self._position = end
                return value

    def elements(self) -> Iterator[Any]:
        return (self.value() for _ in self._members("[", "]"))

    def names(self) -> Iterator[str]:
        """After each, the caller reads its value."""
        for _ in self._members("{", "}"):
            if self.peek() != '"':
                raise self._invalid("Expecting a name in double quotes", self._position)
            key = self.value()
            self._expect(":")
            yield key

    def _members(self, opening: str, closing: str) -> Iterator[None]:
        self._expect(opening)
        if self.peek() != closing:
            yield
            while self.peek() != closing:
                self._expect(",")
                yield
        self._expect(closing)

    def _expect(self, character: str) -> None:
        if self.peek() != character:
            raise self._invalid(f"Expecting {character!r}", self._position)
        self._position += 1

    def _read_more(self) -> bool:
        """Doubles what is held, so a long value is parsed only a few times."""
        size = len(self._held) - self._position
        if lines.is_too_big(self._held[self._position :]):
            raise lines.too_big(f"The value in line {self._line(self._position):,} of {self.name}")
        if more := self._text.read(min(max(_BLOCK, size), lines.MAX_ROW_CHARS + 1 - size)):
            self._lines_passed = self._line(self._position) - 1
            self._held, self._position = self._held[self._position :] + more, 0
        return bool(more)

    def _line(self, position: int) -> int:
        return self._lines_passed + self._held.count("\n", 0, position) + 1

    def _invalid(self, reason: str, position: int) -> GatewayError:
        # The text there is not quoted: it may be the middle of a secret, which could not be told from other text.
        return GatewayError(
            f"{self.name} is not valid JSON: {reason} in line {self._line(position):,}. "
            "Correct it, or save it as JSON Lines."
        )
