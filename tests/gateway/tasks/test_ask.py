import pytest

from llm_gateway.errors import GatewayError


async def test_endless_reasoning_gives_the_plain_message(fake):
    with pytest.raises(GatewayError, match=r"gave no answer.*max_tokens.*think: false"):
        await fake.ask("ponder")


async def test_an_empty_answer_is_never_a_success(fake):
    fake.fake_model("a", answer=" \n")
    with pytest.raises(GatewayError, match="empty answer"):
        await fake.ask()


async def test_max_tokens_is_lowered_to_what_is_left_and_the_footer_says_so(fake):
    answer = await fake.ask("word " * 7000)
    assert f"max_tokens lowered to {fake.journal('prompt')[0]['body']['max_tokens']}" in answer.footer
