"""The folders that `setup` offers to let Claude read."""

import tempfile
from contextlib import nullcontext
from pathlib import Path

import pytest

from llm_gateway import settings
from llm_gateway.install.dialogue import Dialogue
from llm_gateway.tasks.connect import connect

TMP, MAC, OWN = "/tmp", "/var/folders/x1/T", "/srv/logs"


def connect_and_hear(*, accepts):
    heard = []

    def offer(question):
        heard.append(question)
        return accepts

    connect(settings.load(), Dialogue(heard.append, heard.append, offer, nullcontext))
    return "\n".join(heard)


@pytest.mark.parametrize(
    ("temporary", "before", "after"),
    [(MAC, [OWN], [OWN, TMP, MAC]), (MAC, [MAC], [MAC, TMP]), (TMP, [OWN], [OWN, TMP])],
    ids=["both", "the one that is lacking", "one and the same"],
)
def test_each_temporary_folder_is_offered_once(world, monkeypatch, temporary, before, after):
    monkeypatch.setattr(tempfile, "tempdir", temporary)
    settings.save(roots=before)
    assert "May Claude use files there" in connect_and_hear(accepts=True)
    assert settings.load().roots == tuple(map(Path, after))
    assert "Logs often land" not in connect_and_hear(accepts=True)


def test_a_refusal_saves_nothing_and_gives_the_line_to_write(world, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", MAC)
    settings.save(roots=[OWN])
    assert f'roots = ["{OWN}", "{TMP}", "{MAC}"]' in connect_and_hear(accepts=False)
    assert settings.load().roots == (Path(OWN),)
