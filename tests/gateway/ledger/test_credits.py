"""What each job is credited with."""

import pytest

from llm_gateway.ledger import queries, savings
from llm_gateway.tasks.stats import stats
from tests.support.documents import pdf, printed
from tests.support.world import eventually

NEEDLE = "the zebrafish tank is at 24 degrees"


def log(lines):
    return "".join(
        f"{NEEDLE}\n" if n == 700 else f"INFO request {n} was served by node {n % 7}\n" for n in range(lines)
    )


async def read(world, question, path):
    await world.read(question, path, window=(window := world.window()))
    return (await stats(window)).recent[0]


async def test_a_read_earns_a_grep_and_a_look_however_large_the_file(world):
    world.write("small.log", log(1000))
    world.write("large.log", log(60_000))
    small, large = [await read(world, "How warm is the zebrafish tank?", name) for name in ("small.log", "large.log")]
    assert 250 < small.estimated_saving < 500
    assert large.estimated_saving == pytest.approx(small.estimated_saving, rel=0.25)


async def test_a_word_that_grep_finds_everywhere_earns_more_but_only_a_screenful(world):
    world.write("a.log", log(5000))
    rare, common = await read(world, "zebrafish", "a.log"), await read(world, "served", "a.log")
    assert rare.estimated_saving < common.estimated_saving < 2 * rare.estimated_saving


@pytest.mark.parametrize("question", ["Where are the llamas?", "Which node feeds llamas, alpacas and camels?"])
async def test_a_miss_earns_nothing_and_costs_its_result(world, question):
    world.write("a.log", log(1000))
    call = await read(world, question, "a.log")
    assert (call.estimated_saving, call.remark, call.net_saving < 0) == (0, "miss, no credit", True)


async def test_the_same_question_earns_again_only_once_the_file_has_changed(world):
    path = world.write("a.log", log(1000))
    assert (await read(world, "Where is the zebrafish tank?", "a.log")).estimated_saving > 0
    again = await read(world, "zebrafish TANKS", path)
    assert (again.estimated_saving, again.remark) == (0, "repeat, no credit")
    world.write("a.log", log(1100))
    assert (await read(world, "zebrafish tank", "a.log")).estimated_saving > 0
    assert b"zebra" not in world.window().ledger.path.read_bytes()


async def test_code_that_has_to_be_found_without_a_name_earns_a_second_call(world):
    functions = (f"def step_{n}(rows):\n    return rows[{n}]\n\n" for n in range(200))
    world.write("a.py", "".join(functions) + "def feed_zebrafish(tank):\n    return tank.fill()\n")
    named, vague = [await read(world, each, "a.py") for each in ("feed_zebrafish", "Who feeds the zebrafish?")]
    assert 0 < 2 * named.estimated_saving < vague.estimated_saving


async def test_a_document_earns_the_command_that_turns_it_into_text(world):
    world.write("a.txt", NEEDLE)
    world.write("a.pdf", pdf(printed(NEEDLE)))
    text, document = await read(world, "zebrafish", "a.txt"), await read(world, "zebrafish", "a.pdf")
    assert document.estimated_saving == pytest.approx(2 * text.estimated_saving, rel=0.1)


async def test_a_question_without_files_is_a_loss(fake):
    await fake.ask(window=(window := fake.window()))
    totals = (await stats(window)).all_time
    assert (totals.estimated_saving, totals.net_saving < 0) == (0, True)


async def test_a_trial_the_rest_and_a_restart_earn_what_one_run_does(fake):
    async def earned(source, output, **options):
        await fake.batch(source, output, **options)
        return (await stats(fake.last_window)).recent[0].estimated_saving

    for name in "ab":
        fake.write(f"{name}.txt", "".join(f"row {name}{n}\n" for n in range(12)))
    steps = [await earned("a.txt", "trial.csv", limit=3), await earned("a.txt", "a.csv")]
    assert await earned("a.txt", "a.csv", instruction="Do it better.", restart=True) == 0
    assert sum(steps) == await earned("b.txt", "b.csv") > steps[0] > 0


async def test_the_same_write_to_another_file_earns_nothing_more(fake):
    fake.write("notes.txt", log(20))
    for output in ("one.txt", "two.txt"):
        await fake.commission(output, "notes.txt")
    await eventually(lambda: fake.window().ledger.query(lambda database: queries.recent(database, 2)[1:]))
    second, first = (await stats(fake.window())).recent
    assert first.estimated_saving > second.estimated_saving == 0


def test_a_summary_is_not_credited_with_reading_all_of_a_huge_input():
    assert savings.for_writing("Summarise.", [log(30_000)], "All is well.").read == 7500


def test_lines_that_were_copied_or_repeated_earn_nothing():
    source = log(1000)
    assert savings.for_writing("Correct.", [source], source) == savings.Credit()
    one, padded = (savings.for_writing("Correct.", [source], text) for text in ("New.\n", source + "New.\n" * 50))
    assert one == padded


def test_no_job_earns_more_than_a_context_holds():
    credit = savings.by_hand(0, 10**9, 10**8, ["huge"])
    assert credit.read + credit.written == pytest.approx(200_000, abs=2)
