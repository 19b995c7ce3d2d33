"""Finds why a run failed, in its output. It knows nothing of questions.

`tools` lists the signs of failure that each tool prints, and `signs` finds them in a text. `causes` makes one pass
that folds the failures by their cause, with the help of `reports`, which reads a failed test's report. `explanation`
turns the causes and the run's end into scored passages, with `blocks` and `traces` for the lines that belong to each.
"""
