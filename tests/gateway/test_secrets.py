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
