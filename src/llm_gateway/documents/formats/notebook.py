"""Jupyter notebooks, cell by cell."""

import json
import re
from collections.abc import Iterator
from typing import IO, Any

from ..plain import COLOUR
from . import html
from .extracted import Extracted, Transcript, damaged

_EMBEDDED = re.compile(r"(?<=;base64,)[A-Za-z0-9+/=]+")
_STAND_IN = re.compile(r"<[\w.]+[ :][^\n]*>")  # <Figure size 640x480>, <IPython.core.display.HTML object>


def read(file: IO[bytes], name: str) -> Extracted | None:
    transcript = Transcript(name)
    try:
        book = json.load(file)
        cells = book["cells"] if "cells" in book else [cell for sheet in book["worksheets"] for cell in sheet["cells"]]
        for number, cell in enumerate(cells, 1):
            transcript.add(f"cell {number}", _EMBEDDED.sub("…", _cell(cell)))
    except (AttributeError, LookupError, RecursionError, TypeError, ValueError) as error:
        if ".ipynb" not in name.lower():  # It only began like one.
            return None
        raise damaged(name, "notebook") from error
    return transcript.finish()


def _cell(cell: Any) -> str:
    source = "".join(cell.get("source") or cell.get("input") or "").rstrip()
    if cell["cell_type"] != "code":
        return source
    outputs = [text.rstrip() for output in cell.get("outputs") or () for text in _shown(output) if text.strip()]
    text = "\n".join([source, "Output:", *outputs] if outputs else [source])
    fence = "`" * (max(map(len, re.findall("``+", text)), default=2) + 1)
    return f"{fence}\n{text}\n{fence}" if text else ""


def _shown(output: Any) -> Iterator[str]:
    data = output.get("data") or {}
    text = "".join(output.get("text") or data.get("text/markdown") or data.get("text/plain") or "")
    if "ename" in output:
        text = COLOUR.sub("", "\n".join(output.get("traceback") or ()))
        if (error := f"{output['ename']}: {output.get('evalue', '')}".strip()) not in text:
            text += f"\n{error}"
    elif "text/html" in data and (not text or _STAND_IN.fullmatch(text)):
        text = html.text_of("".join(data["text/html"]))
    for line in COLOUR.sub("", text).split("\n"):
        yield line.rstrip("\r").rpartition("\r")[2]  # A progress bar writes over itself.
