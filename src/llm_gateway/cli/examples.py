"""The examples at the end of `--help`."""

from collections.abc import Mapping
from textwrap import indent
from typing import Any

import click


class WithExamples(click.Command):
    """`examples` has a shell command for each thing that a user may want to do."""

    def __init__(self, *arguments: Any, examples: Mapping[str, str], **keywords: Any) -> None:
        super().__init__(*arguments, **keywords)
        self.examples = examples

    def format_epilog(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        # Not click's `epilog`, which wraps its text: a wrapped command cannot be pasted.
        with formatter.section("Examples"):
            text = "\n".join(f"# {purpose}\n{command}\n" for purpose, command in self.examples.items())
            formatter.write(indent(text, " " * formatter.current_indent))
