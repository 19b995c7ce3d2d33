"""What the gateway is measured against. Everything runs on loopback, and is installed under vendor/benchmarks."""

import asyncio
import json
import os
import subprocess
import threading
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import asynccontextmanager, contextmanager
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import httpx
import rattler

from llm_gateway.engine import binary
from llm_gateway.inference import chat
from llm_gateway.install.build import Build
from llm_gateway.install.staging import staged
from llm_gateway.progress import Progress
from llm_gateway.tasks.ask import DEFAULT_SYSTEM_PROMPT
from llm_gateway_supervisor import environment

from . import rig

CONTEXT = 8192


def conversation(prompt: str) -> list[dict]:
    return [{"role": "system", "content": DEFAULT_SYSTEM_PROMPT}, {"role": "user", "content": prompt}]


async def install_ollama(prefix: Path) -> Path:
    if not prefix.exists():
        records = await rattler.solve(
            ["conda-forge"], ["ollama * cpu*"], virtual_packages=rattler.VirtualPackage.detect()
        )
        with staged(prefix) as draft:
            await rattler.install(records, draft, cache_dir=draft / "cache", show_progress=False)
    return prefix / "bin/ollama"


def install_llama_cli(prefix: Path) -> Path:
    """Compiled like the engine, since a prebuilt one without AVX would be an easy target."""
    if not prefix.exists():
        print("Compiling llama-cli, once", flush=True)
        Build(prefix, program="llama-cli").install(Progress())
    return prefix / "bin/llama-cli"


@asynccontextmanager
async def serving(command: list, health: str, variables: dict[str, str]) -> AsyncIterator[httpx.AsyncClient]:
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    process = await asyncio.create_subprocess_exec(*command, env=variables, **quiet)
    try:
        async with chat.local_client() as http:
            while not await _is_up(http, health):
                if process.returncode is not None:
                    raise RuntimeError(f"{command[0]} exited")
                await asyncio.sleep(0.05)
            yield http
    finally:
        process.terminate()
        await process.wait()


async def _is_up(http: httpx.AsyncClient, url: str) -> bool:
    try:
        return (await http.get(url)).is_success
    except httpx.TransportError:
        return False


@dataclass
class Bare:
    """llama-server, with nothing in between."""

    http: httpx.AsyncClient
    url: str
    key: str = "none"
    timings: dict | None = None
    """The engine's own account of the last request."""

    async def ask(self, prompt: str, max_tokens: int) -> str:
        body = {"messages": conversation(prompt), "max_tokens": max_tokens, "temperature": 0, "stream": True}
        headers = {"Authorization": f"Bearer {self.key}"}
        response = await self.http.post(f"{self.url}/v1/chat/completions", json=body, headers=headers)
        lines = response.raise_for_status().content.split(b"\n")
        events = [json.loads(line[6:]) for line in lines if line.startswith(b"data: {")]
        self.timings = events[-1].get("timings")
        return "".join(choice["delta"].get("content") or "" for event in events for choice in event["choices"])


@asynccontextmanager
async def bare(engine: binary.Binary, model: Path) -> AsyncIterator[Bare]:
    """With its default flags, and so without speculation."""
    port = rig.free_port()
    command = [engine.path, "--model", model, "--ctx-size", str(CONTEXT), "--port", str(port)]
    url = f"http://127.0.0.1:{port}"
    variables = {environment.LIBRARY_PATH: str(engine.library_dir)}
    async with serving(command, f"{url}/health", variables) as http:
        yield Bare(http, url)


@dataclass
class Ollama:
    http: httpx.AsyncClient
    url: str

    async def ask(self, prompt: str, max_tokens: int, model: str = "main") -> str:
        return await self.chat(conversation(prompt), max_tokens, model)

    async def chat(self, messages: list[dict], max_tokens: int, model: str = "main", **more: object) -> str:
        # Not streamed, which is its fastest way.
        options = {"temperature": 0, "repeat_penalty": 1, "num_predict": max_tokens}
        body = {"model": model, "messages": messages, "stream": False, "options": options, **more}
        return (await self.http.post(f"{self.url}/api/chat", json=body)).raise_for_status().json()["message"]["content"]


@asynccontextmanager
async def ollama(program: Path, home: Path, models: dict[str, Path], **tuning: str) -> AsyncIterator[Ollama]:
    address = f"127.0.0.1:{rig.free_port()}"
    variables = {"PATH": os.environ["PATH"], "HOME": str(home), "OLLAMA_HOST": address, "OLLAMA_NO_CLOUD": "1"}
    # One model at a time, as on a GPU that holds no more.
    variables |= {"OLLAMA_KEEP_ALIVE": "-1", "OLLAMA_MAX_LOADED_MODELS": "1", "OLLAMA_CONTEXT_LENGTH": "2048"}
    variables |= {f"OLLAMA_{name.upper()}": value for name, value in tuning.items()}
    async with serving([program, "serve"], f"http://{address}", variables) as http:
        for name, path in models.items():
            (home / "Modelfile").write_text(f"FROM {path.resolve()}\n")
            subprocess.run([program, "create", name], cwd=home, env=variables, check=True, capture_output=True)
        yield Ollama(http, f"http://{address}")


@contextmanager
def stand_in(answer_to: Callable[[str], str]) -> Iterator[str]:
    """The URL of a server that answers the last message like this, and gives no probabilities."""

    class Handler(BaseHTTPRequestHandler):
        def log_message(self, *_: object) -> None:
            pass

        def do_POST(self) -> None:
            text = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["messages"][-1]["content"]
            choice = {"delta": {"content": answer_to(text)}, "finish_reason": "stop"}
            self.send_response(200)
            self.end_headers()
            self.wfile.write(f"data: {json.dumps({'choices': [choice]})}\n\ndata: [DONE]\n\n".encode())

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/v1"
        finally:
            server.shutdown()


async def one_process(llama_cli: Path, model: Path, prompt: str, max_tokens: int) -> None:
    """The design before this one: load the model, answer, exit."""
    options = ["-c", str(CONTEXT), "-n", str(max_tokens), "--temp", "0", "--single-turn", "--no-warmup", "--fit", "off"]
    await rig.run([llama_cli, "-m", model, "-sys", DEFAULT_SYSTEM_PROMPT, "-p", prompt, *options])
