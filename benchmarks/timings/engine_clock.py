"""How long llama-server worked, by its own log."""

import re

_STAMP = r"^(\d+)\.(\d\d)\.(\d{3})\.\d{3} "  # Minutes, seconds and milliseconds since it started.
# 0.29.810.772 I slot print_timing: id  0 | task 261 |       total time =    9026.68 ms /   254 tokens
_REQUEST = re.compile(_STAMP + r".* total time = +([\d.]+) ms", re.MULTILINE)
# 0.00.278.853 I srv  server_run_i: model loaded
_LOAD = re.compile(_STAMP + r".*: model loaded", re.MULTILINE)


def seconds_at_work(log: str) -> float:
    """Loading, and answering. Time in which several requests ran counts once."""
    spans = [(0.0, _when(found)) for found in _LOAD.finditer(log)]
    spans += [(_when(found) - float(found[4]) / 1000, _when(found)) for found in _REQUEST.finditer(log)]
    total = reached = 0.0
    for start, end in sorted(spans):
        total += max(0, end - max(start, reached))
        reached = max(reached, end)
    return total


def _when(line: re.Match) -> float:
    return int(line[1]) * 60 + int(line[2]) + int(line[3]) / 1000
