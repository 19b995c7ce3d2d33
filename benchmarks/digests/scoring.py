"""A table of what each method kept of a set of logs."""

import re
from statistics import mean, median

from .logs import COLOUR, Log
from .methods import Shown

BASELINE = "Claude Code"
OURS = "llm-gateway"
# Deliberately apart from the gateway's own signs of failure. A count of none, as in "0 failed", is no sign.
FAILURE = re.compile(
    r"(?<!\b0 )(?<!no )"
    r"(fail(ed|ing|ures?)?|errors?|panic(ked)?|fatal|not ok|exit (status|code) -?[1-9]\d*)\b(?!:? 0\b)",
    re.IGNORECASE,
)

Results = list[tuple[Log, dict[str, Shown]]]


def looks_successful(log: Log, shown: Shown) -> bool:
    """The exit status is lost, or the text has neither a planted cause nor a word of failure."""
    silent = len(log.missed(shown.text)) == len(log.causes) and not FAILURE.search(COLOUR.sub("", shown.text))
    return bool(log.status) and (shown.status == 0 or silent)


def row(method: str, results: Results) -> str:
    answers = [(log, shown[method]) for log, shown in results]
    totals = [(log, shown, sum(map(len, log.causes))) for log, shown in answers if log.causes]
    counts = [(total - sum(map(len, log.missed(shown.text))), total) for log, shown, total in totals]
    sizes = [len(shown.text) for _, shown in answers]
    share = median(len(shown[method].text) / len(shown[BASELINE].text) for _, shown in results)
    cells = ["", "", ""]
    if counts:
        kept, planted = map(sum, zip(*counts, strict=True))
        silent = sum(looks_successful(log, shown) for log, shown in answers)
        cells = [f"{kept} of {planted}", f"{mean(some / all_ for some, all_ in counts):.3f}", str(silent)]
    return f"| {method} | {' | '.join(cells)} | {median(sizes):,.0f} | {max(sizes):,} | {share:.0%} |"


def table(title: str, results: Results) -> str:
    lines = [
        f"{title}: {len(results)} outputs\n",
        "| Method | Facts kept | Mean per output | Look like a success | Median characters | Most | Median share |",
        "|---|---|---|---|---|---|---|",
        *(row(method, results) for method in results[0][1]),
        "",
    ]
    for log, shown in results:
        for facts in log.missed(shown[OURS].text):
            lines.append(f"{OURS} missed in {log.name}: {[fact[0] for fact in facts]}")
    return "\n".join(lines) + "\n"
