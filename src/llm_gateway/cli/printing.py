"""Every result and error of a command is printed here, with its secrets masked.

The exceptions are a model's answer to `ask`, and the output of the user's own command in `run`.
"""

import json
from collections.abc import Mapping
from dataclasses import asdict

import click

from ..files.masking import in_each_text, mask


def show(text: str = "", *, err: bool = False, colour: str | None = None, bold: bool | None = None) -> None:
    click.secho(mask(text), err=err, fg=colour, bold=bold)


def show_json(value: object, *, unmasked: Mapping[str, object] | None = None) -> None:
    plain = in_each_text(json.loads(json.dumps(value, default=asdict)), mask)
    click.echo(json.dumps(plain | unmasked if unmasked else plain, indent=2))
