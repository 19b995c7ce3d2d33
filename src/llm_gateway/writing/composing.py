"""One text from all of the input: at once, or with split `merge` from the results of its parts."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import PurePath

from ..errors import GatewayError, PromptTooLongError, UnwrittenError
from . import content, prompts, syntax, wrapping
from .author import Author
from .draft import Draft, Piece
from .parts import Part
from .scribe import Assignment

SPLIT_ADVICE = (
    "Set split (--split) to each, to do it part by part and join the results, as for a translation; "
    "or to merge, to do the parts and then combine their results, as for a summary."
)

_PART_SHARE, _RESULT_SHARE = 2 / 3, 1 / 4  # Of the context. So any two results fit one part.
_LEAST_GAIN = 0.1  # Of the length, from one round to the next.


async def at_once(author: Author, files: Sequence[Part]) -> Draft:
    try:
        return Draft([await _file(author, _joined(files), prompts.ALL)])
    except PromptTooLongError as error:
        advice = SPLIT_ADVICE if files else "Shorten the instruction."
        raise PromptTooLongError(f"The input is too long: {error.brief}. Nothing was cut. {advice}") from error


async def merge(author: Author, files: Sequence[Part]) -> Draft:
    text, count, size = _joined(files), 0, author.most_chars(_PART_SHARE)
    while await author.excess(text, _PART_SHARE) > 1:
        parts = await author.fitting(files, size, _PART_SHARE, copies_code=False)
        assign = partial(_result, author, prompts.RESULTS if count else prompts.PART)
        results = await author.run(parts if len(files) == 1 else await _bundled(author, parts), assign)
        longer, text, count = text, "\n\n".join(results.values()), count or len(results)
        if len(text) > (1 - _LEAST_GAIN) * len(longer):
            raise GatewayError(
                "The parts' results are as long as the parts, so they cannot be merged. Nothing was written. "
                "Ask for something shorter, or set split (--split) to each."
            )
        files = [Part("results.md", 1, text)]
    return Draft([await _file(author, text, prompts.RESULTS if count else prompts.ALL)], count or 1)


async def _file(author: Author, material: str, about: str) -> Piece:
    commission, model = author.commission, author.scribe.model
    name = PurePath(commission.output_path).name
    assignment = Assignment(
        prompts.composing(commission.instruction, material, about, name),
        room=lambda prompt: model.context,
        content=lambda answer: wrapping.off_new(answer, material, name),
        is_flawed=lambda text: syntax.fault(name, text) is not None,
    )
    author.progress.size = None
    author.progress.say("writing")
    try:
        return Piece((await author.scribe.write(assignment)).rstrip() + "\n")
    except UnwrittenError as error:
        for_room = SPLIT_ADVICE if material and not commission.split else "Ask for less at a time."
        advice = for_room if error.lacked_room else "Reword the instruction, or try another model."
        raise GatewayError(f"{model.name} {error}, so nothing was written. {advice}") from error


def _result(author: Author, about: str, text: str) -> Assignment:
    room = int(_RESULT_SHARE * author.scribe.model.context)
    messages = prompts.composing(author.commission.instruction, text, about, None)
    return Assignment(messages, lambda prompt: room, lambda answer: wrapping.off_new(answer, text, "result.md"))


async def _bundled(author: Author, parts: Sequence[Part]) -> list[Part]:
    """Each part under its file's name, and small files together."""
    bundles: list[Part] = []
    for part in parts:
        together = f"{bundles[-1].text}\n\n{_titled(part)}" if bundles else ""
        if together and await author.excess(together, _PART_SHARE) <= 1:
            bundles[-1] = replace(bundles[-1], text=together)
        else:
            bundles.append(replace(part, text=_titled(part)))
    return bundles


def _joined(files: Sequence[Part]) -> str:
    return content.bare(files[0].text) if len(files) == 1 else "\n\n".join(map(_titled, files))


def _titled(part: Part) -> str:
    return f"File: {part.name}\n{content.bare(part.text)}"
