"""The whole job, with a URL model whose answers each test sets."""

import asyncio
import codecs
import inspect
import json
import os
import subprocess
import tarfile

import httpx
import pytest
import respx

from llm_gateway.errors import GatewayError
from llm_gateway.files.guard import Guard
from tests.support.world import eventually, text_of

PARAGRAPH = "The quick brown fox jumps over the lazy dog, which sleeps by river number {}. It is warm there.\n\n"


def document(sections):
    return "".join(
        f"## Section {n}\n\n{''.join(PARAGRAPH.format(10 * n + m) for m in range(10))}" for n in range(sections)
    )


@pytest.fixture
def serve(world):
    """Takes a function from the last message to the answer, or to the answer and why it ended."""
    (world.models / "models.toml").write_text('[far]\nurl = "http://far.test/v1"\ncontext = 4096\n')
    world.set(model="far")

    def start(answer_to):
        asked = []

        def reply(request):
            asked.append(text := json.loads(request.content)["messages"][-1]["content"])
            answer, ending = found if isinstance(found := answer_to(text), tuple) else (found, "stop")
            choice = {"delta": {"content": answer}, "finish_reason": ending}
            return httpx.Response(200, text=f"data: {json.dumps({'choices': [choice]})}\n\ndata: [DONE]\n\n")

        respx.post("http://far.test/v1/chat/completions").mock(side_effect=reply)
        return asked

    with respx.mock:
        yield start


def written(world, name="out.md"):
    return (world.work / name).read_bytes().decode()


async def test_the_file_holds_the_content_alone_and_the_result_is_short(world, serve):
    serve(lambda text: "<think>Hm.</think>Sure! Here is the file:\n\n```markdown\n" + document(9) + "```")
    result = await world.commission("notes/out.md")
    assert written(world, "notes/out.md") == document(9).rstrip() + "\n"
    assert len(result.text) < 1000
    assert "## Section 0" in result.text
    assert os.listdir(world.work / "notes") == ["out.md"]


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
@pytest.mark.parametrize("name", ["a.md", "a.py"])
async def test_a_model_that_copies_gives_the_file_back_unchanged(world, serve, name, ending):
    markdown = f"{document(9)}```py\nx = 1\n```\n\n| a | b |\n|---|---|\n| 1 | <|im_end|> |\n\n{document(3)}end"
    text = (markdown if name == "a.md" else inspect.getsource(tarfile)).replace("\n", ending)
    asked = serve(lambda text: text)
    result = await world.commission(f"new-{name}", world.write(name, text), split="each")
    assert written(world, f"new-{name}") == text
    assert len(asked) > 5
    assert result.warnings == ["It is the same as the input."]


async def test_code_blocks_links_and_order_survive(world, serve):
    ending = "Read [this](docs/a.md).\n\n```sh\nmake all\n```\n"
    serve(str.upper)
    result = await world.commission("out.md", world.write("a.md", document(6) + ending), split="each")
    assert written(world) == document(6).upper() + "READ [THIS](docs/a.md).\n\n```sh\nmake all\n```\n"
    assert (result.warnings, result.notes) == ([], ["Code blocks copied unchanged: 1."])


async def test_a_damaged_part_is_done_again_in_paragraphs_and_else_kept_and_named(world, serve):
    serve(lambda text: text.upper().replace("## SECTION 1\n", "SECTION 1\n").replace("NUMBER 25", "NUMBER 52"))
    result = await world.commission("out.md", world.write("a.md", document(4)), split="each")
    assert "## Section 1\n" in written(world)
    assert "NUMBER 19." in written(world)
    assert result.warnings == [
        "Left as it was, since the model kept damaging it: lines 23-33.",
        "A number was changed or lost: lines 45-65.",
    ]


async def test_what_the_model_removes_from_every_part_was_asked_for(world, serve):
    serve(lambda text: text.replace("## ", ""))
    await world.commission("out.md", world.write("a.md", document(4)), split="each")
    assert written(world) == document(4).replace("## ", "")


@pytest.mark.parametrize("table", ["| a | b |\n|---|---|\n| c | d |\n| e | f |\n", "a | b\n--|--\nc | d\ne | f\n"])
async def test_a_documents_only_table_survives_unless_the_instruction_is_against_it(world, serve, table):
    serve(lambda text: "\n".join(line for line in text.split("\n") if "c | d" not in line))
    source = world.write("a.md", document(2) + table)
    result = await world.commission("out.md", source, split="each")
    assert written(world).endswith(table)
    assert "Left as it was" in result.text
    await world.commission("less.md", source, split="each", instruction="Remove the first row.")
    assert "c | d" not in written(world, "less.md")


async def test_a_part_that_skips_a_paragraph_is_done_again_in_smaller_ones(world, serve):
    skipped = PARAGRAPH.format("x") * 2
    text = document(3) + "## Last\n\n" + skipped + PARAGRAPH.format("y") * 9
    serve(lambda text: (text.replace(skipped, "") if len(text) > 1000 else text).upper())
    await world.commission("out.md", world.write("a.md", text), split="each")
    assert written(world) == text.upper()


async def test_comments_in_code_are_no_headings(world, serve):
    text = "".join(f"# {word}\ndef f{n}():\n" + "    x = 1\n" * 100 for n, word in enumerate(["keep", "old", "keep"]))
    serve(lambda text: text.replace("# old\n", ""))
    await world.commission("out.py", world.write("a.py", text), split="each")
    assert written(world, "out.py") == text.replace("# old\n", "")


async def test_code_blocks_are_converted_with_the_rest_into_other_markup(world, serve):
    serve(lambda text: text.replace("```sh\n", "<pre>").replace("\n```", "</pre>"))
    await world.commission("out.html", world.write("a.md", "Run:\n\n```sh\nls\n```\n"), split="each")
    assert written(world, "out.html") == "Run:\n\n<pre>ls</pre>\n"


@pytest.mark.parametrize(
    ("text", "remark"),
    [
        ("One.\n\n```\nls\n\nTwo.\n", "never closed: lines 3-6"),
        ("---\ntitle: A\n---\nOne.\n", "front matter is copied"),
        ("Größe, Maße, Öl ".encode() + b"\xff\n", "Unreadable characters"),
        (document(2), "shrank to"),
    ],
    ids=["unclosed", "front matter", "undecodable", "shrunk"],
)
async def test_what_was_not_done_or_not_kept_is_said(world, serve, text, remark):
    serve(lambda text: text[:50])
    assert remark in (await world.commission("out.md", world.write("a.md", text), split="each")).text


@pytest.mark.parametrize(
    ("instruction", "warnings"),
    [
        ("Translate into German.", ["It seems not to be translated: lines 23-43."]),
        ("Bitte übersetze das ins Deutsche.", ["It seems not to be translated: lines 23-43."]),
        ("Correct this translation. Do not translate names.", []),
    ],
)
async def test_a_part_that_stays_in_its_language_is_named(world, serve, instruction, warnings):
    serve(lambda text: text.replace("quick", "fast") if "Section 1" in text else codecs.encode(text, "rot13"))
    result = await world.commission("out.md", world.write("a.md", document(3)), split="each", instruction=instruction)
    assert result.warnings == warnings


async def test_a_whole_text_that_was_only_reworded_is_no_translation(world, serve):
    serve(lambda text: document(1).replace("quick", "fast"))
    result = await world.commission("out.md", world.write("a.md", document(1)), instruction="Translate into German.")
    assert result.warnings == ["It seems not to be translated."]


@pytest.mark.parametrize("sections", [20, 2000])
async def test_input_beyond_the_context_is_refused_naming_split(world, serve, sections):
    asked = serve(str.upper)
    with pytest.raises(GatewayError, match=r"Nothing was cut\. Set split"):
        await world.commission("out.md", world.write("a.md", document(sections)))
    assert (asked, os.listdir(world.work)) == ([], ["a.md"])


async def test_merging_goes_as_deep_as_needed_and_sees_every_part(world, serve):
    def headings(text):
        found = [line for line in text.split("\n") if line.startswith("## ")]
        return "\n".join(found) + "\n\n" + "".join(PARAGRAPH.format(f"{len(text)}{n}") for n in range(12))

    asked = serve(headings)
    await world.commission("out.md", world.write("a.md", document(200)), split="merge")
    assert written(world).startswith("".join(f"## Section {n}\n" for n in range(200)))
    assert sum("## Section 199" in text for text in asked) >= 3


async def test_results_that_never_get_shorter_are_not_merged_for_ever(world, serve):
    serve(lambda text: text)
    with pytest.raises(GatewayError, match="cannot be merged"):
        await world.commission("out.md", world.write("a.md", document(50)), split="merge")


@pytest.mark.parametrize("failure", [("Half", "length"), "And so on. " * 99, ""], ids=["cut off", "loop", "empty"])
async def test_a_part_that_fails_is_retried_then_named_and_the_others_are_kept(world, serve, failure):
    source = world.write("a.md", document(6))
    asked = serve(lambda text: failure if "Section 5" in text else text.upper())
    with pytest.raises(GatewayError, match=r"The part a\.md:111-121 failed"):
        await world.commission("out.md", source, split="each")
    assert sum("Section 5" in text for text in asked) == 4
    assert os.listdir(world.work) == ["a.md"]

    asked = serve(lambda text: failure if len(asked) == 1 else text.upper())
    result = await world.commission("out.md", source, split="each")
    assert written(world) == document(6).upper()
    assert (len(asked), result.notes) == (2, ["Parts kept from before: 7."])
    assert not list((world.state / "writes").iterdir())


async def test_a_file_that_does_not_parse_is_tried_again_and_else_reported(world, serve):
    asked = serve(lambda text: "[1," if len(asked) == 1 else "[1]")
    assert (await world.commission("a.json")).warnings == []
    serve(lambda text: "[1,")
    assert "Check: It is not valid JSON" in (await world.commission("b.json")).text


async def test_nothing_is_overwritten_even_if_it_appears_meanwhile(world, serve):
    def answer(text):
        world.write("late.md", "mine")
        return "Hello"

    asked = serve(answer)
    (world.work / "link.md").symlink_to("nowhere.md")
    for name in (world.write("old.md", "mine").name, "link.md", "late.md"):
        with pytest.raises(GatewayError, match="never overwritten"):
            await world.commission(name)
    assert (len(asked), written(world, "old.md"), written(world, "late.md")) == (1, "mine", "mine")


async def test_a_named_file_that_cannot_be_read_fails_the_call_and_one_in_a_folder_is_noted(world, serve):
    asked = serve(lambda text: "Hello")
    world.write("in/a.txt", "Some text.")
    world.write("in/.env", "A=1")
    for name in ("in/.env", "in/missing.txt"):
        with pytest.raises(GatewayError, match=name):
            await world.commission("out.md", "in/a.txt", name)
    assert (await world.commission("out.md", "in")).notes == ["Left out as a secret file: 'in/.env'."]
    assert asked == ["Some text.\n\nDo it."]


async def test_claude_codes_rules_hold_for_reading_and_writing(world, serve):
    serve(lambda text: "Hello")
    world.write(".claude/settings.json", json.dumps({"permissions": {"deny": ["Read(a.md)", "Edit(docs/**)"]}}))
    guard = Guard(world.work, (world.work,), (world.work,))
    for arguments in (("out.md", world.write("a.md", "Text.")), ("docs/out.md",), ("../out.md",)):
        with pytest.raises(GatewayError, match=r"denied by|outside the allowed"):
            await world.commission(*arguments, guard=guard)


async def test_a_web_page_is_markup_for_a_web_page_and_text_for_anything_else(world, serve):
    asked, page = serve(lambda text: "Hello"), "<html><body><p>Good <b>day</b></p></body></html>"
    for name in ("out.html", "out.md"):
        await world.commission(name, world.write("a.html", page))
    assert asked == [f"{page}\n\nDo it.", "Good day\n\nDo it."]


async def test_a_secret_reaches_the_file_but_not_the_result(world, serve):
    line = "token: ghp_" + "a1B2" * 9
    serve(lambda text: text)
    result = await world.commission("out.md", world.write("a.md", line), split="each")
    assert written(world) == line
    assert "a1B2" not in result.text


async def test_finished_parts_survive_a_kill(fake):
    fake.write("a.md", "".join(f"{text}\n\n```\ncode\n```\n\n" for text in ["one", "two", "three", "hold it", "four"]))
    arguments = ("write", "Do it.", "a.md", "-o", "out.md", "--split", "each")
    (fake.models / "models.toml").write_text('[single]\npath = "a.gguf"\nslots = 1\n')
    fake.set(model="single")
    process = fake.start(*arguments, cwd=fake.work)
    await eventually(lambda: "hold it" in fake.prompts())
    process.kill()
    process.wait()
    assert not (fake.work / "out.md").exists()
    fake.release("it")
    assert "Parts kept from before: 3." in fake.cli(*arguments).stdout
    assert fake.prompts() == ["one", "two", "three", "hold it", "hold it", "four"]


async def test_finished_parts_survive_a_cancellation_over_mcp(fake):
    fake.write("a.md", "".join(f"{text}\n\n```\ncode\n```\n\n" for text in ["one", "hold it", "two"]))
    (fake.models / "models.toml").write_text('[single]\npath = "a.gguf"\nslots = 1\n')
    fake.set(model="single", roots=fake.work)
    arguments = {"instruction": "Do it.", "paths": ["a.md"], "output_path": "out.md", "split": "each"}
    async with fake.mcp() as client:
        call = asyncio.create_task(client.call_tool("write_with_local_llm", arguments))
        await eventually(lambda: "hold it" in fake.prompts())
        call.cancel()
        await asyncio.gather(call, return_exceptions=True)
        again = asyncio.create_task(client.call_tool("write_with_local_llm", arguments))
        await eventually(lambda: fake.prompts().count("hold it") == 2)
        fake.release("it")
        assert "Parts kept from before: 1." in text_of(await again)
    assert fake.prompts() == ["one", "hold it", "hold it", "two"]


async def test_a_dash_is_no_output_and_a_file_made_from_no_input_says_so(world, serve):
    serve(lambda text: "Hello")
    with pytest.raises(GatewayError, match="use `ask`"):
        await world.commission("-")
    assert "no input" in (await world.commission("out.md")).text


async def test_both_tools_take_files_over_mcp(fake):
    fake.set(roots=fake.work)
    fake.write("a.txt", "password = 'hunter2hunter2'\nThe rest.")
    async with fake.mcp() as client:
        asked = await client.call_tool("ask_local_llm", {"prompt": "Why?", "paths": ["a.txt"]})
        wrote = await client.call_tool("write_with_local_llm", {"instruction": "Do it.", "output_path": "out.md"})
        refused = await client.call_tool("ask_local_llm", {"prompt": "Why?", "paths": str(fake.home / "a.txt")})
    assert text_of(asked).startswith("a says done")
    assert fake.prompts() == ["Why?\n\nFile: a.txt\npassword = '…'\nThe rest.", "Do it."]
    assert text_of(wrote).startswith("Wrote out.md")
    assert "outside the allowed folders" in text_of(refused)


def test_the_commands_take_files_and_piped_text(fake):
    fake.write("a.txt", "The text.")
    assert fake.cli("ask", "Why?", "--file", "a.txt").stdout == "a says done\n"
    assert json.loads(fake.cli("write", "Do it.", "-o", "out.md", "--json", input="Piped.").stdout)["lines"] == 1
    assert fake.prompts() == ["Why?\n\nFile: a.txt\nThe text.", "Piped.\n\nDo it."]
    fake.write("big.txt", "word " * 20_000)
    assert "write with split" in fake.cli("ask", "Why?", "--file", "big.txt").stderr


async def test_a_long_name_is_written_and_a_killed_runs_draft_is_cleared_away(world, serve):
    serve(lambda text: "Hello")
    with subprocess.Popen(["true"]) as ended:
        world.write(f".out.md.{ended.pid}.tmp", "Hel")
    for name in ("out.md", "n" * 250 + ".md"):
        await world.commission(name)
    assert sorted(os.listdir(world.work)) == ["n" * 250 + ".md", "out.md"]


def test_a_question_does_not_show_the_model_a_column_of_passwords(fake):
    fake.write("a.csv", "name,password\nann,correct horse\n")
    fake.cli("ask", "Who?", "--file", "a.csv")
    assert fake.prompts() == ["Who?\n\nFile: a.csv\nname,password\nann,…"]
    assert fake.state.stat().st_mode & 0o077 == 0
