"""`llm-gateway models`."""

import click

from .. import settings
from ..sizes import human
from ..tasks.models import listing
from .common import json_option
from .examples import WithExamples
from .printing import show_json
from .tables import print_table


@click.command(
    cls=WithExamples,
    examples={"See what you can choose from": "llm-gateway models"},
)
@json_option
def models(as_json: bool) -> None:
    """List the chat models, and say whether each is downloaded and fits the GPU.

    The list has the built-in models, the entries of models.toml, and every GGUF file in the models folder. Any name in
    it can be given to --model.
    """
    rows = listing(settings.load())
    if as_json:
        show_json(rows)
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
