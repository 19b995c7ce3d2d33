"""What a server's error means: too long, busy, broken, or a refusal of this request."""

import re
import time
from collections.abc import Mapping
from datetime import UTC
from email.utils import parsedate_to_datetime
from http import HTTPStatus
from typing import Any

from ..errors import BrokenReplyError, BusyError, GatewayError, HintRefusedError, PromptTooLongError, RefusedError

_TOO_LONG = (
    "maximum context length",  # vLLM and OpenAI
    "longer than the context length",  # Ollama, where it does not cut
)
# The fields that we add of our own accord. The user's sampling settings and schema are never left out.
_HINTS = (
    *("reasoning_effort", "chat_template_kwargs", "thinking_budget_tokens"),
    *("return_progress", "stream_options", "logprobs", "seed"),
)
_BUSY = (HTTPStatus.TOO_MANY_REQUESTS, HTTPStatus.SERVICE_UNAVAILABLE)
_WORTH_A_RETRY = (HTTPStatus.REQUEST_TIMEOUT, HTTPStatus.UNAUTHORIZED)  # A sidecar that was respawned has another key.


def error_of(body: Mapping[str, Any], status: int, headers: Mapping[str, str]) -> GatewayError:
    details = _details(body)
    if details.get("type") == "exceed_context_size_error" and "n_ctx" in details:
        return too_long(details["n_prompt_tokens"], details["n_ctx"])
    said = " ".join(str(details.get("message", details)).split())
    cause = f"answered {status}: {said[:300].rstrip('.')}"
    message, brief = f"The server {cause}.", f"the server {cause}"
    if any(words in said for words in _TOO_LONG):
        return PromptTooLongError.because(brief, "Shorten it, or give the model a larger context on that server.")
    if status in _BUSY and details.get("code") != "insufficient_quota":  # No wait pays a bill.
        return BusyError(message, _retry_after(headers))
    if status >= HTTPStatus.INTERNAL_SERVER_ERROR or status in _WORTH_A_RETRY:
        return BrokenReplyError(message)
    message += " Check the request, or run `llm-gateway doctor`."
    named = frozenset(hint for hint in _HINTS if re.search(rf"\b{hint.replace('_', '[_ ]')}\b", str(details), re.I))
    return HintRefusedError(message, brief, named) if named else RefusedError(message, brief)


def error_in_stream(event: Mapping[str, Any]) -> GatewayError:
    """The status line has already said 200, so servers put the true one in `code`."""
    code = _details(event).get("code")
    is_status = isinstance(code, int) and HTTPStatus.BAD_REQUEST <= code <= max(HTTPStatus)
    return error_of(event, code if code and is_status else HTTPStatus.INTERNAL_SERVER_ERROR, {})


def too_long(prompt_tokens: int, context: int) -> PromptTooLongError:
    return PromptTooLongError.because(
        f"it has {prompt_tokens} tokens, and the context holds {context}, answer included",
        "Nothing was cut. Shorten it, or raise LOCAL_LLM_CTX_SIZE where the model allows.",
    )


def _details(body: Mapping[str, Any]) -> Mapping[str, Any]:
    error = body.get("error") or body
    return error if isinstance(error, Mapping) else {"message": error}


def _retry_after(headers: Mapping[str, str]) -> float | None:
    value = headers.get("retry-after", "").strip()
    if re.fullmatch(r"[0-9]+(\.[0-9]+)?", value):
        return float(value)
    then = _moment(value)
    # A date is by the server's clock, which need not agree with ours.
    return then and then - (_moment(headers.get("date", "")) or time.time())


def _moment(text: str) -> float | None:
    try:
        return parsedate_to_datetime(text).replace(tzinfo=UTC).timestamp()  # HTTP knows no other zone.
    except (ValueError, OverflowError):
        return None
