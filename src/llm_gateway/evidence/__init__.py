"""Finds the lines of big files that answer a question, and those of a command's output that are worth reading.

`corpus` holds the text. `search` finds lines by the question's terms and `passages` grows them into blocks, while
`failures` finds why a run failed. `selection` fills the budget, by `weights`. The model (`reader`) only picks among
numbered lines: what is shown is always copied from the file, by `report`, or for a command by `digest`.
"""
