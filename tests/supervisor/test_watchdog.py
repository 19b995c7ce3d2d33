import pytest

from llm_gateway_supervisor import ticks
from llm_gateway_supervisor.watchdog import Watchdog


@pytest.mark.parametrize(("cpu_per_tick", "limit"), [(0, ticks.STALLED_IDLE), (1, ticks.STALLED_BUSY)])
def test_a_sidecar_that_computes_gets_longer_but_not_for_ever(cpu_per_tick, limit):
    watchdog = Watchdog()
    verdicts = [watchdog.tick(tick * cpu_per_tick, loading=False) for tick in range(limit + 1)]
    assert [bool(verdict) for verdict in verdicts] == [False] * limit + [True]


def test_a_load_that_answers_health_but_never_ends_is_given_up():
    watchdog = Watchdog()
    for _ in range(ticks.LONGEST_LOAD):
        assert watchdog.tick(0, loading=True) is None
        watchdog.advanced()
    assert watchdog.tick(0, loading=True)
