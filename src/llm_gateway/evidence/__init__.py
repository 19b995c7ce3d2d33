"""Finds the passages of big files that answer a question.

`corpus` holds the text. `search` ranks its `passages` by `words` and by `meaning`, after `sieve` has narrowed a huge
input. `failures` finds why a run failed, and `selection` orders that for `runs` and for digests. `finding` fills the
budget. The chat model (`reader`) only picks among numbered lines: what is shown is always copied from the file, by
`citations`. All weights are in `weights`.
"""
