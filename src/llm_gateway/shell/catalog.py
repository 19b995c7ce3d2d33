"""The commands that we know, as patterns. The first list below that matches a command decides what it is.

A pattern is a program, then the words that follow it. `|` separates alternatives, and `*` is a wildcard. Options and
their values between the words are passed over, and `...` passes over anything.
"""

from typing import NamedTuple

_NODE = "npm|pnpm|yarn|bun"
_NODE_SCRIPTS = "test|test[:-]*|build|build[:-]*|lint|lint[:-]*|check|check[:-]*|typecheck|type-check|compile|e2e"
_PYTHON = "python|python[23]*"
_PYTEST = "pytest|py.test"
_MAKE = "make|gmake|ninja"
_GRADLE = "gradle|gradlew"
_MAVEN = "mvn|mvnw|mvnd"
_C = "cc|c++|gcc|g++|clang|clang++|gcc-[0-9]*|g++-[0-9]*|clang-[0-9]*|clang++-[0-9]*|gfortran|nvcc"
_DOCKER = "docker|podman"

# Commands that print nothing, though the same program otherwise prints what was asked for.
SILENT = (
    "sed ... -i*|--in-place*",
    "grep|rg -q*|--quiet",
    "find ... -delete",
)

# What these print is the answer.
SHOWING = (
    "cat|bat|tac|nl|head|tail|less|more|zcat|xxd|od|hexdump|strings|base64|pdftotext",
    "grep|egrep|fgrep|zgrep|rg|ag|ack|ast-grep|find|fd|ls|eza|tree|stat|file|du|df|wc",
    "sed|awk|gawk|cut|sort|uniq|tr|column|paste|join|comm|diff|cmp|jq|yq|xmllint|json.tool",
    "ps|lsof|ss|netstat|printenv|man|pydoc|journalctl|dmesg|nm|objdump|readelf|ldd|javap",
    "curl|http|psql|mysql|sqlite3|duckdb|redis-cli|gh|glab",
    "llm-gateway|llm_gateway",
    "git diff*|show*|log|blame|grep|status|ls-*|cat-file|reflog|shortlog|range-diff|rev-list|branch|tag|config",
    "git stash show|list",
    f"{_DOCKER}|docker-compose|kubectl|helm logs|ps|images|inspect|config|get|describe|template|diff",
    f"{_DOCKER} compose logs|ps|config",
    "terraform|tofu plan|show|output|state",
    "* ... --help|--version|--dry-run|--diff|--explain|--list|--list-*|--listTests|--listFiles*",
    "* ... --print-config|--show-config|--showConfig|--show-settings|--show-files",
    "* ... --json|-json|--json=*|-*=json|-*=json-*|-*=sarif|--outputjson",
    "* ... -f|-o|--*format|--formatter|--output|--reporter json|json-*|sarif",
    f"{_PYTEST} ... --collect-only|--co|--fixtures*|--markers|--setup-plan",
    f"{_NODE} ls|list|view|info|why|explain|outdated|audit|help",
    "pip|pip3*|uv|poetry|conda|cargo|go|apt|brew|gem|bundle|composer list|show|freeze|tree|info|search|metadata|help",
    "uv pip list|show|freeze|tree",
    "cargo expand",
    "go doc|env",
    "go test ... -list*",
    f"{_MAKE} ... -n|-p|--just-print|help|list*|print-*|show*|logs",
    "ninja ... -t",
    f"{_GRADLE} ... *dependencies|*dependencyInsight|tasks|projects|properties|help",
    f"{_MAVEN} ... dependency:tree|dependency:list|dependency:analyze|help:*|versions:display-*",
    f"{_C} ... -E|-M|-MM|-###",
    "ctest ... -N|--show-only*",
)

# Builds and tests that also print a program's own words, or a report that was asked for.
MIXED = (
    "* ... -h",
    f"{_PYTEST} ... -s|-s[qvx]*|-[qvx]*s*|--capture*|-r[AP]*|--log-cli-level*|--durations*|--cov*|--benchmark*",
    "cargo ... --nocapture|--no-capture|--show-output",
    "cargo|go|dotnet|swift|zig run",
    "go test ... -bench*|-cover",
    f"{_NODE}|jest|vitest ... --coverage|*:coverage|*:cov",
    f"{_MAKE} ... run*|serve*|start*|dev|demo*|bench*|cov*|status|report*",
    f"{_GRADLE} ... run|*:run|*Run",
    f"{_MAVEN} ... exec:*|*:run",
)

# Builds, tests, linters and installers: most of what they print is progress.
ROUTINE = (
    f"{_PYTEST}|unittest|tox|nox|mypy|pyright|basedpyright|flake8|pylint|black|isort|pre-commit|sphinx-build",
    "ruff|ty check|format",
    "pip|pip3*|pipx install|wheel|download",
    "uv|poetry|pdm|pipenv|hatch sync|install|add|lock|update|build|test",
    "uv pip|tool install|sync",
    "conda|mamba|micromamba install|create|update",
    f"{_PYTHON} -m build",
    "manage.py|django-admin|setup.py test|build*|install",
    f"{_NODE} {_NODE_SCRIPTS}|t|ci|i|install|add|update",
    f"{_NODE}|turbo|nx run|run-script {_NODE_SCRIPTS}",
    f"yarn workspace * {_NODE_SCRIPTS}",
    "jest|vitest|mocha|ava|tsc|vue-tsc|eslint|oxlint|stylelint|webpack|rollup",
    "vite|next|nuxt|astro|ng|nx|turbo|playwright|deno|biome|react-scripts|mkdocs build|test|lint|check|install",
    "prettier ... --check|--write",
    "cypress|golangci-lint run",
    "node --test",
    "cargo build|b|test|t|nextest|check|c|clippy|doc|install|fetch",
    "go build|test|vet|install|get",
    "go mod tidy|download",
    "rustc|gotestsum|staticcheck",
    f"{_C}|{_MAKE}|cmake|ctest|configure|clang-tidy|cppcheck|shellcheck",
    "meson setup|compile|test|install",
    f"{_GRADLE}|{_MAVEN}|javac|kotlinc|ant|msbuild|xcodebuild",
    "bazel|bazelisk|sbt|dotnet|swift|zig|mix|stack|cabal|dune|flutter|dart build|compile|test|restore|analyze",
    "rspec|rubocop|phpunit|pest|phpstan|psalm|prove|bats",
    "rake|rails|artisan|just|task test|spec|build|lint|check",
    "bundle|gem|composer|apt|apt-get|dnf|yum|apk|brew install|update|upgrade|add|require",
    f"{_DOCKER}|docker-compose build|pull",
    f"{_DOCKER} compose|buildx build|pull",
    "*/test|test.sh|run[_-]tests.sh|build.sh|lint.sh",
)

# These prepare or announce the work, and say little.
QUIET = (
    "cd|pushd|popd|pwd|export|unset|set|source|.|trap|ulimit|umask|exit|wait|sleep|true|false|:|test|[|[[",
    "echo|printf|yes|date|which|nproc|clear|mkdir|rm|rmdir|cp|mv|ln|touch|chmod|kill|venv",
    "git add|stash|checkout|switch|restore|apply",
    "nvm|conda|pyenv use|activate|shell",
    "uv venv",
    "cargo|go|dotnet clean|fmt",
)

# The argument after these is shell text.
SHELLS = ("sh|bash|zsh|dash -c|-[elux]*c", "eval")


class Wrapper(NamedTuple):
    """A command that runs the rest of its line."""

    pattern: str
    valued: str = ""
    """Its options that take a value."""
    operands: int = 0
    """The words before the command, such as a duration or an image."""


_CONTAINER = "-e --env --env-file -v --volume --mount -w --workdir -u --user -p --name --network --platform"
_UV = "--with --with-requirements --from -p --python --project --directory --package --extra --group --env-file"

WRAPPERS = (
    Wrapper("time|command|exec|nohup|stdbuf|unbuffer|xvfb-run|cross-env|sh|bash|zsh"),
    Wrapper("env|sudo|nice", "-u -C -n"),
    Wrapper("timeout|gtimeout", "-k -s --kill-after --signal", operands=1),
    Wrapper("xargs", "-n -P -I -L -d"),
    Wrapper(f"{_PYTHON}|node|php|ruby", "-W -X"),
    Wrapper("uv run", _UV),
    Wrapper("uvx", _UV),
    Wrapper("poetry|pdm|pipenv|hatch|pipx|pixi|coverage|conda|mamba|micromamba run", "-n --name -p -e --source"),
    Wrapper("npx|pnpx|bunx", "-p --package"),
    Wrapper(f"{_NODE}|bundle exec|dlx|x"),
    Wrapper("pnpm|yarn", "--filter -F -C --dir --cwd"),
    Wrapper(f"{_DOCKER}|docker-compose run|exec", _CONTAINER, operands=1),
    Wrapper(f"{_DOCKER} compose run|exec", _CONTAINER, operands=1),
    Wrapper("kubectl exec", "-n --namespace -c --container", operands=1),
    Wrapper("ssh", "-p -i -o -l -J -F", operands=1),
)
