"""The policy for Claude, sent as the server's instructions so that nobody has to edit a CLAUDE.md.

Where each tool pays, and the sizes named here, come from `python -m benchmarks.day`.
"""

_INTRO = "A free local model runs on this machine."
_TRIVIA = (
    "Use ask_local_llm only for a question that is both trivial (general knowledge, a standard proof, a simple "
    "explanation) and standalone: nothing that needs the conversation, the codebase or an action."
)
_SEARCHING = (
    "To find something in code, a log or a PDF, grep first: it is cheaper. Use read_with_local_llm when grep finds "
    "nothing or too much, you cannot guess the words, or grep cannot open the file."
)
_BULK = (
    "Typing costs you most. Use batch_with_local_llm for the same small job on over 50 rows, and write_with_local_llm "
    "for over 2 kB of text that is quick to check, such as a translation, release notes or test data. Check a sample, "
    "not all. Write short or exacting text yourself."
)
# Output that ends in a filter is left alone. Without condensing, though, the filter is the cheaper way.
_DIGESTS = (
    "Run builds and tests without | tail or | grep: long output comes as a digest, ending in the path of the whole. "
    "Grep that instead of running again. Prefix LOCAL_LLM_RAW=1 for no digest."
)
_CHECK = (
    "Fact-check a local answer before passing it on, and correct it in place. Distrust dates, names, titles, numbers "
    "and code in rare languages most. Your check can miss an error on a specialist topic. No model here writes "
    "valid 6502/6510 assembly."
)
_REVIEW = "Call report_review after each such check. Digests and read's passages are copied, and need none."
_MARK = (
    'Begin the answer to a question with "L:" when it came from the local model, corrected or not, and with "C:" '
    "when you answered yourself. Say when a C: answer is uncertain."
)
_MODELS = (
    "Stay on the active model by default. e2b is fastest; switch_local_llm_model to 12b when accuracy matters more "
    "than speed, or to e4b when less than 5.7 GB of GPU memory is free."
)


def instructions(policy: str, is_condensing: bool) -> str:
    rules = [_TRIVIA, _DIGESTS, _SEARCHING, _BULK, _CHECK, _REVIEW, _MARK, _MODELS]
    if policy == "files":
        rules = [rule for rule in rules if rule not in (_TRIVIA, _MARK)]
    if not is_condensing:
        rules.remove(_DIGESTS)
    return "\n- ".join([_INTRO, *rules])
