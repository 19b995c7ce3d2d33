"""Keeps secrets on this machine. Another server is sent a placeholder for each, which is put back in its answer."""

import json
import re
from collections.abc import Callable
from dataclasses import replace

from ..errors import GarbledError
from ..files import masking
from ..files.masking.known import Known
from .completion import Message, Reply, Request


class Placeholders:
    """Those of one request. They are numbered in order, so a prompt's start stays the same from row to row."""

    def __init__(self, request: Request, known: Known) -> None:
        self._prompt = "\n".join(message.content for message in request.messages).lower()
        self._stem = "QZX"  # No word has it, so what is left of a garbled placeholder can be found.
        while self._stem.lower() in self._prompt:
            self._stem += "Q"
        self._placeholders: dict[str, str] = {}
        # A password may be a common word, which must not vanish from the instruction.
        messages = (
            Message(each.role, self._hide(each.content, None if each.role == "system" else known))
            for each in request.messages
        )
        self.request = replace(request, messages=tuple(messages))
        self.request = replace(self.request, schema=masking.in_each_text(request.schema, self._hide))

    def __bool__(self) -> bool:
        return bool(self._placeholders)

    def restored(self, reply: Reply) -> Reply:
        answer = self._restore(reply.answer, _in_json if self.request.schema else str)
        remains = re.findall(
            rf"{self._stem.lower()}|\bsecret\\?_\d+", self._restore(reply.answer, lambda _: "").lower()
        )
        if not reply.cut_off and any(each not in self._prompt for each in remains):
            brief = "the model garbled the placeholder of a secret"
            raise GarbledError(f"There is no whole answer: {brief}. Try again, or use a local model.", brief)
        return replace(reply, answer=answer, reasoning=self._restore(reply.reasoning, str))

    def _hide(self, text: str, known: Known | None = None) -> str:
        def placeholder(secret: str) -> str:
            return self._placeholders.setdefault(secret, f"SECRET_{len(self._placeholders) + 1}_{self._stem}")

        return masking.replaced(text, masking.find(text, known), placeholder)

    def _restore(self, text: str, spelt: Callable[[str], str]) -> str:
        secrets = dict(enumerate(self._placeholders, 1))
        # Markdown escapes the underscores.
        written = re.compile(rf"SECRET\\?_(\d{{1,9}})\\?_{self._stem}", re.IGNORECASE)
        return written.sub(lambda found: spelt(secrets[n]) if (n := int(found[1])) in secrets else found[0], text)


def _in_json(secret: str) -> str:
    return json.dumps(secret, ensure_ascii=False)[1:-1]
