import csv
import io

import pytest

PROSE = ["Dear Ada,\nit broke, again.\nYours, Bob", 'a 3" nail', "yes, please", "in\tdent\n\tmore\n\tand more", "ok"]


def joined(separator, rows):
    return "".join(separator.join(cells) + "\n" for cells in rows)


@pytest.mark.parametrize(("name", "separator"), [("in.csv", ","), ("in.csv", ";"), ("in.tsv", "\t")])
@pytest.mark.parametrize("key", ["{}", "part-{}"])
@pytest.mark.parametrize("after", [[], ["new"]])
def test_a_stray_quote_that_a_later_cell_closes_merges_no_rows(read, name, separator, key, after):
    texts = ["fine", '"Sturdy and cheap', "good", "bad", "so so", 'it measures 8"', "last"]
    rows = [[key.format(number), text, *after] for number, text in enumerate(texts)]
    found = read(joined(separator, [["id", "text", *(["state"] if after else [])], *rows]), name)
    assert [list(row.values()) for row in found] == rows
    assert "lines 3 to 7" in read.notes


@pytest.mark.parametrize("content", ['text\nfine\n"Sturdy\nit is 8"\n', 'who,text\nA,fine\nB,"Sturdy\nC,it is 8"\n'])
def test_lines_that_may_be_one_cell_or_several_rows_are_named(read, content):
    assert len(read(content)) == 2
    assert "one row of lines 3 to 4" in read.notes


def test_a_quote_in_a_plain_tsv_is_text(read):
    rows = [
        ["1", '"Never again"', "a, b"],
        ["2", '"Well, well"', "x"],
        ["3", '"open', 'shut"'],
        ["4", '"A" grade', "y"],
    ]
    assert [list(row.values()) for row in read(joined("\t", [["id", "text", "more"], *rows]), "in.tsv")] == rows


@pytest.mark.parametrize("separator", ",;\t")
@pytest.mark.parametrize("quoting", [csv.QUOTE_MINIMAL, csv.QUOTE_ALL, csv.QUOTE_NONNUMERIC])
def test_what_a_proper_writer_quoted_comes_back_as_it_was(read, separator, quoting):
    csv.writer(text := io.StringIO(), delimiter=separator, quoting=quoting).writerows(
        [["id", "text"], *enumerate(PROSE)]
    )
    assert [row["text"] for row in read(text.getvalue())] == PROSE


def test_a_number_at_the_start_of_a_second_line_does_not_make_it_a_row(read):
    assert read('id,text\n1,"I paid\n1,200 in all"\n') == [{"id": "1", "text": "I paid\n1,200 in all"}]


def test_excel_quotes_a_comma_even_between_tabs(read):
    assert read('id\ttext\n1\t"yes, please"\n', "in.tsv") == [{"id": "1", "text": "yes, please"}]


def test_a_quote_that_opens_in_every_row_loses_none(read):
    assert len(read("id,text\n" + 'x","y\n' * 20_000)) == 20_000
