"""The shapes are those in the headers of Google's models."""

import gguf
import numpy as np
import pytest

from llm_gateway.engine import hardware, launch
from llm_gateway.models import gguf_file
from llm_gateway.models.footprint import Footprint
from llm_gateway.tasks.models import listing
from tests.support import assets

MIB = 2**20
LENGTHS = {f"attention.{part}_length{kind}": n for part in ("key", "value") for kind, n in (("", 512), ("_swa", 256))}
E4B = LENGTHS | {
    "block_count": 42,
    "attention.head_count_kv": 2,
    "attention.shared_kv_layers": 18,
    "attention.sliding_window": 512,
    "attention.sliding_window_pattern": ([True] * 5 + [False]) * 7,
}
GEMMA_12B = LENGTHS | {
    "block_count": 48,
    "attention.head_count_kv": ([8] * 5 + [1]) * 8,
    "attention.sliding_window": 1024,
    "attention.sliding_window_pattern": ([True] * 5 + [False]) * 8,
}
SMOLLM = {"block_count": 32, "embedding_length": 960, "attention.head_count": 15, "attention.head_count_kv": 5}


def write(path, shape, tensors=("token_embd",)):
    writer = gguf.GGUFWriter(path, "any")
    for key, value in shape.items():
        writer.add_key_value(f"any.{key}", value, gguf.GGUFValueType.get_type(value))
    writer.add_token_list([str(number) for number in range(2000)])
    for name in tensors:
        writer.add_tensor(f"{name}.weight", np.zeros(256, np.float32))
    assets.save(writer)
    return Footprint.of([gguf_file.read(path)])


@pytest.mark.parametrize(
    ("shape", "context", "slots", "least", "most"),
    [(E4B, 8192, 4, 228, 448), (GEMMA_12B, 4096, 1, 544, 1344), (SMOLLM, 8192, 4, 320, 320)],
)
def test_the_context_is_sized_layer_by_layer(tmp_path, shape, context, slots, least, most):
    size = write(tmp_path / "m.gguf", shape)
    assert [size.total(context, slots, keeps_all=each) // MIB for each in (False, True)] == [least, most]


def test_input_embeddings_take_no_gpu_memory_unless_they_are_the_output_too(tmp_path):
    assert write(tmp_path / "a.gguf", SMOLLM, ["token_embd", "per_layer_token_embd"]).weights == 1024
    assert write(tmp_path / "b.gguf", SMOLLM, ["token_embd", "output", "blk.0.attn_q"]).weights == 2048


@pytest.mark.parametrize(
    ("shape", "context", "keeps_all"),
    [(E4B, 8192, True), (E4B, 65536, False), (GEMMA_12B, 8192, False), (SMOLLM, 8192, False)],
)
async def test_a_window_is_kept_whole_only_where_that_is_cheap(fake, shape, context, keeps_all):
    fake.program("engine", "print('--port --swa-full --fit')")
    fake.set(server_bin=fake.bin / "engine", ctx_size=context)
    write(fake.models / "m.gguf", shape)
    window = fake.window()
    plan = await launch.plan(window.settings, window.model("m"))
    assert ("--swa-full" in plan.arguments) == keeps_all
    assert plan.needs > 512 * MIB


@pytest.mark.parametrize(("context", "fits"), [(8192, True), (262144, False)])
def test_whether_a_model_fits_the_gpu_goes_by_its_context_too(fake, monkeypatch, context, fits):
    monkeypatch.setattr(hardware, "gpu", lambda: hardware.Gpu("cuda", "A card", 8192 * MIB))
    fake.program("engine", "print('--port --fit')")
    fake.set(server_bin=fake.bin / "engine", ctx_size=context)
    write(fake.models / "m.gguf", SMOLLM)
    assert {row.name: row.fits_gpu for row in listing(fake.window().settings)}["m"] == fits


def test_a_header_cut_anywhere_is_not_whole(tmp_path):
    write(path := tmp_path / "m.gguf", E4B)
    data = path.read_bytes()
    assert gguf_file.read(path).is_whole
    for size in range(0, len(data) - 32, 97):
        path.write_bytes(data[:size])
        assert not ((header := gguf_file.read(path)) and header.is_whole)
