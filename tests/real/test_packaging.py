"""Installed outside the checkout, the package runs the main job."""

import os
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest
from mcp import Client, StdioServerParameters

from tests.support import assets
from tests.support.world import text_of

CHECKOUT = Path(__file__).parents[2]
UV = [sys.executable, "-m", "uv", "--quiet", f"--cache-dir={assets.CACHE / 'uv'}"]


def run(*command, **options):
    subprocess.run(command, check=True, **options)


@pytest.fixture
def clone(real):
    def unwanted(folder, names):
        if Path(folder) == CHECKOUT:
            return {"vendor", "models", "bin", "dist", *(name for name in names if name.startswith("."))}
        return {"__pycache__"}

    return shutil.copytree(CHECKOUT, real.root / "clone", ignore=unwanted)


async def answer_of(world, program):
    world.set(project_dir="")
    (world.home / ".local/share/llm-gateway").mkdir(parents=True)
    (world.home / ".local/share/llm-gateway/models").symlink_to(world.models)
    async with Client(StdioServerParameters(command=str(program), args=["serve"], env=dict(os.environ))) as client:
        question = {"prompt": "What is the capital of France?", "max_tokens": 20}
        return text_of(await client.call_tool("ask_local_llm", question))


async def test_uv_installs_it_from_git_with_every_library_that_it_needs(real, clone):
    for arguments in (["init"], ["add", "."], ["-c", "user.name=test", "-c", "user.email=", "commit", "-m", "Test"]):
        run("git", *arguments, cwd=clone, capture_output=True, env={"PATH": os.environ["PATH"]})
    run(*UV, "tool", "install", "--python", sys.executable, f"git+{clone.as_uri()}")
    assert "Paris" in await answer_of(real, real.home / ".local/bin/llm-gateway")


async def test_pip_installs_the_wheel_that_is_built_from_the_source_archive(real, clone):
    run(*UV, "build", "--python", sys.executable, "--out-dir", real.root, clone)
    venv = real.home / "venv"
    run(sys.executable, "-m", "venv", "--without-pip", venv)
    pip = [sys.executable, "-m", "pip", "--python", venv / "bin/python"]
    run(*pip, "install", "--quiet", "--no-deps", *real.root.glob("*.whl"))
    # It borrows our libraries. Python reads no .pth file in that folder, so the checkout stays out of reach.
    (next(venv.glob("lib/*/site-packages")) / "libraries.pth").write_text(sysconfig.get_path("purelib"))
    assert "Paris" in await answer_of(real, venv / "bin/llm-gateway")
