"""The policy for Claude, sent as the server's instructions so that nobody has to edit a CLAUDE.md."""

_INTRO = "A free local model runs on this machine."
_TRIVIA = (
    "Use ask_local_llm only for a question that is both trivial (general knowledge, a standard proof, a simple "
    "explanation) and standalone: nothing that needs the conversation, the codebase or an action."
)
_FILES = (
    "Use read_with_local_llm instead of reading a long log, document or unfamiliar code to find something in it or see "
    "what it holds, and batch_with_local_llm for the same small job on many rows. Below about 3,000 tokens, reading "
    "directly is cheaper."
)
_WRITING = (
    "Use write_with_local_llm for long text that is quick to check, such as a translation, release notes or test data. "
    "Write short or exacting text yourself."
)
_DIGESTS = "A long build or test log may come as a digest, ending in its path. To avoid that, prefix LOCAL_LLM_RAW=1."
_CHECK = (
    "Fact-check a local answer before passing it on, and correct it in place. Distrust dates, names, titles, numbers "
    "and code in rare languages most. Your check can miss an error on a specialist topic. No model here writes "
    "valid 6502/6510 assembly."
)
_REVIEW = "Call report_review after each such check."
_MARK = (
    'Begin the answer to a question with "L:" when it came from the local model, corrected or not, and with "C:" '
    "when you answered yourself. Say when a C: answer is uncertain."
)
_MODELS = (
    "Stay on the active model by default. e2b is fastest; switch_local_llm_model to 12b when accuracy matters more "
    "than speed, or to e4b when less than 5.7 GB of GPU memory is free."
)


def instructions(policy: str) -> str:
    rules = [_TRIVIA, _FILES, _WRITING, _DIGESTS, _CHECK, _REVIEW, _MARK, _MODELS]
    if policy == "files":
        rules = [rule for rule in rules if rule not in (_TRIVIA, _MARK)]
    return "\n- ".join([_INTRO, *rules])
