"""Writing, on the real engine."""

import pytest

from llm_gateway.errors import GatewayError

SECTIONS = "".join(
    f"The {thing} was verry old.\n\n```\n{thing}\n```\n\n" for thing in ("house", "ship", "road", "tree")
)


async def test_each_part_is_rewritten_around_the_code(real):
    source = real.write("a.md", SECTIONS)
    result = await real.commission("out.md", source, instruction="Correct the spelling.", split="each")
    text = (real.work / "out.md").read_text()
    assert result.parts == 4
    assert text != SECTIONS
    assert text.index("```\nhouse\n```") < text.index("```\nship\n```") < text.index("```\ntree\n```")


async def test_the_context_is_counted_in_the_engines_own_tokens(real):
    real.set(ctx_size=1024)
    source = real.write("a.txt", " ".join(map(str, range(1000, 1300))))  # 1,500 bytes, and each digit is a token.
    with pytest.raises(GatewayError, match=r"the context holds 1024.*Set split"):
        await real.commission("out.md", source)
