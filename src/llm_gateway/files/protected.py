"""The places where a new file would be run or obeyed without anybody asking for that.

A model's output can be steered by its input, so none goes there. The first group of each table is what Claude Code's
own Write tool asks about, whatever its allow rules say. The others are of the same kinds.
"""

import os
import re
from pathlib import Path

from ..claude.config import config_dir

_FOLDERS = r"""
    \.git | \.claude(?!/worktrees/[^/]+/) | \.vscode | \.idea | \.husky | \.cargo | \.devcontainer | \.yarn | \.mvn
    | \.config/git

    | \.hg | \.jj | \.githooks | \.github/(?:workflows|actions|instructions) | \.circleci  # Hooks and CI
    | \.claude-plugin | \.cursor | \.codex | \.gemini | \.agents | \.windsurf | \.zed  # Other agents and editors
    | site-packages | dist-packages | node_modules | \.venv | \.direnv | \.gradle | \.m2  # Loaded by a toolchain
    | \.config/(?:fish|nvim|autostart|systemd|environment\.d|mise|pip|uv|llm-gateway) | \.(?:bashrc|zshrc)\.d
    | \.oh-my-zsh | \.vim | \.emacs\.d | \.local/bin | \.local/state/llm-gateway | launchagents | launchdaemons
"""
_NAMES = r"""
    \.git | \.mcp\.json | \.claude\.json | \.gitconfig | \.gitmodules | \.devcontainer\.json | \.ripgreprc | \.envrc
    | \.bash(?:rc|_profile|_login|_logout|_aliases) | \.z(?:shrc|shenv|profile|login|logout) | \.profile
    | \.npmrc | \.yarnrc(?:\.yml)? | \.pnp\.(?:cjs|loader\.mjs) | \.pnpmfile\.cjs | \.?bunfig\.toml
    | \.bazel(?:rc|version|iskrc) | (?:gradle|maven)-wrapper\.properties | pyrightconfig\.json
    | \.pre-commit-config\.ya?ml | \.?lefthook(?:-local)?\.(?:ya?ml|toml|json)

    | claude(?:\.local)?\.md | agents\.md | gemini\.md | skill\.md | \.cursorrules | copilot-instructions\.md
    | \.(?:k|t?c)shrc | \.login | \.x(?:profile|initrc|session) | \.tmux\.conf  # Other start-up files
    | \.(?:vim|ex)rc | \.nvim\.lua | \.dir-locals\.el | \.(?:gdb|lldb)init
    | \.gitattributes | \.gitlab-ci\.yml | \.huskyrc | \.lintstagedrc[^/]* | \.?mise(?:\.local)?\.toml
    | conftest\.py | (?:site|user)customize\.py | [^/]+\.pth | pip\.conf | uv\.toml | models\.toml
"""
_PROTECTED = re.compile(rf"/(?:{_FOLDERS}\n)/ | /(?:{_NAMES}\n)$ | ^/(?:private/)?etc/", re.VERBOSE | re.IGNORECASE)


def is_protected(path: Path) -> bool:
    # Windows, which shares its files with WSL, drops the dots and spaces that a name ends in.
    plain = re.sub(r"(?<=[^/.])[. ]+(?=/|$)", "", str(path))
    return bool(_PROTECTED.search(plain)) or path.is_relative_to(os.path.realpath(config_dir()))
