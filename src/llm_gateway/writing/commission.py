"""A write's arguments."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import PurePath

from ..errors import UsageError

EACH, MERGE = "each", "merge"
MAX_INSTRUCTION_CHARS = 20_000

_NOT_TEXT = ".pdf .doc .docx .odt .xls .xlsx .ods .ppt .pptx .epub .png .jpg .jpeg .gif .webp .zip .gz .tar .sqlite"


@dataclass(frozen=True)
class Commission:
    instruction: str
    output_path: str
    paths: Sequence[str] = ()
    split: str | None = None
    model: str | None = None

    def __post_init__(self) -> None:
        if not self.instruction.strip():
            raise UsageError("The instruction is empty. Say what to write.")
        if len(self.instruction) > MAX_INSTRUCTION_CHARS:
            raise UsageError(
                f"The instruction has over {MAX_INSTRUCTION_CHARS:,} characters. Put the material in a file."
            )
        if self.split not in (None, EACH, MERGE):
            raise UsageError(f"split must be {EACH} or {MERGE}, not {str(self.split)[:40]!r}.")
        if self.split and not self.paths:
            raise UsageError("split divides the input, and there is none. Name some files, or leave split out.")
        if self.output_path == "-":
            raise UsageError("The output is a file, and - names none. Give a name, or use `ask` to print an answer.")
        if (suffix := PurePath(self.output_path).suffix.lower()) in _NOT_TEXT.split():
            raise UsageError(f"The model writes text, and a {suffix} file is not text. Choose .md, .txt or .csv.")
