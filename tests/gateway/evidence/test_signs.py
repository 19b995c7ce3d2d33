"""Each sign of failure, by its example, from the pattern to the digest and to `read`."""

import pytest

from llm_gateway.evidence.failures.rules import Sign
from llm_gateway.evidence.failures.signs import Examiner, sign_of
from llm_gateway.evidence.failures.tools import RULES
from tests.gateway.digest.test_selection import shown
from tests.gateway.evidence.test_failures import QUIET, evidence

EXAMPLES = [pytest.param(rule, id=f"{tool}: {rule.example}") for tool, rules in RULES.items() for rule in rules]
NOT_TROUBLE = Sign.PASSED, Sign.HARMLESS


@pytest.mark.parametrize("rule", EXAMPLES)
def test_an_example_is_found_by_its_own_rule(rule):
    assert rule.pattern.search(rule.example)
    assert sign_of(rule.example) is rule.sign
    found = Examiner().symptoms(f"first\n{rule.example}\nlast")
    assert {index: each.rule for index, each in found.items()} == ({} if rule.sign is Sign.HARMLESS else {1: rule})


@pytest.mark.parametrize("rule", EXAMPLES)
def test_an_example_in_the_middle_of_a_log_is_shown_unless_it_is_harmless(rule):
    log = f"{QUIET}{rule.example}\n{QUIET}"
    is_shown = rule.example.strip() in map(str.strip, shown(log, failed=rule.sign is not Sign.TALLY).values())
    assert is_shown == (rule.sign not in NOT_TROUBLE)


@pytest.mark.parametrize(
    "line", ["Illegal instruction (core dumped)", "child 4: SIGSEGV", "got SIGKILL", "curl: couldn't connect to host"]
)
def test_read_finds_a_crash_in_the_middle_of_a_log(line):
    assert line in evidence(f"{QUIET}{line}\n{QUIET}")


@pytest.mark.parametrize("line", ["0 errors, 0 failed", "Compiling libgpg-error", "cc -Werror a.c", "error: null"])
def test_a_word_of_failure_is_not_always_a_sign(line):
    assert not Examiner().symptoms(line)
