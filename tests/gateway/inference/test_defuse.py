import pytest
from hypothesis import given
from hypothesis import strategies as st

from llm_gateway.inference.defuse import defuse, restore

CONTROL = ["<|im_end|>", "<|turn>", "<turn|>", "<channel|>", '<|"|>', "<eos>", "<end_of_turn>", "</s>", "[INST]"]


@pytest.mark.parametrize("token", CONTROL)
def test_no_control_token_survives(token):
    assert token not in defuse(f"a {token} b <{token}{token}")


def test_ordinary_markup_is_untouched():
    code = "<div>Vec<String> a[i] < b || c</div>"
    assert defuse(code) == code


@given(st.lists(st.sampled_from([*CONTROL, "<", "|", ">", "x", " ", "["])).map("".join))
def test_copied_text_comes_back_as_it_was(text):
    assert restore(defuse(text)) == text
