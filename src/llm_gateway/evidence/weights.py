"""Every weight of the ranking. After changing one, run the benchmarks of `read` and of the digests."""

from .failures.rules import Sign

SIGNS: dict[Sign | None, float] = {
    Sign.END: 9.5,  # It says that the run failed, and where.
    Sign.FATAL: 9.2,  # Nothing goes on after it.
    Sign.TEST: 9.0,
    Sign.FINDING: 9.0,
    Sign.ERROR: 8.8,  # Programs also log errors that they get over.
    Sign.SUMMARY: 8.5,  # It tells how much failed, but not why.
    Sign.ASSERTION: 7.5,
    Sign.EXIT: 7.0,
    Sign.DIAGNOSTIC: 6.5,  # It may be only a hint.
    Sign.TROUBLE: 5.5,  # Its words are everyday words.
    Sign.JOB: 5.0,
    Sign.MENTION: 3.5,
    Sign.WARNING: 1.5,  # Runs that pass have them too.
    Sign.TALLY: 1.0,  # It tells of a part that passed.
}


class Weight:
    TELLING = SIGNS[Sign.TROUBLE]  # From this sign up, a line is shown with its trace.

    # Factors for where a sign stands.
    AFTER_THE_END = 0.35  # What follows the failed step is clean-up.
    EARLIER_STEP = 0.7  # That step passed, though a later one may report its failures.
    FAR_FROM_THE_END = 0.6  # What made a step fail mostly comes just before its end...
    NEAR_LINES = 300  # ...and this many lines from it, two thirds of that advantage are gone.
    FAILED_TEST = 0.9  # A failed test or a compiler's error counts wherever in the step it is.
    AMONG_PASSED_TESTS = 0.5  # Tests log errors on purpose.
    INSIDE = 0.5  # The failure that it is part of speaks for it.
    ONLY_A_NAME = 0.6  # Beside failures that are explained, a bare list of names adds little.
    FIRST_OF_A_CASCADE = 1.2  # Of many errors of one kind, the first is the likeliest cause of the rest.
    FREQUENT = 0.2  # Added for each tenfold of a cause's count: mending it mends the most.

    # Factors for what is shown with a line.
    BLOCK = 0.75  # Its trace or its body.
    OUTPUT = 0.7  # What a failed test printed, far from its verdict.
    VARIANT = 0.5  # Another failure of the same cause, in other words. It shows what varies.
    NEIGHBOUR = 0.45  # A line next to it, which may be unrelated...
    NEXT_NEIGHBOUR = 0.6  # ...and the next one more so.
    PADDING = 0.16  # Frames of libraries and test runners: the fault is seldom there.

    # Scores of the lines that lead up to a step's end, whatever they say.
    LAST_WORDS = 6.5  # Above everyday words of trouble, below any error.
    COMMAND = 6.5
    SCRIPT = 4.5
    FURTHER = 0.93  # For each line further from the end, or from the command.
    ODD_LINE = 4.0  # Not at the end, and with no sign of failure, but unlike the rest.
    SEVERAL_LOGS = 0.7  # They cannot all have their last words.

    # What is left of a passage's score when all its words have been shown already.
    STALE_FAILURE = 0.2  # Many failures differ only in a number.
    STALE_LEAD_UP = 0.6  # It matters for where it stands.
    NOVELTY = 0.5  # The power of the share of new words: one new name makes a line worth reading.

    # What each passage that is shown adds to the divisor of those like it.
    SAME_SIGN = 0.05
    SAME_FAMILY = 0.25  # So that the commonest kind of error does not bury the rarest.
    SAME_ASIDE = 0.25

    FREE_CHARS = 100  # An ordinary line. A longer passage is divided by its length in these...
    LENGTH = 0.25  # ...to this power: 16 lines must be worth twice as much as one.
    LARGEST_BLOCK = 0.6  # Of the budget. A longer trace would leave no room for the summary.
    WHOLE_BLOCKS = 0.4  # Of the budget. Up to here traces are shown whole, however long, and the best always is.

    # A line that nothing accounts for is worth 1 next to a failure, times these.
    UNEXPLAINED_SIGN = 4.0  # It has a sign of failure, though the ranking has passed it over.
    OWN_PLACE = 2.5  # It names a place in the user's code, or has a lesser sign.
    FAR_AWAY = 0.25  # Some tools give the reason long before they fail...
    AROUND_LINES = 12  # ...but most give it within about this many lines.
    COMMON_OPENING = 0.5  # The power of the number of lines that begin with its word, which divides it.
    WORTH_GUESSING = 0.14  # A far line that begins like two others. A lost cause costs more than a few idle lines.
    GUESSES_UP_TO = 4_500  # Characters. Lines that may well be idle stop here...
    FEW_GUESSES = 0.1  # ...but have this share of the budget in any case.

    # The least gain that a digest shows. Claude pays for every line, so the budget is a limit and not a goal.
    WORTH_SHOWING = 0.7
    WORTH_ADDING = 3.6  # From here a line is no guess, and is shown with all that belongs to it.


class Relevance:
    """How a passage is ranked for a question. By words alone, the best has 1."""

    SATURATION = 1.2  # BM25's k1, at its textbook value.
    LENGTH = 0.75  # BM25's b, likewise.
    UNRELATED = 0.15  # The cosine that texts reach with nothing in common. Only what is above it counts...
    MEANING_OF_CODE = 6.0  # ...times this in code, whose names are seldom the question's words...
    MEANING = 1.5  # ...and this elsewhere, where words alone do better than meaning alone.
    DEFINITION = 0.75  # Added to the factor of a passage that defines what the question names.
    ASIDE = 0.7  # A factor for tests, examples, changelogs and copies, which repeat the words of the source.
    NEIGHBOUR = 0.5  # A piece of a function or paragraph gains this much of its distance to a better one beside it.
    SAME_SHAPE = 0.9  # A factor for each entry before it that differs only in numbers, so that others get a turn.
    WORTH_SHOWING = 0.5  # Of the best score. Claude pays for every line, so the budget is a limit and not a goal.
    WEAK_WORDS = 0.7  # If no passage has this much of the question, the answer is probably in other words.
    MATCH = 0.75  # Of the most that any passage has of the question. From here it is counted if it is not shown.

    BESIDE_SIGNS = 10  # In a failed run, the best match of the question's own words is worth more than any sign.
    WORTH_SHOWING_OF_A_RUN = 0.07  # Of the best gain: a failure's small details are often what mends it.
