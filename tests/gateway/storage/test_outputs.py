import io
import os
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from llm_gateway.storage import outputs


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "state" / "outputs"


def save(folder, content=b"text", age=0):
    outputs.save(io.BytesIO(content), len(content), path := outputs.new_path(folder))
    if age:
        os.utime(path, (time.time() - age,) * 2)
    return path


def test_only_the_user_can_read_an_output(folder):
    folder.mkdir(0o755, parents=True)
    assert (save(folder).stat().st_mode & 0o777, folder.stat().st_mode & 0o777) == (0o600, 0o700)


def test_nothing_is_written_through_a_link(folder, tmp_path):
    (elsewhere := tmp_path / "elsewhere").mkdir()
    folder.parent.mkdir()
    folder.symlink_to(elsewhere)
    with pytest.raises(OSError, match="outputs"):
        save(folder)
    folder.unlink()
    folder.mkdir()
    (path := outputs.new_path(folder)).symlink_to(elsewhere / "file")
    with pytest.raises(FileExistsError):
        outputs.save(io.BytesIO(b"a"), 1, path)
    assert not list(elsewhere.iterdir())


@pytest.mark.parametrize(("cap", "value"), [("MAX_AGE_SECONDS", 150), ("MAX_FILES", 2), ("MAX_TOTAL_BYTES", 11)])
def test_the_oldest_outputs_make_room_and_other_files_stay(folder, monkeypatch, cap, value):
    *_, recent = (save(folder, age=age) for age in (300, 200, 100))
    (notes := folder / "notes.log").write_text("mine")
    os.utime(notes, (0, 0))
    monkeypatch.setattr(outputs, cap, value)
    assert {recent, notes, save(folder)} == set(folder.iterdir())


def test_an_output_over_the_cap_keeps_both_ends_and_says_so(folder, monkeypatch):
    monkeypatch.setattr(outputs, "MAX_BYTES", 8)
    saved = save(folder, b"1\n2\n3\n4\n5\n6\n7\n").read_text()
    assert saved == "1\n2\n\n[llm-gateway: 6 bytes were not kept. What follows is from line 6.]\n6\n7\n"


def test_parallel_commands_each_keep_their_own(folder):
    for _ in range(50):
        save(folder)
    for path in folder.iterdir():
        os.utime(path, (0, 0))
    contents = [str(each).encode() * 1000 for each in range(40)]
    with ThreadPoolExecutor(8) as pool:
        paths = list(pool.map(lambda content: save(folder, content), contents))
    assert [path.read_bytes() for path in paths] == contents
    assert set(folder.iterdir()) == set(paths)
