"""The text of documents: PDF, Word, Excel, HTML and notebooks. `table.py` lists the formats."""

from .extracted import Extracted
from .table import extract

__all__ = ["Extracted", "extract"]
