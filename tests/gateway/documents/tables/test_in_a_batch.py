import pytest

from llm_gateway.errors import GatewayError, UsageError
from tests.support.world import text_of


async def test_the_summary_shows_a_guessed_header_and_header_row_corrects_it(fake):
    fake.write("in.csv", "apple\npear\n")
    assert "Took row 1 as the header ('apple')" in (await fake.batch()).text
    assert fake.cli("batch", "Do it.", "in.csv", "-o", "out.csv", "--header-row", "0", "--restart").returncode == 0
    assert [row["column_1"] for row in fake.rows()] == ["apple", "pear"]


async def test_the_mcp_tool_takes_a_header_row(fake, monkeypatch):
    fake.write("in.csv", "apple\npear\n")
    monkeypatch.setenv("CLAUDE_PROJECT_DIR", str(fake.work))
    arguments = {"instruction": "Do it.", "input_path": "in.csv", "output_path": "out.csv", "header_row": 0}
    async with fake.mcp() as client:
        assert text_of(await client.call_tool("batch_with_local_llm", arguments)).startswith("2 rows done")


async def test_a_negative_header_row_is_refused(fake):
    with pytest.raises(UsageError, match="0 for none"):
        await fake.batch(header_row=-1)


async def test_a_row_far_beyond_the_context_is_kept_whole_and_never_sent(fake):
    fake.write("in.txt", (giant := "word " * 200_000) + "\nshort\n")
    await fake.batch("in.txt", "out.jsonl")
    first, second = fake.rows("out.jsonl")
    assert (first["text"], second["error"]) == (giant, None)
    assert first["error"].startswith("too long: its 999,999 characters")


@pytest.mark.parametrize(
    ("files", "options"),
    [
        ({"in.csv": "exported with KEY\n\nid,text\n1,hello\n"}, {"column": "absent"}),
        ({"in.csv": "KEY,b\nc,d\n"}, {"column": "absent"}),
        ({"in.csv": "text\nhello\n", "e.csv": "input,output\na,KEY\n"}, {"examples": "e.csv", "labels": ["a", "b"]}),
        (
            {"in.csv": "text\nhello\n", "e.csv": 'input,output\na,"{""n"": ""KEY""}"\n'},
            {"examples": "e.csv", "schema": {"properties": {"n": {"type": "integer"}}}},
        ),
    ],
    ids=["title", "heading", "label", "schema"],
)
async def test_a_message_that_quotes_a_file_shows_no_part_of_a_secret(fake, files, options):
    for name, content in files.items():
        fake.write(name, content.replace("KEY", "ghp" + "_" + "Zx9Q" * 9))
    with pytest.raises(GatewayError, match="…") as caught:
        await fake.batch(**options)
    assert "Zx9Q" not in str(caught.value)
