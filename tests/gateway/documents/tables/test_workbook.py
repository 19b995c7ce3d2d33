import pytest

from tests.support.workbooks import workbook


def test_each_row_of_a_merged_cell_has_its_value(read):
    content = workbook(
        ["Stock"],
        ["shelf", "part", "state"],
        ["top", "nut", "new"],
        [None, "bolt"],
        [],
        [None, "pin", "old"],
        [None, "loose", "old"],
        merged=["A1:C1", "A3:A6", "C3:C4"],
    )
    assert [list(row.values()) for row in read(content, "in.xlsx")] == [
        ["top", "nut", "new"],
        ["top", "bolt", "new"],
        ["top", "pin", "old"],
        ["", "loose", "old"],
    ]


def test_a_row_that_is_merged_whole_with_the_next_is_one_row(read):
    assert len(read(workbook(["id", "text"], [1, "a"], [], [2, "b"], merged=["A2:A3", "B2:B3"]), "in.xlsx")) == 2


@pytest.mark.parametrize(
    ("days", "number_format", "shown"),
    [
        (2.0625, "[h]:mm", "49:30"),
        (0.0625, "[hh]:mm:ss;@", "01:30:00"),
        (0.0625, "[mm]:ss", "90:00"),
        (-0.0625, "[h]:mm", "-1:30"),
        (61.5 / 86400, "[s].0", "61.5"),
    ],
)
def test_a_duration_reads_as_it_is_shown(read, days, number_format, shown):
    assert read(workbook(["id", "took"], [1, days], formats={"B2": number_format}), "in.xlsx")[0]["took"] == shown
