import pytest

from llm_gateway.evidence import clean

DATED = [
    "2031-03-04T05:06:07.123Z",
    "2031-03-04 05:06:07,123",
    "2031-03-04 05:06:07 CEST",
    "2031/03/04 - 05:06:07",
    "04/Mar/2031:05:06:07 +0100",
    "04-Mar-2031 05:06:07.123",
    "04.03.2031 05:06:07",
    "3/4/2031 5:06:07 PM",
    "31/03/04 05:06:07",
    "Tue Mar 04 05:06:07.123456 2031",
    "Tue Mar  4 05:06:07 UTC 2031",
    "Tue, 04 Mar 2031 05:06:07 GMT",
    "Tuesday, March 4, 2031 5:06:07 AM",
]
LEADING = ["Mar  4 05:06:07", "Mar 04, 2031 5:06:07 AM", "03-04 05:06:07.123", "05:06:07", "1930367167.123"]


@pytest.mark.parametrize("stamp", DATED + LEADING)
@pytest.mark.parametrize("form", ["{} ERR disk full", "[{}] ERR disk full"])
def test_a_leading_stamp_goes_and_the_level_stays(stamp, form):
    assert clean.unstamped(form.format(stamp)) == "ERR disk full"


@pytest.mark.parametrize("stamp", DATED)
def test_lines_that_differ_in_an_inner_stamp_are_repeats(stamp):
    assert clean.timeless(f"web1 [{stamp}] disk full") == "web1 [] disk full"


@pytest.mark.parametrize("line", ["1930367167 Ada paid", "May 4 people come", "Sun 12 rays", "1.2.3 is out"])
def test_what_only_resembles_a_stamp_stays(line):
    assert clean.timeless(line) == line
