import pytest

from llm_gateway import settings
from llm_gateway.errors import GatewayError
from llm_gateway.models import catalog


def find(name):
    return catalog.find(settings.load(), name)


@pytest.mark.parametrize("name", ["e2b", "E2B", "Gemma-4-e2b", "gemma-4-E2B_q4_0-it.gguf"])
def test_a_model_answers_to_its_aliases_in_any_case(world, name):
    assert find(name).name == "e2b"


def test_12b_keeps_its_small_context_and_one_slot(world):
    world.set(ctx_size=16384)
    assert (find("12b").context, find("12b").slots, find("e4b").context) == (4096, 1, 16384)


def test_any_gguf_is_a_model_but_projectors_and_later_parts_are_not(world):
    for name in ("My Model.gguf", "big-00001-of-00002.gguf", "big-00002-of-00002.gguf", "mmproj-f16.gguf", "a.txt"):
        (world.models / name).write_bytes(b"GGUF")
    assert [model.name for model in catalog.known(settings.load())][4:] == ["My Model", "big"]
    find("my model").check()
    (world.models / "big-00002-of-00002.gguf").unlink()
    with pytest.raises(GatewayError, match=r"00002-of-00002\.gguf is missing"):
        find("big").check()


def test_an_unknown_model_lists_the_choices(world):
    with pytest.raises(GatewayError, match=r"'gpt'.*e2b, e4b, 12b, tiny"):
        find("gpt")
