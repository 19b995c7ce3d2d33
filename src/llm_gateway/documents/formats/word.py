"""Word documents, with tracked changes as if accepted."""

import re
import zipfile
import zlib
from collections.abc import Iterator
from functools import cache
from itertools import count, islice
from typing import IO

from lxml import etree
from lxml.etree import Element

from ...errors import FileRefusedError
from ...files.masking.cells import Hide, layout_under
from ...sizes import human
from .extracted import Extracted, Transcript, damaged, heading, too_large, verbatim
from .numbering import Numbering, attribute, setting

MAX_XML_BYTES = 100_000_000
MAX_ELEMENTS = 3_000_000

_PART = re.compile(r"word/(document|styles|numbering|footnotes|endnotes|comments|header|footer)\d*\.xml", re.IGNORECASE)
# Deleted or moved away, earlier formatting, a text box's copy for old readers, and the positions of tab stops.
_UNSEEN = "{*}del", "{*}moveFrom", "{*}pPrChange", "{*}Fallback", "{*}tabs"
_CHARACTERS = {"tab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_NOTES = "footnote", "endnote", "comment"
_IN_TEXT = tuple(f"{{*}}{tag}" for tag in ("t", *_CHARACTERS, *(f"{kind}Reference" for kind in _NOTES)))
_MOST_STYLE_ANCESTORS = 20


def read(file: IO[bytes], name: str, hide: Hide) -> Extracted:
    try:
        return _Document(_parts(zipfile.ZipFile(file), name), hide).transcribe(name)
    except (zipfile.BadZipFile, zlib.error, EOFError, LookupError, RuntimeError, SyntaxError, ValueError) as error:
        raise damaged(name, "Word document") from error


def _parts(archive: zipfile.ZipFile, name: str) -> dict[str, list[Element]]:
    members = [(found[1].lower(), each) for each in archive.infolist() if (found := _PART.fullmatch(each.filename))]
    if sum(member.file_size for _, member in members) > MAX_XML_BYTES:
        raise too_large(name, f"{human(MAX_XML_BYTES)} of text and formatting once unpacked")
    parts: dict[str, list[Element]] = {}
    elements = 0
    for kind, member in members:
        with archive.open(member) as part:
            xml = part.read(member.file_size)  # No more is unpacked than was stated.
        if (elements := elements + xml.count(b"<") - xml.count(b"</")) > MAX_ELEMENTS:
            raise too_large(name, f"{MAX_ELEMENTS:,} XML elements")
        root = etree.fromstring(xml, etree.XMLParser(resolve_entities=False, remove_comments=True, remove_pis=True))
        if root.getroottree().docinfo.internalDTD:
            raise ValueError("Word writes no DTD, and its entities could unpack to any size.")
        _accept_changes(root)
        parts.setdefault(kind, []).append(root)
    return parts


def _accept_changes(root: Element) -> None:
    marks = [mark for mark in root.iter("{*}del", "{*}moveFrom") if not len(mark)]
    ended = [paragraph for mark in marks for paragraph in islice(mark.iterancestors("{*}p"), 1)]
    etree.strip_elements(root, *_UNSEEN)
    for paragraph in ended:
        if paragraph.find(".//{*}t") is None:
            paragraph.clear()  # Or it would take a number in its list, as an empty paragraph does.


class _Document:
    def __init__(self, parts: dict[str, list[Element]], hide: Hide) -> None:
        self._parts, self._hide = parts, hide
        styles = [style for root in parts.get("styles", ()) for style in root.iterfind("{*}style")]
        self._styles = {attribute(style, "styleId"): style for style in styles}
        self._numbering = Numbering(parts.get("numbering", [etree.Element("none")])[0])
        self._inherited = cache(self._look_up)
        self._note_numbers: dict[str, dict[str, int]] = {kind: {} for kind in _NOTES}

    def transcribe(self, name: str) -> Extracted:
        body = list(self._body())
        if not body and self._parts["document"][0].find(".//{*}blip") is not None:
            advice = "Add the text with an OCR program."
            raise FileRefusedError(name, "a Word document with only pictures", advice)
        transcript = Transcript(name)
        # What has no heading of its own comes before the first one.
        for kind in ("header", "footer"):
            for text in dict.fromkeys(self._text(root, "\n") for root in self._parts.get(kind, ())):
                transcript.add(kind, verbatim(text))
        for place, text, is_apart in body:
            transcript.add(place, text, is_apart=is_apart)
        for kind in _NOTES:
            notes = {attribute(note, "id"): note for root in self._parts.get(f"{kind}s", ()) for note in root}
            for key, number in list(self._note_numbers[kind].items()):
                if key in notes:
                    transcript.add(f"{kind} {number}", heading(1, f"{kind.title()}s") if number == 1 else "")
                    transcript.add(f"{kind} {number}", f"[{kind} {number}] {self._text(notes[key], ' ')}")
        has_imports = self._parts["document"][0].find(".//{*}altChunk") is not None
        note = f"In {name}, an embedded document was not read. Open it in Word, and save it again."
        return transcript.finish(*[note] * has_imports)

    def _body(self) -> Iterator[tuple[str, str, bool]]:
        paragraphs, tables = count(1), count(1)
        for block in _outermost(self._parts["document"][0], "p", "tbl"):
            if _tag(block) == "tbl":
                table = next(tables)
                for number, row in enumerate(_outermost(block, "tr"), 1):
                    cells = [" ".join(self._text(cell, " ").split()) for cell in _outermost(row, "tc")]
                    if number == 1:
                        layout = layout_under(cells)
                    if any(cells := layout.applied(number - 1, cells, self._hide)):
                        yield f"table {table}, row {number}", f"| {' | '.join(cells)} |", number == 1
            elif text := self._paragraph(block):
                level = self._level(block)
                title, _, boxes = text.partition("\n\n")
                shown = f"{heading(level, title)}\n\n{verbatim(boxes)}" if level else verbatim(text)
                yield f"paragraph {next(paragraphs)}", shown, True

    def _text(self, container: Element, separator: str) -> str:
        return separator.join(filter(None, map(self._paragraph, _outermost(container, "p"))))

    def _paragraph(self, paragraph: Element) -> str:
        """With its number before it, and its text boxes after it."""
        if not len(paragraph):
            return ""
        boxes = list(_outermost(paragraph, "txbxContent")) if paragraph.find(".//{*}txbxContent") is not None else []
        boxed = [self._text(box, "\n") for box in boxes]
        for box in boxes:
            box.clear()
        text = "".join(map(self._piece, paragraph.iter(*_IN_TEXT))).strip()
        if list_id := self._property(paragraph, "pPr/numPr/numId"):
            label = self._numbering.next(list_id, int(self._property(paragraph, "pPr/numPr/ilvl") or 0))
            text = text and label + text
        return "\n\n".join(filter(None, [text, *boxed]))

    def _piece(self, element: Element) -> str:
        tag = _tag(element)
        if tag == "t" or tag in _CHARACTERS:
            return _CHARACTERS.get(tag) or element.text or ""
        kind = tag.removesuffix("Reference")
        numbers = self._note_numbers[kind]
        return f" [{kind} {numbers.setdefault(attribute(element, 'id'), len(numbers) + 1)}]"

    def _level(self, paragraph: Element) -> int:
        """Of a heading, from 1. A style's id depends on Word's language, but its name does not."""
        if outline := self._property(paragraph, "pPr/outlineLvl"):
            return (int(outline) + 1) % 10  # 9 means body text.
        style = setting(paragraph, "pPr/pStyle")
        found = re.fullmatch(r"title|heading ?(\d)", self._inherited(style, "name") or style, re.IGNORECASE)
        return int(found[1] or 1) if found else 0

    def _property(self, paragraph: Element, path: str) -> str:
        return setting(paragraph, path) or self._inherited(setting(paragraph, "pPr/pStyle"), path)

    def _look_up(self, style_id: str, path: str) -> str:
        for _ in range(_MOST_STYLE_ANCESTORS):
            style = self._styles.get(style_id)
            if value := setting(style, path):
                return value
            style_id = setting(style, "basedOn")
        return ""


def _outermost(parent: Element, *tags: str) -> Iterator[Element]:
    """Through content controls and other wrappers."""
    for child in parent:
        if _tag(child) in tags:
            yield child
        else:
            yield from _outermost(child, *tags)


def _tag(element: Element) -> str:
    return str(element.tag).rpartition("}")[2]
