"""`pull`, against a hub of our own on loopback."""

import hashlib
import json
import shutil
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace
from urllib.parse import unquote

import pytest

from llm_gateway.errors import GatewayError
from llm_gateway.install.hub import RemoteFile
from llm_gateway.install.staging import need_space
from llm_gateway.models import embedding
from tests.support.world import eventually

BIG = b"GGUF" + bytes(range(256)) * 100_000
FILES = {
    "m-Q4_0.gguf": BIG,
    "m-Q4_0_8_8.gguf": b"GGUF other",
    "mmproj-m-Q4_0.gguf": b"GGUF projector",
    "Q8_0/m big-Q8_0-00001-of-00002.gguf": b"GGUF one",
    "Q8_0/m big-Q8_0-00002-of-00002.gguf": b"GGUF two",
}


def describe(path, data):
    digest = hashlib.sha256(data).hexdigest()
    lfs = {"oid": digest, "size": len(data), "pointerSize": 1}
    return {"type": "file", "path": path, "size": len(data), "oid": digest[:40], "lfs": lfs}


class Hub(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def reply(self, status, body=b"", **headers):
        self.send_response(status)
        for name, value in (headers | {"Content_Length": len(body)}).items():
            self.send_header(name.replace("_", "-"), value)
        self.end_headers()
        if len(body) == len(BIG) and "/owner/flaky" in self.path:
            self.wfile.write(body[: len(body) // 2])
        elif len(body) == len(BIG) and self.server.stall:
            self.wfile.write(body[: len(body) // 2])
            self.server.stall.wait()
        else:
            self.wfile.write(body)

    def do_GET(self):
        if "/owner/missing" in self.path:
            self.reply(401, X_Error_Code="RepoNotFound")
        elif "/tree/" in self.path:
            self.reply(200, json.dumps([describe(*file) for file in FILES.items()]).encode())
        elif "/resolve/" not in self.path:
            self.reply(404)
        elif embedding.REPOSITORY in self.path:
            folder = self.server.embeddings
            self.reply(200, (folder / self.path.rpartition("/")[2]).read_bytes()) if folder else self.reply(403)
        elif "/owner/gated" in self.path:
            self.reply(401, X_Error_Code="GatedRepo")
        else:
            start = int(self.headers.get("Range", "bytes=0-").removeprefix("bytes=").rstrip("-"))
            self.server.starts.append(start)
            data = FILES[unquote(self.path.partition("/resolve/main/")[2])][start:]
            self.reply(206 if start else 200, data.swapcase() if "/owner/damaged" in self.path else data)


def use_hub(monkeypatch, port):
    monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{port}")
    monkeypatch.delenv("HF_HUB_OFFLINE")


@pytest.fixture
def hub(world, monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        server.stall, server.starts, server.embeddings = None, [], None
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        use_hub(monkeypatch, server.server_port)
        yield server
        server.shutdown()


def visible(world):
    return sorted(path.name for path in world.models.iterdir() if not path.name.startswith("."))


async def test_a_killed_pull_leaves_no_half_file_and_resumes(world, hub):
    hub.stall = threading.Event()
    pulling = world.start("pull", "owner/repo:q4_0")
    await eventually(lambda: any(path.stat().st_size for path in world.models.glob(".*.partial")))
    pulling.kill()
    pulling.wait()
    hub.stall.set()
    assert visible(world) == []

    assert world.cli("pull", "owner/repo:q4_0").returncode == 0
    assert hub.starts[-1] > 0
    assert (world.models / "m-Q4_0.gguf").read_bytes() == BIG
    assert sum(path.stat().st_size for path in world.root.rglob("*") if path.is_file()) < len(BIG) * 1.1
    assert world.cli("pull", "owner/repo:m-Q4_0.gguf").returncode == 0
    assert len(hub.starts) == 2


def test_a_split_model_arrives_in_all_its_parts(world, hub):
    assert "m big-Q8_0 is installed" in world.cli("pull", "owner/repo:Q8_0").stdout
    assert len(visible(world)) == 2
    assert json.loads(world.cli("models", "--json").stdout)[-1]["size"] == 16


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("owner/gated:Q4_0", "is gated"),
        ("owner/missing:Q4_0", "was not found"),
        ("owner/damaged:Q4_0", "checksum"),
        ("owner/repo:Q2_K", "no file for 'Q2_K'"),
        ("owner/repo", "several files"),
    ],
)
def test_each_failure_has_its_own_message(world, hub, name, cause):
    result = world.cli("pull", name)
    assert (result.returncode, visible(world)) == (1, [])
    assert cause in result.stderr


def test_an_unreachable_hub_has_its_own_message(world, monkeypatch):
    use_hub(monkeypatch, world.port)
    assert "is unreachable" in world.cli("pull", "tiny").stderr


@pytest.mark.parametrize(
    ("name", "file", "content"),
    [
        ("owner/repo:Q4_0", "m-Q4_0.gguf", b"GGUF mine"),
        ("owner/repo:Q4_0_8_8", "m-Q4_0_8_8.gguf", b"GGUF tuned"),
        ("owner/repo:Q8_0", "m big-Q8_0-00002-of-00002.gguf", b"GGUF 2nd"),
        ("e2b", "gemma-4-E2B_q4_0-it.gguf", b"GGUF tuned"),
    ],
    ids=["another size", "the same size", "one part", "built in"],
)
def test_another_file_of_the_same_name_is_neither_taken_for_it_nor_overwritten(
    world, hub, monkeypatch, name, file, content
):
    monkeypatch.setitem(FILES, "gemma-4-E2B_q4_0-it.gguf", b"GGUF plain")
    (world.models / file).write_bytes(content)
    assert "is not this file" in world.cli("pull", name).stderr
    assert (visible(world), (world.models / file).read_bytes()) == ([file], content)


def test_a_file_outside_lfs_is_known_by_its_name_in_git(tmp_path):
    file = RemoteFile("owner/repo", "a", 6, "ce013625030ba8dba906f756967f9e9ca394464a", None)
    for content in (b"hello\n", b"jello\n"):
        (tmp_path / "a").write_bytes(content)
        assert file.is_at(tmp_path / "a") == (content == b"hello\n")


def test_a_model_that_is_present_needs_no_network(world, monkeypatch):
    use_hub(monkeypatch, world.port)
    (world.models / "gemma-4-E2B_q4_0-it.gguf").write_bytes(b"GGUF")
    result = world.cli("pull", "e2b")
    assert (result.returncode, "not compared" in result.stderr) == (0, True)


def test_too_little_space_gives_both_sizes(tmp_path, monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=2e9))
    with pytest.raises(GatewayError, match=r"2\.0 GB free.*needs 3\.3 GB"):
        need_space(tmp_path, 3_300_000_000)


def test_setup_without_a_terminal_says_the_size_and_downloads_nothing(fake, hub, monkeypatch):
    monkeypatch.setitem(FILES, "gemma-4-E2B_q4_0-it.gguf", BIG)
    result = fake.cli("setup", "--model", "e2b")
    assert (result.returncode, hub.starts) == (1, [])
    assert "Download 49 MB?" in result.stderr
    assert "--yes" in result.stderr
    assert "To install: the embedding model" in result.stdout


def test_setup_tries_the_engine_on_the_model_that_it_has_just_downloaded(fake, hub, monkeypatch):
    monkeypatch.setitem(FILES, "gemma-4-E2B_q4_0-it.gguf", b'GGUF{"release": 2}')
    result = fake.cli("setup", "--model", "e2b", "--yes")
    assert "cannot load e2b: the engine is too old" in result.stderr


def test_a_connection_that_drops_is_taken_up_where_it_stopped(world, hub):
    assert world.cli("pull", "owner/flaky:Q4_0").returncode == 0
    assert (world.models / "m-Q4_0.gguf").read_bytes() == BIG
    assert hub.starts == [0, len(BIG) // 2]


def embedding_check(world):
    return next(
        each for each in json.loads(world.cli("doctor", "--json").stdout)["checks"] if each["name"] == "embeddings"
    )


def test_the_embedding_model_is_pulled_and_mended_as_doctor_advises_and_is_no_chat_model(world, hub, embedding_files):
    hub.embeddings = embedding_files
    assert "missing. Until you run `llm-gateway pull embeddings`" in embedding_check(world)["detail"]
    chat_models = world.cli("models").stdout
    assert world.cli("pull", "embeddings").returncode == 0
    assert (embedding_check(world)["status"], world.cli("models").stdout) == ("ok", chat_models)

    weights = embedding.WEIGHTS.path(world.models / embedding.FOLDER_NAME)
    weights.write_bytes(weights.read_bytes().swapcase())
    check = embedding_check(world)
    assert (check["status"], f"{weights} is damaged" in check["detail"]) == ("warn", True)
    assert "Downloading the embedding model (23 MB)" in world.cli("pull", "Embeddings").stderr
    assert embedding_check(world)["status"] == "ok"
    assert "Downloading" not in world.cli("pull", "embeddings").stderr


def test_setup_fetches_the_embedding_model_with_consent_and_goes_on_without(fake, hub, embedding_files):
    folder = fake.models / embedding.FOLDER_NAME
    for flags, cause in ((), "--yes"), (["--yes"], "answered 403"):
        result = fake.cli("setup", "--no-register", *flags)
        assert (result.returncode, len(embedding.lacking(folder))) == (0, 2)
        assert all(words in result.stdout for words in ("not installed", cause, "pull embeddings", "a says done"))

    hub.embeddings = embedding_files
    assert "To install: the embedding model, 24 MB" in fake.cli("setup", "--no-register", "--yes").stdout
    assert not embedding.lacking(folder)
    assert "To install" not in fake.cli("setup", "--no-register").stdout


def test_setup_fetches_the_embedding_model_for_a_chat_model_at_a_url(world, hub, embedding_files):
    hub.embeddings = embedding_files
    (world.models / "models.toml").write_text(f'[far]\nurl = "http://127.0.0.1:{hub.server_port}/v1"')
    world.cli("setup", "--no-register", "--yes", "--model", "far")
    assert not embedding.lacking(world.models / embedding.FOLDER_NAME)
