import pytest

from llm_gateway import settings
from llm_gateway.engine import abilities, binary


@pytest.mark.parametrize(("architecture", "is_known"), [("llama", True), ("future", False)])
def test_a_lost_log_is_not_taken_for_a_known_architecture(fake, architecture, is_known):
    fake.lose_logs(2)
    assert abilities.examine(binary.find(settings.load()), architecture).knows_architecture == is_known
