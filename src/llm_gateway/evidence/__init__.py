"""Finds the lines of big files that answer a question.

`corpus` holds the text, `search` finds lines by the question's terms and by signs of failure, `passages` grows
them into blocks, and `selection` fills the budget. The model (`reader`) only picks among numbered lines: what is
shown is always copied from the file, by `report`.
"""
