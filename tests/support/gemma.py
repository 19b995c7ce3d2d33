"""A model in the shape of Gemma 4 E2B: its vocabulary, template, sliding window, shared KV layers and per-layer
embeddings, with tiny random weights.

A few dimensions are wired by hand, so that it follows a script. After a line break, where its turn begins, it opens
a thought that never ends. After a thought, it says `ANSWER`. Anywhere else it prefers one of `LABELS`.
"""

import itertools

import gguf
import numpy as np

THOUGHT = "let me go round and about it all once more"
ANSWER = "Hello world"
LABELS = ["even", "odd"]

_SCRIPTS = (
    ("\n", "<|channel>", "thought", *(f"▁{word}" for word in THOUGHT.split()), "▁let"),
    ("<channel|>", "Hello", "▁world", "<turn|>"),
)
_STEPS = [step for script in _SCRIPTS for step in itertools.pairwise(script)]
_CONSTANT = len(_STEPS)  # The dimension after the scripts' own.
_LAYERS, _WIDTH, _PER_LAYER = 10, 32, 2
_SIZES = {
    "block_count": _LAYERS,
    "context_length": 131072,
    "embedding_length": _WIDTH,
    "embedding_length_per_layer_input": _PER_LAYER,
    "feed_forward_length": _WIDTH,
    "attention.head_count": 1,
    "attention.head_count_kv": 1,
    "attention.sliding_window": 512,
    "attention.shared_kv_layers": 5,
    **{
        name + kind: _WIDTH
        for name in ("attention.key_length", "attention.value_length", "rope.dimension_count")
        for kind in ("", "_swa")
    },
}
# The larger Gemmas' template closes an empty thought when thinking is off. That of E2B and E4B does not.
_EMPTY_THOUGHT = r"{{- '<|channel>thought\n<channel|>' -}}"


def describe(writer, vocabulary):
    """From llama.cpp's `ggml-vocab-gemma-4.gguf`. Returns the larger Gemmas' template, and special tokens."""
    fields = gguf.GGUFReader(vocabulary).fields
    values = {name: field.contents() for name, field in fields.items() if name.startswith("tokenizer.")}
    template = values.pop("tokenizer.chat_template")
    assert _EMPTY_THOUGHT in template
    writer.add_chat_template(template.replace(_EMPTY_THOUGHT, ""))
    for name, value in values.items():
        writer.add_key_value(name, value, *fields[name].types)
    for name, size in _SIZES.items():
        writer.add_uint32(f"gemma4.{name}", size)
    writer.add_array("gemma4.attention.sliding_window_pattern", [layer % 5 != 4 for layer in range(_LAYERS)])
    writer.add_layer_norm_rms_eps(1e-6)
    writer.add_final_logit_softcapping(30.0)
    for name, weights in _tensors(values["tokenizer.ggml.tokens"]).items():
        writer.add_tensor(f"{name}.weight", weights.astype(np.float16 if len(weights) > 1000 else np.float32))
    ordinary = (gguf.TokenType.NORMAL, gguf.TokenType.BYTE)
    tokens = enumerate(zip(values["tokenizer.ggml.tokens"], values["tokenizer.ggml.token_type"], strict=True))
    return template, {token: number for number, (token, kind) in tokens if kind not in ordinary}


def _tensors(tokens):
    rng = np.random.default_rng(0)
    is_free = np.arange(_WIDTH) > _CONSTANT

    def random(*shape):
        return rng.normal(0, 0.1, shape)

    embeddings, output = random(len(tokens), _WIDTH) * is_free, random(len(tokens), _WIDTH) * is_free
    embeddings[:, _CONSTANT] = 0.2
    for dimension, (token, successor) in enumerate(_STEPS):
        embeddings[tokens.index(token), dimension] = 20
        output[tokens.index(successor), dimension] = 10
    for label in LABELS:
        output[tokens.index(label), _CONSTANT] = 8
    tensors = {
        "token_embd": embeddings,
        "output": output,
        "output_norm": np.ones(_WIDTH),
        "rope_freqs": np.ones(_WIDTH // 2),
        "per_layer_token_embd": random(len(tokens), _PER_LAYER * _LAYERS),
        "per_layer_model_proj": random(_PER_LAYER * _LAYERS, _WIDTH),
        "per_layer_proj_norm": np.ones(_PER_LAYER),
    }
    for layer in range(_LAYERS):
        square = ("attn_q", "attn_k", "attn_v", "attn_output", "ffn_gate", "ffn_up", "ffn_down")
        block = {
            **{name: random(_WIDTH, _WIDTH) for name in square},
            **{f"{name}_norm": np.full(_WIDTH, 0.5) for name in ("attn", "attn_q", "attn_k", "ffn")},
            # What a layer adds stays out of the scripts' dimensions.
            **{f"{name}_norm": 0.2 * is_free for name in ("post_attention", "post_ffw", "post")},
            "inp_gate": random(_PER_LAYER, _WIDTH),
            "proj": random(_WIDTH, _PER_LAYER),
        }
        tensors |= {f"blk.{layer}.{name}": weights for name, weights in block.items()}
    return tensors
