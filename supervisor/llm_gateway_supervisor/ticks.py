"""Deadlines, counted in ticks.

A tick is one completed sleep, not a span on a clock. A suspended laptop or a paused VM therefore loses
one tick however long it was away, and no deadline expires behind its back.
"""

import os

# The tests shorten the tick to reach a deadline sooner.
TICK_VARIABLE = "LLM_GATEWAY_TICK_SECONDS"
TICK = float(os.environ.get(TICK_VARIABLE, "1"))

SILENT_PEER = 15
"""A client or daemon that has said nothing for this long is frozen."""

STALLED_IDLE = 20
"""A sidecar that neither advances nor computes for this long is frozen."""

STALLED_BUSY = 600
"""A sidecar that computes for this long without advancing is stuck in a loop."""

LONGEST_LOAD = 1800
"""A load that takes longer is given up, however alive it looks."""
