"""Sizes parts to the model's context, and has them written several at a time."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from ..batch.job import Outcome
from ..batch.kept import Kept, opened
from ..batch.runner import Runner
from ..errors import GatewayError, RefusedError, RequestFailedError, StillBusyError, UnwrittenError
from ..files.masking.known import Known
from ..inference.dispatch import MAX_PROMPT_BYTES
from ..progress import Progress
from . import content, prompts
from .commission import Commission
from .fidelity import Aim
from .parts import Part, divide
from .scribe import Assignment, Scribe

_CHARS_IN_A_TOKEN = 3  # A first guess, which is checked.


@dataclass
class Author:
    commission: Commission
    aim: Aim
    scribe: Scribe
    progress_file: Path
    progress: Progress
    withheld: Known
    """The secrets for which the model is sent placeholders."""
    resumed: int = field(default=0, init=False)
    """Parts that an earlier run had finished."""
    _seen: set[str] = field(default_factory=set, init=False)

    def most_chars(self, share: float) -> int:
        """For a part whose prompt may take this share of the context."""
        return max(1, int(share * self.scribe.model.context * _CHARS_IN_A_TOKEN) - len(self.commission.instruction))

    async def excess(self, text: str, share: float) -> float:
        """How many times over its share of the context the prompt for this text is. Up to 1, it fits."""
        messages, room = prompts.rewriting(self.commission.instruction, text), share * self.scribe.model.context
        size = sum(len(message.content.encode(errors="replace")) for message in messages)
        return (size if size < room or size > MAX_PROMPT_BYTES else await self.scribe.tokens(messages)) / room

    async def fitting(self, files: Sequence[Part], size: int, share: float, *, copies_code: bool) -> list[Part]:
        """Parts are sized in characters, and a token may be anything from one of those to ten."""
        if await self.excess("", share) > 1 / 2:
            raise GatewayError("The instruction leaves no room in the context for a part of the input. Shorten it.")
        most, fitting = self.most_chars(share), []
        pending = await self.progress.in_thread(
            lambda: [part for file in files for part in divide(file, size, most, copies_code=copies_code)][::-1]
        )
        while pending:
            part = pending.pop()
            excess = 0 if part.is_copied else await self.excess(part.text, share)
            smaller = int(len(part.text) / excess * 0.9) if excess > 1 else 0
            pieces = divide(part, min(size, smaller), smaller) if smaller else []
            if len(pieces) > 1:
                pending += reversed(pieces)
            else:
                fitting.append(part)
        return fitting

    async def run(self, parts: Sequence[Part], assign: Callable[[str], Assignment]) -> dict[Part, str]:
        texts = {part: content.bare(part.text) for part in parts if part.text.strip()}
        places = {text: part.place for part, text in reversed(texts.items())}
        self.progress.size = f"{len(texts):,} parts"
        with opened(self.progress_file, self.commission.output_path) as database:
            runner = Runner(Kept(database), len(texts), self.progress, unit="parts")
            await runner.run(texts.values(), _PartMethod(self.scribe, assign, places))
            self.resumed += len(places.keys() - self._seen) - runner.fresh
            self._seen.update(places)
            return {part: str(runner.outcome(text).fields["text"]) for part, text in texts.items()}


@dataclass
class _PartMethod:
    """A part that fails ends the run, since a file with a hole in it is of no use."""

    scribe: Scribe
    assign: Callable[[str], Assignment]
    places: dict[str, str]
    columns: Sequence[str] = ("text",)

    async def prepare(self, total: int) -> int:
        return self.scribe.model.slots

    async def do(self, text: str) -> Outcome:
        try:
            return Outcome({"text": await self.scribe.write(self.assign(text))})
        except (UnwrittenError, RefusedError, RequestFailedError, StillBusyError) as error:
            cause = f"{self.scribe.model.name} {error}." if isinstance(error, UnwrittenError) else str(error)
            raise GatewayError(
                f"The part {self.places[text]} failed, so nothing was written: {cause} "
                "The finished parts are kept. Repeat the call to try the others again, or try another model."
            ) from error
