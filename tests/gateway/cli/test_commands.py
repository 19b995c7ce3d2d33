import subprocess
import sys

import pytest
from click.testing import CliRunner

from llm_gateway.cli.commands import COMMANDS, gateway


@pytest.mark.parametrize("name", COMMANDS)
def test_every_command_is_listed_and_has_help(name):
    assert f"\n  {name} " in CliRunner().invoke(gateway, ["--help"]).output
    assert CliRunner().invoke(gateway, [name, "--help"]).output.startswith(f"Usage: gateway {name} ")


@pytest.mark.parametrize("argument", ["--help", "status", "run true"])
def test_a_light_command_imports_no_heavy_library(world, argument):
    log = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "llm_gateway", *argument.split()], capture_output=True, text=True
    )
    imported = {line.rpartition("|")[2].strip() for line in log.stderr.splitlines()}
    assert "click" in imported
    assert not imported & {"httpx", "mcp", "numpy", "pydantic", "rich"}
