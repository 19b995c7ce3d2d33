"""Puts the text of files after a question."""

from collections.abc import Sequence
from dataclasses import replace

from ..documents import material
from ..errors import TooLargeError
from ..files.guard import Guard
from ..models.model import Model
from ..progress import Progress
from ..sizes import human
from .ask import Question, too_long_with_files

_MOST_NOTES, _NOTE_CHARS = 4, 200


def attach(question: Question, paths: Sequence[str], model: Model, guard: Guard, progress: Progress) -> Question:
    limit = model.most_prompt_bytes
    try:
        given = material.gather(paths, guard, None, limit, progress)
    except TooLargeError as error:
        brief = f"its files have over {human(limit)}, and the context holds {model.context} tokens"
        raise too_long_with_files(brief) from error
    files = [f"File: {name}\n{text.rstrip()}" for name, text in given.texts.items()]
    notes = [note[:_NOTE_CHARS] for note in given.notes[:_MOST_NOTES]]
    notes += [f"{len(given.notes) - _MOST_NOTES:,} more things were left out."] * (len(given.notes) > _MOST_NOTES)
    attached = "\n\n".join(filter(None, [question.attached, *files]))
    return replace(question, attached=attached, notes=tuple(notes), has_files=True)
