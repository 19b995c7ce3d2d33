"""One generated project, of 240 functions with a test each, to be written in any language and broken in a few ways."""

from dataclasses import dataclass, field
from functools import partial
from itertools import product
from pathlib import Path
from string import Template

from .cases import Case, write
from .logs import Cause
from .toolbox import Toolbox

MODULES = ["audit", "basket", "catalog", "coupon", "invoice", "ledger"]
MODULES += ["parcel", "payout", "refund", "stock", "tariff", "voucher"]
ACTIONS = [
    f"{a}_{b}" for a, b in product(("net", "gross", "daily", "peak"), ("total", "fee", "limit", "share", "cost"))
]
FUNCTIONS = [f"{module}_{action}" for module, action in product(MODULES, ACTIONS)]
HELPERS = ["convert", "rounded", "checked"]
CALLERS = {"convert": FUNCTIONS[1::4], "rounded": FUNCTIONS[2::6][:39]}
COMPLAINTS = ["no exchange rate is loaded", "the period is already closed", "quantity exceeds the reservation"]
COMPLAINTS += ["account has no owner", "signature does not match", "unit is not metric", "cursor was used twice"]

# The kind of fault that each function or helper gets. The helpers' callers make 99 failures, around a rare one.
PLANS: dict[str, dict[str, str]] = {
    "pass": {},
    "1": {FUNCTIONS[108]: "wrong"},
    "3": {FUNCTIONS[24]: "null", FUNCTIONS[120]: "wrong", FUNCTIONS[204]: "raise"},
    "100": {"convert": "raise", "rounded": "wrong", FUNCTIONS[123]: "null"},
    "12-distinct": {name: ("raise", "wrong", "null")[i % 3] for i, name in enumerate(FUNCTIONS[7::20])},
}


@dataclass(frozen=True)
class Language:
    """Templates. A file is its path, its head, the part repeated for each function, and its foot."""

    source: tuple[str, str, str, str]
    tests: tuple[str, str, str, str]
    faults: dict[str, str]
    null_message: str
    warning: str
    """A statement that draws a warning, or logs noise, in one function of ten."""
    call: str = "$helper"
    imports: str = ""
    place: str = "$file:$line"
    files: dict[str, str] = field(default_factory=dict)


def fill(template: str, **values: object) -> str:
    return Template(template).safe_substitute(values)


def complaint(name: str) -> str:
    return COMPLAINTS[(HELPERS + FUNCTIONS).index(name) % len(COMPLAINTS)]


def source_of(language: Language, module: str, names: list[str], plan: dict[str, str]) -> tuple[str, str, list[Cause]]:
    path, head, each, foot = (fill(part, module=module, Module=module.title()) for part in language.source)
    text, causes = fill(head, imports="" if module == "base" else language.imports), []
    for index, name in enumerate(names):
        helper = next((helper for helper, callers in CALLERS.items() if name in callers), "checked")
        value = "n" if module == "base" else f"{fill(language.call, helper=helper)}(n) * {index + 2}"
        first = language.warning if index % 10 == 5 else ""
        if kind := plan.get(name):
            first = fill(language.faults[kind], message=complaint(name))
            line = (text + each.partition("$first")[0]).count("\n") + 1
            place = fill(language.place, file=Path(path).name, line=line)
            if kind == "wrong":  # Only the tests know of it, and any one of them leads there.
                causes.append([[f"{caller}_is_right" for caller in CALLERS.get(name, [name])]])
            else:
                causes.append([[complaint(name) if kind == "raise" else language.null_message], [place]])
        text += fill(each, name=name, first=first, value=value)
    return path, text + foot, causes


def plant(language: Language, plan: dict[str, str], project: Path, tools: Toolbox) -> list[Cause]:
    files, causes = dict(language.files), []
    for module in ["base", *MODULES]:
        names = HELPERS if module == "base" else [f"{module}_{action}" for action in ACTIONS]
        path, files[path], planted = source_of(language, module, names, plan)
        causes += planted
        if module != "base":
            path, head, each, foot = (fill(part, module=module, Module=module.title()) for part in language.tests)
            tests = (
                fill(each, name=name, test=f"{name}_is_right", given=i + 11, expected=(i + 11) * (i + 2))
                for i, name in enumerate(names)
            )
            files[path] = head + "".join(tests) + foot
    write(project, files)
    if "package.json" in files:
        (project / "node_modules").symlink_to(tools.folder / "node/node_modules")
    return causes


def cases(tool: str, command: str, language: Language, plans: str = "1 3 100") -> list[Case]:
    return [
        Case(f"{tool}-{name}", command, "generated", partial(plant, language, PLANS[name])) for name in plans.split()
    ]
