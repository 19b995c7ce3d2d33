"""Prints the evidence that ranking alone gives, with no model: `python -m benchmarks.ranking QUESTION PATH...`"""

import sys

from llm_gateway.evidence import finding, loading, report
from llm_gateway.evidence.intent import Intent
from llm_gateway.files.guard import Guard
from llm_gateway.progress import Progress

ROOM = 5250  # What `read` leaves to the ranking, of 6,000 characters.


def evidence(question: str, paths: list[str]) -> str:
    corpus, _ = loading.load(paths, Guard.for_terminal(), None, Progress())
    found = finding.find(corpus, Intent.parse(question), ROOM, Progress())
    citations = report.ranked(corpus, found, ROOM)
    return "\n".join(map(str, citations.in_file_order()))


if __name__ == "__main__":
    print(evidence(sys.argv[1], sys.argv[2:]))
