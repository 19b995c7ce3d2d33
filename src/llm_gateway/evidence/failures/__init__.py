"""Finds why a run failed, in its output. It knows nothing of questions.

`tools` lists the signs of failure that each tool prints, and `signs` finds them in a text. `causes` makes one pass
that folds the failures by their cause, with `extents` to tell where each ends and `reports` to read a failed test's.
`explanation` turns the causes into scored passages, with `blocks` and `traces` for the lines that belong to each, and
`steps` for where they stand in the run. `outliers` picks the odd ones among a cause's failures, and `noise` lists the
lines that are known to say nothing.
"""
