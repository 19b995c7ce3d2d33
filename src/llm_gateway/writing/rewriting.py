"""Split `each`: a new version of every part, joined in order."""

from collections.abc import Sequence

from ..documents.passages import extension_of
from ..inference.dispatch import MIN_ANSWER_TOKENS
from . import content, prompts, wrapping
from .author import Author
from .draft import Draft, Piece
from .fidelity import Pattern
from .parts import Part, divide
from .scribe import Assignment

_PART_CHARS = 1500
"""Four such parts and their answers fit the usual context together, and a small model keeps its place in one."""
_SHARE = 1 / 3  # The most of the context that a part may take. A translation can need twice its tokens.
_OTHER_MARKUP = ("html", "htm", "rst", "adoc", "org", "tex", "wiki", "xml")  # Each has its own way to write code.


async def each(author: Author, files: Sequence[Part]) -> Draft:
    """A part that fails or comes back damaged is done again in smaller ones. One that is damaged even then is kept."""
    copies_code = not (author.aim.is_conversion and extension_of(author.commission.output_path) in _OTHER_MARKUP)
    parts = await author.fitting(files, _PART_CHARS, _SHARE, copies_code=copies_code)
    asked = [part for part in parts if not part.is_copied]
    smaller = await author.progress.in_thread(lambda: {part: divide(part, 1, len(part.text)) for part in asked})
    divisible = {content.bare(part.text) for part in asked if sum(not each.is_copied for each in smaller[part]) > 1}
    texts = await _new_versions(author, asked, divisible)
    pattern = Pattern.of([(part.text, text) for part, text in texts.items()], author.aim)

    def is_good(part: Part) -> bool:
        old, new = part.text, texts.get(part)
        if new is None or author.withheld.lost(old, new):
            return False
        return not (pattern.damages(old, new) or pattern.is_odd_length(old, new))

    final = [each for part in parts for each in ([part] if part.is_copied or is_good(part) else smaller[part])]
    texts |= await _new_versions(author, [part for part in final if not (part.is_copied or part in texts)], set())
    pieces: list[Piece] = []
    for part in final:
        if pieces and (before := pieces[-1].source) and before.name != part.name:
            pieces.append(Piece("\n" if pieces[-1].text.endswith("\n") else "\n\n"))
        text = part.text if part.is_copied else texts[part]
        is_reverted = pattern.damages(part.text, text)
        pieces.append(Piece(part.text if is_reverted else text, part, is_reverted))
    return Draft(pieces, len(asked))


async def _new_versions(author: Author, parts: Sequence[Part], may_fail: set[str]) -> dict[Part, str]:
    """Without the parts that failed."""
    aim, name = author.aim, author.commission.output_path

    def assign(text: str) -> Assignment:
        return Assignment(
            prompts.rewriting(aim.instruction, text),
            room=lambda prompt: 2 * prompt + MIN_ANSWER_TOKENS,
            content=lambda answer: aim.with_links_mended(text, wrapping.off_version(answer, text, name)),
            may_fail=text in may_fail,
        )

    results = await author.run(parts, assign) if parts else {}
    return {part: content.in_place_of(part.text, result) for part, result in results.items() if result}
