"""`llm-gateway models`."""

import click

from .. import settings
from ..sizes import human
from ..tasks.models import listing
from .common import json_option, print_json
from .tables import print_table


@click.command()
@json_option
def models(as_json: bool) -> None:
    """List the models, and whether each is present and fits the GPU."""
    rows = listing(settings.load())
    if as_json:
        print_json(rows)
        return
    words = {True: "yes", False: "no", None: "-"}
    print_table(
        ["Model", "Present", "Size", "Context", "Fits the GPU"],
        [
            [
                row.name + (" (default)" if row.default else ""),
                row.url or words[row.present],
                human(row.size) if row.size else "-",
                row.context,
                words[row.fits_gpu],
            ]
            for row in rows
        ],
    )
