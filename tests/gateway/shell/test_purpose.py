import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from llm_gateway.shell.purpose import Purpose, understand

ROUTINE = [
    "pytest",
    "cd api && pytest -q 2>&1",
    "cd api\n# the slow ones too\npytest \\\n  -k 'cat or grep'",
    "FOO=1 uv run python -m pytest",
    "uv run --with jq --frozen pytest -x",
    ".venv/bin/python3.12 -X dev -m unittest discover",
    "source .venv/bin/activate && export CI=1 && mypy src",
    "python manage.py test",
    "python -m pip install -r requirements.txt",
    "npx --yes tsc --noEmit",
    "pnpm --filter web test",
    "pnpm -r exec eslint .",
    "yarn jest src",
    "yarn workspace web build",
    "npm --prefix web run test:unit -- --ci",
    "timeout -k 5 60 ./gradlew build",
    "./mvnw -q -pl core verify",
    "docker compose -f ci.yml run --rm -e A=1 web pytest",
    "docker run --rm -v .:/src golang:1 sh -c 'cd /src && go vet ./...'",
    "ssh -p 22 builder 'cd app && make'",
    "bash -lc 'cargo +nightly clippy'",
    "(cd build; time make -j$(nproc))",
    "for dir in $(ls); do make -C $dir; done",
    "sudo -E env A=1 apt-get install -y gcc",
    "cat > test_a.py <<'EOF'\ncat x | grep y\nit's\nEOF\npytest test_a.py",
    "cat <<EOF > a.c && gcc a.c\nint a;\nEOF",
    "sed -i 's/a|b/c/' a.py && pytest",
    "git stash && go test ./...; git stash pop",
    "cargo test 2>&1 | tee $(mktemp)",
    "make |& cat",
    "make > /dev/null",
    "yes | npm install",
    "git ls-files | xargs -n 50 ruff check",
    "pytest -k 'a | tail'",
    "bash scripts/test",
    "LOCAL_LLM_RAW=0 make",
]
WANTED = [
    "cat build.log",
    "git -C api --no-pager diff HEAD~1",
    "git stash show -p",
    "make && cat out",
    "cat setup.cfg; pytest",
    "cat notes >&2; pytest",
    "cat notes 2>/dev/null && pytest 2>&1 | tee log",
    "(cat notes; pytest) | tee log",
    "pytest 2>&1 | tail -300",
    "pytest | tee log | grep -v PASSED",
    "pytest > >(tail -300)",
    "make | ./summarise.py",
    "pytest > log 2>&1; tail -300 log",
    'make; echo "$(cat out)"',
    "python - <<EOF | sort\nprint(1)\nEOF",
    "uv run pytest tests --collect-only -q",
    "cargo build --help",
    "npm ls --all",
    "cargo tree",
    "python -m pip list",
    "go test -json ./...",
    "cargo build --message-format=json",
    "eslint -f json .",
    "ruff format --diff",
    "make -n install",
    "./gradlew clean :app:dependencies",
    "mvn -q dependency:tree",
    "gcc -E a.c",
    "docker compose exec web cat /etc/hosts",
    "sh -c 'make | head -500'",
    "llm-gateway run -- pytest",
    "uv run python -m llm_gateway run -- make",
    "LOCAL_LLM_RAW=1 pytest",
    "cd api && LOCAL_LLM_RAW='1' pytest",
    "export LOCAL_LLM_RAW=1; make",
    "env LOCAL_LLM_RAW=true ./deploy.sh",
    "bash -c 'LOCAL_LLM_RAW=1 make'",
    "LOCAL_LLM_RAW=1 make ${(f)x} ((",
]
UNKNOWN = [
    "./deploy.sh",
    "make && ./a.out",
    "python report.py test",
    "uv run --with pytest report.py",
    "python - <<EOF\nimport pytest\nEOF",
    "echo 3 | python solve.py",
    "cargo -q run test",
    "make run",
    "npm run dev",
    "pytest -xvs",
    "pytest --cov=src",
    "cargo test -- --nocapture",
    "$RUNNER test",
    "pytest 'unclosed",
    "(" * 5000 + "make" + ")" * 5000,
    "eval " * 2000 + "make",
]


@pytest.mark.parametrize("text", ROUTINE)
def test_a_build_is_recognised_however_it_is_started(text):
    assert understand(text).purpose == Purpose.ROUTINE


@pytest.mark.parametrize("text", WANTED)
def test_output_that_was_asked_for_is_recognised(text):
    assert understand(text).purpose == Purpose.WANTED


@pytest.mark.parametrize("text", UNKNOWN, ids=lambda text: text[:40])
def test_what_may_print_anything_is_not_taken_for_a_build(text):
    assert understand(text).purpose == Purpose.UNKNOWN


@pytest.mark.parametrize(
    "text",
    ["make; echo done", "make || true", "make 2>&1 | tee log", "! make", "make &", "if make; then :; fi",
     "sh -c 'make; true'", "make; pytest", "make && echo ok || echo bad"],
)  # fmt: skip
def test_a_status_that_can_hide_a_failure_is_noticed(text):
    assert understand(text).hides_failure


@pytest.mark.parametrize("text", ["make", "cd a; make 2>&1", "(cd a && make) && echo ok", "make && pytest # all"])
def test_a_status_that_is_the_builds_own_is_trusted(text):
    assert not understand(text).hides_failure


def test_users_add_commands_but_cannot_have_a_filter_condensed():
    own = ["scripts/ci", "npm run story:*", "cargo run"]
    for text in ("./scripts/ci -v", "timeout 9 npm run story:all", "cargo run"):
        assert understand(text).purpose == Purpose.UNKNOWN
        assert understand(text, own).purpose == Purpose.ROUTINE
    assert understand("scripts/ci | tail", own).purpose == Purpose.WANTED


@given(st.sampled_from(ROUTINE), st.sampled_from(["cat a\n{}", "{}\ngit diff", "(\n{}\n) | tail -900"]))
@settings(derandomize=True)
def test_no_build_beside_it_exposes_wanted_output(build, template):
    assert understand(template.format(build)).purpose == Purpose.WANTED


PIECES = [*"|&;()<>{}'\"`\\\n #$=\0\udc80é", "<<A", "A", "make", "echo", "sh -c", "env", "2>&1", "$(", "if", "x=1"]


@given(st.lists(st.sampled_from(PIECES), max_size=12).map("".join))
@settings(derandomize=True, max_examples=500, deadline=None)
def test_any_text_has_a_purpose(text):
    assert understand(text).purpose in Purpose
