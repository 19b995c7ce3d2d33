from unittest import mock

from hypothesis import given
from hypothesis import strategies as st

from llm_gateway.evidence import clean, corpus
from llm_gateway.progress import Progress

PIECES = st.sampled_from(["\n", "\r\n", "\r", "\f", "\u2028", "é", "word ", "x" * 30, "\0", "10:00:00 "])


def is_quoted(quote, line):
    return all("".join(part.split()) in "".join(line.split()) for part in quote.split(clean.ELLIPSIS))


@given(st.lists(PIECES, max_size=60).map("".join), st.integers(8, 60), st.none() | st.integers(0, 100))
def test_whatever_is_shown_stands_in_the_line_that_grep_would_number(text, width, focus):
    with mock.patch.multiple(corpus, _PAGE=40, _LONGEST_LINE=50, _FRAGMENT=24, _OVERLAP=4):
        (loaded := corpus.Corpus()).add("a", [text], Progress())
    lines = text.removesuffix("\n").split("\n") if text else []
    assert {line.number for line in loaded} == set(range(1, len(lines) + 1))
    for line in loaded:
        shown = clean.excerpt(clean.one_line(clean.unstamped(line.raw)), width, focus)
        assert len(shown) <= width
        assert len(shown.splitlines()) <= 1
        assert is_quoted(shown, lines[line.number - 1])
