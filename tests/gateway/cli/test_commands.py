import shlex
import subprocess
import sys

import click
import pytest
from click.testing import CliRunner

from llm_gateway.cli.commands import COMMANDS, gateway


@pytest.mark.parametrize("name", COMMANDS)
def test_every_command_is_listed_and_has_help(name):
    assert f"\n  {name} " in CliRunner().invoke(gateway, ["--help"]).output
    assert CliRunner().invoke(gateway, [name, "--help"]).output.startswith(f"Usage: gateway {name} ")


def command_at(words):
    return gateway.get_command(click.Context(gateway), words[0]) if words else gateway


every_help = pytest.mark.parametrize("words", [[], *([name] for name in COMMANDS)], ids=["gateway", *COMMANDS])


@every_help
def test_help_describes_the_command_and_each_parameter_in_sentences(words):
    command = command_at(words)
    summary, *details = command.help.strip().split("\n\n")
    assert details
    for text in [summary, *details, *(parameter.help for parameter in command.params)]:
        assert text.strip()[0].isupper(), text
        assert text.endswith("."), text


@every_help
def test_help_fits_80_columns(words):
    shown = CliRunner().invoke(gateway, [*words, "--help"], terminal_width=78, prog_name="llm-gateway").output
    assert max(map(len, shown.splitlines())) <= 80


@every_help
def test_help_ends_in_examples_that_parse_as_they_are_shown(words):
    examples = CliRunner().invoke(gateway, [*words, "--help"]).output.partition("\nExamples:\n")[2]
    for example in examples.split("\n\n"):
        typed = shlex.split(example.replace("\\\n", ""), comments=True)
        name, *arguments = typed[typed.index("llm-gateway") + 1 :]
        assert words in ([], [name])
        try:
            assert not command_at([name]).make_context(name, arguments, click.Context(gateway)).args
        except click.exceptions.Exit:
            assert "--help" in typed


@pytest.mark.parametrize("argument", ["--help", "status", "run true"])
def test_a_light_command_imports_no_heavy_library(world, argument):
    log = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "llm_gateway", *argument.split()], capture_output=True, text=True
    )
    imported = {line.rpartition("|")[2].strip() for line in log.stderr.splitlines()}
    assert "click" in imported
    assert not imported & {"httpx", "mcp", "numpy", "pydantic", "rich"}
