"""What a model may see of a whole file."""

import click

from ..files.masking import mask
from . import secret_columns
from .passages import extension_of

_WORKBOOKS = "xlsx", "xlsm", "xltx"


def for_a_model(name: str, text: str) -> tuple[str, bool]:
    """The text without colour codes or secrets, and whether it had a secret.

    That must come before the model: once copied into an answer, a secret is no longer recognised.
    """
    plain = click.unstyle(text)
    hide = secret_columns.masked_workbook if extension_of(name) in _WORKBOOKS else secret_columns.masked
    safe = mask("".join(hide(name, [plain])))
    return safe, safe != plain
