"""One user's machine in a temporary folder: a HOME, a project folder, a state folder and a free port."""

import asyncio
import csv
import json
import os
import random
import socket
import subprocess
import sys
import time
from contextlib import asynccontextmanager, suppress
from pathlib import Path

import psutil
import tomli_w
from mcp import Client, StdioServerParameters

from llm_gateway import settings
from llm_gateway.batch.order import Order
from llm_gateway.files.guard import Guard
from llm_gateway.inference.completion import Listener
from llm_gateway.progress import Progress
from llm_gateway.tasks import ask, batch, read, write
from llm_gateway.tasks.window import Window
from llm_gateway.writing.commission import Commission
from llm_gateway_supervisor import client, ports, ticks
from llm_gateway_supervisor.processes import is_alive

COMMAND = [sys.executable, "-m", "llm_gateway"]
PATIENCE_SECONDS = 90
# Below those that the system gives out by itself, to any process at any moment.
PORTS = range(20_000, 30_000)


async def eventually(condition):
    """The condition's first true value. The deadline is only there to end a test that has failed."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while True:
        value = condition()
        if value := (await value if asyncio.iscoroutine(value) else value):
            return value
        assert time.monotonic() < deadline, "the condition never came true"
        await asyncio.sleep(0.02)


def text_of(result):
    return "".join(block.text for block in result.content)


class World:
    def __init__(self, root, monkeypatch):
        self.root = root
        self.home, self.project, self.state = root / "home", root / "project", root / "state"
        self.models = self.project / "models"
        self._claims = []
        self.port = self.claim_port()
        self._monkeypatch = monkeypatch
        self._children = []
        self.work = root / "work"
        self.work.mkdir()
        self.home.mkdir()
        self.models.mkdir(parents=True)
        for name in list(os.environ):
            if name.startswith(("LOCAL_LLM_", "CLAUDE", "XDG_")):
                monkeypatch.delenv(name)
        monkeypatch.setenv("HOME", str(self.home))
        # The user's own Claude Code must never be run.
        folders = [folder for folder in os.get_exec_path() if not Path(folder, "claude").exists()]
        self.bin = root / "bin"
        self.bin.mkdir()
        monkeypatch.setenv("PATH", os.pathsep.join([str(self.bin), *folders]))
        self.set(project_dir=self.project, state_dir=self.state, port=self.port)

    def claim_port(self):
        """A free TCP port that no other world gets while this one lasts. The claim is the UDP port of that number."""
        claim = socket.socket(type=socket.SOCK_DGRAM)
        self._claims.append(claim)
        for port in filter(ports.is_free, random.SystemRandom().sample(PORTS, 100)):
            with suppress(OSError):
                claim.bind((ports.HOST, port))
                return port
        raise AssertionError("no port is free")

    def set(self, **values):
        for name, value in values.items():
            self._monkeypatch.setenv(f"LOCAL_LLM_{name.upper()}", str(value))

    def hurry(self):
        """Shorten the deadlines of every process started from now on."""
        self._monkeypatch.setenv(ticks.TICK_VARIABLE, "0.2")

    def use_fake_engine(self):
        engine = self.root / "llama-server"
        engine.write_text(f"#!{sys.executable}\n" + Path(__file__).with_name("fake_llama_server.py").read_text())
        engine.chmod(0o755)
        self.set(server_bin=engine, model="a")
        self.fake_model("a")
        self.fake_model("b")

    def program(self, name, code):
        """A Python program on PATH."""
        (self.bin / name).write_text(f"#!{sys.executable}\n{code}")
        (self.bin / name).chmod(0o755)

    def fake_model(self, name, **setup):
        (self.models / f"{name}.gguf").write_bytes(b"GGUF" + json.dumps(setup).encode())

    def list_model(self, name, **entry):
        with (self.models / "models.toml").open("ab") as file:
            tomli_w.dump({name: entry}, file)

    def lose_logs(self, times):
        """The fake engine's next failures leave no reason in its log, as the real one's can on a busy machine."""
        for number in range(times):
            (self.root / f"lose-log-{number}").touch()

    def journal(self, event):
        path = self.models / "journal.jsonl"
        entries = map(json.loads, path.read_text().split("\n")[:-1] if path.exists() else ())
        return [entry for entry in entries if entry["event"] == event]

    def prompts(self):
        return [entry["prompt"] for entry in self.journal("prompt")]

    def release(self, name):
        (self.models / f"release-{name}").touch()

    async def hold(self, name, **options):
        """A running answer that goes on until it is released."""
        task = asyncio.create_task(self.ask(f"hold {name}", **options))
        await eventually(lambda: f"hold {name}" in self.prompts())
        return task

    def window(self):
        return Window(over_mcp=True)

    async def ask(self, prompt="hello", *, window=None, listener=None, **options):
        return await ask.ask(window or self.window(), ask.Question(prompt, **options), listener or Listener())

    async def answer(self, prompt="hello", **options):
        return (await self.ask(prompt, **options)).reply.answer

    async def read(self, question, *paths, window=None, **options):
        query = read.Query(question, [str(path) for path in paths], **options)
        return await read.read(window or self.window(), query, Guard(self.work), Progress())

    async def batch(self, source="in.csv", output="out.csv", instruction="Do it.", seconds=None, guard=None, **options):
        order = Order(instruction, source, output, **options)
        self.last_window = self.window()
        return await batch.batch(self.last_window, order, guard or Guard(self.work), Progress(), seconds)

    async def commission(self, output, *paths, instruction="Do it.", guard=None, **options):
        commission = Commission(instruction, output, [str(path) for path in paths], **options)
        return await write.write(self.window(), commission, guard or Guard(self.work), Progress())

    def rows(self, name="out.csv"):
        with (self.work / name).open(newline="", encoding="utf-8") as file:
            return list(map(json.loads, file)) if name.endswith(".jsonl") else list(csv.DictReader(file))

    def write(self, name, content):
        """A file in the user's working folder."""
        path = self.work / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    async def status(self):
        return await client.status(settings.load().daemon)

    async def reaches(self, **expected):
        async def matching():
            status = await self.status()
            return expected.items() <= vars(status).items() and status

        return await eventually(matching)

    def cli(self, *arguments, **options):
        no_terminal = {"input": "", "cwd": self.work}
        return subprocess.run([*COMMAND, *map(str, arguments)], capture_output=True, text=True, **no_terminal | options)

    def start(self, *arguments, command=COMMAND, **options):
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        self._children.append(subprocess.Popen([*command, *map(str, arguments)], **pipes | options))
        return self._children[-1]

    @asynccontextmanager
    async def mcp(self, **options):
        server = StdioServerParameters(command=COMMAND[0], args=[*COMMAND[1:], "serve"], env=dict(os.environ))
        async with Client(server, **options) as connected:
            yield connected

    def processes(self):
        """The daemons and sidecars of this world, known by its folder in their arguments."""
        found = []
        for process in psutil.process_iter(["cmdline"]):
            words = process.info["cmdline"] or ()
            is_ours = "llm_gateway_supervisor" in words or "--alias" in words
            if is_ours and any(word.startswith(f"{self.root}/") for word in words) and is_alive(process):
                found.append(process)
        return found

    def close(self):
        for process in [*self._children, *self.processes()]:
            with suppress(psutil.NoSuchProcess):
                process.kill()
        for held in [*self._children, *self._claims]:
            with held:
                pass
