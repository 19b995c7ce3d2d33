"""Small projects for tools that have no signs of failure of their own in the gateway."""

from collections.abc import Callable
from pathlib import Path

from .cases import Case, write
from .edits import Edit, Project
from .generated import ACTIONS, FUNCTIONS, MODULES


def project(name: str, command: str, files: dict[str, str]) -> Project:
    def unpack(folder: Path, _: object) -> None:
        write(folder, files)

    return Project(name, command, "generated", unpack)


def each_module(path: str, item: str, head: str = "", foot: str = "") -> dict[str, str]:
    """A file for each module, with an item for each function. `NAME`, `MODULE` and `NUMBER` are filled in."""

    def text(module: str) -> str:
        items = (item.replace("NAME", f"{module}_{a}").replace("NUMBER", str(n)) for n, a in enumerate(ACTIONS, 2))
        return (head + "".join(items) + foot).replace("MODULE", module)

    return {path.replace("MODULE", module): text(module) for module in MODULES}


def one_and_all(sound: Project, *edits: Edit) -> list[Case]:
    return [sound.broken("1", edits[0]), sound.broken(str(len(edits)), *edits)]


def prove() -> list[Case]:
    files = each_module("lib/MODULE.pm", "sub NAME { $_[0] * NUMBER }\n", "use strict;\n", "1;\n")
    head = "use Test::More;\nuse MODULE;\n"
    files |= each_module("t/MODULE.t", "is(NAME(10), NUMBER0, 'NAME is right');\n", head, "done_testing;\n")
    return one_and_all(
        project("prove", "prove -lv t", files),
        Edit(
            "lib/ledger.pm", "$_[0] * 9", "die 'the period is closed'", ("the period is closed", "ledger.pm line $line")
        ),
        Edit("lib/coupon.pm", "* 7", "+ 7", ("coupon_gross_total is right", "got: '17'", "coupon.t line 8")),
        Edit("lib/stock.pm", "$_[0] * 4", "$count * 4", ('Global symbol "$count"', "stock.pm line $line")),
    )


def tcltest() -> list[Case]:
    files = each_module("MODULE.tcl", "proc NAME {n} {expr {$n * NUMBER}}\n")
    head = "package require tcltest\nnamespace import tcltest::*\nsource MODULE.tcl\n"
    files |= each_module("MODULE.test", "test NAME-1 {} -body {NAME 10} -result NUMBER0\n", head, "cleanupTests\n")
    files["all.tcl"] = "package require tcltest\ntcltest::configure -verbose bpe\nexit [tcltest::runAllTests]\n"
    files["Makefile"] = "test:\n\ttclsh all.tcl\n"
    return one_and_all(
        project("tcltest", "make test", files),
        Edit("invoice.tcl", "$n * 5", "$m * 5", ("invoice_net_share-1", 'can\'t read "m"')),
        Edit("basket.tcl", "* 8", "* 111", ("basket_gross_fee-1", "1110")),
        Edit("refund.tcl", "* 12", "/ 0", ("refund_daily_total-1", "divide by zero")),
    )


def bats() -> list[Case]:
    files = each_module("MODULE.bash", "NAME() { echo $(($1 * NUMBER)); }\n")
    test = '@test "NAME is right" {\n  got=$(NAME 10)\n  [ "$got" = NUMBER0 ]\n}\n'
    files |= each_module("MODULE.bats", test, "load MODULE\n")
    return one_and_all(
        project("bats", "bats .", files),
        Edit("parcel.bash", "echo $(($1 * 6))", "weigh $1", ("parcel_net_cost is right", "weigh: command not found")),
        Edit("audit.bash", "* 3", "* 4", ("audit_net_fee is right", "audit.bats, line 8")),
        Edit("tariff.bash", "* 14", "/ 0", ("tariff_daily_limit is right", "division by 0")),
    )


def shellcheck() -> list[Case]:
    files = each_module("MODULE.sh", 'NAME() {\n  echo "NUMBER"\n}\n', "#!/bin/bash\n", "cp $1 $2\n")
    return one_and_all(
        project("shellcheck", f"shellcheck {' '.join(files)}", files),
        Edit("ledger.sh", 'echo "9"', 'if [ "$1" = 9]; then echo; fi', ("SC1020 | SC1073", "ledger.sh line $line")),
        Edit("coupon.sh", 'echo "5"', "total = 5", ("SC2283", "coupon.sh line $line")),
        Edit("refund.sh", 'echo "7"', 'echo "$amuont"', ("amuont is referenced", "refund.sh line $line")),
    )


def cmake() -> list[Case]:
    files = each_module("MODULE/CMakeLists.txt", 'message(STATUS "Option NAME: NUMBER")\n', foot="# end\n")
    folders = "".join(f"add_subdirectory({module})\n" for module in MODULES)
    files["CMakeLists.txt"] = f"cmake_minimum_required(VERSION 3.20)\nproject(shop C)\n{folders}"

    def adding(module: str, line: str, fact: str) -> Edit:
        return Edit(f"{module}/CMakeLists.txt", "# end", line, (fact, f"{module}/CMakeLists.txt:$line"))

    return one_and_all(
        project("cmake", "cmake -B build", files),
        adding("stock", "find_package(Barcode 2 REQUIRED)", "FindBarcode.cmake | BarcodeConfig.cmake"),
        adding("basket", "set_property(TARGET baskets PROPERTY X 1)", "could not find TARGET baskets"),
        adding("invoice", 'message(SEND_ERROR "Choose one tax region")', "Choose one tax region"),
    )


def meson() -> list[Case]:
    files = each_module("MODULE/meson.build", "test('NAME', sh, args: ['-c', 'test NUMBER = NUMBER'])\n")
    files["meson.build"] = "project('shop')\nsh = find_program('sh')\n" + "".join(f"subdir('{m}')\n" for m in MODULES)
    return one_and_all(
        project("meson", "sh -c 'meson setup build && meson test -C build --print-errorlogs'", files),
        Edit("payout/meson.build", "test 4 = 4", "cat rates.csv", ("payout_net_limit", "rates.csv: No such file")),
        Edit("audit/meson.build", "test 9 = 9", "kill -SEGV $$", ("audit_gross_limit", "SIGSEGV")),
        Edit("stock/meson.build", "test 13 = 13", "expr 1 / 0", ("stock_daily_fee", "division by zero")),
    )


def sphinx() -> list[Case]:
    pages = {f"{name}.rst": f"{name}\n{'=' * len(name)}\n\nSome text.\n" for name in FUNCTIONS}
    files = pages | {"conf.py": "", "index.rst": "Shop\n====\n\n.. toctree::\n   :glob:\n\n   *\n"}

    def saying(page: str, text: str, fact: str) -> Edit:
        return Edit(f"{page}.rst", "Some text.", text, (fact, f"{page}.rst:$line"))

    return one_and_all(
        project("sphinx", "sphinx-build -W -b text . build", files),
        saying("ledger_net_fee", "See :ref:`closing`.", "undefined label: 'closing'"),
        saying("basket_peak_cost", ".. chart:: sales", 'Unknown directive type "chart"'),
        saying("stock_net_total", "An *open emphasis.", "Inline emphasis start-string"),
    )


def clippy() -> list[Case]:
    item, foot = "pub fn NAME(n: i64) -> i64 {\n    n * NUMBER\n}\n", "pub fn size() -> i64 {\n    return 1;\n}\n"
    files = each_module("src/MODULE.rs", item, foot=foot)
    files["src/lib.rs"] = "".join(f"pub mod {module};\n" for module in MODULES)
    files["Cargo.toml"] = '[package]\nname = "shop"\nversion = "0.1.0"\nedition = "2021"\n'
    return one_and_all(
        project("clippy", "cargo clippy --offline -- -D warnings", files),
        Edit("src/invoice.rs", "n * 7", "n * 0", ("will always return zero", "invoice.rs:$line")),
        Edit("src/payout.rs", "n * 9", "n.clone() * 9", ("using `clone` on type `i64`", "payout.rs:$line")),
        Edit("src/tariff.rs", "n * 4", "n - n", ("equal expressions as operands", "tariff.rs:$line")),
    )


def npm_install() -> list[Case]:
    steps = "".join(f"console.log('generating {name}');\n" for name in FUNCTIONS)
    files = {
        "package.json": '{"name": "shop", "dependencies": {"rates": "file:rates"}}',
        "rates/package.json": '{"name": "rates", "version": "1.0.0", "scripts": {"install": "node build.js"}}',
        "rates/build.js": steps,
    }
    sound, step = project("npm-install", "npm install --offline", files), "console.log('generating ledger_net_fee')"
    table = Edit(
        "rates/build.js", step, "require('fs').readFileSync('rates.csv')", ("open 'rates.csv'", "build.js:$line")
    )
    said = "console.log('this needs a 64-bit rates table'); process.exitCode = 3"
    return [
        sound.broken("crash", table),
        sound.broken("status", Edit("rates/build.js", step, said, ("needs a 64-bit rates table", "code 3"))),
    ]


_TOOLS: list[Callable[[], list[Case]]] = [prove, tcltest, bats, shellcheck, cmake, meson, sphinx, clippy, npm_install]
CASES = [case for tool in _TOOLS for case in tool()]
