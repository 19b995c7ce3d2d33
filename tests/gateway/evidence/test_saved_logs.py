"""Logs as they are really found: rotated, crashed, redrawn, and with secrets in them."""

import gzip
import io
import random
import tarfile

import openpyxl
import pytest

from llm_gateway.documents import text
from llm_gateway.errors import GatewayError
from tests.gateway.evidence.test_read import cited, planted

LINE = "ERROR Größe des Beckens überschritten"
TOKEN = "ghp_" + "Fake0Key" * 5
SAVED = {
    "truncated while open": lambda log: bytes(70_001) + log.encode(),
    "truncated and packed": lambda log: gzip.compress(bytes(5000) + log.encode()),
    "truncated utf-16": lambda log: bytes(4096) + log.encode("utf-16-be"),
    "padded by a crash": lambda log: log.replace("ERROR", "\0" * 900 + "ERROR").encode(),
    "padded near the start": lambda log: log.replace("\n", "\n" + "\0" * 3000, 1).encode("cp1252"),
    "preallocated": lambda log: log.encode() + bytes(100_000),
    "one stray nul": lambda log: log.replace(" ", "\0", 1).encode(),
    "utf-16 appended": lambda log: log[:300].encode() + log[300:].encode("utf-16-le"),
    "utf-32": lambda log: log.encode("utf-32-le"),
    "old mac": lambda log: log.replace("\n", "\r").encode(),
    "old mac in utf-16": lambda log: log.replace("\n", "\r").encode("utf-16"),
    "through two terminals": lambda log: log.replace("\n", "\r\r\n").encode(),
    "progress bars": lambda log: log.replace("served", "10%\r99%\r").replace("ERROR", "5%\r\x1b[KERROR").encode(),
    "coloured cp1252": lambda log: log.replace("ERROR", "\x1b[31mERROR\x1b[0m").encode("cp1252"),
}


@pytest.mark.parametrize("way", SAVED)
async def test_a_line_keeps_its_text_and_number_however_the_log_was_saved(fake, way):
    fake.write("a.log", SAVED[way](planted(LINE)))
    assert (1501, LINE) in cited(await fake.read("Why did it fail?", "a.log"))


async def test_a_redrawn_line_is_one_line_when_shown_whole(fake):
    fake.write("a.log", "get 1%…\r…50%\rdone\nnext\n")
    assert cited(await fake.read("x?", "a.log")) == {(1, "get 1%… …50% done"), (2, "next")}


async def test_leading_nuls_have_a_limit_of_their_own(fake, monkeypatch):
    monkeypatch.setattr("llm_gateway.evidence.loading.MAX_BYTES", 1000)
    fake.write("a.log", bytes(200_000) + b"first\n")
    assert cited(await fake.read("x?", "a.log")) == {(1, "first")}
    monkeypatch.setattr(text, "MAX_LEADING_NULS", 100_000)
    with pytest.raises(GatewayError, match="over 100 kB of NULs"):
        await fake.read("x?", "a.log")


async def test_a_binary_is_not_taken_for_a_log_with_nuls(fake):
    with tarfile.open(fake.work / "a.tar", "w") as archive:
        (member := tarfile.TarInfo(".env")).size = 600
        archive.addfile(member, io.BytesIO(b"A=b c\n" * 100))
    fake.write("empty.img", bytes(100_000))
    fake.write("disc.iso", bytes(32_768) + random.Random(0).randbytes(5000))
    fake.write("a.txt", "text")
    assert (await fake.read("x?", ".")).skipped == dict.fromkeys(["a.tar", "disc.iso", "empty.img"], "binary")


@pytest.mark.parametrize("thorough", [False, True])
@pytest.mark.parametrize(
    "content",
    [
        f"ERROR: push refused for {TOKEN}\n",
        planted(f"ERROR: push refused for {TOKEN[:20]}\x1b[0m{TOKEN[20:]}"),
        planted("ERROR: push refused " + f"for {TOKEN} " * 3000),
    ],
    ids=["shown whole", "split by a colour", "cut to an excerpt"],
)
async def test_neither_claude_nor_the_model_sees_any_part_of_a_secret(fake, content, thorough):
    fake.write("a.log", content)
    result = await fake.read("Why was the push refused?", "a.log", thorough=thorough, max_chars=2000)
    assert "push refused for …" in result.text
    assert "0Key" not in "".join([str(result), *fake.prompts()])


@pytest.mark.parametrize("thorough", [False, True])
async def test_a_column_that_is_headed_as_a_secret_is_masked(fake, thorough):
    rows = "".join(f"user{number},fakeword,Oslo\n" for number in range(200))
    fake.write("a.csv", f"name,password,city\n{rows}zebra,fakeword,Rome\n")
    result = await fake.read("Where is zebra?", "a.csv", thorough=thorough, max_chars=1000)
    assert "a.csv:202: zebra,…,Rome" in result.text
    assert "fakeword" not in "".join([str(result), *fake.prompts()])


async def test_so_is_a_column_of_a_workbook(fake):
    book = openpyxl.Workbook()
    for row in (["name", "password", "API Key", "age"], ["ann", "fake | word", "fakeword", 31], ["bo", "", "fake", 9]):
        book.active.append(row)
    book.save(fake.work / "a.xlsx")
    text = (await fake.read("How old is ann?", "a.xlsx")).text
    assert ("name: ann | password: … | API Key: … | age: 31" in text, "fake" in text) == (True, False)
