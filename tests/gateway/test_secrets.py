"""No secret reaches Claude, the terminal or another server, whichever way it is asked for. All are made up."""

import json
import re

import httpx
import pytest
from click.testing import CliRunner
from mcp import Client

from llm_gateway.cli.commands import gateway
from llm_gateway.errors import GatewayError
from llm_gateway.inference.completion import Listener
from llm_gateway.server import build
from tests.support.world import text_of

TOKEN = "ghp_" + "Fake0" * 8
PLACEHOLDER = re.compile(r"SECRET_\d+_[A-Z]+")


@pytest.fixture
def serve(world, respx_mock, monkeypatch):
    """Takes a function from the last message to the answer, or to a response. Returns all that the server is sent."""
    (world.models / "models.toml").write_text('[far]\nurl = "http://127.0.0.1:1"\napi_key_env = "FAR_KEY"')
    world.set(model="far", roots=world.work)
    monkeypatch.setenv("FAR_KEY", "fakehorse")
    monkeypatch.chdir(world.work)

    def start(answer_to=lambda text: text):
        sent = []

        def reply(request):
            sent.append(request.content.decode())
            answer = answer_to(json.loads(request.content)["messages"][-1]["content"])
            if isinstance(answer, httpx.Response):
                return answer
            choice = {"delta": {"content": answer}, "finish_reason": "stop"}
            return httpx.Response(200, text=f"data: {json.dumps({'choices': [choice]})}\n\n")

        respx_mock.post("http://127.0.0.1:1/v1/chat/completions").mock(side_effect=reply)
        return sent

    return start


def typed(*arguments, **options):
    return CliRunner().invoke(gateway, arguments, **options)


@pytest.mark.parametrize(
    "response",
    [
        httpx.Response(401, json={"error": {"message": f"{'x ' * 146}fakehorse is no key"}}),
        httpx.Response(403, text=f"{'x ' * 96}fakehorse is no key"),
        httpx.Response(200, text='data: {"error": "Bearer fakehorse has expired"}\n\n'),
        httpx.Response(200, text="data: who is fakehorse?\n\n"),
    ],
)
async def test_our_key_is_masked_where_a_servers_error_quotes_it(world, serve, response):
    serve(lambda text: httpx.Response(response.status_code, content=response.content))
    with pytest.raises(GatewayError, match="…") as raised:
        await world.ask()
    assert "fake" not in str(raised.value)


async def test_a_tools_result_and_error_are_masked_and_a_models_own_example_is_not(world, serve):
    serve(lambda text: "DB_PASSWORD=example")
    world.write(f"{TOKEN}.log", "started\n")
    async with Client(build(world.window())) as client:
        for path in (f"{TOKEN}.log", f"{TOKEN}.missing"):
            shown = text_of(await client.call_tool("read_with_local_llm", {"paths": path}))
            assert ("…" in shown, "Fake" in shown) == (True, False)
        assert "DB_PASSWORD=example" in text_of(await client.call_tool("ask_local_llm", {"prompt": "An example?"}))


def test_a_commands_result_and_error_are_masked_and_a_models_own_example_is_not(world, serve, monkeypatch):
    serve(lambda text: "DB_PASSWORD=example")
    world.write(f"{TOKEN}.log", "started\n")
    for arguments in ([f"{TOKEN}.log"], [f"{TOKEN}.log", "--json"], [f"{TOKEN}.missing"]):
        shown = typed("overview", *arguments).output
        assert ("…" in shown or "\\u2026" in shown, "Fake" in shown) == (True, False)
    monkeypatch.setattr("llm_gateway.cli.ask.is_input_piped", lambda: False)
    assert json.loads(typed("ask", "An example?", "--json").stdout)["answer"] == "DB_PASSWORD=example"


@pytest.mark.parametrize(("name", "reason"), [("closed.json", "denied by"), (".env", "a secret file")])
def test_a_schemas_file_passes_the_guard(world, monkeypatch, name, reason):
    monkeypatch.chdir(world.work)
    monkeypatch.setenv("CLAUDECODE", "1")
    world.write(".claude/settings.json", json.dumps({"permissions": {"deny": ["Read(closed.json)"]}}))
    world.write(name, '{"properties": {"a": {"type": "string"}}}')
    assert reason in typed("batch", "Do it.", "in.csv", "-o", "out.csv", "--schema", name).output


@pytest.mark.parametrize("written", [str, str.lower, lambda text: text.replace("_", "\\_")])
async def test_a_secret_in_a_prompt_is_not_sent_and_comes_back_in_the_answer(world, serve, written):
    sent, streamed = serve(lambda text: PLACEHOLDER.sub(lambda found: written(found[0]), text)), []
    prompt = f"Is {TOKEN} like password=fakeword or qzx or {TOKEN}?"
    answer = await world.answer(prompt, listener=Listener(on_text=lambda _, text: streamed.append(text)))
    assert answer == "".join(streamed) == prompt
    assert "fake" not in "".join(sent).lower()


@pytest.mark.parametrize("garbled", ["SECRET_1", "GEHEIM_1_QZX", "SECRET_7_QZX", "SECRET 1 QZX"])
async def test_a_row_whose_placeholder_is_garbled_fails_by_name(world, serve, garbled):
    serve(lambda text: PLACEHOLDER.sub(garbled, text))
    world.write("in.txt", f"use {TOKEN}\nplain\n")
    await world.batch("in.txt")
    first, second = world.rows()
    assert (first["output"], "garbled" in first["error"], second["output"]) == ("", True, "plain")


async def test_a_secret_is_put_back_into_json_as_json_spells_it(world, serve):
    serve(lambda text: json.dumps({"found": "".join(PLACEHOLDER.findall(text))}))
    world.write("in.txt", "password='fa\"k\\e'\n")
    await world.batch("in.txt", schema={"properties": {"found": {"type": "string"}}})
    assert world.rows()[0]["found"] == 'fa"k\\e'


ACCOUNTS = "user,password,note\n" + "".join(f"user{n},fakeword{n},{'a long note ' * 9}\n" for n in range(30))


@pytest.mark.parametrize("split", [None, "each"])
async def test_a_written_file_has_the_secrets_that_neither_the_server_nor_claude_saw(world, serve, split):
    sent = serve(lambda text: text.removesuffix("\n\nDo it."))
    result = await world.commission("out.csv", world.write("in.csv", ACCOUNTS), split=split)
    assert (world.work / "out.csv").read_text().rstrip() == ACCOUNTS.rstrip()
    assert "fakeword" not in "".join(sent) + result.text
    assert len(sent) > bool(split)


async def test_a_secret_that_a_first_answer_repeats_is_not_sent_to_be_merged(world, serve):
    sent = serve(lambda text: f"One is {PLACEHOLDER.search(text)[0]} here.")
    result = await world.commission(
        "out.md", world.write("in.csv", ACCOUNTS + ACCOUNTS.partition("\n")[2] * 3), split="merge"
    )
    assert (world.work / "out.md").read_text() == "One is fakeword0 here.\n"
    assert "fakeword" not in "".join(sent) + result.text
    assert (len(sent) > 2, result.warnings) == (True, ["It lacks 29 of the input's secrets."])


async def test_a_part_that_loses_a_secret_is_named_and_one_that_garbles_it_is_not_written(world, serve):
    source = world.write("a.md", "It runs at night.\n\nLog in with password=fakeword and wait for it.\n")
    serve(lambda text: PLACEHOLDER.sub("yours", text))
    assert "A secret was lost: lines 1-3." in (await world.commission("lost.md", source, split="each")).warnings
    serve(lambda text: text.replace("SECRET", "GEHEIM"))
    with pytest.raises(GatewayError, match="garbled"):
        await world.commission("garbled.md", source, split="each")
    assert not (world.work / "garbled.md").exists()


@pytest.mark.parametrize("column", [None, "API Key"])
async def test_a_batch_sends_no_secret_cell_of_its_rows_or_examples(world, serve, column):
    sent = serve()
    world.write("in.csv", "name,API Key\nann,fakeword one\n")
    world.write("earlier.csv", "name,API Key,output,error\nbob,fakeword two,fine,\n")
    summary = await world.batch(column=column, examples="earlier.csv")
    assert "fakeword" not in "".join(sent) + str(summary)
    assert (world.rows()[0]["API Key"], world.rows()[0]["output"][-12:]) == ("fakeword one", "fakeword one")


async def test_a_batch_names_the_rows_whose_output_has_lost_a_secret(world, serve):
    serve(lambda text: PLACEHOLDER.sub("it", text))
    world.write("in.txt", f"plain\nuse {TOKEN}\n")
    assert "lacks a secret of their text: 1. Check 2." in (await world.batch("in.txt")).text


async def test_a_table_that_is_piped_to_a_question_is_not_sent_with_its_secrets(world, serve):
    sent = serve()
    assert "fakeword7," in await world.answer("Sort it.", attached=ACCOUNTS)
    assert "fakeword" not in "".join(sent)


async def test_a_secret_that_is_taken_for_a_heading_is_neither_sent_nor_shown(world, serve):
    sent = serve()
    world.write("in.csv", "DB_PASSWORD,fakeword\nHOST,db\nUSER,ann\n")
    assert "fakeword" not in str(await world.batch()) + "".join(sent)
