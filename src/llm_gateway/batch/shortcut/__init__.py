"""Labels most rows from their embeddings, where the chat model has taught that and checked it.

`classifier`, `audit` and `teaching` are pure. `blocks` gives them the rows and the two models.
"""
