"""What survives of a broken build's output, in our digest and in its peers. See "Digests" in docs/benchmarks.md."""
