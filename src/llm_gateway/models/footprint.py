"""The GPU memory that a model takes, worked out from its header as llama.cpp allocates it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from .gguf_file import Header

_BYTES_PER_VALUE = 2  # The context is kept in 16-bit floats.
_MICRO_BATCH = 512
_PADDING = 256


@dataclass(frozen=True)
class Footprint:
    """All zeros where the header does not tell."""

    weights: int = 0
    token_bytes: int = 0
    """For each token of context, in the layers that see all of it."""
    sliding_token_bytes: int = 0
    """The same, in the layers that see only the last `window` tokens."""
    window: int = 0

    @classmethod
    def of(cls, headers: Sequence[Header]) -> "Footprint":
        """From the header of each part of a model."""
        tensors = {name: size for header in headers for name, size in header.tensor_bytes.items()}
        # Input embeddings stay in main memory, unless they are the output layer too.
        inputs = {"per_layer_token_embd.weight", *(["token_embd.weight"] if "output.weight" in tensors else [])}
        weights = sum(size for name, size in tensors.items() if name not in inputs)
        get = headers[0].of_architecture
        window = get("attention.sliding_window") or 0
        pattern = get("attention.sliding_window_pattern")
        token_bytes = {False: 0, True: 0}
        for layer in range(get("block_count", 0) - get("attention.shared_kv_layers", 0)):
            # Without a list, the pattern is in the engine's code, and most layers slide.
            slides = window > 0 and (not isinstance(pattern, list) or bool(_of_layer(pattern, layer)))
            token_bytes[slides] += _values_per_token(headers[0], layer, slides=slides) * _BYTES_PER_VALUE
        return cls(weights, token_bytes[False], token_bytes[True], window)

    def total(self, context: int, slots: int, *, keeps_all: bool) -> int:
        """With `keeps_all`, the sliding layers keep the tokens that have left their window."""
        sliding = context if keeps_all else min(context, self.window * slots + _MICRO_BATCH)
        return self.weights + _padded(context) * self.token_bytes + _padded(sliding) * self.sliding_token_bytes


def _values_per_token(header: Header, layer: int, *, slides: bool) -> int:
    def get(key: str) -> int:
        return _of_layer(header.of_architecture(key, 0), layer)

    if (interval := get("full_attention_interval")) and (layer + 1) % interval:
        return 0  # A recurrent layer, whose state does not grow.
    heads = get("attention.head_count")
    key, value = (
        (slides and get(f"attention.{part}_length_swa"))
        or get(f"attention.{part}_length")
        or get("embedding_length") // max(heads, 1)
        for part in ("key", "value")
    )
    return _of_layer(header.of_architecture("attention.head_count_kv", heads), layer) * (key + value)


def _of_layer(value: Any, layer: int) -> int:
    """A header gives one value for all layers, or a list."""
    return int((value[layer % len(value)] if isinstance(value, list) and value else value) or 0)


def _padded(tokens: int) -> int:
    return -(-tokens // _PADDING) * _PADDING
