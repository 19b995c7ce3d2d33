"""Labelling through crashes and kills, on the fake engine, which gives a row the label that it names."""

from collections import Counter

from tests.support.world import eventually

LABELS = ["red", "blue"]
ROWS = [f"row {number} is {LABELS[number % 2]}" for number in range(60)]


def labels_of(world):
    return {row["text"]: row["label"] or row["error"] for row in world.rows()}


def right(rows):
    return {row: row.split()[-1] for row in rows}


async def test_a_crash_in_a_group_of_rows_loses_none_of_them(fake):
    rows = [*ROWS, "crash-once on red"]
    fake.write("in.txt", "\n".join(rows))
    await fake.batch("in.txt", labels=LABELS)
    assert labels_of(fake) == right(rows)
    assert len(fake.journal("spawn")) == 2


async def test_a_row_that_always_crashes_the_engine_fails_alone(fake):
    fake.write("in.txt", "\n".join([*ROWS[:30], "crash on red", *ROWS[30:]]))
    await fake.batch("in.txt", labels=LABELS)
    assert labels_of(fake) == right(ROWS) | {"crash on red": "the engine failed twice on this row"}


async def test_killed_labelling_resumes_and_asks_only_for_what_was_in_flight(fake):
    rows = [*ROWS, "hold blue"]
    fake.write("in.txt", "\n".join(rows))
    command = "batch", "Do it.", "in.txt", "-o", "out.csv", "--labels", "red,blue"
    running = fake.start(*command, cwd=fake.work)
    await eventually(lambda: "hold blue" in fake.prompts())
    running.kill()
    running.wait()
    assert len(fake.prompts()) > 12
    fake.release("blue")
    assert fake.cli(*command).stdout.startswith("61 rows done, 0 failed")
    assert labels_of(fake) == right(rows)
    assert sum(count > 1 for count in Counter(fake.prompts()).values()) <= 4
