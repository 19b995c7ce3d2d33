"""One question, one answer."""

import random
from dataclasses import dataclass

from ..errors import GatewayError, PromptTooLongError, UsageError
from ..files.masking.known import Known
from ..inference.completion import Listener, Message, Reply, Request
from ..ledger import savings
from ..models.model import Model, RemoteModel
from .window import Window

DEFAULT_MAX_TOKENS = 2000
DEFAULT_SYSTEM_PROMPT = "You are a helpful assistant. Answer concisely."
MOST_TOKENS = 1 << 20


@dataclass(frozen=True)
class Question:
    prompt: str
    system_prompt: str | None = None
    max_tokens: int = DEFAULT_MAX_TOKENS
    include_reasoning: bool = False
    model: str | None = None
    think: bool = True
    attached: str = ""
    """Follows the prompt."""
    notes: tuple[str, ...] = ()
    """What was left out of the files that are attached."""
    has_files: bool = False

    def __post_init__(self) -> None:
        if not self.text.strip():
            raise UsageError("The prompt is empty. Give the question to ask.")
        if not 1 <= self.max_tokens <= MOST_TOKENS:
            raise UsageError(f"max_tokens must be from 1 to {MOST_TOKENS}, not {self.max_tokens}.")

    @property
    def text(self) -> str:
        return "\n\n".join(part for part in (self.prompt, self.attached) if part.strip())


@dataclass(frozen=True)
class Answer:
    question: Question
    request_id: str
    model: str
    reply: Reply

    @property
    def footer(self) -> str:
        reply, usage = self.reply, self.reply.usage
        parts = [
            f"id {self.request_id}",
            self.model,
            f"{usage.prompt_tokens}+{usage.completion_tokens} tokens",
        ]
        if usage.completion_tokens > 1:
            parts.append(f"{usage.tokens_per_second:.0f} tok/s")
        if reply.slowed:
            parts.append(reply.slowed)
        if reply.max_tokens < self.question.max_tokens:
            parts.append(f"max_tokens lowered to {reply.max_tokens} to fit the context")
        if reply.cut_off:
            parts.append("CUT OFF by max_tokens")
        return f"[{' | '.join([*parts, *self.question.notes])}]"

    @property
    def text(self) -> str:
        shown = self.question.include_reasoning and self.reply.reasoning
        reasoning = f"[Reasoning]\n{self.reply.reasoning}\n[Answer]\n" if shown else ""
        return f"{reasoning}{self.reply.answer}\n\n{self.footer}"


async def ask(window: Window, question: Question, listener: Listener) -> Answer:
    model = window.model(question.model)
    messages = (
        Message("system", question.system_prompt or DEFAULT_SYSTEM_PROMPT),
        Message("user", question.text),
    )
    # With a seed, a retry after a crash can write the same words again, and a stream can go on where it was.
    request = Request(messages, question.max_tokens, question.think, seed=random.getrandbits(31))
    with window.recording("ask", model) as entry:
        try:
            reply = await window.dispatcher.withholding(_secrets(question, model)).complete(model, request, listener)
        except PromptTooLongError as error:
            raise too_long_with_files(error.brief) if question.has_files else error from None
        entry.usage = reply.usage
        if not reply.answer:
            raise _no_answer(model.name, question, reply)
        answer = Answer(question, entry.id, model.name, reply)
        entry.reply = savings.tokens(answer.text)
        if question.has_files:  # The answer itself earns nothing: Claude writes it out again.
            entry.credit = savings.for_attached(question.attached)
        return answer


def _secrets(question: Question, model: Model) -> Known:
    """A table that was piped in has secrets that only its header gives away."""
    if not isinstance(model, RemoteModel):
        return Known()
    from ..documents import loading  # Slow to import.

    return Known(each for text in (question.prompt, question.attached) for each in loading.secrets_in("", text))


def too_long_with_files(brief: str) -> PromptTooLongError:
    advice = "Nothing was cut. Use read to find the passages that matter, or write with split to go through it all."
    return PromptTooLongError.because(brief, advice)


def _no_answer(model: str, question: Question, reply: Reply) -> GatewayError:
    if reply.reasoning:
        return GatewayError(
            f"{model} used {reply.usage.completion_tokens} tokens on reasoning and gave no answer. "
            f"Raise max_tokens, or {'set think: false (--no-think)' if question.think else 'try another model'}."
        )
    if reply.cut_off:
        return GatewayError(
            f"max_tokens ({reply.max_tokens}) cut {model} off before the first character of its answer. Raise it."
        )
    return GatewayError(f"{model} gave an empty answer. Reword the prompt, or try another model.")
