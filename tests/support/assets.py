"""The real engine and the real 135M model, fetched once by the product's own installer."""

import asyncio
import os
from pathlib import Path

import gguf
import numpy as np

from benchmarks.peers import install_ollama
from llm_gateway.install import prebuilt, pull
from llm_gateway.model import LocalModel, Source
from llm_gateway.progress import Progress

CACHE = Path(os.environ.get("LLM_GATEWAY_TEST_CACHE") or Path(__file__).parents[2] / "vendor" / "test")


def engine():
    if chosen := os.environ.get("LLM_GATEWAY_TEST_ENGINE"):
        return Path(chosen)
    prefix = CACHE / "conda"
    if not prefix.exists():
        prebuilt.plan(prefix).install(Progress())
    return prefix / "bin" / "llama-server"


def ollama():
    return asyncio.run(install_ollama(CACHE / "ollama"))


def _converted():
    source = Source("HuggingFaceTB/SmolLM2-135M-Instruct", 145_000_000, "llama", convert=True)
    small = LocalModel(name="small", path=CACHE / "converted.gguf", context=8192, source=source)
    if not small.path.exists():
        pull.of_model(small).run(Progress())
    return small.path


def variant(source, target, **replacements):
    """A copy of a GGUF with other metadata, named with `__` for `.`."""
    reader = gguf.GGUFReader(source)
    values = {key.replace("__", "."): value for key, value in replacements.items()}
    writer = gguf.GGUFWriter(target, reader.fields["general.architecture"].contents())
    for name, field in reader.fields.items():
        if not name.startswith("GGUF.") and name != "general.architecture":
            writer.add_key_value(name, values.pop(name, field.contents()), *field.types)
    for name, value in values.items():
        writer.add_key_value(name, value, gguf.GGUFValueType.get_type(value))
    for tensor in reader.tensors:
        writer.add_tensor(tensor.name, tensor.data, raw_dtype=tensor.tensor_type)
    save(writer)


def sliding_window_model(target):
    """Random weights in Gemma 3's architecture, which like Gemma 4's forgets all but the last 512 tokens."""
    vocabulary = gguf.GGUFReader(_converted()).fields
    writer, rng = gguf.GGUFWriter(target, "gemma3"), np.random.default_rng(0)
    for name, field in vocabulary.items():
        if name.startswith("tokenizer."):
            writer.add_key_value(name, field.contents(), *field.types)
    layers, width = 6, 64
    sizes = {"block_count": layers, "context_length": 8192, "embedding_length": width, "feed_forward_length": width}
    for name, size in (sizes | {"attention.head_count": 1, "attention.sliding_window": 512}).items():
        writer.add_uint32(f"gemma3.{name}", size)
    writer.add_layer_norm_rms_eps(1e-6)
    shapes = {"token_embd": (49152, width), "output_norm": (width,)}
    for layer in range(layers):
        for name in ("attn_q", "attn_k", "attn_v", "attn_output", "ffn_gate", "ffn_up", "ffn_down"):
            shapes[f"blk.{layer}.{name}"] = (width, width)
        for name in ("attn", "attn_q", "attn_k", "post_attention", "ffn", "post_ffw"):
            shapes[f"blk.{layer}.{name}_norm"] = (width,)
    for name, shape in shapes.items():
        writer.add_tensor(f"{name}.weight", rng.normal(0, 0.1, shape).astype(np.float32))
    save(writer)


def save(writer):
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


# llama-server takes this for a reasoning template, so that a model with no training for it "thinks".
# With thinking off it begins the answer, so the same weights say something else, and a mix-up of models shows.
THINKING_TEMPLATE = (
    "{% for m in messages %}<|im_start|>{{ m.role }}\n"
    "{% if m.reasoning_content %}<think>{{ m.reasoning_content }}</think>{% endif %}"
    "{{ m.content }}<|im_end|>\n{% endfor %}"
    "{% if add_generation_prompt %}<|im_start|>assistant\n"
    "{% if enable_thinking %}<think>{% else %}Once upon a{% endif %}{% endif %}"
)


def models():
    """`small` and `thinker`. Both are greedy by their metadata, so that their answers never vary."""
    wanted = {"small": {}, "thinker": {"tokenizer__chat_template": THINKING_TEMPLATE}}
    for name, metadata in wanted.items():
        if not (CACHE / f"{name}.gguf").exists():
            variant(_converted(), CACHE / "draft", general__sampling__temp=0.0, **metadata)
            (CACHE / "draft").rename(CACHE / f"{name}.gguf")
    return [CACHE / f"{name}.gguf" for name in wanted]
