"""Gets one whole answer from the model, trying again where it is cut off, loops or is flawed."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from ..errors import GarbledError, UnwrittenError
from ..inference import refusals
from ..inference.completion import Listener, Message, Request
from ..inference.dispatch import MIN_ANSWER_TOKENS, Dispatcher
from ..ledger.usage import Usage
from ..models.model import Model
from . import loops

_TEMPERATURES = (0, 0.6, 0.9)  # One for each try. The same try again would give the same text.


class _LoopingError(Exception):
    pass


@dataclass(frozen=True)
class Assignment:
    messages: tuple[Message, ...]
    room: Callable[[int], int]
    """The tokens that the answer will need, given those of the prompt. A later try gets more."""
    content: Callable[[str], str]
    """Of an answer."""
    is_flawed: Callable[[str], bool] = lambda content: False
    """Such content gets one more try, and is taken if that is no better."""
    may_fail: bool = False
    """The caller has a better second try of its own. A failed first one then gives no content."""


@dataclass(frozen=True)
class Scribe:
    dispatcher: Dispatcher
    model: Model
    usage: Usage
    on_note: Callable[[str], None]

    async def tokens(self, messages: tuple[Message, ...]) -> int:
        return await self.dispatcher.count(self.model, Request(messages, 1, bulk=True), Listener(self.on_note))

    async def write(self, assignment: Assignment) -> str:
        prompt = await self.tokens(assignment.messages)
        left = self.model.context - prompt - 1
        if left < MIN_ANSWER_TOKENS:
            raise refusals.too_long(prompt, self.model.context)
        request = Request(assignment.messages, 1, bulk=True, prompt_tokens=prompt)
        is_watched = not loops.is_repetitive(assignment.messages[-1].content)
        written: list[str] = []
        failures: list[UnwrittenError] = []
        for number, temperature in enumerate(_TEMPERATURES):
            most = min(left, assignment.room(prompt) * 2 ** sum(each.lacked_room for each in failures))
            try:
                answer = await self._try(replace(request, max_tokens=most, temperature=temperature), is_watched)
                if not (content := assignment.content(answer)).strip():
                    raise UnwrittenError("wrote nothing")
                written.append(content)
            except UnwrittenError as failure:
                if assignment.may_fail:
                    return ""
                failures.append(failure)
                if number and failure.lacked_room and most == left:
                    break  # It takes minutes to fill the context, and more room there is not.
            if written and (number or not assignment.is_flawed(written[0])):
                break
        if not written:
            raise failures[-1]
        return min(written, key=assignment.is_flawed)

    async def _try(self, request: Request, is_watched: bool) -> str:
        watch = loops.Watch()

        def on_text(reasoning: str, answer: str) -> None:
            if is_watched and watch.loops_with(answer):
                raise _LoopingError

        try:
            listener = Listener(self.on_note, on_text, on_restart=watch.reset)
            reply = await self.dispatcher.complete(self.model, request, listener)
        except _LoopingError:
            raise UnwrittenError("kept repeating itself") from None
        except GarbledError:
            raise UnwrittenError("garbled the placeholder of a secret") from None
        self.usage.add(reply.usage)
        if reply.cut_off:
            raise UnwrittenError(f"did not end within {reply.max_tokens:,} tokens", lacked_room=True)
        return reply.answer
