"""The next token's probabilities, from llama-server's own `/completion`."""

from collections.abc import Sequence

from . import chat
from .completion import Usage
from .errors import BrokenReplyError


async def next_token(
    server: chat.Server, text: str, tokens: Sequence[int], most: int
) -> tuple[dict[int, float], Usage]:
    """The log-probabilities of the likeliest tokens after `text` and `tokens`, before any sampling.

    The first token of a reply is never a speculated one, whose probabilities would be unusable.
    """
    body = {
        "prompt": [text, *tokens],
        "n_predict": 1,
        "n_probs": most,
        "temperature": 0,
        # Else the likeliest token could be part of a character, and the engine would report none.
        "logit_bias": [[tokens[0], 100]],
        "response_fields": ["model", "completion_probabilities", "timings"],
    }
    reply = await chat.post(server, "/completion", body)
    if reply.get("model") != server.model or not reply.get("completion_probabilities"):
        raise BrokenReplyError("The reply has no token probabilities from our model.")
    listed = reply["completion_probabilities"][0]["top_logprobs"]
    return {each["id"]: each["logprob"] for each in listed if each["logprob"] is not None}, chat.usage_of(
        reply["timings"]
    )
