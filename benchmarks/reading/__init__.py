"""How well and how fast `read` finds an answer. docs/benchmarks.md gives the method."""
