import pytest

from llm_gateway.errors import FileRefusedError
from llm_gateway.files.guard import Guard


@pytest.mark.parametrize(
    "name",
    [
        *(".git/hooks/pre-commit", "sub/.git", ".GIT/x", ".git./x", ".claude/commands/a.md", ".mcp.json"),
        *("docs/Claude.md", "CLAUDE.local.md", "~/.zshenv", "~/.config/fish/conf.d/a.fish", ".vscode/tasks.json"),
        *(".github/workflows/a.yml", "tests/conftest.py", ".claude/worktrees/a/.claude/a.md", "a/../.husky/a"),
        *("linked/a", "~/elsewhere/rules/a.md"),
    ],
)
def test_nothing_is_written_where_it_would_be_run_or_obeyed(world, monkeypatch, name):
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(world.home / "elsewhere"))
    (world.work / "linked").symlink_to(".git/hooks")
    with pytest.raises(FileRefusedError, match="a protected place"):
        Guard(world.work).output(name)


@pytest.mark.parametrize("name", ["docs/claude-notes.md", ".gitignore", ".github/a.md", ".claude/worktrees/a/b.md"])
def test_places_that_are_merely_alike_are_allowed(world, name):
    assert Guard(world.work).output(name) == world.work / name


async def test_a_batch_is_held_to_it_too(fake):
    fake.write("in.txt", "one")
    with pytest.raises(FileRefusedError, match="a protected place"):
        await fake.batch("in.txt", ".claude/out.csv")
