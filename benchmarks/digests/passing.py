"""Long runs in which nothing is wrong, with the options that make each tool name every test, file or package."""

from dataclasses import replace

from .compilers import CPP, sound
from .edits import Project
from .generated import FUNCTIONS, MODULES, Language
from .languages import GO, JEST, MOCHA, NODE_TEST, PYTHON, RUBY, RUST
from .other_tools import each_module, project

SOME = FUNCTIONS[::2]
PACKAGES = "flask sphinx pytest httpx"


def each_function(files: dict[str, str], names: list[str] = SOME) -> dict[str, str]:
    return {path.replace("NAME", name): text.replace("NAME", name) for name in names for path, text in files.items()}


def shell(script: str) -> str:
    return f'bash -c "{script}"'


def quiet(name: str, command: str, language: Language) -> Project:
    """The generated project without its warnings, so that the tool's own lines are all that is printed."""
    path, head, each, foot = language.source
    source = (path, head, each.replace("log.warning(", "log.debug("), foot)
    return sound(name, command, replace(language, source=source, warning=""))


UNITTEST = replace(
    PYTHON,
    tests=(
        PYTHON.tests[0],
        "import unittest\nfrom shop import $module\n\n\nclass ${Module}Test(unittest.TestCase):",
        "\n    def test_$test(self):\n        self.assertEqual($module.$name($given), $expected)\n",
        "",
    ),
    files=PYTHON.files | {"tests/__init__.py": ""},
)
GOOGLETEST = replace(
    CPP,
    tests=(
        CPP.tests[0],
        '#include "$module.hpp"\n',
        "TEST($Module, $test) { EXPECT_EQ($name($given), $expected); }\n",
        "",
    ),
    files={
        "all.cpp": "#include <gtest/gtest.h>\n" + "".join(f'#include "test_{module}.cpp"\n' for module in MODULES),
        "Makefile": "test: all.cpp\n\tg++ -o all all.cpp -lgtest -lgtest_main\n\t./all\n",
    },
)

PYTHON_FILES = each_function({"tests/test_NAME.py": "def test_one():\n    pass\n\n\ndef test_two():\n    pass\n"})
JS_FILES = JEST.files | each_function({"test/NAME.test.js": "test('adds', () => expect(1 + 1).toBe(2));\n"})
GO_PACKAGES = GO.files | each_function({"internal/NAME/a.go": "package NAME\n"}, FUNCTIONS[::3])
GO_PACKAGES |= each_function(
    {"internal/NAME/a_test.go": 'package NAME\nimport "testing"\nfunc TestA(t *testing.T) {}\n'}, FUNCTIONS[::6]
)
CRATES = {"Cargo.toml": '[workspace]\nmembers = ["crates/*"]\nresolver = "2"\n'} | each_function(
    {
        "crates/NAME/Cargo.toml": '[package]\nname = "NAME"\nversion = "0.1.0"\nedition = "2021"\n',
        "crates/NAME/src/lib.rs": "",
    },
    FUNCTIONS[::4],
)
C_FILES = each_function({"src/NAME.c": "int NAME(int n) { return n; }\n"}) | {
    "CMakeLists.txt": "cmake_minimum_required(VERSION 3.20)\nproject(shop C)\nenable_testing()\n"
    "file(GLOB sources src/*.c)\nadd_library(shop ${sources})\n"
    + "".join(f"add_test({name} true)\n" for name in FUNCTIONS),
    "meson.build": f"project('shop', 'c')\nlibrary('shop', {[f'src/{name}.c' for name in SOME]})\n"
    + "".join(f"test('{name}', find_program('true'))\n" for name in FUNCTIONS),
}
HEADERS = "fcntl limits locale math poll pthread signal stddef syslog termios time wchar dirent errno glob grp pwd"
CALLS = "alarm atexit dup2 fork getcwd memchr memmove memset mkdir pipe poll realpath rmdir select setenv strdup strtol"
CALLS += " strchr strrchr strstr strndup socket uname munmap mmap getpagesize gettimeofday ftruncate"
AUTOCONF = {
    "configure.ac": "AC_INIT([shop], [1.0])\nAM_INIT_AUTOMAKE([foreign])\nAC_USE_SYSTEM_EXTENSIONS\nAC_PROG_CC\n"
    f"AC_CHECK_HEADERS([{HEADERS.replace(' ', '.h ')}.h windows.h])\nAC_CHECK_FUNCS([{CALLS} kqueue])\n"
    "AC_CONFIG_FILES([Makefile])\nAC_OUTPUT\n",
    "Makefile.am": "",
}
PERL = each_module("t/MODULE.t", "is(NUMBER, NUMBER, 'NAME is right');\n", "use Test::More;\n", "done_testing;\n")

_PROJECTS = [
    project("pytest-files", "pytest", PYTHON_FILES),
    quiet("pytest-v", "pytest -v", PYTHON),
    quiet("pytest-xdist", "pytest -v -n 2", PYTHON),
    quiet("unittest-v", "python -m unittest -v", UNITTEST),
    quiet("jest-verbose", "jest --verbose", JEST),
    project("jest-files", "jest -i", JS_FILES),
    project("vitest-files", "vitest run --globals --no-isolate", JS_FILES),
    quiet("vitest-verbose", "vitest run --globals --no-isolate --reporter=verbose", JEST),
    quiet("mocha-spec", "mocha", MOCHA),
    quiet("node-test-tap", "node --test --test-reporter=tap", NODE_TEST),
    quiet("node-test-spec", "node --test --test-reporter=spec", NODE_TEST),
    quiet("go-test-v", "go test -v ./...", GO),
    project("go-test-packages", "go test -vet=off ./...", GO_PACKAGES),
    quiet("cargo-test-quiet", "cargo test", RUST),
    project("cargo-build-crates", "cargo build", CRATES),
    project("cmake-make", shell("cmake -B build && make -C build"), C_FILES),
    project("cmake-ninja", shell("cmake -B build -G Ninja && ninja -C build"), C_FILES),
    project("ctest-many", shell("cmake -B build >/dev/null && ctest --test-dir build"), C_FILES),
    project("meson-many", shell("meson setup build && meson test -C build"), C_FILES),
    quiet("googletest", "make test", GOOGLETEST),
    project("configure", shell("autoreconf -i && ./configure"), AUTOCONF),
    project("prove-v", "prove -v t", PERL),
    quiet("rspec-fd", "rspec -fd", RUBY),
    project("pip-install", f"pip install --no-compile --target site {PACKAGES}", {}),
    project("pip-satisfied", "pip install sphinx pytest mypy pylint tox", {}),
]
CASES = [each.broken("pass") for each in _PROJECTS]
