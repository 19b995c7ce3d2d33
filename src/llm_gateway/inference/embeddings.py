"""Texts as vectors that are close where the meanings are. Runs on the CPU, in this process, and knows English only."""

import os
import re
import threading
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from llm_gateway_supervisor import cores

from ..models import embedding
from ..settings import Settings

DIMENSIONS = 384
_MOST_TOKENS = 512  # The model has no more positions.
_LONGEST_TOKEN = 100  # In characters. The tokenizer would go through all of a huge text before it cut it.
_TEXTS_PER_TURN = 8  # Few enough that all threads end together, and that a long call soon stops when interrupted.
_USUAL_TOKENS = 256  # It was trained on no more.
_KNOWN_SHARE = 0.55  # Of a text's letters, in words that the model has whole. Few English texts have less.

_loaded: dict[Path, "Embedder"] = {}
_loading = threading.Lock()


def load(settings: Settings) -> "Embedder | None":
    """None if the model is missing or damaged. That is not remembered, so a running server notices a download."""
    folder = embedding.folder_of(settings)
    with _loading:
        if folder not in _loaded and not embedding.lacking(folder):
            _loaded[folder] = Embedder(folder)
        return _loaded.get(folder)


class Embedder:
    """Runs each text by itself, one on each core. Any number of threads may call it at once.

    The model rounds its activations to 8 bits, on one scale for all that it is given. In a batch, a text's vector
    would depend on its neighbours: by a cosine of 0.975 among short texts, which is enough to change a close call.
    """

    def __init__(self, folder: Path) -> None:
        # Without this, ONNX Runtime stores a device id and reports to Microsoft, from the moment of its import.
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"
        import onnxruntime  # type: ignore[import-untyped]
        from tokenizers import Tokenizer

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # So it has no threads of its own, which would spin while they wait.
        options.enable_mem_pattern = False  # It would keep a plan for each length of text.
        options.log_severity_level = 3  # Errors only.
        weights = embedding.WEIGHTS.path(folder).read_bytes()  # It takes no path that is not UTF-8.
        self._session = onnxruntime.InferenceSession(weights, options, providers=["CPUExecutionProvider"])
        self._tokenizer = Tokenizer.from_file(embedding.TOKENIZER.path(folder)).compile()
        self._threads = cores.usable()

    def embed(self, texts: Sequence[str], *, max_tokens: int = _USUAL_TOKENS) -> NDArray[np.float32]:
        """A row of length 1 for each text, from its first `max_tokens` tokens. Time goes by the tokens read."""
        vectors = np.empty((len(texts), DIMENSIONS), np.float32)

        def fill(start: int) -> None:
            for row in range(start, min(start + _TEXTS_PER_TURN, len(texts))):
                vectors[row] = self._vector(texts[row], min(max_tokens, _MOST_TOKENS))

        with ThreadPoolExecutor(self._threads) as pool:
            list(pool.map(fill, range(0, len(texts), _TEXTS_PER_TURN)))
        return vectors

    def can_read(self, text: str) -> bool:
        """Whether a vector stands for all of the text: it is short enough, and in English."""
        if len(text) > _USUAL_TOKENS * _LONGEST_TOKEN or len(self._tokens(text, _USUAL_TOKENS + 1)) > _USUAL_TOKENS:
            return False
        words = re.findall(r"[^\W\d_]+", text.lower())
        known = (word for word in words if word.isascii() and self._tokenizer.token_to_id(word) is not None)
        return sum(map(len, known)) > _KNOWN_SHARE * sum(map(len, words))

    def _tokens(self, text: str, max_tokens: int) -> Sequence[int]:
        from tokenizers import Truncation

        encoding = self._tokenizer.encode(
            text[: max_tokens * _LONGEST_TOKEN].encode(errors="replace").decode(),  # It refuses a lone surrogate.
            encode_special_tokens=True,  # "[SEP]" in a text is text.
            padding=None,
            truncation=Truncation(max_tokens),
        )
        return encoding.ids

    def _vector(self, text: str, max_tokens: int) -> NDArray[np.float32]:
        ids = np.array([self._tokens(text, max_tokens)], np.int64)
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        total: NDArray[np.float32] = self._session.run(None, inputs)[0][0].sum(axis=0)
        total /= np.linalg.norm(total)
        return total
