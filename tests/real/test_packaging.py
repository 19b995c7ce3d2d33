"""Installed outside the checkout, the package runs the main job."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from mcp import Client, StdioServerParameters

from tests.support.world import text_of

CHECKOUT = Path(__file__).parents[2]
UV = [sys.executable, "-m", "uv", "--quiet"]


def run(*command, **options):
    subprocess.run(command, check=True, **options)


@pytest.fixture(scope="module")
def packages(tmp_path_factory):
    root = tmp_path_factory.mktemp("packages")
    repository = root / "repository"
    unwanted = {".git", ".venv", "vendor", "models", "bin", "dist"}
    shutil.copytree(CHECKOUT, repository, ignore=lambda folder, _: unwanted if Path(folder) == CHECKOUT else ())
    for arguments in (["init"], ["add", "."], ["-c", "user.name=test", "-c", "user.email=", "commit", "-m", "Test"]):
        run("git", *arguments, cwd=repository, capture_output=True, env={"PATH": os.environ["PATH"]})
    cache = f"--cache-dir={root / 'cache'}"
    run(*UV, cache, "build", "--python", sys.executable, "--out-dir", root, repository)
    return cache, {
        "wheel": next(root.glob("*.whl")),
        "sdist": next(root.glob("*.tar.gz")),
        "git": f"git+{repository.as_uri()}",
    }


@pytest.mark.parametrize(("installer", "form"), [("pip", "wheel"), ("uv tool", "git"), ("uv tool", "sdist")])
async def test_an_installed_package_answers(real, packages, installer, form):
    cache, forms = packages
    if installer == "pip":
        run(sys.executable, "-m", "venv", real.home / "venv")
        run(real.home / "venv/bin/pip", "install", "--quiet", "--no-compile", forms[form])
        program = real.home / "venv/bin/llm-gateway"
    else:
        run(*UV, cache, "tool", "install", "--python", sys.executable, forms[form])
        program = real.home / ".local/bin/llm-gateway"
    real.set(project_dir="")
    (real.home / ".local/share/llm-gateway").mkdir(parents=True)
    (real.home / ".local/share/llm-gateway/models").symlink_to(real.models)

    async with Client(StdioServerParameters(command=str(program), args=["serve"], env=dict(os.environ))) as client:
        result = await client.call_tool("ask_local_llm", {"prompt": "What is the capital of France?"})
    assert "Paris" in text_of(result)
