"""The real embedding model."""

import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from llm_gateway import settings
from llm_gateway.inference.embeddings import DIMENSIONS, load
from llm_gateway.models import embedding


@pytest.fixture
def embed(embeddings):
    return load(settings.load()).embed


def test_a_paraphrase_is_closer_than_a_text_with_the_same_word(embed):
    question, same_meaning, same_word = embed(["My card was declined", "payment rejected", "a birthday card for mum"])
    assert question @ same_meaning > question @ same_word


def test_a_texts_vector_is_the_same_in_any_company_and_from_any_thread(embed):
    texts = [f"order {number} is late " * (number % 7 + 1) for number in range(40)]
    alone = np.vstack([embed([text]) for text in texts])
    with ThreadPoolExecutor(4) as pool:
        together = list(pool.map(lambda turn: np.roll(embed(texts[turn:] + texts[:turn]), turn, axis=0), range(4)))
    assert all(np.array_equal(vectors, alone) for vectors in together)


def test_any_text_gets_a_row_of_length_one(embed):
    texts = ["", " \n", "\0\ud800", "[SEP] [PAD]", "日本語", "x" * 1_000_000, "many words " * 1000]
    vectors = embed(texts, max_tokens=10_000)
    assert (vectors.dtype, embed([]).shape) == (np.float32, (0, DIMENSIONS))
    assert np.linalg.norm(vectors, axis=1) == pytest.approx(np.ones(len(texts)), abs=1e-5)


def test_only_the_first_tokens_count(embed):
    texts = ["the " * 200 + ending for ending in ("cat", "invoice")]
    assert np.array_equal(*embed(texts, max_tokens=64))
    assert not np.array_equal(*embed(texts))


def test_a_missing_or_damaged_model_is_none_until_it_is_mended(world, embedding_files):
    assert load(settings.load()) is None
    folder = shutil.copytree(embedding_files, embedding.folder_of(settings.load()))
    embedding.TOKENIZER.path(folder).write_text("<html>")
    assert load(settings.load()) is None
    shutil.copytree(embedding_files, folder, dirs_exist_ok=True)
    assert load(settings.load()) is load(settings.load()) is not None


def test_the_runtime_keeps_no_device_id_or_events_for_its_telemetry(embeddings, monkeypatch):
    monkeypatch.delenv("ORT_DISABLE_TELEMETRY", raising=False)
    imports = "from llm_gateway import settings; from llm_gateway.inference.embeddings import load"
    subprocess.run([sys.executable, "-c", f"{imports}; load(settings.load()).embed(['x'])"], check=True)
    assert not list(embeddings.home.iterdir())
