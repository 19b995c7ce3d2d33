"""Finds out whether a server has cut a prompt in silence, as Ollama does.

It first drops the oldest messages, other than the system's, until the rest fits. If the last one alone is too long,
it keeps a fixed number of tokens: the whole context in older versions, and just over half in newer ones. Either
way, a few more words in the part that was lost leave the count of prompt tokens as it was. That test costs a
request, so it is made only where the count allows a cut.
"""

from collections.abc import Awaitable, Callable
from dataclasses import replace

from ..errors import PromptTooLongError
from ..models.model import RemoteModel
from .completion import TOKENS_PER_MESSAGE, Message, Reply, Request

_MORE_WORDS = " 1 2 3 4"
_MOST_BYTES_PER_TOKEN = 6
_ROUND_SIZES = (256, 500)
"""Half of a context that somebody chose is a multiple of one of these."""
_MOST_KEPT = 16
"""What a cut to half adds for the opening tokens, which are kept."""


async def check(model: RemoteModel, request: Request, tokens: int, send: Callable[[Request], Awaitable[Reply]]) -> None:
    """`tokens` is the server's count of the prompt."""
    index = _maybe_lost(request, tokens, model.context)
    if index is None:
        return
    messages = list(request.messages)
    messages[index] = Message(messages[index].role, messages[index].content + _MORE_WORDS)
    try:
        longer = await send(replace(request, messages=tuple(messages), max_tokens=1))
    except PromptTooLongError:  # A server that refuses does not cut.
        return
    # A lower count means that the added words were the first not to fit.
    if longer.usage.prompt_tokens == tokens:
        raise PromptTooLongError.because(
            f"{model.url} cut its {request.size} bytes to {tokens} tokens, so the answer was discarded",
            "Shorten it, or give the model a larger context on that server.",
        )


def _maybe_lost(request: Request, tokens: int, context: int) -> int | None:
    """The message to test. Testing an early one costs the server its cached prefix."""
    if not tokens:
        return None
    turns = [index for index, message in enumerate(request.messages) if message.role != "system"]
    # No token is shorter than a byte, and a message is dropped only if there was no room for it.
    longest = max((len(request.messages[index].content.encode(errors="replace")) for index in turns[:-1]), default=0)
    if longest and 0 <= context - tokens <= longest + TOKENS_PER_MESSAGE:
        return turns[0]
    # The server's context may be smaller than the entry says.
    is_round = any(tokens + 1 >= size and (tokens + 1) % size <= _MOST_KEPT for size in _ROUND_SIZES)
    is_sparse = request.size >= tokens * _MOST_BYTES_PER_TOKEN
    return -1 if tokens >= context // 2 or is_round or is_sparse else None
