"""The work itself, written once for both interfaces. A task checks its arguments and renders its result."""
