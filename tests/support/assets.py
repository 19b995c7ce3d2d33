"""The real engine and the real models, fetched once by the product's own installer."""

import asyncio
import json
import os
import tempfile
from pathlib import Path

import gguf

from benchmarks.peers import install_ollama
from llm_gateway.install import build, embedding_pull, prebuilt, pull
from llm_gateway.models import embedding
from llm_gateway.models.model import LocalModel, Origin
from llm_gateway.progress import Progress
from tests.support import gemma

CACHE = Path(os.environ.get("LLM_GATEWAY_TEST_CACHE") or Path(__file__).parents[2] / "vendor" / "test")
# An engine's threads wait for each other at every step, so on a shared core several are far slower than one.
ONE_THREAD = ["--threads", "1"]


def engine():
    if chosen := os.environ.get("LLM_GATEWAY_TEST_ENGINE"):
        return Path(chosen)
    prefix = CACHE / "conda"
    if not prefix.exists():
        prebuilt.plan(prefix).install(Progress())
    return prefix / "bin" / "llama-server"


def native_engine():
    """None unless it has been compiled, which takes longer than any test may."""
    program = CACHE / "native/bin/llama-server"
    return program if program.exists() else None


def ollama():
    return asyncio.run(install_ollama(CACHE / "ollama"))


def embedding_model():
    """Its folder."""
    download = embedding_pull.EmbeddingPull(CACHE / embedding.FOLDER_NAME)
    if download.size:
        download.run(Progress())
    return download.folder


def _converted():
    source = Origin("HuggingFaceTB/SmolLM2-135M-Instruct", 145_000_000, "llama", convert=True)
    small = LocalModel(name="small", path=CACHE / "converted.gguf", context=8192, origin=source)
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
    layers = writer.kv_data[0][f"{writer.arch}.block_count"].value
    for tensor in reader.tensors:
        if not tensor.name.startswith("blk.") or int(tensor.name.split(".")[1]) < layers:
            writer.add_tensor(tensor.name, tensor.data, raw_dtype=tensor.tensor_type)
    save(writer)


def gemma_model():
    """The Gemma-shaped model. Beside it are the larger Gemmas' template (.jinja) and the special tokens (.json)."""
    model = CACHE / "gemma.gguf"
    if not model.exists():
        CACHE.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory() as folder, open(Path(folder, "log"), "w") as log:
            source = build.fetch_source(Path(folder, "source"), log)
            writer = gguf.GGUFWriter(CACHE / "draft", "gemma4")
            template, special_tokens = gemma.describe(writer, source / "models/ggml-vocab-gemma-4.gguf")
        model.with_suffix(".jinja").write_text(template)
        model.with_suffix(".json").write_text(json.dumps(special_tokens))
        save(writer)
        (CACHE / "draft").rename(model)
    return model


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


def shallow_model():
    """`small` with one layer of its thirty. It reads a long prompt at once, and talks nonsense."""
    if not (model := CACHE / "shallow.gguf").exists():
        variant(_converted(), CACHE / "draft", general__sampling__temp=0.0, llama__block_count=1)
        (CACHE / "draft").rename(model)
    return model


def models():
    """`small` and `thinker`. Both are greedy by their metadata, so that their answers never vary."""
    wanted = {"small": {}, "thinker": {"tokenizer__chat_template": THINKING_TEMPLATE}}
    for name, metadata in wanted.items():
        if not (CACHE / f"{name}.gguf").exists():
            variant(_converted(), CACHE / "draft", general__sampling__temp=0.0, **metadata)
            (CACHE / "draft").rename(CACHE / f"{name}.gguf")
    return [CACHE / f"{name}.gguf" for name in wanted]


def fetch_all():
    """`scripts/test` does this first, so that no two workers download the same thing."""
    for fetch in (engine, models, shallow_model, embedding_model, gemma_model, ollama):
        fetch()
    if os.environ.get("LLM_GATEWAY_TEST_BUILD") and not native_engine():
        print("Compiling a second engine, which takes several minutes")
        build.Build(CACHE / "native").install(Progress())


if __name__ == "__main__":
    fetch_all()
