import json
import shutil
from pathlib import Path

import httpx
import pytest

from llm_gateway.errors import GatewayError

FORMATS = sorted((Path(__file__).parent / "model_lists").glob("*.toml"))
ANSWER = b'data: {"choices": [{"delta": {"content": "remote says"}, "finish_reason": "stop"}]}\n\n'


@pytest.fixture(params=FORMATS, ids=lambda path: path.stem)
def listed(fake, request):
    shutil.copy(request.param, fake.models / "models.toml")
    return fake


async def test_a_gguf_anywhere_runs_with_its_own_settings(listed):
    (listed.models / "elsewhere").mkdir()
    (listed.models / "elsewhere/My Model.gguf").write_bytes(b"GGUF{}")
    assert await listed.answer(model="MINE", max_tokens=100) == "My Model says done"
    listed.models /= "elsewhere"
    arguments = " ".join(listed.journal("spawn")[0]["arguments"])
    assert all(part in arguments for part in ("--ctx-size 2048", "--parallel 2", "--flash-attn on"))
    assert listed.journal("prompt")[0]["body"]["temperature"] == 0.5


async def test_a_url_gets_the_key_from_its_variable_and_needs_no_daemon(listed, respx_mock, monkeypatch):
    with pytest.raises(GatewayError, match="MY_KEY, which holds none"):
        await listed.ask(model="qwen3.5")
    monkeypatch.setenv("MY_KEY", "secret")
    route = respx_mock.post("http://127.0.0.1:1/v1/chat/completions")
    route.side_effect = [httpx.ReadError("once"), httpx.Response(200, content=ANSWER)]
    assert await listed.answer(model="qwen3.5") == "remote says"
    assert route.calls.last.request.headers["Authorization"] == "Bearer secret"
    assert json.loads(route.calls.last.request.content)["model"] == "qwen3.5:9b"
    assert not listed.processes()


@pytest.mark.parametrize(
    ("entry", "cause"),
    [
        ("[x]\ncontext = 1024", "either `path` or `url`"),
        ("[qwen3.5]\npath = 'a'", "in quotes"),
        ("[x]\npath = 'a'\ncontxt = 1", "contxt.*The keys are: context"),
        ("[x]\npath = 'a'\nflags = ['--host', '0.0.0.0']", "--host is set by the gateway"),
        ("[x]\nurl = 'localhost:11434'", "http://host:port"),
        ("[x]\nurl = 'http://me:key@host'", "api_key_env"),
    ],
)
def test_a_bad_entry_is_named(world, entry, cause):
    (world.models / "models.toml").write_text(entry)
    with pytest.raises(GatewayError, match=f"models.toml.*{cause}"):
        world.window().model("x")
