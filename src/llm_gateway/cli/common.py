"""What the commands share."""

import json
from dataclasses import asdict

import click

json_option = click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")
model_option = click.option("--model", metavar="NAME", help="Use this model instead of the default one.")


def print_json(value: object) -> None:
    click.echo(json.dumps(value, indent=2, default=asdict))
