"""Converts a SmolLM2 checkpoint from safetensors to a Q8_0 GGUF, without torch."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import gguf
import ml_dtypes  # noqa: F401  # Teaches numpy the bfloat16 of the checkpoints.
import numpy as np
import safetensors
from numpy.typing import NDArray

from ..errors import GatewayError
from ..progress import Progress


def convert(checkpoint: Path, target: Path, name: str, progress: Progress) -> None:
    config, tokenizer, tokenizer_config = (
        json.loads((checkpoint / f"{file}.json").read_bytes()) for file in ("config", "tokenizer", "tokenizer_config")
    )
    if config.get("model_type") != "llama":
        raise GatewayError(f"{name} is a {config.get('model_type')} model. Only SmolLM2 can be converted.")
    writer = gguf.GGUFWriter(target, "llama")
    writer.add_name(name)
    _describe(writer, config)
    _add_tokenizer(writer, tokenizer, tokenizer_config["chat_template"], config)
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    rotary_heads = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
    for key, weights in _tensors(checkpoint / "model.safetensors", progress):
        if heads := rotary_heads.get(key.split(".")[-2]):
            weights = _interleave(weights, heads)
        renamed = names.get_name(key, try_suffixes=(".weight",))
        assert renamed
        if weights.ndim == 1:
            writer.add_tensor(renamed, weights)
        else:
            kind = gguf.GGMLQuantizationType.Q8_0
            writer.add_tensor(renamed, gguf.quantize(weights, kind), raw_dtype=kind)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def _describe(writer: gguf.GGUFWriter, config: dict[str, Any]) -> None:
    writer.add_file_type(gguf.LlamaFileType.MOSTLY_Q8_0)
    writer.add_quantization_version(gguf.GGML_QUANT_VERSION)
    writer.add_vocab_size(config["vocab_size"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_rope_dimension_count(config["hidden_size"] // config["num_attention_heads"])


def _add_tokenizer(writer: gguf.GGUFWriter, tokenizer: dict[str, Any], template: str, config: dict[str, Any]) -> None:
    vocabulary: dict[str, int] = tokenizer["model"]["vocab"]
    tokens = sorted(vocabulary, key=vocabulary.__getitem__)
    control = {token["content"] for token in tokenizer["added_tokens"] if token["special"]}
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types([gguf.TokenType.CONTROL if t in control else gguf.TokenType.NORMAL for t in tokens])
    writer.add_token_merges([m if isinstance(m, str) else " ".join(m) for m in tokenizer["model"]["merges"]])
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_add_bos_token(False)
    writer.add_chat_template(template)


def _tensors(path: Path, progress: Progress) -> Iterator[tuple[str, NDArray[np.float32]]]:
    with safetensors.safe_open(path, framework="numpy") as file:
        keys = file.keys()
        for done, key in enumerate(keys):
            progress.count("converting", done, len(keys))
            yield key, file.get_tensor(key).astype(np.float32)


def _interleave(weights: NDArray[np.float32], heads: int) -> NDArray[np.float32]:
    """Hugging Face rotates a head's first half against its second, and llama.cpp rotates neighbours."""
    return weights.reshape(heads, 2, -1, weights.shape[1]).transpose(0, 2, 1, 3).reshape(weights.shape)
