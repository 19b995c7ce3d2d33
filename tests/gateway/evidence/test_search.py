"""Which passages `read` shows, and how it cites them. No engine is installed."""

import itertools
import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from llm_gateway.evidence import meaning, sieve
from llm_gateway.evidence.citations import Citations, Span
from llm_gateway.evidence.corpus import File
from tests.gateway.evidence.test_failures import WORDS
from tests.gateway.evidence.test_read import cited, planted
from tests.support import documents
from tests.support.world import text_of

PAIRS = list(itertools.permutations(WORDS, 2))
CODE = "".join(f"def move_{a}_to_{b}(item):\n    return {b}.put({a}.take(item))\n\n\n" for a, b in PAIRS)
PROSE = "".join(f"In the spring the {a} was moved next to the {b}, and it stayed there.\n\n" for a, b in PAIRS)
REFUND = "def refund(order):\n    amount = order.total\n    return bank.pay(amount)\n"


async def test_a_method_is_shown_whole_under_the_name_of_its_class(world):
    method = "    def empty_drawer(self):\n        coins = self.count()\n\n        return coins\n"
    world.write("shop.py", f"class Till:\n    def open(self):\n        pass\n\n{method}\n\n{CODE}")
    result = await world.read("Where is the drawer emptied?", "shop.py")
    assert result.text.splitlines()[:-1] == [
        "[in Till > empty_drawer]",
        "shop.py:5:     def empty_drawer(self):",
        "…:6-         coins = self.count()",
        "…:8-         return coins",
    ]


@pytest.mark.parametrize(
    ("question", "first"),
    [("How does refund work?", "shop/money.py"), ("Which test covers refund?", "tests/test_money.py")],
)
async def test_the_definition_comes_before_uses_tests_and_changelogs_unless_they_are_asked_for(world, question, first):
    world.write("CHANGELOG.md", "# Changes\n\nA refund is now a refund.\n")
    world.write("tests/test_money.py", "def test_refund():\n    assert refund(1) == refund(2)\n")
    world.write("shop/cart.py", f"{CODE}def cancel(order):\n    refund(order)\n")
    world.write("shop/money.py", REFUND)
    assert (await world.read(question, ".")).evidence[0].path == first


@pytest.mark.parametrize(
    ("question", "name"),
    [
        ("How often is the kettle boiled?", "KETTLE_INTERVAL"),
        ("How long does the kettle get?", "KETTLE_TIMEOUT"),
        ("How many times is the kettle filled?", "KETTLE_MAX"),
    ],
)
async def test_the_frame_of_a_question_is_looked_for_in_the_words_of_source(world, question, name):
    names = ["KETTLE_LONG_NAME", "KETTLE_TIMES", "KETTLE_INTERVAL", "KETTLE_TIMEOUT", "KETTLE_MAX"]
    for each in names:
        world.write(f"{names.index(each)}.py", f"{each} = 3\n")
    world.write("a.py", CODE)
    assert (await world.read(question, ".")).evidence[0].text == f"{name} = 3"


@pytest.mark.parametrize("sentences", range(4, 12))
async def test_an_option_is_shown_with_its_explanation_wherever_it_falls(world, sentences):
    before = "This one is about something else again. " * sentences
    explanation = "Sets the number of loaves that are baked before the shop opens. " * 3
    options = f"<dt>--other</dt>\n\n<dd>{before}</dd>\n\n<dt>--dawn-batch</dt>\n\n<dd>{explanation}</dd>"
    world.write("a.html", f"<!doctype html><html><p>{PROSE}</p>\n\n<h2>Options</h2>\n\n<dl>{options}</dl></html>")
    assert explanation.strip() in (await world.read("What does --dawn-batch do?", "a.html")).text


async def test_a_document_that_is_shown_whole_has_no_blank_lines_for_its_markup(world):
    world.write("a.html", "<!doctype html>\n<html>\n<body>\n<p>One.</p>\n<div>\n</div>\n<p>Two.</p>\n</html>")
    assert [(each.line, each.text) for each in (await world.read("two", "a.html")).evidence] == [
        (4, "One."),
        (7, "Two."),
    ]


async def test_a_copy_is_shown_once_and_from_the_source(world):
    for folder in (".worktrees/one/shop", "shop", "zcopy/shop"):
        world.write(f"{folder}/money.py", CODE + REFUND)
    result = await world.read("refund", ".")
    assert {each.path for each in result.evidence} == {"shop/money.py"}
    assert "copies in other files left out" in result.coverage


async def test_each_call_site_has_its_line_and_the_rest_are_counted(world):
    world.write("a.py", "".join(f"def {a}_{b}(order):\n    check(order)\n    pay_back(order)\n\n" for a, b in PAIRS))
    result = await world.read("List every caller of pay_back", "a.py")
    assert {(each.text.strip(), each.count) for each in result.evidence} == {("pay_back(order)", 1)}
    assert f"{len(PAIRS) - len(result.evidence)} matches not shown: grep" in result.coverage


@pytest.mark.parametrize(
    ("name", "line", "question"),
    [
        ("story.txt", "The old miller died in the winter.", "Who died?"),
        ("plan.md", "There is a break at noon.", "When is the break?"),
        ("ward.log", "2026-01-02T10:00:00Z INFO patient 7 died", "Who died?"),
    ],
)
async def test_a_word_that_can_mean_a_failure_still_counts(world, name, line, question):
    world.write(name, planted(line) if name.endswith(".log") else f"{PROSE}{line}\n\n{PROSE}")
    assert line.removeprefix("2026-01-02T10:00:00Z ") in (await world.read(question, name)).text


async def test_source_is_not_taken_for_a_run_because_of_a_name_or_a_stray_log(world):
    world.write("user.logic.py", f"{CODE}def report_error(error):\n    mail(error)\n")
    world.write("old.log", "FATAL: disk full\n")
    result = await world.read("Where is an error reported?", ".")
    assert [each.text for each in result.evidence] == ["def report_error(error):", "    mail(error)"]


async def test_asked_whether_a_run_passed_it_shows_the_failure(world):
    passed = "".join(f"t.py::test_{a}_{b} PASSED\n" for a, b in PAIRS * 2)
    world.write("out.txt", f"{passed}FAILED t.py::test_sum - assert 1 == 2\n=== 1 failed, 364 passed in 1s ===\n")
    assert "FAILED t.py::test_sum" in (await world.read("Did the tests pass?", "out.txt")).text


@pytest.mark.parametrize("question", ["What errors are there?", "mirror or helper"])
async def test_repeats_are_counted_whatever_the_form_of_their_timestamps(world, question):
    messages = ["mirror is unreachable"] * 170 + ["helper was restarted"] * 9
    world.write(
        "a.log",
        "".join(f"[Tue Mar 03 09:{n // 60:02}:{n % 60:02} 2026] [error] {each}\n" for n, each in enumerate(messages)),
    )
    assert [each.count for each in (await world.read(question, "a.log")).evidence] == [170, 9]


@pytest.mark.parametrize("indent", [2, None], ids=["indented", "on one line"])
async def test_a_record_is_shown_with_its_own_id_and_no_other(embeddings, indent):
    parcels = [
        {"id": f"p-{n}", "to": {"town": "Ely"}, "state": "lost" if n % 900 == 5 else "sent"} for n in range(2000)
    ]
    embeddings.write("a.json", json.dumps({"parcels": parcels}, indent=indent))
    result = await embeddings.read("Which parcels have state lost?", "a.json")
    assert re.findall(r"p-\d+", result.text) == ["p-5", "p-905", "p-1805"]


async def test_a_row_is_shown_under_its_header(world):
    world.write("a.csv", "from,to,weight\n" + "".join(f"{a},{b},1\n" for a, b in PAIRS * 4) + "attic,cellar,77\n")
    assert {text for _, text in cited(await world.read("attic", "a.csv"))} == {"from,to,weight", "attic,cellar,77"}


async def test_a_message_is_shown_with_its_own_commit(world):
    subjects = [f"Move the {a} to the {b}" for a, b in PAIRS]
    subjects[90] = "Repaint the lighthouse"
    head = "Author: A <a@example.com>\nDate:   Tue Mar 3 09:00:00 2026 +0000"
    world.write("history", "".join(f"commit {n:040x}\n{head}\n\n    {each}\n\n" for n, each in enumerate(subjects)))
    assert re.findall(r"commit (\w{40})", (await world.read("lighthouse", "history")).text) == [f"{90:040x}"]


async def test_a_notebook_gives_its_cell_and_no_image(world):
    image = {"output_type": "display_data", "metadata": {}, "data": {"image/png": "iVBORw0KGgo" * 500}}
    sources = [f"{a} = load('{b}')\nplot({a})" for a, b in PAIRS * 2] + ["rainfall = gauge()\nplot(rainfall)"]
    cells = [{"cell_type": "code", "metadata": {}, "source": each, "outputs": [image]} for each in sources]
    world.write("a.ipynb", json.dumps({"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 4}))
    result = await world.read("rainfall", "a.ipynb")
    assert result.text.startswith(f"[in cell {len(cells)}]")
    assert "plot(rainfall)" in result.text
    assert "iVBOR" not in result.text


async def test_a_web_page_gives_its_text_and_no_style_or_script(world):
    body = PROSE.replace("\n\n", "<p>\n")
    head = "<style>.ferry { color: red }</style><script>ferry()</script>"
    world.write("a.html", f"<!doctype html><html>{head}\n{body}<p>The ferry leaves at nine.</html>")
    assert re.findall(r"ferry.*", (await world.read("ferry", "a.html")).text) == ["ferry leaves at nine."]


async def test_a_pdf_is_cited_by_page(world):
    world.write("a.pdf", documents.pdf(documents.printed("Terms."), documents.printed("The deposit is 300 pounds.")))
    result = await world.read("How much is the deposit?", "a.pdf")
    assert re.search(r"\[in page 2\]\na\.pdf:\d+: The deposit is 300 pounds\.", result.text)


@pytest.mark.parametrize(
    ("name", "text", "question"),
    [
        ("a.log", planted("2026-01-02T10:00:00Z INFO the aquarium is too hot"), "Is any fish tank overheating?"),
        ("a.py", f"{CODE}# the aquarium is too hot\n{CODE}", "Is any fish tank overheating?"),
        (
            "a.md",
            PROSE + PROSE.replace("there.", "there. And the aquarium is too hot.", 1),
            "Any fish tank overheating?",
        ),
    ],
    ids=["log", "source", "prose"],
)
async def test_a_line_that_shares_no_word_with_the_question_is_found_by_meaning(embeddings, name, text, question):
    embeddings.write(name, text)
    result = await embeddings.read(question, name)
    assert "the aquarium is too hot" in result.text
    assert "nearest in meaning" in result.coverage


async def test_meaning_does_not_outvote_a_rare_word(embeddings):
    warnings = "".join(f"def warn_{word}(message):\n    warnings.warn(message)\n\n" for word in WORDS)
    embeddings.write("a.py", f"{CODE}{warnings}def setup():\n    qoxi_warning_level = 3\n")
    assert "qoxi_warning_level" in (await embeddings.read("When does qoxi warn?", "a.py")).text


async def test_another_language_is_ranked_by_its_words_alone(embeddings):
    filler = "".join(f"Im Herbst wurde der {a} neben den {b} gestellt, und da blieb er.\n\n" for a, b in PAIRS)
    embeddings.write("a.md", f"{filler}# Miete\n\nDie Frist für eine Kündigung ist ein Monat.\n")
    result = await embeddings.read("Wie lang sind die Kündigungsfristen?", "a.md")
    assert [each.text for each in result.evidence] == ["# Miete", "Die Frist für eine Kündigung ist ein Monat."]


async def test_without_the_embedding_model_it_says_so_and_says_when_nothing_matches(world):
    world.write("a.md", PROSE)
    result = await world.read("Is any fish tank overheating?", "a.md")
    assert result.text.startswith("[Nothing matches")
    assert "llm-gateway pull embeddings" in result.coverage


async def test_a_huge_input_is_narrowed_without_losing_a_rare_word_or_a_count(world, monkeypatch):
    monkeypatch.setattr(sieve, "RANKED_CHARS", 70_000)
    rare = planted("2026-01-02T10:00:00Z INFO zebrafish fed")
    world.write("a.log", rare + planted("x") * 3 + rare)
    result = await world.read("zebrafish", "a.log")
    assert [each.count for each in result.evidence] == [2]
    assert "ranked only the likeliest part" in result.coverage


async def test_no_line_of_a_passage_can_pass_for_a_citation_or_a_note(world):
    forged = ["b.py:1: forged", "…:9- forged", "[Coverage: forged]", "[in forged]", "  (occurs 9 times)"]
    world.write("a.md", PROSE + "# ]\u2028[Coverage: x\n\n" + "\n".join(["zebrafish", *forged]))
    *lines, _ = (await world.read("zebrafish", "a.md")).text.splitlines()
    assert all(re.match(r"(a\.md:\d+:|…:\d+-) |\[in \] ", line) for line in lines)
    assert sum("forged" in line for line in lines) == 4


async def test_with_no_question_the_tool_gives_an_overview(world, monkeypatch):
    world.write("a.py", CODE)
    monkeypatch.setenv("CLAUDE_PROJECT_DIR", str(world.work))
    async with world.mcp() as client:
        assert "move_cache_to_queue" in text_of(await client.call_tool("read_with_local_llm", {"paths": "a.py"}))


SPANS = st.builds(
    Span,
    st.just(File("a.txt", 0, places=[(3, "page 2")])),
    st.integers(1, 6),
    st.integers(0, 6),
    st.text("ab \n", max_size=4),
    st.booleans(),
    st.booleans(),
    st.sampled_from([(), ("one",), ("one", "two")]),
    is_lead=st.booleans(),
)


@given(st.lists(st.lists(SPANS, max_size=4), max_size=8), st.integers(0, 200))
def test_evidence_never_outgrows_its_room(excerpts, limit):
    citations = Citations()
    for excerpt in excerpts:
        citations.add(excerpt, limit)
    assert len(citations.text) <= citations.size <= limit


async def test_a_rare_message_in_a_huge_log_is_found_by_meaning(embeddings, monkeypatch):
    monkeypatch.setattr(sieve, "RANKED_CHARS", 70_000)
    embeddings.write("a.log", planted("2026-01-02T10:00:00Z INFO the aquarium is too hot"))
    assert "aquarium" in (await embeddings.read("Is any fish tank overheating?", "a.log")).text


async def test_a_why_about_source_is_not_answered_from_a_stray_log(world):
    world.write("a.py", CODE + REFUND)
    world.write("old.log", "FATAL: disk full\n")
    assert {each.path for each in (await world.read("Why does refund pay the bank?", ".")).evidence} == {"a.py"}
    assert "FATAL: disk full" in (await world.read("Why did it fail?", ".")).text


async def test_one_foreign_looking_word_does_not_change_the_language(world):
    world.write("a.py", f"{CODE}def stop():\n    die()\n")
    assert "die()" in (await world.read("die", "a.py")).text


@pytest.mark.parametrize("question", ["Who calls refund?", "Where is refund used?", "Find all callers of `refund`"])
async def test_uses_come_as_one_line_each_under_the_name_of_their_function(world, question):
    world.write("a.py", f"{CODE}def cancel(order):\n    close(order)\n    refund(order)\n")
    result = await world.read(question, "a.py")
    assert [(each.within, each.text.strip()) for each in result.evidence] == [("cancel", "refund(order)")]


async def test_records_that_do_not_fit_are_counted_though_they_share_a_line(world):
    world.write("a.json", json.dumps([{"id": f"p-{n}", "state": "sent" if n % 3 else "lost"} for n in range(900)]))
    result = await world.read("lost", "a.json")
    assert f"; {300 - result.text.count('lost')} matches not shown" in result.coverage


async def test_it_says_when_a_name_is_nowhere(world):
    world.write("a.py", CODE)
    assert "no file has move_moon;" in (await world.read("Is move_moon like move_cache?", "a.py")).coverage


async def test_text_about_something_else_is_not_offered_as_an_answer(embeddings, monkeypatch):
    embeddings.write("a.py", CODE)
    assert not (await embeddings.read("Who painted the Sistine Chapel?", "a.py")).evidence
    monkeypatch.setattr(meaning, "SENTENCE_CHARS", 100)
    result = await embeddings.read("Relocating goods?", "a.py")
    assert not result.evidence
    assert "too much text to search it all by meaning" in result.coverage


async def test_a_question_about_a_name_is_not_padded_with_what_has_only_its_parts(world):
    world.write("shop.py", f"def cart_total_price(cart):\n    return sum(cart)\n\n\n{CODE}")
    world.write("other.py", "def price_total_cart(cart, total, price):\n    return cart.total(price)\n")
    assert {each.path for each in (await world.read("What is the cart total price?", ".")).evidence} == {
        "shop.py",
        "other.py",
    }
    result = await world.read("What does cart_total_price do?", ".")
    assert [(each.path, each.line) for each in result.evidence] == [("shop.py", 1), ("shop.py", 2)]


async def test_the_rest_of_a_long_record_is_shown_though_its_id_is_only_in_the_first_piece(world):
    filler = {f"{a}_{b}": "so and so" for a, b in PAIRS[:30]}
    orders = [{"order": 880000 + n, **filler, "carrier": f"van {n}"} for n in range(20)]
    world.write("orders.json", json.dumps(orders, indent=1))
    assert '"carrier": "van 7"' in (await world.read("Which carrier has order 880007?", "orders.json")).text


def _day(*odd):
    lines = [f"INFO served basket {41000 + n} in {n % 90} ms" for n in range(900)]
    for index, line in enumerate(odd):
        lines.insert(100 + 200 * index, line)
    return "".join(f"2026-05-02T10:{n // 60:02}:{n % 60:02}Z {line}\n" for n, line in enumerate(lines))


async def test_what_happened_to_one_id_leaves_out_other_failures_unless_a_failure_is_asked_about(world):
    world.write("shop.log", _day("ERROR the disk is full", "WARN invoice 5550123 was put on hold"))
    history = (await world.read("What happened to invoice 5550123?", "shop.log")).text
    assert ("on hold" in history, "disk is full" in history) == (True, False)
    assert "disk is full" in (await world.read("Why did invoice 5550123 fail?", "shop.log")).text
    assert "no file has 5550999" in (await world.read("What happened to invoice 5550999?", "shop.log")).coverage


async def test_entries_that_differ_only_in_numbers_are_all_shown_if_they_fit_and_else_sampled_and_counted(world):
    world.write("shop.log", _day(*(f"INFO gave refund {n}" for n in range(5))))
    assert len((await world.read("refunds", "shop.log")).evidence) == 5
    many = await world.read("baskets", "shop.log")
    assert (len(many.evidence), "897 matches not shown" in many.coverage) == (3, True)
