"""The generated project again, with faults that a compiler or type checker finds, and with crashes."""

from dataclasses import replace
from functools import partial

from .cases import Case
from .edits import Edit, Project
from .generated import MODULES, Language, plant
from .languages import JAVA, JEST, PYTHON, RUST

CPP = Language(
    source=(
        "$module.hpp",
        "#pragma once\n#include <stdexcept>\n$imports",
        "\ninline int $name(int n) {\n    $first\n    return $value;\n}\n",
        "",
    ),
    tests=(
        "test_$module.cpp",
        '#include <cstdio>\n#include "$module.hpp"\n\nint main() {\n    int failures = 0;\n',
        '    if (int got = $name($given); got == $expected) std::puts("ok $name");\n'
        '    else failures++, std::printf("FAILED $test: got %d, expected $expected\\n", got);\n',
        "    return failures > 0;\n}\n",
    ),
    faults={"wrong": "n += 1;"},
    null_message="",
    warning="int previous = n;",
    imports='#include "base.hpp"\n',
    files={
        "CMakeLists.txt": "cmake_minimum_required(VERSION 3.20)\nproject(shop CXX)\nenable_testing()\n"
        f"add_compile_options(-Wall -std=c++17)\nforeach(name {' '.join(MODULES)})\n"
        "  add_executable(${name} test_${name}.cpp)\n  add_test(${name} ${name})\nendforeach()\n"
    },
)
TYPED_PYTHON = replace(
    PYTHON, source=(*PYTHON.source[:2], PYTHON.source[2].replace("(n):", "(n: int) -> int:"), PYTHON.source[3])
)


def sound(name: str, command: str, language: Language) -> Project:
    return Project(name, command, "generated", partial(plant, language, {}))


def cargo() -> list[Case]:
    project = sound("cargo-build", "cargo build", RUST)
    kind = Edit("src/invoice.rs", "(n) * 9", "(n) * 9.5", ("cannot multiply `i64` by `{float}`", "invoice.rs:$line"))
    name = Edit("src/ledger.rs", "(n) * 12", "(m) * 12", ("cannot find value `m`", "ledger.rs:$line"))
    fixed = Edit("src/stock.rs", "let previous = n;", "n += 1;", ("immutable argument `n`", "stock.rs:$line"))
    gone = Edit("src/base.rs", "fn convert(", "fn exchange(", ("cannot find function `convert`",))
    more = Edit("src/base.rs", "rounded(n: i64)", "rounded(n: i64, _to: u8)", ("takes 2 arguments but 1",))
    deep = Edit(
        "src/ledger.rs", "base::checked(n) * 2\n", "ledger_net_total(n)\n", ("overflowed its stack", "ledger_net")
    )
    return [
        project.broken("pass"),
        project.broken("1", kind),
        project.broken("3", kind, name, fixed),
        project.broken("100", gone, name, more),
        sound("cargo-test", "cargo test", RUST).broken("overflow", deep),
    ]


def java() -> list[Case]:
    folder = "src/main/java/shop"
    kind = Edit(
        f"{folder}/Invoice.java",
        "(n) * 9",
        "(n) * 9.5",
        ("lossy conversion", "Invoice.java:$line | Invoice.java:[$line"),
    )
    name = Edit(
        f"{folder}/Coupon.java",
        "(n) * 12",
        "(count) * 12",
        ("variable count", "Coupon.java:$line | Coupon.java:[$line"),
    )
    gone = Edit(f"{folder}/Base.java", "int convert(", "int exchange(", ("method convert(int)",))
    leave = Edit(f"{folder}/Ledger.java", "return Base", "System.exit(3); return Base", ("VM terminated", "LedgerTest"))
    sources = " ".join(f"{folder}/{module.title()}.java" for module in ["base", *MODULES])
    javac, maven = sound("javac", f"javac -Xlint:all -d out {sources}", JAVA), sound("maven", "mvn -o -B test", JAVA)
    return [
        javac.broken("1", kind),
        javac.broken("60", gone, name, kind),
        maven.broken("compile", gone, name, kind),
        maven.broken("exit", leave),
    ]


def cmake() -> list[Case]:
    command = (
        "ctest --build-and-test . build --build-generator 'Unix Makefiles' --test-command ctest --output-on-failure"
    )
    project = sound("ctest", command, CPP)
    wrong = Edit("invoice.hpp", "(n) * 9", "(n) * 8", ("invoice_gross_limit_is_right",))
    throws = Edit(
        "coupon.hpp", "int previous = n;", 'throw std::range_error("coupon has expired");', ("coupon has expired",)
    )
    crash = Edit("stock.hpp", "int previous = n;", "*(volatile int *)0 = n;", ("stock (SEGFAULT)",))
    shared = Edit("base.hpp", "return n;", "return n + 1;", ("_net_fee_is_right",))
    include = Edit("ledger.hpp", "#include <stdexcept>", "#include <algorithm>\n#include <list>")
    sort = "std::list<int> all{n}; std::sort(all.begin(), all.end());"
    template = Edit(
        "ledger.hpp",
        "int previous = n;",
        sort,
        ("no match for ‘operator-’ | no match for 'operator-'", "ledger.hpp:$line"),
    )
    return [
        project.broken("1", wrong),
        project.broken("3", wrong, throws, crash),
        project.broken("60", shared, wrong, throws),
        project.broken("template", include, template),
    ]


def scripts() -> list[Case]:
    mypy, jest = sound("mypy", "mypy shop", TYPED_PYTHON), sound("jest", "jest", JEST)
    kind = Edit("shop/invoice.py", "(n) * 9", "(n) * 9.5", ("Incompatible return value", "invoice.py:$line | L$line:"))
    gone = Edit("shop/base.py", "def convert(", "def exchange(", ('no attribute "convert"',))
    more = Edit("shop/base.py", "rounded(n: int)", "rounded(n: int, to: int)", ('Missing positional argument "to"',))
    path = Edit("src/ledger.js", "'./base'", "'./bases'", ("Cannot find module './bases'", "ledger.js"))
    syntax = Edit("src/stock.js", "(n) * 9;", "(n) * ;", ("Unexpected token", "stock.js"))
    slow = "test('syncs', () => new Promise(() => {}), 200);\ntest("
    wait = Edit("test/coupon.test.js", "test(", slow, ("Exceeded timeout", "syncs"))
    return [mypy.broken("1", kind), mypy.broken("100", gone, kind, more), jest.broken("suites", path, syntax, wait)]


CASES = [*cargo(), *java(), *cmake(), *scripts()]
