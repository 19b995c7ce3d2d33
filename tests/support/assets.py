"""The real engine and the real 135M model, fetched once by the product's own installer."""

import asyncio
import os
from pathlib import Path

import rattler

from llm_gateway.install import prebuilt, pull
from llm_gateway.install.staging import staged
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
    prefix = CACHE / "ollama"
    if not prefix.exists():
        system = rattler.VirtualPackage.detect()
        records = asyncio.run(rattler.solve(["conda-forge"], ["ollama * cpu*"], virtual_packages=system))
        with staged(prefix) as draft:
            asyncio.run(rattler.install(records, draft, cache_dir=draft / "cache", show_progress=False))
    return prefix / "bin" / "ollama"


def _converted():
    source = Source("HuggingFaceTB/SmolLM2-135M-Instruct", 145_000_000, "llama", convert=True)
    small = LocalModel(name="small", path=CACHE / "converted.gguf", context=8192, source=source)
    if not small.path.exists():
        pull.of_model(small).run(Progress())
    return small.path


def variant(source, target, **replacements):
    """A copy of a GGUF with other metadata, named with `__` for `.`."""
    import gguf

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


def save(writer):
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


# llama-server takes this for a reasoning template, so that a model with no training for it "thinks".
# Its added words make the same weights answer differently, so that a mix-up of the two models shows.
THINKING_TEMPLATE = (
    "{% for m in messages %}<|im_start|>{{ m.role }}\n{% if m.role == 'user' %}Tell me a story. {% endif %}"
    "{% if m.reasoning_content %}<think>{{ m.reasoning_content }}</think>{% endif %}"
    "{{ m.content }}<|im_end|>\n{% endfor %}"
    "{% if add_generation_prompt %}<|im_start|>assistant\n{% if enable_thinking %}<think>{% endif %}{% endif %}"
)


def models():
    """`small` and `thinker`. Both are greedy by their metadata, so that their answers never vary."""
    wanted = {"small": {}, "thinker": {"tokenizer__chat_template": THINKING_TEMPLATE}}
    for name, metadata in wanted.items():
        if not (CACHE / f"{name}.gguf").exists():
            variant(_converted(), CACHE / "draft", general__sampling__temp=0.0, **metadata)
            (CACHE / "draft").rename(CACHE / f"{name}.gguf")
    return [CACHE / f"{name}.gguf" for name in wanted]
